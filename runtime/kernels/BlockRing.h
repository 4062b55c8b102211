// Products with matrices of any shape, by all the threads of a block.
#pragma once

#include "runtime/kernels/Reals.h"
#include "runtime/kernels/Thread.h"

namespace lutc::gpu {

/// Puts a block's arrays in shared memory while they fit, and the others in its share of the
/// spills. The host runs this too, to learn the sizes.
class BlockMemory {
public:
  struct Array {
    bool isShared = false;
    size_t offset = 0;
  };

  /// `turning` is null for a kernel that turns no accumulator.
  constexpr BlockMemory(const RingShape &ring, const RotationShape *turning, size_t sharedLimit)
      : limit(sharedLimit) {
    work = take((ring.rows() + ring.columns()) * padded(ring.degree() / 2) * sizeof(Complex));
    if (!turning)
      return;
    size_t accumulatorBytes = ring.words() * (ring.limbs > 1 ? 2 : 1) * sizeof(double);
    accumulator = take(accumulatorBytes);
    if (turning->kind == RotationShape::Kind::Unfolded) {
      spare = take(ring.matrixPoints() * sizeof(Complex));
    } else if (turning->kind != RotationShape::Kind::Cmuxes) {
      spare = take(accumulatorBytes);
      stops = take(turning->dimension * sizeof(uint64_t));
    }
  }

  template <class T>
  T *find(Array array, const Arguments &arguments) const {
    std::byte *start = array.isShared ? sharedMemory() : arguments.spills + blockIndex() * spilled;
    return reinterpret_cast<T *>(start + array.offset);
  }

  Array work, accumulator, spare, stops;
  /// In bytes.
  size_t shared = 0, spilled = 0;

private:
  constexpr Array take(size_t bytes) {
    bytes += -bytes % sizeof(Complex);
    bool fits = shared + bytes <= limit;
    size_t &used = fits ? shared : spilled;
    used += bytes;
    return {fits, used - bytes};
  }

  size_t limit;
};

/// Calls `body` for each index below `count`, on one thread of the block, and waits for all.
template <class Body>
inline void shareOut(unsigned count, Body body) {
  for (unsigned index = threadIndex(); index < count; index += blockSize())
    body(index);
  syncBlock();
}

/// A word in the first quarter of a polynomial, and those at its place in the other three. A thread
/// takes them together, so that their loads overlap.
template <class T>
struct Four {
  T at[4];
};

/// Of `valueAt(word)`.
template <class ValueAt>
inline auto fourOf(unsigned word, unsigned degree, ValueAt valueAt) {
  Four<decltype(valueAt(word))> four;
#pragma unroll
  for (unsigned i = 0; i < 4; ++i)
    four.at[i] = valueAt(word + i * (degree / 4));
  return four;
}

/// The work area has a polynomial for each row of a matrix, and then one for each column.
class BlockRing {
public:
  BlockRing(const RingShape &shape, Complex *work)
      : shape(shape), reals{shape.limbs, shape.upperBits}, work(work) {}

  /// Transforms a row into `out`. `limbAt(word, limb)` gives a limb of one of its words.
  template <class LimbAt>
  void prepareRow(Complex *out, LimbAt limbAt) const {
    forEachFour([&](int part, unsigned word) {
      for (int limb = 0; limb < shape.limbs; ++limb)
        place(part * shape.limbs + limb, word,
              fourOf(word, shape.degree(), [&](unsigned each) { return limbAt(each, limb); }));
    });
    forward(shape.columns());
    // The inverse transform leaves out its division by N/2.
    double scale = powerOfTwo(1 - shape.degreeLog);
    forEachTeam(shape.columns(), [&](int column, unsigned thread) {
      Points x = lastPass().load(polynomial(column), thread);
#pragma unroll
      for (int t = 0; t < pointCount; ++t)
        out[(column * pointCount + t) * team() + thread] = {x.at[t].re * scale, x.at[t].im * scale};
    });
  }

