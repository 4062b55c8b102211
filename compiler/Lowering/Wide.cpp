// The way into wide values, and their sums and products.
#include "compiler/Lowering/Wide.h"

#include "dialect/Lut/Ranges.h"

#include <deque>

namespace lutc {
namespace {

/// How many bits of noise the weights may add to a value of the greatest width.
constexpr double spareBits = 14, spareProductBits = 4;

bool fits(const Range &range, unsigned neededBits, const WidePart &part) {
  unsigned bits = std::min(spanBits(range), neededBits);
  unsigned limit = part.hasProduct ? maxProductBits : maxWideBits;
  return bits <= limit && bits + std::log2(part.gain) / 2 <=
                              limit + (part.hasProduct ? spareProductBits : spareBits);
}

bool liftsFreely(const CircuitBuilder &builder, const Integer &value) {
  return llvm::all_of(value.terms, [&](Term term) { return builder.liftsFreely(term.digit); });
}

/// Some of a sum's terms, as many as fit one wide value.
class Group {
public:
  explicit Group(unsigned neededBits) : neededBits(neededBits) {}

  bool isEmpty() const { return terms.empty(); }

  bool tryAdd(const Integer &value, const BigInt &weight) {
    Range range = lut::addRange(total.range, lut::scaleRange(value.range, weight));
    // A weight matters only modulo the bits that are needed.
    double size = std::min(std::abs(weight.get_d()), std::exp2(std::min(neededBits, 64U)));
    // Terms that are sums themselves may have sources in common, and then their deviations add.
    bool isSum = value.wide.gain > 1;
    double variance = ofSources + !isSum * size * size;
    double deviation = ofSums + isSum * size * std::sqrt(value.wide.gain);
    WidePart part{-1, std::pow(std::sqrt(variance) + deviation, 2),
                  total.wide.hasProduct || value.wide.hasProduct};
    if (value.validBits < neededBits || !fits(range, neededBits, part))
      return false;
    terms.push_back({value.wide.node, lowWord(weight)});
    total.constant += weight * value.constant;
    total.range = std::move(range);
    total.validBits = std::min(total.validBits, value.validBits);
    total.wide = part;
    ofSources = variance;
    ofSums = deviation;
    return true;
  }

