// From a wide value back to digits, a window at a time from the bottom.
//
// Scaling a wide value up makes any few of its bits a selector, but those below them act as noise,
// so they must be cleared first. A window has no padding bit, and its first rotation reads its top
// bit, which is negacyclic.
// - `slice` clears only that bit. The gap then keeps what is below it out of the next window, whose
//   lowest bit it is: Guimarães, "Accelerating FHE for arbitrary computation", Alg. 16.
// - `hom-floor` also clears the rest, so that every window is exact, and `hom-floor-alt` first sets
//   the second bit: Liu, Micciancio and Polyakov, "Large-Precision Homomorphic Sign Evaluation
//   using FHEW/TFHE Bootstrapping", Alg. 1 and 2. Their `hom-sign` and `digit-decomp` repeat these
//   steps, and keep the last window's sign or every window's digit.
//
// A real number has no gap below its lowest bit, so the first rotation makes one. It reads the top
// bit of the fraction, which near a boundary may come out either way. What it leaves spans half a
// unit and one box, and so the next window gives up two bits for it where `slice` gives up one.
#include "compiler/Rules/Wide.h"

namespace lutc {
namespace {

enum class Clearing { Slice, Floor, FloorAlt };

constexpr unsigned fractionBits = 2;

class Decomposition {
public:
  /// Finds the bits of `value` from `from` up. If it is not exact, its range must start at 0.
  Decomposition(RuleBuilder &builder, const Integer &value, unsigned from, Clearing clearing,
                bool isAligned)
      : builder(builder), zone(builder.zone), clearing(clearing), isAligned(isAligned),
        isReal(value.wide.isReal), half(zone.selectorSize()), windowBits(zone.selectorBits + 1),
        from(from), validBits(value.validBits), range(value.range), constant(value.constant),
        rest(value.wide.node) {}

  Integer run() {
    unsigned position = isReal ? fractionBits : 0;
    if (isReal)
      openGap();
    for (; !isKnownFrom(position) && !topAt(position); position = endOf(position))
      clear(position, endOf(position));
    if (!isKnownFrom(position))
      readTop(position, *topAt(position));
    unsigned top = std::max(position, from);
    return {terms, (range.lo >> top) << (top - from), {range.lo >> from, range.hi >> from}};
  }

private:
  /// The last window. It holds `bits` bits of the value less `base`, both counted from its start.
  struct Top {
    unsigned bits = 0;
    BigInt base;
    bool isSign = false;
  };

  bool isKnownFrom(unsigned position) const {
    return (range.lo >> position) == (range.hi >> position);
  }
  bool isExactAt(unsigned position) const { return position == 0 || clearing != Clearing::Slice; }
  unsigned roomAt(unsigned position) const {
    unsigned gap = isReal && position == fractionBits ? fractionBits : !isExactAt(position);
    return std::min(windowBits - gap, validBits - position);
  }
  /// The low bits of a window that the result has no use for.
  unsigned skipAt(unsigned position) const { return std::max(from, position) - position; }

  std::optional<Top> topAt(unsigned position) const {
    BigInt lo = range.lo >> position, hi = range.hi >> position;
    unsigned room = roomAt(position), skip = skipAt(position), padded = bitLength(hi - lo) + 1;
    // An exact window of the full width is a digit as it stands.
    if (room == windowBits && padded <= room && skip == 0)
      return Top{room, lo};
    if ((hi >> skip) - (lo >> skip) == 1) {
      BigInt threshold = (hi >> skip) << skip;
      unsigned bits = bitLength(std::max<BigInt>(threshold - lo - 1, hi - threshold)) + 1;
      if (bits <= room)
        return Top{bits, threshold - powerOfTwo(bits - 1), true};
    }
    return padded <= room ? std::optional(Top{padded, lo}) : std::nullopt;
  }

  unsigned widestEnd(unsigned position) const {
    unsigned end = position + roomAt(position), grid = zone.digitBits;
    return isAligned && end / grid * grid > position ? end / grid * grid : end;
  }

  /// With a window from `position` to `end`, and the widest ones after it.
  int rotationsWith(unsigned position, unsigned end) const {
    int own = clearing == Clearing::Slice ? 1 + (end - 1 > std::max(from, position)) : 2;
    if (isKnownFrom(end))
      return own;
    return own + (topAt(end) ? 1 : rotationsWith(end, widestEnd(end)));
  }

  /// A window that ends where the needed bits begin has no digit to read.
  unsigned endOf(unsigned position) const {
    unsigned end = widestEnd(position);
    if (from <= position || from >= end)
      return end;
    // The three parts that `hom-floor-alt` takes from a window overlap, so none can be dropped.
    return clearing == Clearing::FloorAlt ||
                   rotationsWith(position, from) <= rotationsWith(position, end)
               ? from
               : end;
  }

  Digit windowOf(unsigned position, unsigned end, int size, const BigInt &base = 0) {
    NodeId moved = builder.wideSum(WideTerm{rest}, lowWord(constant - base));
    return builder.window(moved, end, isExactAt(position), size);
  }

  /// Takes a function of the window, times 2^shift, away from the value, and returns it.
  NodeId subtract(Digit window, unsigned shift, llvm::function_ref<int(int)> function) {
    constexpr std::array techniques{Technique::Slice, Technique::HomFloor, Technique::HomFloorAlt};
    StepScope scope(builder, techniques[size_t(clearing)]);
    NodeId lifted = builder.lift(window, function);
    rest = builder.wideSum({{rest}, {lifted, -(uint64_t(1) << shift)}});
    return lifted;
  }

