// Works back from the windows of a circuit, to the precision that each wide value needs.
#pragma once

#include "compiler/Circuit/Circuit.h"

#include <llvm/ADT/DenseMap.h>

namespace lutc {

/// The planner takes a product of two Gaussians for a Gaussian with this many times its variance,
/// which passes a margin about as seldom where the chance is near 2^-128.
inline constexpr double productInflation = 50;

/// At least what a tensor product multiplies its operands' variances by, in any likely ring.
inline double productGain(int bits) { return productInflation * std::exp2(2 * bits) * 4096 / 24; }

class WideScales {
public:
  /// `live` is in program order, and `weightOf` gives the largest weight that a digit is used at.
  /// Wide inputs have phases of at least `leastInputBits`.
  WideScales(const Circuit &circuit, llvm::ArrayRef<NodeId> live, int phaseBits,
             llvm::function_ref<int(NodeId)> weightOf, int leastInputBits = 0);

  bool isEmpty() const { return scales.empty(); }
  /// A wide node's value v has the phase v / 2^bits.
  int bitsOf(NodeId wide) const { return scales[wide].bits; }
  /// Were all its fellow terms as noisy, a window would have this many times the node's variance.
  double gainOf(NodeId wide) const { return scales[wide].gain; }
  /// What an operand's phase is multiplied by, in a window, a sum or a product.
  int64_t multiplier(NodeId user, size_t operand) const;
  /// The bits of a parameter's phases, or 0 if no wide value needs more than a digit's.
  int inputBits(int parameter) const { return parameters.lookup(parameter); }

  /// The most bits that any wide value has.
  int mostBits() const;
  /// The most variance that a fresh encryption may have, so that the wide inputs stay within
  /// theirs.
  double freshNoise() const;
  /// The same for one of them.
  double freshNoiseOf(NodeId input) const;

private:
  struct Scale {
    int bits = 1;
    double gain = 0;
  };

  void findBits(llvm::ArrayRef<NodeId> live, int leastInputBits);
  void findGains(NodeId id, double weight);

  const Circuit &circuit;
  std::vector<Scale> scales;
  llvm::DenseMap<int, int> parameters;
};

} // namespace lutc