  Integer finish(CircuitBuilder &builder) {
    total.wide.node = builder.wideSum(terms);
    return std::exchange(*this, Group(neededBits)).total;
  }

private:
  unsigned neededBits;
  double ofSources = 0, ofSums = 0;
  llvm::SmallVector<WideTerm> terms;
  Integer total = Integer::fromConstant(0);
};

} // namespace

Integer toWide(CircuitBuilder &builder, const Integer &value) {
  if (value.isWide() || value.range.isSingle() || spanBits(value.range) > maxWideBits)
    return value;
  Integer result{{}, value.constant, value.range, value.validBits};
  llvm::SmallVector<Term> digits(value.terms.begin(), value.terms.end());
  if (!liftsFreely(builder, value)) {
    digits = digitsOf(builder, normalize(builder, value), builder.configuration.selectorSize());
    result.constant = 0;
    result.validBits = allBits;
  }
  llvm::SmallVector<WideTerm> terms;
  result.wide.gain = 0;
  for (auto [digit, shift] : digits) {
    BigInt weight = powerOfTwo(shift);
    result.constant += weight * builder.addLifted(terms, digit, lowWord(weight));
    // A lift gives its entry at the weight that it is needed at, and an input does not.
    if (!digit.isConstant())
      result.wide.gain +=
          builder.liftsFreely(digit) ? std::pow(weight.get_d() * builder.sizeOf(digit) / 2, 2) : 1;
  }
  if (terms.empty() || !fits(result.range, allBits, result.wide))
    return value;
  result.wide.node = builder.wideSum(terms);
  return result;
}

bool isCheaperWide(const CircuitBuilder &builder, llvm::ArrayRef<Weighted> terms,
                   llvm::ArrayRef<size_t> uses, unsigned bits) {
  double width = builder.configuration.selectorBits;
  // In rotations. A lift is dearer the quieter it must be, and a window takes a lift and a lookup.
  double lift = 1 + std::min(bits, maxWideBits) / 16.0;
  double inDigits = 0, wide = (1 + lift) * bits / width, bitsIn = 0;
  for (auto [term, users] : llvm::zip(terms, uses)) {
    const Integer &value = term.value;
    double own = spanBits(value.range);
    bitsIn += own * double(mpz_popcount(BigInt(abs(term.weight)).get_mpz_t()));
    if (value.isWide())
      inDigits += (1 + lift) * own / width / double(users);
    else if (!liftsFreely(builder, value))
      wide += (lift * std::ceil(own / width) + !value.isNormal * own / width) / double(users);
  }
  // One rotation takes about one and a half selectors' bits out of a long sum.
  inDigits += std::max(bitsIn - bits, 0.0) / (1.5 * width) + 1.2 * bits / width;
  return wide < inDigits;
}

Integer sumWithWide(CircuitBuilder &builder, llvm::ArrayRef<Weighted> terms, const BigInt &constant,
                    unsigned neededBits) {
  builder.spend(12 * terms.size());
  BigInt offset = constant;
  std::deque<Integer> parts;
  std::vector<Weighted> rest;
  Group group(neededBits);
  auto leave = [&](Integer value) {
    if (neededBits != allBits && (value.validBits != allBits || spanBits(value.range) > neededBits))
      value = lowBits(builder, std::move(value), neededBits, lut::unsignedRange(neededBits));
    rest.push_back({parts.emplace_back(normalize(builder, value)), 1});
  };
  auto tryGroup = [&](const Integer &value, const BigInt &weight) {
    if (!value.isWide())
      return false;
    if (group.tryAdd(value, weight))
      return true;
    Group next(neededBits);
    if (!next.tryAdd(value, weight))
      return false;
    leave(std::exchange(group, std::move(next)).finish(builder));
    return true;
  };

  for (const auto &[value, weight] : terms) {
    if (weight == 0 || value.range.isSingle())
      offset += weight * value.range.lo;
    else if (!value.isWide() &&
             !(liftsFreely(builder, value) && tryGroup(toWide(builder, value), weight)))
      rest.push_back({value, weight});
    else if (value.isWide() && !tryGroup(value, weight))
      rest.push_back({parts.emplace_back(normalize(builder, value)), weight});
  }
  if (!group.isEmpty() && rest.empty()) {
    Integer total = group.finish(builder);
    total.constant += offset;
    total.range = lut::addRange(total.range, {offset, offset});
    return total;
  }
  if (!group.isEmpty())
    leave(group.finish(builder));
  return weightedSum(builder, rest, offset, neededBits);
}

std::optional<Integer> tryMultiplyWide(CircuitBuilder &builder, const Integer &a, const Integer &b,
                                       unsigned neededBits) {
  Integer result{{}, 0, lut::binaryRange(lut::Binary::Mul, a.range, b.range)};
  result.wide = {.gain = 0, .hasProduct = true};
  if (std::min(spanBits(result.range), neededBits) > maxProductBits)
    return std::nullopt;
  llvm::SmallVector<NodeId, 2> factors;
  for (const Integer *operand : {&a, &b}) {
    // The bound on a product's error needs Gaussian errors in its operands.
    bool isUnfit = operand->wide.hasProduct || operand->validBits < neededBits;
    Integer wide = toWide(builder, isUnfit ? normalize(builder, *operand) : *operand);
    if (!wide.isWide())
      return std::nullopt;
    factors.push_back(builder.wideSum(WideTerm{wide.wide.node}, lowWord(wide.constant)));
    result.validBits = std::min(result.validBits, wide.validBits);
    result.wide.gain += wide.wide.gain / 2;
  }
  if (!fits(result.range, neededBits, result.wide))
    return std::nullopt;
  result.wide.node = builder.product(factors[0], factors[1]);
  return result;
}

} // namespace lutc