  /// Scaled up, a lift's result is a digit with no further rotation.
  void keep(NodeId lifted, unsigned shift, Interval values) {
    if (shift < from)
      return;
    StepScope scope(builder, Technique::DigitDecomp);
    NodeId raised = builder.wideSum(WideTerm{lifted}, -values.lo);
    terms.push_back(
        {builder.window(raised, windowBits, true, values.size()) + values.lo, shift - from});
  }

  /// Leaves a fraction from 1/8 to 3/4.
  void openGap() {
    subtract(windowOf(0, fractionBits, 2 * half), fractionBits - 1,
             [&](int at) { return at >= half; });
    rest = builder.wideSum(WideTerm{rest}, 1);
  }

  void clear(unsigned position, unsigned end) {
    // A window that is not full has this many bits to spare at the bottom.
    unsigned spare = windowBits - (end - position), skip = skipAt(position);
    if (clearing == Clearing::FloorAlt && end - position > 1) {
      auto step = [&](int at) { return at % half >= half / 2 ? 0 : at < half ? -1 : 1; };
      keep(subtract(windowOf(position, end, 2 * half), end - 2, step), end - 2, {-1, 1});
    }
    auto topBit = [&](int at) { return at >= half; };
    keep(subtract(windowOf(position, end, 2 * half), end - 1, topBit), end - 1, {0, 1});
    if (end - position == 1)
      return;

    StepScope scope(builder, Technique::DigitDecomp);
    Digit low = windowOf(position, end, half);
    if (position + skip < end - 1)
      terms.push_back(
          {builder.map(low, [&](int at) { return at >> (spare + skip); }), position + skip - from});
    if (clearing != Clearing::Slice)
      subtract(low, position, [&](int at) { return at >> spare; });
  }

  void readTop(unsigned position, const Top &top) {
    unsigned spare = windowBits - top.bits, skip = skipAt(position);
    BigInt lo = range.lo >> position, hi = range.hi >> position;
    StepScope scope(builder, std::nullopt);
    if (position > 0)
      builder.stepOf = top.isSign ? Technique::HomSign : Technique::DigitDecomp;
    int size = top.isSign ? 2 * half : int(BigInt(hi - lo + 1).get_si()) << spare;
    Digit window = windowOf(position, position + top.bits, size, top.base << position);
    builder.stepOf = std::nullopt;
    Digit digit = builder.map(window, [&](int at) {
      return top.isSign ? at >= half
                        : int(BigInt(((lo + (at >> spare)) >> skip) - (lo >> skip)).get_si());
    });
    terms.push_back({digit, position + skip - from});
  }

  RuleBuilder &builder;
  const Zone &zone;
  const Clearing clearing;
  /// Whether windows end where digits do, and are not as few as possible.
  const bool isAligned;
  const bool isReal;
  const int half;
  const unsigned windowBits, from, validBits;
  const Range range;
  const BigInt constant;
  /// The value, less the constant and what has been cleared.
  NodeId rest;
  llvm::SmallVector<Term, 4> terms;
};

template <Clearing How, bool IsAligned = false>
std::optional<Integer> decompose(RuleBuilder &builder, const Integer &value, unsigned shift) {
  // Only `slice` keeps a gap between its windows and a fraction.
  if (value.wide.isReal && How != Clearing::Slice)
    return std::nullopt;
  return Decomposition(builder, value, shift, How, IsAligned).run();
}

} // namespace

const Rule windowSlice{.build = decompose<Clearing::Slice>, .techniques = {Technique::Slice}};
const Rule windowSliceAligned{.build = decompose<Clearing::Slice, true>,
                              .techniques = {Technique::Slice}};
const Rule windowFloor{.build = decompose<Clearing::Floor>, .techniques = {Technique::HomFloor}};
const Rule windowFloorAligned{.build = decompose<Clearing::Floor, true>,
                              .techniques = {Technique::HomFloor}};
const Rule windowFloorAlt{.build = decompose<Clearing::FloorAlt>,
                          .techniques = {Technique::HomFloorAlt}};

Integer roundWide(RuleBuilder &builder, NodeId input, const BigInt &constant, unsigned bits) {
  if (builder.zone.selectorBits < int(fractionBits))
    throw Unfit("a parameter from CKKS needs selectors of at least 2 bits");
  constexpr uint64_t one = 1 << fractionBits;
  Integer real{.constant = constant * one + one / 2,
               .range = {0, powerOfTwo(bits + fractionBits) - 1},
               .validBits = bits + fractionBits,
               .wide = {.node = builder.wideSum(WideTerm{input, one}), .isReal = true}};
  return builder.run<Job::Window>(real, fractionBits);
}

Integer leaveWide(RuleBuilder &builder, const Integer &value, unsigned amount) {
  if (value.validBits == allBits)
    return builder.run<Job::Window>(value, amount);
  // Only the distance from the lowest value is known to fit the valid bits.
  const BigInt &lowest = value.range.lo;
  unsigned from = std::min<mp_bitcnt_t>(amount, mpz_scan1(lowest.get_mpz_t(), 0));
  Integer distance = value;
  distance.constant -= lowest;
  distance.range = {0, value.range.hi - lowest};
  Integer result = builder.run<Job::Window>(distance, from);
  result.constant += lowest >> from;
  result.range = {lowest >> from, value.range.hi >> from};
  return from == amount ? result : shiftRight(builder, result, amount - from);
}

} // namespace lutc
