// What each ciphertext of a row would hold if there were no noise.
#pragma once

#include "compiler/Checker/Checker.h"
#include "compiler/Interpreter/LutInterpreter.h"
#include "dialect/Tfhe/Path.h"

#include <random>

namespace lutc {

/// Each leaf is uniform over its type.
Row randomRow(const Signature &signature, std::mt19937_64 &random);

class NoiselessRow final : public RowOracle {
public:
  /// Runs the entry on a random row. `publicFunction` is null if it has no public slots.
  NoiselessRow(const tfhe::Declarations &declarations, size_t entry,
               const LutInterpreter *publicFunction, std::mt19937_64 &random);

  Torus phaseOf(mlir::Value lwe) const { return phases.at(lwe); }
  Torus slot(unsigned index) const { return publicSlots[index].get_si(); }
  /// The phases of a parameter.
  llvm::ArrayRef<Torus> input(unsigned parameter) const { return inputs[parameter]; }

  int boxRead(tfhe::RotateOp op, int position) const override {
    return boxAt(op, turnOf(op), position);
  }
  bool isSet(mlir::Value bit) const override { return phaseOf(bit) != 0; }
  tfhe::Path pathOf(tfhe::DiagramOp op) const {
    return {op, [&](mlir::Value bit) { return isSet(bit); }};
  }

  int degreeOf(tfhe::RotateOp op) const;
  /// How many coefficients the table turns by, below 2N.
  int turnOf(tfhe::RotateOp op) const;
  /// The box, below 2P, that a turn brings to a position.
  int boxAt(tfhe::RotateOp op, int turn, int position) const;
  /// The phase of an extraction with these taps. Positions may be N or more.
  Torus read(tfhe::RotateOp op, int turn, llvm::ArrayRef<int32_t> positions,
             llvm::ArrayRef<int64_t> weights) const;

private:
  Torus read(tfhe::DiagramOp op, tfhe::ExtractOp extract) const;
  Torus read(tfhe::ProductOp op) const;

  const tfhe::Declarations &declarations;
  Leaves publicSlots;
  std::vector<std::vector<Torus>> inputs;
  /// A GGSW bit has that of its first level.
  llvm::DenseMap<mlir::Value, Torus> phases;
};

} // namespace lutc
