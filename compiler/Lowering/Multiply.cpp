// Schoolbook products. Each pair of digits shares one selector, from which Carry.cpp reads as many
// pieces of their product as it needs. With CMUXes the pairs are of limbs, which are far wider.
#include "compiler/Lowering/Arithmetic.h"
#include "compiler/Lowering/Cmux.h"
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

/// Up to `width` bits of a value, from `shift` on.
struct Limb {
  Limb(const Range &whole, llvm::ArrayRef<GgswBit> all, unsigned shift, unsigned width)
      : bits(all.drop_front(shift).take_front(width)), isTop(bits.end() == all.end()),
        range(isTop ? Range{whole.lo >> shift, whole.hi >> shift}
                    : Range{0, powerOfTwo(width) - 1}) {}

  Factor factor() const { return {int(bits.size()), range.lo < 0}; }

  llvm::ArrayRef<GgswBit> bits;
  bool isTop;
  Range range;
};

/// Only the factors' bits take rotations, and the carries of a few rows of products.
Integer multiplyByTables(CircuitBuilder &builder, const Integer &a, const Integer &b,
                         unsigned neededBits) {
  unsigned limbBits = builder.configuration.limbBits;
  llvm::SmallVector<GgswBit> left = bitsOf(builder, a), right = bitsOf(builder, b);
  Integer total{{}, 0, lut::binaryRange(lut::Binary::Mul, a.range, b.range)};
  if (left.size() + right.size() > neededBits)
    total.validBits = neededBits;
  for (unsigned i = 0; i < left.size(); i += limbBits)
    for (unsigned j = 0; j < right.size() && i + j < neededBits; j += limbBits) {
      unsigned width = std::min(limbBits, neededBits - i - j);
      Limb x(a.range, left, i, width), y(b.range, right, j, width);
      EntryLayout layout(lut::binaryRange(lut::Binary::Mul, x.range, y.range),
                         builder.configuration.digitBits);
      IndexBits index(llvm::to_vector_of<GgswBit>(llvm::concat<const GgswBit>(x.bits, y.bits)));
      total.constant += layout.offset << (i + j);
      for (auto [digit, part] : llvm::zip(
               readVertically(builder, index, {x.factor(), y.factor()}, layout), layout.parts))
        if (unsigned shift = i + j + part.shift; shift < neededBits)
          total.terms.push_back({digit, shift});
    }
  return total;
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
  if (configuration.limbBits > 0 && !isPublic(builder, b))
    return multiplyByTables(builder, a, b, neededBits);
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
  if (builder.configuration.limbBits > 0)
    return multiply(builder, value, value, neededBits);
  auto digits = digitsOf(builder, normalize(builder, value),
                         1 << std::max(builder.configuration.selectorBits / 2, 1));
  Integer total{{}, 0, lut::squareRange(value.range)};
  for (size_t i = 0; i < digits.size(); ++i)
    for (size_t j = i; j < digits.size(); ++j)
      addProduct(builder, total, digits[i], digits[j], i != j, neededBits);
  return total;
}

} // namespace lutc
