// The way through a diagram, for one row whose bits are known.
#pragma once

#include "dialect/Tfhe/Tfhe.h"

namespace lutc::tfhe {

/// It goes on through any leaves that are diagrams themselves.
struct Path {
  struct Cmux {
    mlir::Value bit;
    bool isSet;
  };

  Path(DiagramOp op, llvm::function_ref<bool(mlir::Value bit)> isSet);

  /// What a coefficient of the result holds, without the noise of the CMUXes. The leaf must be a
  /// polynomial. `inputs` has the phases of each parameter.
  Torus coefficient(int position, int degree, llvm::ArrayRef<std::vector<Torus>> inputs,
                    const Leaves &publicSlots) const;

  mlir::Value leaf;
  int distance = 0;
  llvm::SmallVector<Cmux, 24> cmuxes;
};

} // namespace lutc::tfhe
