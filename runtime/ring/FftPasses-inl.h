// The passes of the transform that `fft` and `split-fft` share: all but the digits that go in and
// the sums that come out. Highway includes this once for each target. See docs/runtime.md.
#if defined(LUTC_FFT_PASSES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef LUTC_FFT_PASSES_INL
#undef LUTC_FFT_PASSES_INL
#else
#define LUTC_FFT_PASSES_INL
#endif

#include "runtime/ring/Butterflies-inl.h"
#include "runtime/ring/FftKernel.h"

#include <bit>

HWY_BEFORE_NAMESPACE();
namespace lutc::HWY_NAMESPACE {

constexpr int leafRadix = leafVectors(lanes);
constexpr size_t leafSize = leafRadix * complexSize, lineDoubles = 8;

/// Calls a function template with a pass's radix as a constant.
#define LUTC_WITH_RADIX(radix, function, ...)                                                      \
  ((radix) == 2   ? function<2>(__VA_ARGS__)                                                       \
   : (radix) == 4 ? function<4>(__VA_ARGS__)                                                       \
                  : function<leafRadix>(__VA_ARGS__))

/// Walks through the memory that the next product needs, a little at every butterfly, so that the
/// memory bus is never idle and never holds up the arithmetic.
struct Prefetcher {
  /// Memory delivers more when it is read in several places at once.
  static constexpr int streams = (lanes + 1) / 2;

  const std::byte *next;
  size_t step = 0, streamBytes = 0;

  template <int Times = 1>
  HWY_INLINE void advance() {
    LUTC_UNROLL
    for (int i = 0; i < Times; ++i, next += step) {
      LUTC_UNROLL
      for (int stream = 0; stream < streams; ++stream)
        __builtin_prefetch(next + stream * streamBytes, 0, 2);
    }
  }
};

/// How often the prefetcher advances: for a butterfly of the first or the last pass, and for one
/// of another pass. A request costs as much as arithmetic, so with those of the leaves they are
/// about as many as a key has cache lines.
constexpr int outerAdvances(int radix) { return std::max(2 * radix / leafRadix, 1); }
constexpr int middleAdvances(int radix) { return radix / leafRadix; }

/// Sources for the first pass. Each gives a vector from position `j` of one chunk of a polynomial.
struct Coefficients {
  const double *values;
  size_t chunkSize;

  HWY_INLINE Real operator()(int chunk, size_t j) const {
    return hn::Load(tag, values + chunk * chunkSize + j);
  }
};

/// (X^e - 1) times a polynomial, where `shift` is -e modulo 2N. A vector that straddles the end of
/// the polynomial finds the negated start there.
struct RotatedDifference {
  Coefficients own;
  const RotatedChunk *chunks;
  size_t shift;
  int chunkLog;

