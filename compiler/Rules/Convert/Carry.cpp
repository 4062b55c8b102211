// Carry propagation: from overlapping terms to two's complement digits.
//
// The ripple goes up from bit 0. A column whose terms fit one selector gives a digit and a carry,
// and the carry joins the next column's selector: the chaining method of Guimarães, "Accelerating
// FHE for arbitrary computation", section 3.1.2. A column with more terms is first compressed,
// carry-save.
#include "compiler/Rules/Convert/Columns.h"
#include "compiler/Rules/Wide.h"

#include <deque>

namespace lutc {
namespace {

enum class Carrying {
  /// A column's digit and its carry are both tables.
  ByTables,
  /// Its digit is `sum - base * carry`, which needs no table but is noisier.
  BySubtraction,
  /// More rotations, at logarithmic depth.
  Ahead
};

class Ripple : Columns {
public:
  Ripple(RuleBuilder &builder, const Integer &value, unsigned neededFrom, Carrying carrying)
      : Columns(builder, value, neededFrom), carrying(carrying), selectorSize(zone.selectorSize()),
        selectorBits(zone.selectorBits) {
    for (const Term &term : value.terms)
      push(term.digit, term.shift);
  }

  llvm::SmallVector<Term, 4> run() {
    while (position < bits) {
      if (tryConstant() ||
          (terms.size() == 1 ? tryFinish() || tryLoneTerm() : tryLoneTerm() || tryFinish()))
        continue;
      if (carrying != Carrying::Ahead || !tryLookAhead())
        addColumn();
    }
    return std::move(digits);
  }

private:
  /// Every pending term fits a selector.
  void push(Digit digit, unsigned shift) {
    std::optional<Digit> rest = fromZero(digit, shift);
    if (rest && builder.sizeOf(*rest) > selectorSize)
      pushSplit(*rest, shift, std::min(nextMultiple(shift, zone.digitBits) - shift, selectorBits));
    else if (rest)
      terms[shift].push_back(*rest);
  }

  void pushSplit(Digit digit, unsigned shift, unsigned width) {
    push(builder.map(digit, [&](int value) { return value & ((1 << width) - 1); }), shift);
    push(builder.map(digit, [&](int value) { return value >> width; }), shift + width);
  }

  /// The largest sum of the terms below `end`, or more than any selector holds.
  int totalBelow(unsigned end) const {
    int total = 0;
    for (auto column = terms.begin(); column != terms.end() && column->first < end; ++column)
      for (Digit digit : column->second) {
        unsigned shift = column->first - position;
        total += shift > selectorBits ? 2 * selectorSize : builder.rangeOf(digit).hi << shift;
        if (total >= 2 * selectorSize)
          return 2 * selectorSize;
      }
    return total;
  }

  /// Makes the top digit from all remaining terms, if it can be their plain sum or one lookup.
  bool tryFinish() {
    if (bits - position > maxTopBits)
      return false;
    Interval rest = restRange();
    if (rest.size() > selectorSize)
      return false;
    if (isExact && isQuietSum()) {
      auto parts = takeBelow(bits);
      parts.push_back(Digit::constant(BigInt(constant >> position).get_si()));
      emit(builder.sum(parts, rest), bits);
      return true;
    }
    if (totalBelow(bits) >= selectorSize)
      return false;
    StepScope scope(builder, chainStep());
    Digit total = builder.sum(takeBelow(bits)) + takeConstant(bits);
    emit(builder.map(total,
                     [&](int value) {
                       value &= (1 << (bits - position)) - 1;
                       return rest.contains(value) ? value : unreachable;
                     }),
         bits);
    return true;
  }

  /// Terms that cancel can have a small sum but large weights, which no refresh could make up for.
  bool isQuietSum() const {
    int64_t norm = 0;
    for (const auto &[shift, column] : terms)
      for (Digit digit : column) {
        int64_t weight = int64_t(digit.scale) << (shift - position);
        norm += weight * weight;
        if (norm > 2 * selectorSize * selectorSize)
          return false;
      }
    return true;
  }

  std::optional<Technique> chainStep() const {
    return hasCarried ? Technique::Chain : builder.stepOf;
  }

  /// A column as wide as a selector has no padding bit, but its carry is a negacyclic function.
  bool fillsSelector(unsigned end) const { return end - position == selectorBits; }

