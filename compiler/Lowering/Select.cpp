// Selections, and the minimum and maximum that are made of them.
#include "compiler/Lowering/Arithmetic.h"
#include "compiler/Lowering/Cmux.h"
#include "dialect/Lut/Ranges.h"

namespace lutc {
namespace {

int choose(llvm::ArrayRef<int> x) { return x[0] ? x[1] : x[2]; }

/// By sums and lookups in clear tables, of which it takes at most two.
Digit selectByLookups(CircuitBuilder &builder, Digit condition, Digit ifTrue, Digit ifFalse) {
  if (auto digit = builder.tryApply({condition, ifTrue, ifFalse}, choose))
    return *digit;
  Interval range = builder.rangeOf(ifTrue).hull(builder.rangeOf(ifFalse));
  auto product = [](llvm::ArrayRef<int> x) { return x[0] * x[1]; };
  Digit difference = builder.sum({ifTrue, -1 * ifFalse});
  if (auto change = builder.tryApply({condition, difference}, product))
    return builder.sum({ifFalse, *change}, range);
  return builder.sum({builder.apply({condition, ifTrue - range.lo}, product),
                      builder.apply({-1 * condition + 1, ifFalse - range.lo}, product),
                      Digit::constant(range.lo)},
                     range);
}

Digit selectPublicly(CircuitBuilder &builder, Digit condition, Digit ifTrue, Digit ifFalse) {
  Digit change = builder.scale(builder.sum({ifTrue, -1 * ifFalse}), condition);
  return builder.sum({ifFalse, change}, builder.rangeOf(ifTrue).hull(builder.rangeOf(ifFalse)));
}

} // namespace

Digit selectDigit(CircuitBuilder &builder, Digit condition, Digit ifTrue, Digit ifFalse) {
  const Configuration &configuration = builder.configuration;
  auto isFree = [&](Digit digit) {
    return digit.isConstant() ||
           (configuration.multiValue && builder.shareSelector(digit, condition));
  };
  if (isFree(ifTrue) && isFree(ifFalse))
    if (auto digit = builder.tryApply({condition, ifTrue, ifFalse}, choose))
      return *digit;
  if (builder.isPublicBit(condition))
    return selectPublicly(builder, condition, ifTrue, ifFalse);
  if (configuration.packing && configuration.packedSelect)
    return builder.pick(condition, {ifFalse, ifTrue});
  return selectByLookups(builder, condition, ifTrue, ifFalse);
}

Integer select(CircuitBuilder &builder, Digit condition, const Integer &ifTrue,
               const Integer &ifFalse) {
  if (condition.isConstant())
    return condition.offset ? ifTrue : ifFalse;
  if (auto result = trySelectByDiagram(builder, condition, ifTrue, ifFalse))
    return *result;
  const Configuration &configuration = builder.configuration;
  int size = configuration.selectorSize();
  bool isPublic = builder.isPublicBit(condition);
  bool packs = configuration.packing && configuration.packedSelect && !isPublic;

  auto fits = [&](llvm::ArrayRef<Interval> ranges) {
    if (ranges[0].hull(ranges[1]).size() > size)
      return false;
    // A lookup shares its selector with the condition. Two bits fit even the smallest.
    int limit = packs || isPublic ? size : std::max(size / 2, 2);
    return ranges[0].size() <= limit && ranges[1].size() <= limit;
  };
  Alignment alignment{.fits = fits};
  if (packs || isPublic) {
    alignment.columnCost = 2.0 / size;
    alignment.joinBits = configuration.digitBits;
  } else if (!ifTrue.range.isSingle() && !ifFalse.range.isSingle()) {
    // A digit and a difference of digits take one lookup, if the digits are narrow enough.
    alignment.joinBits = std::max(configuration.selectorBits - 2, 1);
  }
  Integer a = normalize(builder, ifTrue), b = normalize(builder, ifFalse);

  llvm::SmallVector<Term> digits;
  for (const DigitColumn &column : align(builder, {&a, &b}, alignment))
    digits.push_back(
        {selectDigit(builder, condition, column.digits[0], column.digits[1]), column.shift});
  return fromDigits(digits, lut::hull(a.range, b.range));
}

static Integer extreme(CircuitBuilder &builder, lut::Binary kind, const Integer &first,
                       const Integer &second) {
  Range range = lut::binaryRange(kind, first.range, second.range);
  Integer a = normalize(builder, first), b = normalize(builder, second);
  bool isMinimum = kind == lut::Binary::Min;

  // Single digits need one lookup on their difference: b + min(a - b, 0).
  int size = builder.configuration.selectorSize();
  if (a.range.bits() < 16 && b.range.bits() < 16 && !a.range.isSingle() && !b.range.isSingle() &&
      a.range.size() + b.range.size() - 1 <= size) {
    Digit x = upper(builder, a, 0), y = upper(builder, b, 0);
    Digit change = builder.map(builder.sum({x, -1 * y}), [&](int difference) {
      return isMinimum ? std::min(difference, 0) : std::max(difference, 0);
    });
    Interval known{int(range.lo.get_si()), int(range.hi.get_si())};
    return fromDigit(builder, builder.sum({y, change}, known));
  }
  // Ties may go either way. This way round, comparing with 0 only reads a sign.
  if (a.range.isSingle())
    std::swap(a, b);
  Digit isLess = less(builder, a, b);
  return assume(isMinimum ? select(builder, isLess, a, b) : select(builder, isLess, b, a), range);
}

Integer minimum(CircuitBuilder &builder, const Integer &a, const Integer &b) {
  return extreme(builder, lut::Binary::Min, a, b);
}

Integer maximum(CircuitBuilder &builder, const Integer &a, const Integer &b) {
  return extreme(builder, lut::Binary::Max, a, b);
}

/// To an aligned range of 2^bits values. The bits above those say whether the value is below,
/// inside or above it, and one rotation then picks all the digits.
static Integer clampByPick(CircuitBuilder &builder, const Integer &value, const Range &range,
                           unsigned bits) {
  Integer normal = normalize(builder, value);
  Integer high = normalize(builder, shiftRight(builder, normal, bits));
  Integer inside = Integer::fromConstant(range.lo >> bits);
  Digit state;
  if (high.range.bits() < 16 && high.range.size() <= builder.configuration.selectorSize()) {
    int middle = int(inside.constant.get_si());
    state = builder.map(upper(builder, high, 0),
                        [&](int at) { return (at >= middle) + (at > middle); });
  } else {
    state = builder.sum({-1 * less(builder, high, inside), less(builder, inside, high)}) + 1;
  }

  Integer result{{}, range.lo, range};
  Interval states = builder.rangeOf(state);
  Integer low = normalize(builder, lowBits(builder, normal, bits, lut::unsignedRange(bits)));
  auto fits = [&](llvm::ArrayRef<Interval> ranges) {
    return ranges[0].hi < builder.configuration.selectorSize();
  };
  auto columns = align(builder, {&low},
                       {.fits = fits,
                        .columnCost = 3.0 / builder.configuration.selectorSize(),
                        .joinBits = unsigned(builder.configuration.digitBits)});
  for (auto [i, column] : llvm::enumerate(columns)) {
    unsigned width = (i + 1 < columns.size() ? columns[i + 1].shift : bits) - column.shift;
    if (width > unsigned(builder.configuration.selectorBits))
      throw Unfit("a clamped digit does not fit a selector");
    std::array entries{Digit::constant(0), column.digits[0], Digit::constant((1 << width) - 1)};
    result.terms.push_back(
        {builder.pick(state, llvm::ArrayRef(entries).slice(states.lo, states.size())),
         column.shift});
  }
  return result;
}

Integer clamp(CircuitBuilder &builder, const Integer &value, const Range &range) {
  const Configuration &configuration = builder.configuration;
  if (auto bits = lut::exactLog2(range.size());
      bits && *bits > 0 && range.lo % range.size() == 0 && value.range.lo < range.lo &&
      value.range.hi > range.hi && configuration.packing && configuration.packedSelect &&
      configuration.selectorBits > 1 && configuration.diagrams != Configuration::Choice::Always)
    return clampByPick(builder, value, range, *bits);
  Integer result = value;
  if (result.range.lo < range.lo)
    result = maximum(builder, result, Integer::fromConstant(range.lo));
  if (result.range.hi > range.hi)
    result = minimum(builder, result, Integer::fromConstant(range.hi));
  return result;
}

} // namespace lutc
