// Schoolbook products. Each pair of digits shares one selector, from which Carry.cpp reads as many
// pieces of their product as it needs.
#include "compiler/Lowering/Arithmetic.h"
#include "dialect/Lut/Ranges.h"

namespace lutc {
namespace {

bool isPublic(const CircuitBuilder &builder, const Integer &value) {
  return llvm::all_of(value.terms, [&](const Term &term) {
    return term.digit.isConstant() || builder.isPublicBit(term.digit);
  });
}

Digit digitProduct(CircuitBuilder &builder, Digit a, Digit b) {
  if (builder.isPublicBit(b))
    return builder.scale(a, b);
  return builder.apply({a, b}, [](llvm::ArrayRef<int> x) { return x[0] * x[1]; });
}

void addProduct(CircuitBuilder &builder, Integer &total, const Term &a, const Term &b,
                unsigned extraShift, unsigned neededBits) {
  unsigned shift = a.shift + b.shift + extraShift;
  if (shift < neededBits)
    total.terms.push_back({digitProduct(builder, a.digit, b.digit), shift});
  else
    total.validBits = neededBits;
}

} // namespace

Integer multiply(CircuitBuilder &builder, const Integer &first, const Integer &second,
                 unsigned neededBits) {
  if (first.range.isSingle())
    return weightedSum(builder, {Weighted{second, first.range.lo}}, 0, neededBits);
  if (second.range.isSingle())
    return multiply(builder, second, first, neededBits);
  Integer a = normalize(builder, first), b = normalize(builder, second);
  if (isPublic(builder, a) || (!isPublic(builder, b) && a.range.size() < b.range.size()))
    std::swap(a, b);
  if (b.range == Range{0, 1})
    return select(builder, upper(builder, b, 0), a, Integer::fromConstant(0));

  const Configuration &configuration = builder.configuration;
  llvm::SmallVector<Term> left, right;
  if (isPublic(builder, b)) {
    left = digitsOf(builder, a, 1 << configuration.digitBits);
    right = digitsOf(builder, b, 2);
  } else {
    right = digitsOf(builder, b, 1 << std::max(configuration.selectorBits / 2, 1));
    int widest = 1;
    for (const Term &term : right)
      widest = std::max(widest, builder.sizeOf(term.digit));
    left = digitsOf(builder, a, std::max(configuration.selectorSize() / widest, 2));
  }
  Integer total{{}, 0, lut::binaryRange(lut::Binary::Mul, a.range, b.range)};
  for (const Term &x : left)
    for (const Term &y : right)
      addProduct(builder, total, x, y, 0, neededBits);
  return total;
}

Integer square(CircuitBuilder &builder, const Integer &value, unsigned neededBits) {
  auto digits = digitsOf(builder, normalize(builder, value),
                         1 << std::max(builder.configuration.selectorBits / 2, 1));
  Integer total{{}, 0, lut::squareRange(value.range)};
  for (size_t i = 0; i < digits.size(); ++i)
    for (size_t j = i; j < digits.size(); ++j)
      addProduct(builder, total, digits[i], digits[j], i != j, neededBits);
  return total;
}

} // namespace lutc