  bool fits(unsigned end) const {
    int total = totalBelow(end);
    bool mayFill = end <= neededFrom || unsigned(zone.digitBits) == selectorBits;
    return total < selectorSize ||
           (fillsSelector(end) && mayFill && total + peekConstant(end) < 2 * selectorSize);
  }

  /// The end of the widest column that fits a selector, or 0.
  unsigned widestColumn() const {
    bool resplitsFreely = zone.multiValue && carrying != Carrying::BySubtraction;
    unsigned gridEnd = nextMultiple(position, zone.digitBits);
    for (unsigned end = std::min(bits, position + selectorBits); end > position; --end)
      if ((end <= gridEnd || end <= neededFrom ||
           (resplitsFreely && totalBelow(end) < selectorSize)) &&
          fits(end))
        return end;
    return 0;
  }

  /// Splits a sum into its low bits, which it returns, and its carry, which becomes a term.
  Digit carryOut(Digit total, unsigned end, bool needsLow) {
    int base = 1 << (end - position);
    Interval span = builder.rangeOf(total);
    if (span.hi < base)
      return total;
    StepScope scope(builder, chainStep());
    Digit carry = builder.map(total, [&](int value) { return value / base; });
    push(carry, end);
    hasCarried = true;
    if (!needsLow)
      return Digit::constant(0);
    if (span.size() > selectorSize || (carrying == Carrying::BySubtraction && end < bits))
      return builder.sum({total, -base * carry}, Interval{0, base - 1});
    return builder.map(total, [&](int value) { return value % base; });
  }

  void addColumn() {
    unsigned end = widestColumn();
    if (end == 0) {
      unsigned narrowEnd = std::min(bits, nextMultiple(position, builder.run<Job::Columns>()));
      compress(narrowEnd);
      end = std::max(widestColumn(), narrowEnd);
    }
    Digit total = builder.sum(takeBelow(end)) + takeConstant(end);
    emit(carryOut(total, end, end > neededFrom), end);
  }

  /// Replaces terms below `end` by fewer, until they fit one selector.
  void compress(unsigned end) {
    int base = 1 << (end - position);
    int capacity = (fillsSelector(end) ? 2 * selectorSize : selectorSize) - 1;
    std::vector<Term> column;
    for (; !terms.empty() && terms.begin()->first < end; terms.erase(terms.begin()))
      for (Digit digit : terms.begin()->second)
        column.push_back({digit, terms.begin()->first});
    for (auto [digit, shift] : column) {
      int top = builder.rangeOf(digit).hi << (shift - position);
      if (top >= selectorSize || (top >= base && builder.splitsFreely(digit)))
        pushSplit(digit, shift, end - shift);
      else
        terms[shift].push_back(digit);
    }

    // A queue for each size, oldest first, keeps the tree of sums shallow.
    auto parts = takeBelow(end);
    llvm::stable_sort(parts,
                      [&](Digit a, Digit b) { return builder.depthOf(a) < builder.depthOf(b); });
    std::vector<std::deque<Digit>> queues(selectorSize);
    int total = 0;
    auto enqueue = [&](Digit digit) {
      Interval span = builder.rangeOf(digit);
      constant += BigInt(span.lo) << position;
      if (span.size() > 1)
        queues[span.size() - 1].push_back(digit - span.lo);
      total += span.size() - 1;
    };
    llvm::for_each(parts, enqueue);
    while (total + (fillsSelector(end) ? peekConstant(end) : 0) > capacity) {
      llvm::SmallVector<Digit, 16> group;
      int room = capacity;
      for (int size = selectorSize - 1; size > 0; --size)
        for (; size <= room && !queues[size].empty(); queues[size].pop_front()) {
          group.push_back(queues[size].front());
          room -= size;
          total -= size;
        }
      enqueue(carryOut(builder.sum(group), end, true));
    }
    for (const auto &queue : queues)
      llvm::append_range(terms[position], queue);
  }

