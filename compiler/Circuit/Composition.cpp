#include "compiler/Circuit/Composition.h"

namespace lutc {

constexpr size_t mostBitsTabulated = 6;

Composition::Composition(CircuitBuilder &builder, llvm::ArrayRef<Digit> decisions)
    : builder(builder), decisions(decisions) {
  for (Digit decision : decisions) {
    firstLevels.push_back(int(bits.size()));
    if (std::optional<ChoiceParts> parts = builder.asConstantChoice(decision))
      for (Digit bit : parts->bits)
        bits.push_back(bit.node);
  }
}

Branch Composition::on(size_t position, llvm::function_ref<Branch(int)> next) {
  Digit decision = decisions[position];
  std::optional<ChoiceParts> parts = builder.asConstantChoice(decision);
  if (!parts)
    return next(decision.offset);
  auto ofLeaves = llvm::map_to_vector(parts->leaves, [&](Digit leaf) {
    return next(decision.scale * leaf.offset + decision.offset);
  });
  DiagramView view(parts->nodes);
  builder.spend(8 + 6 * size_t(view.size()));
  llvm::SmallVector<Branch, 16> ofNodes;
  auto copyOf = [&](Branch at) { return isLeaf(at) ? ofLeaves[~at] : ofNodes[at]; };
  for (Branch i = 0; i < view.size(); ++i)
    ofNodes.push_back(
        draft.test(firstLevels[position] + view[i].bit, copyOf(view[i].low), copyOf(view[i].high)));
  return ofNodes.back();
}

std::optional<Composition::Finished> Composition::withoutRepeats(const Finished &diagram) const {
  std::vector<NodeId> distinct = diagram.bits;
  llvm::sort(distinct);
  distinct.erase(llvm::unique(distinct), distinct.end());
  if (distinct.size() == diagram.bits.size() || distinct.size() > mostBitsTabulated)
    return std::nullopt;
  builder.spend(diagram.bits.size() << distinct.size());
  DiagramDraft<int> ordered;
  auto build = [&](auto &self, size_t count, unsigned values) -> Branch {
    if (count-- > 0) {
      Branch low = self(self, count, values);
      return ordered.test(distinct[count], low, self(self, count, values | 1U << count));
    }
    return ordered.leaf(
        diagram.leaves[DiagramView(diagram.nodes).follow([&](DiagramView::Node node) {
          return values >> (llvm::find(distinct, diagram.bits[node.bit]) - distinct.begin()) & 1;
        })]);
  };
  Finished rebuilt = ordered.finish(build(build, distinct.size(), 0));
  return rebuilt.nodes.size() <= diagram.nodes.size() ? std::optional(rebuilt) : std::nullopt;
}

Digit Composition::finish(Branch root) {
  Finished diagram = draft.finish(root);
  for (int &level : diagram.bits)
    level = bits[level];
  if (std::optional<Finished> smaller = withoutRepeats(diagram))
    diagram = std::move(*smaller);
  if (diagram.nodes.empty())
    return Digit::constant(diagram.leaves[0]);
  return builder.choose(diagram.bits, llvm::map_to_vector(diagram.leaves, Digit::constant),
                        diagram.nodes);
}

} // namespace lutc
