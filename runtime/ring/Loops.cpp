#include "runtime/ring/Loops.h"

#include <cmath>
#include <tuple>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "runtime/ring/Loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace lutc::HWY_NAMESPACE {

/// Both halves convert exactly, and in vectors even where whole words do not.
void toReals(double *HWY_RESTRICT out, const Torus *in, size_t count) {
  for (size_t j = 0; j < count; ++j)
    out[j] = HWY_TARGET <= HWY_AVX3 || !HWY_ARCH_X86
                 ? double(int64_t(in[j])) * 0x1p-64
                 : int32_t(in[j] >> 32) * 0x1p-32 + uint32_t(in[j]) * 0x1p-64;
}

/// Goes through 63 bits because 1/2 itself would overflow.
void toWords(Torus *HWY_RESTRICT out, const double *in, size_t count) {
  for (size_t j = 0; j < count; ++j)
    out[j] = Torus(int64_t(in[j] * 0x1p63)) << 1;
}

/// What the limbs above leave of a coefficient is its lower bits, read as a signed number.
void cutLimb(double *HWY_RESTRICT out, const Torus *high, const Torus *low, Limbs limbs, int limb,
             size_t count) {
  int above = limb * limbs.upperBits, shift = above % 64, dropped = 64 - limbs.upperBits;
  Torus lowMask = low ? ~Torus{0} : 0, highMask = ~Torus{0};
  low = low ? low : high;
  if (above >= 64)
    std::tie(high, highMask, lowMask) = std::tuple(low, lowMask, 0);
  auto topAt = [&](size_t j) HWY_ATTR {
    return int64_t((high[j] & highMask) << shift | (low[j] & lowMask) >> 1 >> (63 - shift));
  };
  double unit = std::ldexp(1.0, -64 - limbs.exactBits());
  if (limb + 1 == limbs.count)
    for (size_t j = 0; j < count; ++j)
      out[j] = double(topAt(j)) * unit +
               double(int64_t((low[j] & lowMask) << shift >> 11)) * (0x1p-53 * unit);
  else
    for (size_t j = 0; j < count; ++j)
      out[j] = double((topAt(j) >> dropped) + (topAt(j) >> (dropped - 1) & 1));
}

void saltedDifference(double *HWY_RESTRICT out, const double *high, const double *low,
                      const double *zero, double factor, size_t count) {
  for (size_t j = 0; j < count; ++j)
    out[j] = high[j] - low[j] + factor * zero[j];
}

void copyScaled(double *HWY_RESTRICT out, const double *in, double factor, size_t count) {
  for (size_t j = 0; j < count; ++j)
    out[j] = factor * in[j];
}

/// Most processors add 64-bit words in vectors far faster than they multiply them.
template <ptrdiff_t Step>
HWY_INLINE void addSteps(Torus *HWY_RESTRICT out, const Torus *in, Torus weight, ptrdiff_t count) {
  if (weight == 1)
    for (ptrdiff_t j = 0; j < count; ++j)
      out[j] += in[Step * j];
  else if (weight == Torus(-1))
    for (ptrdiff_t j = 0; j < count; ++j)
      out[j] -= in[Step * j];
  else if (weight != 0)
    for (ptrdiff_t j = 0; j < count; ++j)
      out[j] += weight * in[Step * j];
}

void addMultiple(Torus *out, const Torus *in, Torus weight, ptrdiff_t count) {
  addSteps<1>(out, in, weight, count);
}

void addMultipleReversed(Torus *out, const Torus *last, Torus weight, ptrdiff_t count) {
  addSteps<-1>(out, last, weight, count);
}

void halve(Torus *words, size_t count) {
  for (size_t j = 0; j < count; ++j)
    words[j] = int64_t(words[j]) >> 1;
}

} // namespace lutc::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lutc {

HWY_EXPORT(toReals);
HWY_EXPORT(toWords);
HWY_EXPORT(cutLimb);
HWY_EXPORT(saltedDifference);
HWY_EXPORT(copyScaled);
HWY_EXPORT(addMultiple);
HWY_EXPORT(addMultipleReversed);
HWY_EXPORT(halve);

void toReals(double *out, std::span<const Torus> in) {
  HWY_DYNAMIC_DISPATCH(toReals)(out, in.data(), in.size());
}

void toWords(std::span<Torus> out, const double *in) {
  HWY_DYNAMIC_DISPATCH(toWords)(out.data(), in, out.size());
}

void cutLimb(double *out, std::span<const Torus> high, const Torus *low, Limbs limbs, int limb) {
  HWY_DYNAMIC_DISPATCH(cutLimb)(out, high.data(), low, limbs, limb, high.size());
}

void saltedDifference(std::span<double> out, const double *high, const double *low,
                      const double *zero, double factor) {
  HWY_DYNAMIC_DISPATCH(saltedDifference)(out.data(), high, low, zero, factor, out.size());
}

void copyScaled(std::span<double> out, const double *in, double factor) {
  HWY_DYNAMIC_DISPATCH(copyScaled)(out.data(), in, factor, out.size());
}

void addMultiple(std::span<Torus> out, const Torus *in, Torus weight) {
  HWY_DYNAMIC_DISPATCH(addMultiple)(out.data(), in, weight, std::ssize(out));
}

void addMultipleReversed(std::span<Torus> out, const Torus *last, Torus weight) {
  HWY_DYNAMIC_DISPATCH(addMultipleReversed)(out.data(), last, weight, std::ssize(out));
}

void halve(std::span<Torus> words) { HWY_DYNAMIC_DISPATCH(halve)(words.data(), words.size()); }

} // namespace lutc
#endif
