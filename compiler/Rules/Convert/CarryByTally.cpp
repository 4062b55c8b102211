// Carries by CMUXes. All the terms of several columns turn one polynomial, whose entries are the
// digits of their sum. Only the carry into the next columns takes a circuit bootstrap.
#include "compiler/Rules/Convert/Columns.h"
#include "compiler/Rules/Convert/Decisions.h"

namespace lutc {
namespace {

/// A tally runs about so many times, since one polynomial seldom holds the tables of all its
/// digits.
constexpr size_t usualPasses = 3;

class Tallying : Columns {
public:
  Tallying(RuleBuilder &builder, const Integer &value, unsigned neededFrom, int capacity)
      : Columns(builder, value, neededFrom), capacity(capacity) {
    for (const Term &term : value.terms)
      push(term.digit, term.shift);
  }

  llvm::SmallVector<Term, 4> run() {
    while (position < bits) {
      if (tryConstant() || tryLoneTerm())
        continue;
      if (!std::exchange(isDecided, true))
        for (const auto &[shift, column] : std::exchange(terms, {}))
          for (Digit digit : column)
            push(digit, shift);
      else if (unsigned end = chunkEnd())
        addChunk(end);
      else
        compress();
    }
    return std::move(digits);
  }

private:
  void push(Digit digit, unsigned shift) {
    for (const Term &term : isDecided ? decidedTerms(builder, {digit, shift}, usualPasses)
                                      : llvm::SmallVector<Term>{{digit, shift}}) {
      std::optional<Digit> rest = fromZero(term.digit, term.shift);
      if (rest && isDecided && 4 * builder.sizeOf(*rest) > capacity)
        pushHalves(*rest, term.shift);
      else if (rest)
        terms[term.shift].push_back(*rest);
    }
  }

  void pushHalves(Digit decision, unsigned shift) {
    unsigned width = llvm::Log2_32(capacity) / 2;
    push(builder.decide(decision, [&](llvm::ArrayRef<int> x) { return x[0] % (1 << width); }),
         shift);
    push(builder.decide(decision, [&](llvm::ArrayRef<int> x) { return x[0] >> width; }),
         shift + width);
  }

  /// The end of the columns for one tally, or 0 if even the first is too tall. More columns have
  /// fewer carries to bootstrap, but longer tables, which take more passes.
  unsigned chunkEnd() const {
    unsigned best = 0;
    std::pair<bool, double> least{true, std::numeric_limits<double>::infinity()};
    int64_t total = 0;
    size_t nodes = 0;
    auto column = terms.begin();
    for (unsigned end = position + 1; end <= std::min(bits, position + maxTopBits); ++end) {
      for (; column != terms.end() && column->first < end; ++column)
        for (Digit digit : column->second) {
          total += int64_t(builder.rangeOf(digit).hi) << (column->first - position);
          nodes += builder.nodesOf(digit);
        }
      if (total >= capacity || nodes > 2 * mostNodes)
        break;
      unsigned width = end - position;
      size_t carryBits =
          std::min<size_t>(bits - end, bitLength((total + peekConstant(end)) >> width));
      size_t tables =
          llvm::divideCeil(end - std::clamp(neededFrom, position, end), zone.digitBits) +
          llvm::divideCeil(carryBits, zone.bitsPerBootstrap);
      size_t passes = llvm::divideCeil(tables, capacity / (total + 1));
      bool cutsDigit = end < bits && end > neededFrom && end % zone.digitBits != 0;
      std::pair work{cutsDigit, double(passes * nodes + nodesWorthABit * carryBits) / width};
      if (work <= least)
        std::tie(best, least) = std::pair(end, work);
    }
    return best;
  }

  /// The bits of `start` plus some terms, counted from the present position.
  class Total {
  public:
    Total(RuleBuilder &builder, llvm::ArrayRef<Digit> terms, int start, int capacity)
        : builder(builder), tally(builder.tally(terms, capacity)), least(start),
          most(start + builder.partsOfTally(tally).size - 1),
          table(builder.keepTable(llvm::to_vector_of<int32_t>(llvm::seq_inclusive(least, most)))) {}

    bool reaches(unsigned bit) const { return most >> bit != 0; }
    Digit field(unsigned from, unsigned width) const {
      if (least >> from == most >> from)
        return Digit::constant(least >> from & ((1 << width) - 1));
      return builder.entry(tally, table, {int(from), int(width)},
                           {0, std::min(most >> from, (1 << width) - 1)});
    }

  private:
    RuleBuilder &builder;
    NodeId tally;
    int least, most;
    TableBits table;
  };

  void pushFrom(const Total &total, unsigned origin, unsigned first) {
    unsigned width = zone.bitsPerBootstrap;
    for (unsigned bit = first; total.reaches(bit) && origin + bit < bits; bit += width)
      push(total.field(bit, std::min(width, bits - origin - bit)), origin + bit);
  }

  void addChunk(unsigned end) {
    unsigned origin = position;
    Total total(builder, takeBelow(end), takeConstant(end), capacity);
    while (position < end) {
      unsigned next = std::min(end, nextMultiple(position, zone.digitBits));
      next = position < neededFrom ? std::min(next, neededFrom) : next;
      emit(total.field(position - origin, next - position), next);
    }
    pushFrom(total, origin, end - origin);
  }

  /// Replaces a column that is too tall by the bits of a few tallies.
  void compress() {
    llvm::SmallVector<Digit, 16> column = takeBelow(position + 1);
    for (llvm::ArrayRef<Digit> rest = column; !rest.empty();) {
      size_t count = 0, nodes = 0;
      for (int total = 0; count < rest.size() && nodes < mostNodes &&
                          (total += builder.rangeOf(rest[count]).hi) < capacity;
           ++count)
        nodes += builder.nodesOf(rest[count]);
      // A last few join the outcomes of the others.
      if (count == rest.size() && count < column.size() && 2 * nodes < mostNodes) {
        llvm::append_range(terms[position], rest);
        return;
      }
      pushFrom(Total(builder, rest.take_front(count), 0, capacity), position, 0);
      rest = rest.drop_front(count);
    }
  }

  const int capacity;
  /// Whether the terms are decisions. They stay as they are until the first carry.
  bool isDecided = false;
};

/// A polynomial of the ring must have `Capacity` coefficients.
template <int Capacity>
constexpr Rule tallyRule() {
  return {.build =
              +[](RuleBuilder &builder, const Integer &value, unsigned neededFrom) {
                return std::optional(Tallying(builder, value, neededFrom, Capacity).run());
              },
          .form = ValueForm::Decisions,
          .needs = {Technique::CmuxDiagram}};
}

} // namespace

const Rule carryTally = tallyRule<2048>();
const Rule carryTally1024 = tallyRule<1024>();
const Rule carryTally512 = tallyRule<512>();

} // namespace lutc
