#include "compiler/Mapper/Room.h"

#include "runtime/model/FileSize.h"

namespace lutc {

/// The most first. One more bit in a wide value makes its lifts four times as noisy.
constexpr double noiseFactors[] = {64, 16, 4, 2, 1.4};
/// So many times as many roundings, as log2.
constexpr double log2MoreRoundings = 3;
constexpr double mostExtraTime = 1.04, mostExtraKey = 1.25, freeKeyBytes = 4 << 20;
constexpr int mostSpareBits = 4;

void quietenKeys(Workshop &shop, Realization &realized) {
  if (shop.options.hasKeys() || shop.objective != Objective::Time)
    return;
  std::vector<ZoneFit> fits = realized.fits;
  for (ZoneFit &fit : fits)
    for (double factor : fit.interfaceNoise ? llvm::ArrayRef<double>() : noiseFactors) {
      Demand demand = fit.demand;
      demand.scaleNoise(factor);
      demand.log2Share -= log2MoreRoundings;
      std::optional<FittedKeys> quieter = shop.parameters.fit(demand, fit.work);
      if (quieter && quieter->seconds <= mostExtraTime * fit.fitted.seconds &&
          double(evalKeyFileBytes(quieter->keys)) <=
              mostExtraKey * double(evalKeyFileBytes(fit.fitted.keys)) + freeKeyBytes) {
        fit.fitted = std::move(*quieter);
        break;
      }
    }
  if (std::optional<PlanKeys> keys = assembleKeys(fits, shop.options, shop.parameters)) {
    realized.fits = std::move(fits);
    realized.keys = std::move(*keys);
  }
}

int WidePhases::bitsFor(double variance) const {
  if (bits == 0)
    return 0;
  int spare = int(std::floor(std::log2(freshNoise / variance) / 2));
  return bits + std::min({spare, (spare + 1) / 2, mostSpareBits});
}

WidePhases widePhasesOf(const ZoneCircuits &zone) {
  WidePhases phases;
  for (const Placer &placer : zone.placers)
    phases.bits = std::max(phases.bits, placer.wideScales().mostBits());
  if (phases.bits == 0)
    return phases;
  // They are also read as digits, and scaled up for that.
  phases.freshNoise = std::ldexp(freshNoiseBound, -2 * (phases.bits - zone.zone.selectorBits - 1));
  for (const Placer &placer : zone.placers)
    phases.freshNoise =
        std::min(phases.freshNoise, placer.wideScalesWith(phases.bits).freshNoise());
  return phases;
}

} // namespace lutc