  /// Cuts each `source(word)` into digits, and multiplies those by the matrix. Only then does it
  /// call `finish(word, sum)`, where the sum is `start(word)` plus the product. All are in fours.
  template <class Source, class Start, class Finish>
  void multiply(const Complex *matrix, Source source, Start start, Finish finish) const {
    int rows = shape.rows();
    for (size_t at = threadIndex() * linePoints; at < shape.matrixPoints();
         at += blockSize() * linePoints)
      prefetch(matrix + at);
    forEachFour([&](int part, unsigned word) {
      Digits digits = shape.digitsOf(part);
      if (digits.levels == 0)
        return;
      Four<Real> values = source(word);
      for (int level = 0; level < digits.levels; ++level)
        place(part * shape.mask.levels + level, word,
              fourOf(0, 4, [&](unsigned i) { return reals.digit(values.at[i], digits, level); }));
    });
    forward(rows);
    forEachTeam(shape.columns(), [&](int column, unsigned thread) {
      Points sums{};
      const Complex *cell = matrix + column * pointCount * team() + thread;
      for (int row = 0; row < rows; ++row, cell += shape.rowPoints()) {
        Points key;
#pragma unroll
        for (int t = 0; t < pointCount; ++t)
          key.at[t] = cell[t * team()];
        addProducts(sums, lastPass().load(polynomial(row), thread), key);
      }
      lastPass().store(polynomial(rows + column), thread, sums);
    });
    for (int index = passCount(shape.degreeLog) - 1; index >= 0; --index)
      forEachTeam(shape.columns(), [&](int column, unsigned thread) {
        Pass pass(shape.degreeLog, index);
        Points x = pass.load(polynomial(rows + column), thread);
        pass.merge(x, pass.twiddles(shape.twiddles, thread));
        pass.store(polynomial(rows + column), thread, x);
      });
    forEachFour([&](int part, unsigned word) {
      Four<Real> sums = start(word);
      for (int limb = 0; limb < shape.limbs; ++limb) {
        Complex low = point(rows + part * shape.limbs + limb, word, 0);
        Complex high = point(rows + part * shape.limbs + limb, word, 1);
        Four<double> products{low.re, high.re, low.im, high.im};
        sums =
            fourOf(0, 4, [&](unsigned i) { return reals.add(sums.at[i], products.at[i], limb); });
      }
      finish(word, sums);
    });
  }

  const RingShape shape;
  const Reals reals;

private:
  static constexpr size_t linePoints = 128 / sizeof(Complex);

  unsigned team() const { return teamSize(shape.degreeLog); }
  Pass lastPass() const { return {shape.degreeLog, passCount(shape.degreeLog) - 1}; }
  Complex *polynomial(int index) const { return work + index * padded(shape.degree() / 2); }

  template <class Body>
  void forEachTeam(int polynomials, Body body) const {
    shareOut(polynomials * team(), [&](unsigned index) {
      body(int(index >> (shape.degreeLog - 4)), index & (team() - 1));
    });
  }

  /// Calls `body(part, word)`.
  template <class Body>
  void forEachFour(Body body) const {
    shareOut(shape.words() / 4, [&](unsigned index) {
      unsigned part = index >> (shape.degreeLog - 2);
      body(int(part), part * shape.degree() + (index & (shape.degree() / 4 - 1)));
    });
  }

  /// Four coefficients make two points.
  Complex &point(int which, unsigned word, unsigned second) const {
    return polynomial(which)[padded((word & (shape.degree() - 1)) + second * shape.degree() / 4)];
  }

  void place(int which, unsigned word, const Four<double> &values) const {
    point(which, word, 0) = {values.at[0], values.at[2]};
    point(which, word, 1) = {values.at[1], values.at[3]};
  }

  void forward(int polynomials) const {
    for (int index = 0; index < passCount(shape.degreeLog); ++index)
      forEachTeam(polynomials, [&](int which, unsigned thread) {
        Pass pass(shape.degreeLog, index);
        Points x = pass.load(polynomial(which), thread);
        pass.split(x, pass.twiddles(shape.twiddles, thread));
        pass.store(polynomial(which), thread, x);
      });
  }

  Complex *work;
};

} // namespace lutc::gpu
