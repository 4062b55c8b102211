// The gadget product with a key in limbs: Ho et al., "Efficient Design of FHEW/TFHE Bootstrapping
// Implementation with Scalable Parameters", section 4.1. Digits are taken from the accumulator's
// two planes, and products are added to them, without ever joining the two.
#include "runtime/ring/SplitKernel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "runtime/ring/SplitKernel.cpp"
#include <hwy/foreach_target.h>

#include "runtime/ring/FftPasses-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lutc::HWY_NAMESPACE {
namespace {

/// A level's digit is the value rounded to that level, less B times the value rounded to the one
/// above. Both levels round in the same two steps, so they agree on every carry.
template <class Source>
struct SplitDigits {
  Source high, low;
  double base, scale;

  HWY_INLINE Real operator()(int chunk, size_t j) const {
    Real above = reduce(high(chunk, j) * hn::Set(tag, scale));
    Real rest = low(chunk, j) * hn::Set(tag, scale);
    Real scaled = (above - hn::Round(above + rest)) * hn::Set(tag, base);
    Real whole = hn::Round(scaled);
    return whole + hn::Round(hn::MulAdd(rest, hn::Set(tag, base), scaled - whole));
  }
};

template <class Source>
HWY_INLINE double *decompose(const FftPlan &plan, double *out, const Source &high,
                             const Source &low, Gadget gadget, Prefetcher &prefetcher) {
  SplitDigits<Source> digits{high, low, double(uint64_t{1} << gadget.baseLog), 1};
  for (int level = 0; level < gadget.levels; ++level, out += plan.workStride()) {
    LUTC_WITH_RADIX(plan.passes[0].radix, firstPass, plan, out, digits, prefetcher);
    digits.scale *= digits.base;
  }
  return out;
}

/// Adds the last limb's product to one polynomial of the accumulator.
struct LastLimb {
  double *high, *low;

  HWY_INLINE void operator()(size_t at, Real product) const {
    constexpr auto grid = double(uint64_t{1} << highBits);
    Real part = reduce(product), below = hn::Load(tag, low + at);
    Real onGrid = hn::Round((part + below) * hn::Set(tag, grid)) * hn::Set(tag, 1 / grid);
    hn::Store((part - onGrid) + below, tag, low + at);
    hn::Store(reduce(hn::Load(tag, high + at) + onGrid), tag, high + at);
  }
};

/// An upper limb's product is an integer, so rounding it removes the transform's error.
template <bool IsOnGrid>
struct UpperLimb {
  LastLimb sum;
  double unit;

  HWY_INLINE void operator()(size_t at, Real product) const {
    Real exact = hn::Round(product) * hn::Set(tag, unit);
    if constexpr (IsOnGrid)
      hn::Store(reduce(hn::Load(tag, sum.high + at) + reduce(exact)), tag, sum.high + at);
    else
      sum(at, exact);
  }
};

template <int Radix, class Limb>
HWY_NOINLINE void lastPass(const FftPlan &plan, Limb limb, const double *HWY_RESTRICT in,
                           Prefetcher &prefetcher) {
  Prefetcher ahead = prefetcher;
  SharedTwiddles twiddles{plan.passes[0].twiddles.data()};
  size_t chunkSize = plan.degree / (2 * Radix);
  for (size_t j = 0; j < chunkSize; j += lanes) {
    Complex x[Radix];
    LUTC_UNROLL
    for (int t = 0; t < Radix; ++t)
      x[t] = loadComplex(in + 2 * (t * chunkSize + j));
    mergeButterfly<Radix>(x, twiddles);
    LUTC_UNROLL
    for (int t = 0; t < Radix; ++t) {
      limb(t * chunkSize + j, x[t].re);
      limb((t + Radix) * chunkSize + j, x[t].im);
    }
    ahead.advance<outerAdvances(Radix)>();
  }
  prefetcher.next = ahead.next;
}

void multiplyAdd(const FftPlan &plan, const RealProduct &product, int rank, Limbs limbs) {
  GlweGadget gadget = product.matrix.gadget;
  MatrixShape shape{gadget.rows(rank), (rank + 1) * limbs.count};
  Interior<> interior{plan, shape, reinterpret_cast<const double *>(product.matrix.data),
                      product.work, pace(plan, shape, product)};
  Prefetcher &prefetcher = interior.prefetcher;
  int radix = plan.passes[0].radix;
  size_t stride = realStride(plan.degree), plane = (rank + 1) * stride, chunk = chunkSizeOf(plan);

  double *row = product.work;
  for (int part = 0; part <= rank; ++part) {
    double *high = product.in + part * stride, *low = high + plane;
    Gadget partGadget = part < rank ? gadget.mask : gadget.body;
    row = product.exponent
              ? decompose(plan, row, rotatedDifference(plan, high, *product.exponent),
                          rotatedDifference(plan, low, *product.exponent), partGadget, prefetcher)
              : decompose(plan, row, Coefficients{high, chunk}, Coefficients{low, chunk},
                          partGadget, prefetcher);
  }

  interior.multiplyBlocks(1, 0, radix, 2 * chunk);

  const double *column = product.work;
  double step = 1 / double(uint64_t{1} << limbs.upperBits);
  for (int part = 0; part <= rank; ++part) {
    LastLimb sum{product.out + part * stride, product.out + plane + part * stride};
    double unit = step;
    for (int limb = 1; limb <= limbs.count; ++limb, unit *= step, column += plan.workStride()) {
      UpperLimb<true> coarse{sum, unit};
      UpperLimb<false> fine{sum, unit};
      if (limb == limbs.count)
        LUTC_WITH_RADIX(radix, lastPass, plan, sum, column, prefetcher);
      else if (limb * limbs.upperBits <= highBits)
        LUTC_WITH_RADIX(radix, lastPass, plan, coarse, column, prefetcher);
      else
        LUTC_WITH_RADIX(radix, lastPass, plan, fine, column, prefetcher);
    }
  }
}

} // namespace

SplitKernel splitKernel() { return multiplyAdd; }

} // namespace lutc::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lutc {

HWY_EXPORT(splitKernel);

SplitKernel selectSplitKernel() { return HWY_DYNAMIC_DISPATCH(splitKernel)(); }

} // namespace lutc
#endif
