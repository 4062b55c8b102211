// An entry's rotations and what each waits for, with the cheap operations between them left out.
#pragma once

#include "compiler/Report/Report.h"

#include <llvm/ADT/SmallBitVector.h>

namespace lutc {

class RotationGraph {
public:
  struct Node {
    RotationAnalysis analysis;
    /// A position in `Report::lines`.
    size_t line = 0;
    /// The rotations on the longest chain that leads to this one.
    size_t level = 0;
  };

  RotationGraph(const EntryAnalysis &analysis, const Report &report);

  /// In program order.
  llvm::ArrayRef<Node> nodes() const { return rotations; }
  size_t levelCount() const { return levels; }
  size_t resultDigits() const { return results; }

  /// Given a group for each node: for each group, those whose outputs its rotations read.
  std::vector<llvm::SmallBitVector> dependencies(llvm::ArrayRef<size_t> groupOfNode,
                                                 size_t groupCount) const;

private:
  mlir::Block &body;
  std::vector<Node> rotations;
  size_t levels = 0, results;
};

} // namespace lutc
