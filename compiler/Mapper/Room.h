// Room in a new interface, so that the same program with other constants fits it too.
#pragma once

#include "compiler/Mapper/Realization.h"

namespace lutc {

/// Takes quieter keys for each zone where they cost little. A zone with lasting values has a larger
/// reserve already.
void quietenKeys(Workshop &shop, Realization &realized);

/// Phases that serve a zone's wide sums whatever their weights.
struct WidePhases {
  /// The most bits of any wide value; 0 if there is none.
  int bits = 0;
  /// The most variance of a fresh encryption, in units, if all inputs have phases of so many bits.
  double freshNoise = 0;

  /// Where a fresh encryption has this variance: the bits to give phases, or 0. Half of what can be
  /// spared makes them finer, and the rest is left for the noise of longer sums.
  int bitsFor(double variance) const;
};

WidePhases widePhasesOf(const ZoneCircuits &zone);

} // namespace lutc
