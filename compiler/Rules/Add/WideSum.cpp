// The way into wide values, and their sums.
#include "compiler/Rules/Wide.h"

#include "dialect/Lut/Ranges.h"

#include <deque>

namespace lutc {

/// How many bits of noise the weights may add to a value of the greatest width.
constexpr double spareBits = 14, spareProductBits = 4;

bool fitsWide(const Range &range, unsigned neededBits, const WidePart &part) {
  unsigned bits = std::min(spanBits(range), neededBits);
  unsigned limit = part.hasProduct ? maxProductBits : maxWideBits;
  return bits <= limit && bits + std::log2(part.gain) / 2 <=
                              limit + (part.hasProduct ? spareProductBits : spareBits);
}

bool liftsFreely(const RuleBuilder &builder, const Integer &value) {
  return asPublicField(builder, value) ||
         llvm::all_of(value.terms, [&](Term term) { return builder.liftsFreely(term.digit); });
}

namespace {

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
    if (value.validBits < neededBits || !fitsWide(range, neededBits, part))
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

  Integer finish(RuleBuilder &builder) {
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

Integer toWide(RuleBuilder &builder, const Integer &value) {
  if (value.isWide() || value.range.isSingle() || spanBits(value.range) > maxWideBits)
    return value;
  if (std::optional<PublicField> field = asPublicField(builder, value))
    return {.range = value.range, .wide = {builder.widePublic(*field), 0}};
  ConversionScope scope(builder, value);
  Integer result{{}, value.constant, value.range, value.validBits};
  llvm::SmallVector<Term> digits(value.terms.begin(), value.terms.end());
  if (!liftsFreely(builder, value)) {
    digits = digitsOf(builder, normalize(builder, value), builder.zone.selectorSize());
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
  if (terms.empty() || !fitsWide(result.range, allBits, result.wide))
    return value;
  result.wide.node = builder.wideSum(terms);
  return result;
}

Integer sumWithWide(RuleBuilder &builder, llvm::ArrayRef<Weighted> terms, const BigInt &constant,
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

  for (const auto &[value, weight, wide, factors] : terms) {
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

static std::optional<Integer> addWide(RuleBuilder &builder, llvm::ArrayRef<Weighted> terms,
                                      const BigInt &constant, unsigned neededBits) {
  // In digits, each bit of a weight is a row to add. Two rows take only their carries.
  size_t rows = 0;
  for (const Weighted &term : terms)
    if (!isPublic(builder, term.value))
      rows += term.value.isWide() + mpz_popcount(BigInt(abs(term.weight)).get_mpz_t());
  if (rows <= 2 && !builder.limits.isForced(sumWide))
    return std::nullopt;

  std::vector<std::unique_ptr<Integer>> own(terms.size());
  std::vector<Weighted> widened;
  widened.reserve(terms.size());
  for (auto [term, spare] : llvm::zip(terms, own)) {
    std::unique_ptr<Integer> &wide = term.wide ? *term.wide : spare;
    if (!wide)
      wide = std::make_unique<Integer>(toWide(builder, term.value));
    widened.push_back({*wide, term.weight});
  }
  return weightedSum(builder, widened, constant, neededBits);
}

const Rule sumWide{.build = addWide, .form = ValueForm::Wide, .forcedBy = wideTechniques};

} // namespace lutc
