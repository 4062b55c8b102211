// The nodes that hold wide values, and those that lead to and from them.
#include "compiler/Circuit/CircuitBuilder.h"
#include "compiler/Circuit/TestVector.h"

#include <map>

namespace lutc {

using Kind = Node::Kind;

/// The smallest ring has room for this many, and threads can share what is over.
constexpr size_t maxProductPairs = 128;

NodeId CircuitBuilder::addWide(Kind kind, llvm::ArrayRef<NodeId> operands,
                               llvm::ArrayRef<int> payload) {
  auto digits = llvm::map_to_vector(operands, [](NodeId node) { return Digit{node, 1, 0}; });
  return add(kind, {0, 1}, digits, payload).node;
}

NodeId CircuitBuilder::wideInput(InputPlace place) {
  return addWide(Kind::WideInput, {},
                 {place.parameter, place.position, place.phaseBits, place.liftsFreely});
}

NodeId CircuitBuilder::widePublic(PublicField field) {
  return addWide(Kind::WidePublic, {}, slotOf(field));
}

NodeId CircuitBuilder::wideScale(NodeId wide, PublicField factor) {
  const Range &whole = lut::rangeOf(factor.value->getResult(0));
  Range range{whole.lo >> factor.shift, whole.hi >> factor.shift}, type = factor.typeRange();
  BigInt bound = lut::absRange(type.contains(range) ? range : type).hi;
  return addWide(Kind::WideScale, wide, {slotOf(factor), int(bound.get_si())});
}

NodeId CircuitBuilder::product(NodeId left, NodeId right) {
  return addWide(Kind::Product, {std::min(left, right), std::max(left, right)}, {});
}

/// Products with one weight become one, which packs all their operands at once.
void CircuitBuilder::fuseProducts(llvm::SmallVectorImpl<WideTerm> &terms) {
  std::map<uint64_t, llvm::SmallVector<NodeId>> byWeight;
  llvm::erase_if(terms, [&](WideTerm term) {
    const Node &node = circuit.nodes[term.node];
    if (node.kind != Kind::Product || node.operands.size() > 2)
      return false;
    byWeight[term.weight].push_back(term.node);
    return true;
  });
  for (const auto &[weight, products] : byWeight)
    for (size_t first = 0; first < products.size(); first += maxProductPairs) {
      llvm::SmallVector<NodeId> operands;
      for (int side : {0, 1})
        for (NodeId id : llvm::ArrayRef(products).drop_front(first).take_front(maxProductPairs))
          operands.push_back(circuit.nodes[id].operands[side].node);
      terms.push_back({addWide(Kind::Product, operands, {}), weight});
    }
}

NodeId CircuitBuilder::wideSum(llvm::ArrayRef<WideTerm> given, uint64_t constant) {
  llvm::SmallVector<WideTerm> terms(given);
  fuseProducts(terms);
  if (terms.size() == 1 && terms[0].weight == 1 && constant == 0)
    return terms[0].node;
  llvm::SmallVector<NodeId> operands;
  llvm::SmallVector<int> payload{int(constant), int(constant >> 32)};
  for (auto [node, weight] : terms) {
    operands.push_back(node);
    payload.append({int(weight), int(weight >> 32)});
  }
  return addWide(Kind::WideSum, operands, payload);
}

NodeId CircuitBuilder::lift(Digit selector, llvm::function_ref<int(int)> function) {
  llvm::SmallVector<int, 32> entries;
  Interval range = nodeOf(selector).range;
  for (int value = range.lo; value <= range.hi; ++value)
    entries.push_back(function(selector.scale * value + selector.offset));
  assert(negacyclicSum(entries, zone.selectorSize()));
  return addWide(Kind::Lift, selector.node, entries);
}

bool CircuitBuilder::liftsFreely(Digit digit) const {
  if (is(digit, Kind::Sum))
    return llvm::all_of(nodeOf(digit).operands,
                        [&](Digit term) { return is(term, Kind::Input) && liftsFreely(term); });
  return digit.isConstant() || (is(digit, Kind::Input) && nodeOf(digit).input().liftsFreely);
}

int64_t CircuitBuilder::addLifted(llvm::SmallVectorImpl<WideTerm> &terms, Digit digit,
                                  uint64_t weight) {
  if (digit.isConstant())
    return digit.offset;
  // A copy, since adding nodes moves them.
  Node node = nodeOf(digit);
  weight *= digit.scale;
  int64_t constant = 0;
  if (!liftsFreely(digit)) {
    // A lookup that only the lift needs is then never made.
    bool fuses =
        node.kind == Kind::Lookup && negacyclicSum(node.table(), zone.selectorSize()).has_value();
    terms.push_back({fuses ? addWide(Kind::Lift, node.selector(), node.table())
                           : lift({digit.node, 1, 0}, std::identity()),
                     weight});
  } else if (node.kind == Kind::Input) {
    terms.push_back({wideInput(node.input()), weight});
  } else {
    constant = node.constant();
    for (Digit term : node.operands)
      constant += addLifted(terms, term, weight);
  }
  return digit.scale * constant + digit.offset;
}

Digit CircuitBuilder::window(NodeId wide, unsigned bits, bool isExact, int size) {
  assert(bits <= unsigned(digit::maxWidePhaseBits));
  return add(Kind::Window, {0, size - 1}, Digit{wide, 1, 0}, {int(bits), isExact});
}

} // namespace lutc
