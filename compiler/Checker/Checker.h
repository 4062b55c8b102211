// Recomputes noise, failure, security and key size from tfhe IR alone, trusting nothing that the
// planner worked out.
#pragma once

#include "dialect/Tfhe/Tfhe.h"
#include "runtime/model/Noise.h"
#include "runtime/model/Security.h"

namespace lutc {

struct RotationAnalysis {
  tfhe::RotateOp op;
  /// Of the key switch's operand.
  Variance input;
  /// With the key switch and the modulus switch.
  Variance total;
  double margin = 0;
  double log2Failure = 0;
};

struct EntryAnalysis {
  mlir::func::FuncOp function;
  /// The union bound over one row's rotations, limbs and decryptions; minus infinity if nothing can
  /// fail.
  double log2Failure = 0;
  size_t keySwitches = 0;
  size_t packings = 0;
  /// In program order.
  std::vector<RotationAnalysis> rotations;
  /// One for each result digit.
  std::vector<Variance> resultVariances, resultTails;
  /// Of every LWE value, if asked for. A key switch's is without the modulus switch.
  llvm::DenseMap<mlir::Value, ProductNoise> noises;
};

struct PlanAnalysis {
  Interface interface;
  /// In the order of the interface's entries.
  std::vector<EntryAnalysis> entries;
  uint64_t evalKeyBytes = 0;
};

enum class KeepVariances { No, Yes };

/// The module must be valid.
PlanAnalysis analyzePlan(mlir::ModuleOp module, KeepVariances keep = KeepVariances::No);

/// What happens in one known row.
class RowOracle {
public:
  virtual ~RowOracle() = default;
  /// The box, below 2P, that a rotation brings to a position.
  virtual int boxRead(tfhe::RotateOp op, int position) const = 0;
  virtual bool isSet(mlir::Value bit) const = 0;
};

/// The noise of some of an entry's operations, given in program order, for one known row: a packed
/// table or a diagram passes on the noise of the entry that is read, and not of its noisiest.
/// Operands from outside `ops` count as noiseless. This is for measuring, and no promise rests on
/// it.
llvm::DenseMap<mlir::Value, ProductNoise> analyzeExcerpt(const tfhe::Declarations &declarations,
                                                         size_t entry,
                                                         llvm::ArrayRef<mlir::Operation *> ops,
                                                         const RowOracle &row);

struct PlanLimits {
  double log2Failure = -128;
  uint64_t evalKeyBytes = uint64_t(1) << 30;
  /// The secrets and keys that existed before the plan, which come first.
  KeyCounts existing;
};

/// A sentence for each promise that the plan breaks; none if it may be emitted.
std::vector<std::string> findViolations(const PlanAnalysis &analysis, const PlanLimits &limits);

/// `tfhe-check`, on a module: an error for each violation.
void registerTfheCheckPass();

} // namespace lutc
