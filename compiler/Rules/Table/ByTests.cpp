// A table whose index is a sum of a few diagrams' yes or no. That is what a small decision tree is
// fused into, and this rule finds the tree again.
#include "compiler/Rules/Convert/Bits.h"
#include "compiler/Rules/Table/Table.h"

#include <llvm/ADT/MapVector.h>

#include <map>

namespace lutc {
namespace {

/// Every order of them is tried.
constexpr size_t maxTests = 6;

struct Test {
  /// 0 or 1.
  Digit outcome;
  BigInt weight;
  size_t nodes;
};

/// Some tests are open, one for each set bit, and the others have brought the index to `at`.
struct Branching {
  unsigned open;
  BigInt at;

  bool operator<(const Branching &other) const {
    return std::tie(open, at) < std::tie(other.open, other.at);
  }
};

class TestTree {
public:
  TestTree(llvm::ArrayRef<Test> tests, llvm::function_ref<BigInt(const BigInt &)> entry)
      : tests(tests), entry(entry) {}

  /// Of all the diagrams, since a test runs again for every way that leads to it.
  size_t nodesBelow(const Branching &place) { return best(place).nodes; }

  Integer build(RuleBuilder &builder, const Branching &place) {
    Choice choice = best(place);
    if (choice.nodes == 0)
      return Integer::fromConstant(entry(place.at));
    Integer low = build(builder, after(place, choice.test, false));
    if (choice.isNeedless)
      return low;
    Integer high = build(builder, after(place, choice.test, true));
    return select(builder, tests[choice.test].outcome, high, low);
  }

private:
  struct Choice {
    size_t nodes = 0, test = 0;
    bool isNeedless = false;
  };

  Branching after(const Branching &place, size_t test, bool isYes) const {
    return {place.open & ~(1U << test), place.at + (isYes ? tests[test].weight : 0)};
  }

  bool areAlike(const Branching &a, const Branching &b) const {
    if (a.open == 0)
      return entry(a.at) == entry(b.at);
    size_t test = std::countr_zero(a.open);
    return areAlike(after(a, test, false), after(b, test, false)) &&
           areAlike(after(a, test, true), after(b, test, true));
  }

  Choice best(const Branching &place) {
    if (auto known = choices.find(place); known != choices.end())
      return known->second;
    std::optional<Choice> least;
    for (size_t test = 0; test < tests.size(); ++test) {
      if (!(place.open >> test & 1))
        continue;
      Branching low = after(place, test, false), high = after(place, test, true);
      if (areAlike(low, high)) {
        least = {nodesBelow(low), test, true};
        break;
      }
      size_t nodes = tests[test].nodes + nodesBelow(low) + nodesBelow(high);
      if (!least || nodes < least->nodes)
        least = {nodes, test, false};
    }
    return choices[place] = least.value_or(Choice());
  }

  llvm::ArrayRef<Test> tests;
  llvm::function_ref<BigInt(const BigInt &)> entry;
  std::map<Branching, Choice> choices;
};

std::optional<Integer> readByTests(RuleBuilder &builder, const TableBits &table,
                                   const Integer &index, const Range &range) {
  if (index.validBits != allBits || index.isWide())
    return std::nullopt;
  BigInt first = index.constant;
  llvm::MapVector<NodeId, BigInt> scales;
  for (auto [digit, shift] : index.terms) {
    first += BigInt(digit.offset) << shift;
    if (!digit.isConstant())
      scales[digit.node] += BigInt(digit.scale) << shift;
  }
  if (scales.empty() || scales.size() > maxTests)
    return std::nullopt;
  llvm::SmallVector<Test> tests;
  for (const auto &[node, scale] : scales) {
    Digit digit{node, 1, 0};
    Interval values = builder.rangeOf(digit);
    if (!builder.asConstantChoice(digit) || values.size() != 2)
      return std::nullopt;
    first += scale * values.lo;
    tests.push_back({digit - values.lo, scale, builder.nodesOf(digit)});
  }

  EntryLayout layout(range, builder.zone.digitBits);
  auto entry = [&](const BigInt &at) {
    // Outcomes that exclude each other may add up to an index that cannot occur.
    size_t position = std::clamp(at, index.range.lo, index.range.hi).get_ui();
    BigInt value = layout.offset;
    for (const EntryDigit &part : layout.parts)
      value += BigInt(table.digit(position, part)) << part.shift;
    return value;
  };
  builder.spend(size_t(1) << 2 * tests.size());
  TestTree tree(tests, entry);
  Branching root{(1U << tests.size()) - 1, first};
  bool staysWhole = builder.ruleFor(Job::Select).form == ValueForm::Decisions;
  if (tree.nodesBelow(root) * (staysWhole ? 1 : layout.parts.size()) > maxRepeatedNodes)
    return std::nullopt;
  llvm::SaveAndRestore recipe(builder.recipe);
  if (!staysWhole)
    builder.recipe.set(selectNested);
  return tree.build(builder, root);
}

} // namespace

const Rule tableTests{.build = readByTests,
                      .form = ValueForm::Bits,
                      .techniques = {Technique::CmuxDiagram},
                      .fallback = &tableVertical};

} // namespace lutc
