// The noise of GGSW bits, and of the diagrams that they drive.
#pragma once

#include "dialect/Tfhe/Path.h"
#include "runtime/model/NoiseForm.h"

namespace lutc {

/// What one CMUX by a bit adds. `form` has the sources of the bit's own errors.
struct BitNoise {
  CmuxNoise cmux;
  NoiseForm form;
};

/// `levels` are the errors of the LWE ciphertexts that the bit was made from; a bit from the client
/// has none. `own` names the errors that making it added.
BitNoise bitNoise(const SecretParameters &secret, const GgswParameters &key,
                  llvm::ArrayRef<const NoiseForm *> levels, NoiseSource own);

using BitNoiseOf = llvm::function_ref<const BitNoise &(mlir::Value bit)>;
using LeafNoiseOf = llvm::function_ref<const NoiseForm &(mlir::Value leaf)>;

/// The error of any coefficient, whichever path is taken.
NoiseForm diagramNoise(tfhe::DiagramOp op, BitNoiseOf bitNoise, LeafNoiseOf leafNoise);
/// The same, for one known path.
NoiseForm pathNoise(const tfhe::Path &path, BitNoiseOf bitNoise, LeafNoiseOf leafNoise);

} // namespace lutc
