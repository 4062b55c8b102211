// Runs just enough of a row on ciphertexts to give some of its values their true noise.
#pragma once

#include "compiler/Measurement/NoiselessRow.h"
#include "compiler/Measurement/Probes.h"

namespace lutc {

/// A rotation forgets its selector's noise. So a value's noise needs only the sums that lead to it
/// and the rotations that they read, and earlier rotations give way to fresh encryptions.
class Excerpt {
public:
  Excerpt(const tfhe::Declarations &declarations, size_t entry, const NoiselessRow &row,
          llvm::ArrayRef<mlir::Value> targets, Bench &bench);

  /// One error from each of the target's lanes. Lane 0 is the program's own ciphertext. The others
  /// are built alike from other encryptions of the inputs, and other coefficients of the rotations.
  llvm::SmallVector<Torus, 16> errorsOf(mlir::Value target) const;
  /// The checking pass's variance, for the entries of packed tables and diagrams that this row
  /// reads.
  ProductNoise predictionFor(mlir::Value target) const { return predictions.at(target); }
  size_t rotationCount() const { return turns.size(); }

private:
  enum class Need { Phase, Noise };
  using Lanes = std::vector<Ciphertext>;

  struct Slot {
    Need need = Need::Phase;
    size_t usesLeft = 0;
    Lanes lanes;
    /// A GGSW bit has this in place of lanes.
    Buffer bit;
  };

  /// The operations to run, in program order.
  std::vector<mlir::Operation *> choose(mlir::Block &body, llvm::ArrayRef<mlir::Value> targets);
  /// Whether a fresh encryption takes the place of this operation's result.
  bool isStandIn(mlir::Operation *op) const;
  const Lanes &lanesOf(mlir::Value value) const { return slots.at(value).lanes; }
  size_t laneCountOf(mlir::Operation *op) const;

  Lanes encrypt(mlir::Operation *op);
  Lanes sum(mlir::Operation *op, llvm::ArrayRef<int64_t> weights, Torus constant);
  Lanes run(mlir::Operation *op);
  Lanes run(tfhe::HalveOp op);
  Lanes run(tfhe::KeySwitchOp op);
  Lanes run(tfhe::PackOp op);
  Lanes run(tfhe::RotateOp op);
  Lanes run(tfhe::ExtractOp op);
  Lanes run(tfhe::InputGlweOp op);
  Lanes run(tfhe::CoefficientsOp op);
  Lanes run(tfhe::PublicCoefficientsOp op);
  Lanes run(tfhe::InputGgswOp op);
  Lanes run(tfhe::GgswOp op);
  Lanes run(tfhe::DiagramOp op);
  Lanes run(tfhe::ProductOp op);
  std::byte *makeBit(mlir::Value bit, int key);

  const tfhe::Declarations &declarations;
  const KeyParameters &keys;
  const EntryInterface &interface;
  const NoiselessRow &row;
  Bench &bench;
  size_t laneCount = 1;
  llvm::DenseMap<mlir::Value, Slot> slots;
  /// How far each rotation really turned.
  llvm::DenseMap<mlir::Value, int> turns;
  llvm::DenseMap<mlir::Value, ProductNoise> predictions;
};

} // namespace lutc
