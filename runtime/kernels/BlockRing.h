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

/// The work area has a polynomial for each row of a matrix, and then one for each column.
class BlockRing {
public:
  BlockRing(const RingShape &shape, Complex *work)
      : shape(shape), reals{shape.limbs, shape.upperBits}, work(work) {}

  /// Transforms a row into `out`. `limbAt(word, limb)` gives a limb of one of its words.
  template <class LimbAt>
  void prepareRow(Complex *out, LimbAt limbAt) const {
    forward(shape.columns(), [&](int column, unsigned j) {
      return limbAt(column / shape.limbs * shape.degree() + j, column % shape.limbs);
    });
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
  /// call `finish(word, sum)`, where the sum is `start(word)` plus the product.
  template <class Source, class Start, class Finish>
  void multiply(const Complex *matrix, Source source, Start start, Finish finish) const {
    int rows = shape.rows(), maskRows = rows - shape.body.levels;
    forward(rows, [&](int row, unsigned j) {
      int part = row < maskRows ? row / shape.mask.levels : shape.parts - 1;
      return reals.digit(source(part * shape.degree() + j), shape.digitsOf(part),
                         row - part * shape.mask.levels);
    });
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
    shareOut(shape.words(), [&](unsigned word) {
      unsigned half = shape.degree() / 2;
      Real sum = start(word);
      for (int limb = 0; limb < shape.limbs; ++limb) {
        Complex point = polynomial(rows + int(word >> shape.degreeLog) * shape.limbs +
                                   limb)[padded(word & (half - 1))];
        sum = reals.add(sum, word & half ? point.im : point.re, limb);
      }
      finish(word, sum);
    });
  }

  const RingShape shape;
  const Reals reals;

private:
  unsigned team() const { return teamSize(shape.degreeLog); }
  Pass lastPass() const { return {shape.degreeLog, passCount(shape.degreeLog) - 1}; }
  Complex *polynomial(int index) const { return work + index * padded(shape.degree() / 2); }

  template <class Body>
  void forEachTeam(int polynomials, Body body) const {
    shareOut(polynomials * team(), [&](unsigned index) {
      body(int(index >> (shape.degreeLog - 4)), index & (team() - 1));
    });
  }

  template <class Coefficient>
  void forward(int polynomials, Coefficient coefficient) const {
    unsigned half = shape.degree() / 2;
    shareOut(polynomials * half, [&](unsigned index) {
      int which = int(index >> (shape.degreeLog - 1));
      unsigned j = index & (half - 1);
      polynomial(which)[padded(j)] = {coefficient(which, j), coefficient(which, j + half)};
    });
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