  /// Finishes at logarithmic depth, if no column would carry more than 1.
  bool tryLookAhead() {
    llvm::SmallVector<Digit> sums;
    llvm::SmallVector<unsigned> widths;
    Ripple trial = *this;
    while (trial.position < bits) {
      // One value of the selector is kept for the carry that comes in.
      unsigned end = std::min(bits, trial.position + std::max(selectorBits - 1, 1U));
      if (end > neededFrom && !zone.multiValue)
        end = std::min(end, nextMultiple(trial.position, zone.digitBits));
      auto carriesOne = [&](unsigned to) {
        int total = trial.totalBelow(to) + (sums.empty() ? 0 : 1);
        return total < selectorSize && total + trial.peekConstant(to) < 2 << (to - trial.position);
      };
      while (end > trial.position && !carriesOne(end))
        --end;
      if (end == trial.position)
        return false;
      sums.push_back(builder.sum(trial.takeBelow(end)) + trial.takeConstant(end));
      widths.push_back(end - trial.position);
      trial.position = end;
    }
    if (sums.size() < 4 || selectorBits < 3)
      return false;

    StepScope scope(builder, Technique::Chain);
    auto carries = lookAheadCarries(builder, sums, widths);
    for (size_t i = 0; i < sums.size(); ++i) {
      Digit total = builder.sum({sums[i], i ? carries[i - 1] : Digit::constant(0)});
      emit(builder.map(total, [&](int value) { return value & ((1 << widths[i]) - 1); }),
           position + widths[i]);
    }
    return true;
  }

  const Carrying carrying;
  const int selectorSize;
  const unsigned selectorBits;
  bool hasCarried = false;
};

/// A ripple finds `range.bits()` bits. Where fewer are valid, it finds the distance from the
/// lowest.
Integer withEnoughBits(RuleBuilder &builder, const Integer &value) {
  if (value.validBits >= value.range.bits())
    return value;
  assert(value.range.size() <= powerOfTwo(value.validBits));
  Integer distance = value;
  distance.constant -= value.range.lo;
  distance.range = {0, value.range.hi - value.range.lo};
  return {builder.run<Job::Carry>(distance, 0), value.range.lo, value.range};
}

template <Carrying How>
std::optional<llvm::SmallVector<Term, 4>> ripple(RuleBuilder &builder, const Integer &value,
                                                 unsigned neededFrom) {
  return Ripple(builder, value, neededFrom, How).run();
}

/// Narrow columns take fewer rotations for each bit that they remove, but splitting is noisy.
template <unsigned MostBits>
std::optional<unsigned> columnBits(RuleBuilder &builder) {
  return std::min<unsigned>(MostBits, builder.zone.digitBits);
}

} // namespace

const Rule carryRipple{.build = ripple<Carrying::ByTables>};
const Rule carrySubtract{.build = ripple<Carrying::BySubtraction>};
const Rule carryLookahead{.build = ripple<Carrying::Ahead>, .needsThreads = true};

const Rule columnsOfDigits{.build = columnBits<allBits>};
const Rule columnsOfPairs{.build = columnBits<2>};
const Rule columnsOfBits{.build = columnBits<1>};

Integer normalize(RuleBuilder &builder, const Integer &value) {
  if (value.isNormal)
    return value;
  if (value.isWide())
    return normalize(builder, value.range.isSingle() ? Integer::fromConstant(value.range.lo)
                                                     : leaveWide(builder, value));
  builder.spend(40 + 8 * value.terms.size());
  return {builder.run<Job::Carry>(withEnoughBits(builder, value), 0), 0, value.range, allBits,
          true};
}

Integer shiftRight(RuleBuilder &builder, const Integer &value, unsigned amount) {
  amount = std::min(amount, value.range.bits());
  Range range{value.range.lo >> amount, value.range.hi >> amount};
  if (range.isSingle())
    return Integer::fromConstant(range.lo);
  if (value.isWide())
    return leaveWide(builder, value, amount);
  // The sign bit is the last that a ripple finds, so it is always needed.
  amount = std::min(amount, value.range.bits() - 1);
  llvm::SmallVector<Term, 4> digits =
      value.isNormal ? value.terms
                     : builder.run<Job::Carry>(withEnoughBits(builder, value), amount);

  llvm::SmallVector<Term, 4> kept;
  for (auto [i, term] : llvm::enumerate(digits)) {
    if (term.shift >= amount)
      kept.push_back({term.digit, term.shift - amount});
    else if (i + 1 == digits.size() || digits[i + 1].shift > amount)
      kept.push_back(
          {builder.map(term.digit, [&](int x) { return x >> (amount - term.shift); }), 0});
  }
  return fromDigits(kept, range);
}

} // namespace lutc
