// Plain loops over coefficients, compiled for each instruction set. No two lists overlap.
#pragma once

#include "runtime/model/Parameters.h"

#include <span>

namespace lutc {

/// As reals from -1/2 to 1/2, and back.
void toReals(double *out, std::span<const Torus> in);
void toWords(std::span<Torus> out, const double *in);

/// One limb of coefficients that have two words each. Without `low`, those words are 0.
void cutLimb(double *out, std::span<const Torus> high, const Torus *low, Limbs limbs, int limb);

/// `out` becomes `high - low + factor * zero`.
void saltedDifference(std::span<double> out, const double *high, const double *low,
                      const double *zero, double factor);
void copyScaled(std::span<double> out, const double *in, double factor);

/// Adds `weight` times `in`; or the same backwards, from `last` down.
void addMultiple(std::span<Torus> out, const Torus *in, Torus weight);
void addMultipleReversed(std::span<Torus> out, const Torus *last, Torus weight);
/// As signed words.
void halve(std::span<Torus> words);

} // namespace lutc