  HWY_INLINE Real operator()(int chunk, size_t j) const {
    const RotatedChunk &from = (chunks + ((j + shift) >> chunkLog))[chunk];
    Real rotated = hn::LoadU(tag, own.values + ((j + shift) & (own.chunkSize - 1)) + from.offset);
    return hn::MulSub(rotated, hn::Set(tag, from.sign), own(chunk, j));
  }
};

template <int Radix, class Source>
HWY_NOINLINE void firstPass(const FftPlan &plan, double *HWY_RESTRICT out, const Source &from,
                            Prefetcher &prefetcher) {
  Source source = from;
  Prefetcher ahead = prefetcher;
  SharedTwiddles twiddles{plan.passes[0].twiddles.data()};
  size_t chunkSize = plan.degree / (2 * Radix);
  for (size_t j = 0; j < chunkSize; j += lanes) {
    Complex x[Radix];
    LUTC_UNROLL
    for (int t = 0; t < Radix; ++t)
      x[t] = {source(t, j), source(t + Radix, j)};
    splitButterfly<Radix>(x, twiddles);
    LUTC_UNROLL
    for (int t = 0; t < Radix; ++t)
      storeComplex(out + 2 * (t * chunkSize + j), x[t]);
    ahead.advance<outerAdvances(Radix)>();
  }
  prefetcher.next = ahead.next;
}

/// The same stretch of several polynomials in a work area.
struct Blocks {
  double *first;
  size_t size, stride;
  int count;
};

enum class Direction { Split, Merge };

template <int Radix, Direction Way>
HWY_INLINE void middlePass(Blocks blocks, const double *HWY_RESTRICT twiddles,
                           Prefetcher &prefetcher) {
  Prefetcher ahead = prefetcher;
  size_t chunkSize = blocks.size / Radix;
  for (int i = 0; i < blocks.count; ++i) {
    double *block = blocks.first + i * blocks.stride;
    for (double *at = block; at < block + chunkSize; at += complexSize) {
      Complex x[Radix];
      LUTC_UNROLL
      for (int t = 0; t < Radix; ++t)
        x[t] = loadComplex(at + t * chunkSize);
      if constexpr (Way == Direction::Split)
        splitButterfly<Radix>(x, SharedTwiddles{twiddles});
      else
        mergeButterfly<Radix>(x, SharedTwiddles{twiddles});
      LUTC_UNROLL
      for (int t = 0; t < Radix; ++t)
        storeComplex(at + t * chunkSize, x[t]);
      ahead.advance<middleAdvances(Radix)>();
    }
  }
  prefetcher.next = ahead.next;
}

template <int Radix>
HWY_NOINLINE void splitPass(const Blocks &blocks, const double *twiddles, Prefetcher &prefetcher) {
  middlePass<Radix, Direction::Split>(blocks, twiddles, prefetcher);
}

template <int Radix>
HWY_NOINLINE void mergePass(const Blocks &blocks, const double *twiddles, Prefetcher &prefetcher) {
  middlePass<Radix, Direction::Merge>(blocks, twiddles, prefetcher);
}

inline const double *twiddlesOf(const FftPass &pass, size_t block) {
  return pass.twiddles.data() + block * 2 * (pass.radix - 1);
}

/// The last stages of the transform, done in registers.
struct Leaf {
  static constexpr size_t squareTwiddles = (lanes - 1) * complexSize;
  const double *shared, *perLane;

  HWY_INLINE Leaf(const FftPlan &plan, size_t index)
      : shared(plan.leaf.twiddles.data() + index * 2 * (leafRadix - 1)),
        perLane(plan.laneTwiddles.data<double>() + index * (leafRadix / lanes) * squareTwiddles) {}

  HWY_INLINE void split(Complex *x, const double *from) const {
    LUTC_UNROLL
    for (int t = 0; t < leafRadix; ++t)
      x[t] = loadComplex(from + t * complexSize);
    splitButterfly<leafRadix>(x, SharedTwiddles{shared});
    LUTC_UNROLL
    for (int square = 0; square < leafRadix / lanes; ++square) {
      transpose(x + square * lanes);
      splitButterfly<lanes>(x + square * lanes, LaneTwiddles{perLane + square * squareTwiddles});
    }
  }

  HWY_INLINE void merge(double *to, Complex *x) const {
    if constexpr (lanes > 1) {
      LUTC_UNROLL
      for (int square = 0; square < leafRadix / lanes; ++square) {
        mergeButterfly<lanes>(x + square * lanes, LaneTwiddles{perLane + square * squareTwiddles});
        transpose(x + square * lanes);
      }
    }
    mergeButterfly<leafRadix>(x, SharedTwiddles{shared});
    LUTC_UNROLL
    for (int t = 0; t < leafRadix; ++t)
      storeComplex(to + t * complexSize, x[t]);
  }
};

/// The cells of a matrix, as they are stored.
struct PlainFactors {
  /// Of the prefetcher, for a leaf's product with one cell.
  static constexpr int advances = 2;

  struct OfLeaf {
    HWY_INLINE Complex at(const double *cell, int) const { return loadComplex(cell); }
    HWY_INLINE void endCell(Prefetcher &ahead) const { ahead.advance<advances>(); }
  };

  HWY_INLINE void enter(OfLeaf &, const FftPlan &, size_t) const {}
};

/// Everything between the first pass and the last. It goes depth first through all the polynomials
/// together, so a block stays in the first-level cache from its split until its merge.
template <class Factors = PlainFactors>
struct Interior {
  const FftPlan &plan;
  MatrixShape shape;
  /// Ordered by leaf, then column, then row: the order in which it is read.
  const double *matrix;
  double *work;
  Prefetcher prefetcher;
  Factors factors{};

