// What each ciphertext of a row would hold if there were no noise.
#pragma once

#include "compiler/Interpreter/LutInterpreter.h"
#include "dialect/Tfhe/Tfhe.h"

#include <random>

namespace lutc {

/// Each leaf is uniform over its type.
Row randomRow(const Signature &signature, std::mt19937_64 &random);

class NoiselessRow {
public:
  /// Runs the entry on a random row. `publicFunction` is null if it has no public slots.
  NoiselessRow(const tfhe::Declarations &declarations, size_t entry,
               const LutInterpreter *publicFunction, std::mt19937_64 &random);

  Torus phaseOf(mlir::Value lwe) const { return phases.at(lwe); }
  Torus slot(unsigned index) const { return publicSlots[index].get_si(); }

  int degreeOf(tfhe::RotateOp op) const;
  /// How many coefficients the table turns by, below 2N.
  int turnOf(tfhe::RotateOp op) const;
  /// The box, below 2P, that a turn brings to a position.
  int boxAt(tfhe::RotateOp op, int turn, int position) const;
  /// The phase of an extraction with these taps. Positions may be N or more.
  Torus read(tfhe::RotateOp op, int turn, llvm::ArrayRef<int32_t> positions,
             llvm::ArrayRef<int64_t> weights) const;

private:
  const tfhe::Declarations &declarations;
  Leaves publicSlots;
  llvm::DenseMap<mlir::Value, Torus> phases;
};

} // namespace lutc
