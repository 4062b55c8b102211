// One diagram made of several decisions, each of which may run many times in it.
#pragma once

#include "compiler/Circuit/CircuitBuilder.h"
#include "compiler/Circuit/DiagramDraft.h"

namespace lutc {

class Composition {
public:
  /// A decision may lead to those before it in this list, and to no others.
  Composition(CircuitBuilder &builder, llvm::ArrayRef<Digit> decisions);

  Branch leaf(int value) { return draft.leaf(value); }
  /// Runs one of the decisions, and goes on by its value.
  Branch on(size_t position, llvm::function_ref<Branch(int value)> next);
  Digit finish(Branch root);

private:
  using Finished = DiagramDraft<int>::Finished;

  /// With few bits, a diagram that tests one twice is built again from its table.
  std::optional<Finished> withoutRepeats(const Finished &diagram) const;

  CircuitBuilder &builder;
  llvm::SmallVector<Digit> decisions;
  /// The bit at each level, and where each decision's levels start.
  llvm::SmallVector<NodeId> bits;
  llvm::SmallVector<int> firstLevels;
  DiagramDraft<int> draft;
};

} // namespace lutc
