// Runs the tfhe level without keys: each ciphertext is its phase, with noise drawn from the model.
#pragma once

#include "dialect/Tfhe/Tfhe.h"

namespace lutc {

class Simulator {
public:
  /// `function` is an entry of a valid module, which must outlive the simulator.
  Simulator(mlir::func::FuncOp function, uint64_t seed);
  ~Simulator();

  /// Each call draws new noise.
  DecodedValue run(const Row &row);
  /// The phases of the result's digits, noise included.
  std::vector<Torus> runToPhases(const Row &row);

  /// The blind rotations of one row.
  size_t rotationCount() const;

private:
  class Circuit;
  std::unique_ptr<Circuit> circuit;
};

} // namespace lutc