  HWY_NOINLINE void multiplyLeaves(size_t first, size_t count) {
    Prefetcher ahead = prefetcher;
    auto [rows, columns] = shape;
    size_t stride = plan.workStride();
    double *spectra = work + std::max(rows, columns) * stride;
    const double *factor = matrix + first * rows * columns * leafSize;
    for (size_t index = first; index < first + count; ++index) {
      Leaf leaf(plan, index);
      double *blocks = work + index * leafSize;
      Complex x[leafRadix];
      for (int row = 0; row < rows; ++row) {
        // The first column's cells come into the first-level cache meanwhile.
        LUTC_UNROLL
        for (size_t j = 0; j < leafSize; j += lineDoubles)
          __builtin_prefetch(factor + row * leafSize + j);
        ahead.advance();
        leaf.split(x, blocks + row * stride);
        LUTC_UNROLL
        for (int t = 0; t < leafRadix; ++t)
          storeComplex(spectra + row * leafSize + t * complexSize, x[t]);
        ahead.advance();
      }
      typename Factors::OfLeaf cells;
      factors.enter(cells, plan, index);
      for (int column = 0; column < columns; ++column) {
        LUTC_UNROLL
        for (int t = 0; t < leafRadix; ++t, factor += complexSize)
          x[t] = multiply(loadComplex(spectra + t * complexSize), cells.at(factor, t));
        cells.endCell(ahead);
        for (int row = 1; row < rows; ++row) {
          const double *spectrum = spectra + row * leafSize;
          LUTC_UNROLL
          for (int t = 0; t < leafRadix; ++t, factor += complexSize)
            x[t] = addProduct(x[t], loadComplex(spectrum + t * complexSize), cells.at(factor, t));
          cells.endCell(ahead);
        }
        ahead.advance();
        leaf.merge(blocks + column * stride, x);
        ahead.advance();
      }
    }
    prefetcher.next = ahead.next;
  }

  /// Handles the `count` blocks from `first` on that pass number `depth` has to split.
  void multiplyBlocks(size_t depth, size_t first, size_t count, size_t size) {
    if (depth == plan.passes.size())
      return multiplyLeaves(first, count);
    const FftPass &pass = plan.passes[depth];
    for (size_t block = first; block < first + count; ++block) {
      Blocks blocks{work + block * size, size, plan.workStride(), shape.rows};
      LUTC_WITH_RADIX(pass.radix, splitPass, blocks, twiddlesOf(pass, block), prefetcher);
      multiplyBlocks(depth + 1, block * pass.radix, pass.radix, size / pass.radix);
      blocks.count = shape.columns;
      LUTC_WITH_RADIX(pass.radix, mergePass, blocks, twiddlesOf(pass, block), prefetcher);
    }
  }
};

/// Spreads `upcoming` evenly over the requests that one product makes.
inline Prefetcher pace(const FftPlan &plan, MatrixShape shape, const RealProduct &product,
                       int cellAdvances = PlainFactors::advances) {
  if (product.upcoming.empty())
    return {product.matrix.data};
  // For each polynomial. A leaf advances before and after its transform.
  size_t vectors = plan.degree / complexSize, leaves = vectors / leafRadix, each = 2 * leaves;
  for (const FftPass &pass : plan.passes)
    each += (vectors >> std::countr_zero(unsigned(pass.radix))) *
            (&pass == plan.passes.data() ? outerAdvances : middleAdvances)(pass.radix);
  size_t advances =
      (shape.rows + shape.columns) * each + leaves * shape.rows * shape.columns * cellAdvances;
  size_t streamBytes = product.upcoming.size() / Prefetcher::streams;
  return {product.upcoming.data(), std::min<size_t>((streamBytes + advances - 1) / advances, 128),
          streamBytes};
}

/// The coefficients in each of the stretches that the first pass reads side by side.
HWY_INLINE size_t chunkSizeOf(const FftPlan &plan) {
  return size_t(plan.degree) >> std::countr_zero(2u * plan.passes[0].radix);
}

/// Writes the negated start of the polynomial into the gap after it.
HWY_INLINE RotatedDifference rotatedDifference(const FftPlan &plan, double *values,
                                               unsigned exponent) {
  hn::Store(hn::Neg(hn::Load(tag, values)), tag, values + plan.degree);
  size_t chunkSize = chunkSizeOf(plan);
  return {{values, chunkSize},
          plan.chunks.data(),
          -exponent & (2 * plan.degree - 1),
          std::countr_zero(chunkSize)};
}

} // namespace lutc::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
