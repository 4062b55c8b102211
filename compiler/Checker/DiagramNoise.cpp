#include "compiler/Checker/DiagramNoise.h"

namespace lutc {

/// The levels of one rotation share half of their error. Gershgorin's theorem bounds the largest
/// eigenvalue of their covariance by its largest row.
static ProductNoise spectrumOf(llvm::ArrayRef<const NoiseForm *> levels) {
  ProductNoise noise;
  for (const NoiseForm *level : levels) {
    Variance own = level->variance(), row;
    for (const NoiseForm *other : levels) {
      NoiseForm both = *level;
      both.add(1, *other);
      row.value += std::abs(both.variance().value - own.value - other->variance().value) / 2;
    }
    // The bound on failure has no room for products of products.
    noise.variance += level->tail().value > 0 ? Variance{INFINITY} : own;
    noise.tail = std::max(noise.tail, row);
  }
  return noise;
}

BitNoise bitNoise(const SecretParameters &secret, const GgswParameters &key,
                  llvm::ArrayRef<const NoiseForm *> levels, NoiseSource own) {
  GgswNoise rows = ggswNoise(
      secret,
      levels.empty() ? GgswParameters{.kind = GgswKind::Given, .backend = key.backend} : key);
  CmuxNoise cmux = cmuxNoise(secret, key, rows, spectrumOf(levels));
  NoiseForm made = NoiseForm::independent(own, {1});
  llvm::SmallVector<const NoiseForm *> factors(levels);
  factors.push_back(&made);
  return {cmux, NoiseForm::productsOf(factors, {cmux.total(), cmux.tail})};
}

NoiseForm diagramNoise(tfhe::DiagramOp op, BitNoiseOf bitNoise, LeafNoiseOf leafNoise) {
  auto leaves = llvm::map_to_vector(op.getLeaves(), [&](mlir::Value v) { return &leafNoise(v); });
  auto addedBy = [&](mlir::Value bit) { return bitNoise(bit).cmux.total(); };
  DiagramView view = op.view();
  std::vector<Variance> ofNodes;
  auto varianceOf = [&](Branch at) { return isLeaf(at) ? leaves[~at]->variance() : ofNodes[at]; };
  for (Branch i = 0; i < view.size(); ++i) {
    auto [bit, low, high, turn] = view[i];
    ofNodes.push_back(std::max(varianceOf(low), varianceOf(high)) + addedBy(op.getBits()[bit]));
  }
  Variance total = varianceOf(view.root());
  for (mlir::Value bit : op.getTurningBits())
    total += addedBy(bit);

  NoiseForm leaf = NoiseForm::anyOf(leaves);
  llvm::SmallVector<const NoiseForm *> parts{&leaf};
  for (mlir::Value bit : op.getBits())
    parts.push_back(&bitNoise(bit).form);
  return NoiseForm::someOf(parts, total);
}

NoiseForm pathNoise(const tfhe::Path &path, BitNoiseOf bitNoise, LeafNoiseOf leafNoise) {
  llvm::SmallVector<const NoiseForm *> parts{&leafNoise(path.leaf)};
  Variance total = parts[0]->variance();
  for (auto [bit, isSet] : path.cmuxes) {
    const auto &[cmux, form] = bitNoise(bit);
    total += cmux.whereBitIs(isSet);
    parts.push_back(&form);
  }
  return NoiseForm::someOf(parts, total);
}

} // namespace lutc
