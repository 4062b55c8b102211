// The fused gadget product: digits, forward transforms, products with the matrix, inverse
// transforms and accumulation, in as few trips through memory as the registers allow. See
// docs/runtime.md.
#include "runtime/ring/FftKernel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "runtime/ring/FftKernel.cpp"
#include <hwy/foreach_target.h>

#include "runtime/ring/FftPasses-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lutc::HWY_NAMESPACE {
namespace {

/// One level of digits. Scaling by a power of two is exact, so the levels need no carries between
/// them: each is the rounded start of what the levels above it leave.
template <class Source, bool TopLevel>
struct Digits {
  Source source;
  double base, scale;

  HWY_INLINE Real operator()(int chunk, size_t j) const {
    Real value = source(chunk, j);
    if constexpr (!TopLevel)
      value = value * hn::Set(tag, scale);
    return roundProduct(reduce(value), hn::Set(tag, base));
  }
};

/// Where the last pass writes, and whether it adds to what is there.
template <bool Adds>
struct Output {
  double *values;
};

template <int Radix, bool Adds>
HWY_NOINLINE void lastPass(const FftPlan &plan, Output<Adds> output, const double *in,
                           Prefetcher &prefetcher) {
  double *HWY_RESTRICT out = output.values;
  Prefetcher ahead = prefetcher;
  SharedTwiddles twiddles{plan.passes[0].twiddles.data()};
  size_t chunkSize = plan.degree / (2 * Radix);
  for (size_t j = 0; j < chunkSize; j += lanes) {
    Complex x[Radix];
    LUTC_UNROLL
    for (int t = 0; t < Radix; ++t)
      x[t] = loadComplex(in + 2 * (t * chunkSize + j));
    inverseDft<Radix>(x);
    LUTC_UNROLL
    for (int t = 0; t < Radix; ++t) {
      Complex sum;
      if constexpr (Adds) {
        double *low = out + t * chunkSize + j, *high = low + Radix * chunkSize;
        Complex old{hn::Load(tag, low), hn::Load(tag, high)};
        sum = t == 0 ? add(old, x[0]) : addConjugateProduct(old, x[t], twiddles(t));
      } else {
        sum = t == 0 ? x[0] : multiplyConjugate(x[t], twiddles(t));
      }
      x[t] = {reduce(sum.re), reduce(sum.im)};
    }
    LUTC_UNROLL
    for (int t = 0; t < Radix; ++t) {
      hn::Store(x[t].re, tag, out + t * chunkSize + j);
      hn::Store(x[t].im, tag, out + (t + Radix) * chunkSize + j);
    }
    ahead.advance<outerAdvances(Radix)>();
  }
  prefetcher.next = ahead.next;
}

/// Runs the first pass on each level of digits, and returns the work area's next free polynomial.
template <class Source>
HWY_INLINE double *decompose(const FftPlan &plan, double *out, const Source &source, Gadget gadget,
                             Prefetcher &prefetcher) {
  int radix = plan.passes[0].radix;
  auto base = double(uint64_t{1} << gadget.baseLog);
  double scale = 1;
  for (int level = 0; level < gadget.levels; ++level, scale *= base, out += plan.workStride()) {
    Digits<Source, true> top{source, base, scale};
    Digits<Source, false> lower{source, base, scale};
    if (level == 0)
      LUTC_WITH_RADIX(radix, firstPass, plan, out, top, prefetcher);
    else
      LUTC_WITH_RADIX(radix, firstPass, plan, out, lower, prefetcher);
  }
  return out;
}

template <bool Adds, class Factors>
HWY_INLINE void runProduct(const FftPlan &plan, const RealProduct &product, int rank, int columns,
                           Factors factors) {
  GlweGadget gadget = product.matrix.gadget;
  MatrixShape shape{gadget.rows(rank), columns};
  Interior<Factors> interior{plan,
                             shape,
                             reinterpret_cast<const double *>(product.matrix.data),
                             product.work,
                             pace(plan, shape, product, factors.advances),
                             factors};
  int radix = plan.passes[0].radix;

  double *row = product.work;
  for (int part = 0; part <= rank; ++part) {
    double *values = product.in + part * realStride(plan.degree);
    Gadget partGadget = part < rank ? gadget.mask : gadget.body;
    row = product.exponent
              ? decompose(plan, row, rotatedDifference(plan, values, *product.exponent), partGadget,
                          interior.prefetcher)
              : decompose(plan, row, Coefficients{values, chunkSizeOf(plan)}, partGadget,
                          interior.prefetcher);
  }

  interior.multiplyBlocks(1, 0, radix, 2 * chunkSizeOf(plan));

  // Backwards, so that the next product starts on what is still in the cache.
  for (int column = columns - 1; column >= 0; --column)
    LUTC_WITH_RADIX(radix, lastPass, plan,
                    Output<Adds>{product.out + column * realStride(plan.degree)},
                    product.work + column * plan.workStride(), interior.prefetcher);
}

void multiplyAdd(const FftPlan &plan, const RealProduct &product, int rank, int columns) {
  runProduct<true>(plan, product, rank, columns, PlainFactors());
}

/// Four matrices that are summed as they are read, each times its monomial.
struct PatternFactors {
  std::array<unsigned, 2> exponents;
  size_t matrixSize;
  int advances;

