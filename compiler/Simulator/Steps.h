// An entry, flattened once into steps that name values by position and carry their noise.
#pragma once

#include "dialect/Tfhe/Tfhe.h"
#include "runtime/model/Noise.h"

#include <deque>
#include <variant>

namespace lutc::simulation {

struct Term {
  unsigned value;
  int64_t weight;
};

struct Input {
  unsigned out, parameter, digit;
};

struct Linear {
  unsigned out;
  Torus constant;
  std::vector<Term> terms;
};

/// A `PublicOp` scales a constant.
struct Scale {
  unsigned out, input, slot;
};

struct Halve {
  unsigned out, input;
};

struct AddNoise {
  unsigned out, input;
  double deviation;
};

/// Each coefficient that some extraction reads has a value of its own, from `out` on.
struct Coefficients {
  unsigned out = 0;
  int degree = 0;
  /// Ascending.
  llvm::SmallVector<int32_t, 2> positions;
};

struct Rotate {
  Coefficients read;
  unsigned selector;
  /// Either the clear boxes, or the values of the packed entries.
  llvm::ArrayRef<Torus> clear;
  std::vector<unsigned> entries;
  int boxes, stride;
  /// Standard deviations.
  double white, correlated, packing;
  /// Through a monomial, about how many products its error is the sum of; otherwise 0.
  double freedom;
};

struct MakeBit {
  unsigned out;
  /// Of each level; for a bit from the client, just its digit.
  std::vector<unsigned> levels;
  /// The phase of a 1 in the first of those.
  Torus step;
  const GgswParameters *key;
  GgswNoise rows;
  bool isGiven;
};

struct Diagram {
  Coefficients read;
  tfhe::DiagramOp op;
};

struct Product {
  Coefficients read;
  std::vector<unsigned> factors;
  int bits;
  TensorNoise noise;
};

using Step = std::variant<Input, Linear, Scale, Halve, AddNoise, Rotate, MakeBit, Diagram, Product>;

struct FlatEntry {
  std::deque<Step> steps;
  std::vector<unsigned> results;
  unsigned valueCount = 0;
  llvm::DenseMap<mlir::Value, unsigned> positions;
};

/// The steps refer to `declarations` and to its module.
FlatEntry flatten(const tfhe::Declarations &declarations, size_t entry);

} // namespace lutc::simulation