  struct OfLeaf {
    Complex monomials[leafRadix][2];
    size_t matrixSize;
    int advances;

    HWY_INLINE Complex at(const double *cell, int t) const {
      auto term = [&](int pattern) HWY_ATTR { return loadComplex(cell + pattern * matrixSize); };
      return addProduct(addProduct(term(0), term(1), monomials[t][0]),
                        addProduct(term(2), term(3), monomials[t][0]), monomials[t][1]);
    }
    HWY_INLINE void endCell(Prefetcher &ahead) const {
      for (int i = 0; i < advances; ++i)
        ahead.advance();
    }
  };

  HWY_INLINE void enter(OfLeaf &out, const FftPlan &plan, size_t leaf) const {
    out.matrixSize = matrixSize;
    out.advances = advances;
    for (int i = 0; i < 2; ++i) {
      size_t root = exponents[i] * plan.leafRoots[leaf] & (2 * plan.degree - 1);
      Complex first = SharedTwiddles{&plan.roots[2 * root]}(1);
      const double *powers =
          plan.leafPowers.data<double>() + exponents[i] % (leafRadix * lanes) * leafSize;
      LUTC_UNROLL
      for (int t = 0; t < leafRadix; ++t)
        out.monomials[t][i] = multiply(loadComplex(powers + t * complexSize), first);
    }
  }
};

void multiplyByPatterns(const FftPlan &plan, const RealProduct &product, int rank,
                        std::array<unsigned, 2> exponents) {
  size_t matrixSize = size_t(product.matrix.gadget.rows(rank)) * (rank + 1) * plan.degree;
  // A table of a large batch has few lines to fetch for each cell.
  size_t lines = product.upcoming.size() / sizeof(double) / lineDoubles;
  auto advances = int(lines / Prefetcher::streams / (matrixSize / leafSize) * 2 / 3);
  runProduct<false>(plan, product, rank, rank + 1, PatternFactors{exponents, matrixSize, advances});
}

void prepare(const FftPlan &plan, double *matrix, MatrixShape shape, int row, int column,
             const double *polynomial, double *work) {
  Prefetcher idle{reinterpret_cast<const std::byte *>(work)};
  size_t blocks = plan.passes[0].radix;
  Coefficients source{polynomial, plan.degree / (2 * blocks)};
  LUTC_WITH_RADIX(blocks, firstPass, plan, work, source, idle);
  for (const FftPass &pass : std::span(plan.passes).subspan(1)) {
    size_t size = plan.degree / blocks;
    for (size_t block = 0; block < blocks; ++block) {
      Blocks one{work + block * size, size, 0, 1};
      LUTC_WITH_RADIX(pass.radix, splitPass, one, twiddlesOf(pass, block), idle);
    }
    blocks *= pass.radix;
  }

  // The inverse transform leaves out its division by N/2.
  Real scale = hn::Set(tag, 2.0 / plan.degree);
  for (size_t index = 0; index < blocks; ++index) {
    Complex x[leafRadix];
    Leaf(plan, index).split(x, work + index * leafSize);
    double *cell = matrix + ((index * shape.columns + column) * shape.rows + row) * leafSize;
    LUTC_UNROLL
    for (int t = 0; t < leafRadix; ++t)
      storeComplex(cell + t * complexSize, {x[t].re * scale, x[t].im * scale});
  }
}

} // namespace

FftKernel fftKernel() { return {lanes, prepare, multiplyAdd, multiplyByPatterns}; }

} // namespace lutc::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lutc {

HWY_EXPORT(fftKernel);

FftKernel FftKernel::select() { return HWY_DYNAMIC_DISPATCH(fftKernel)(); }

} // namespace lutc
#endif
