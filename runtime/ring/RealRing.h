// What the double-precision back ends share. Their accumulator holds reals from -1/2 to 1/2, so a
// digit is a multiplication and a rounding away, and no step converts to or from integers.
#pragma once

#include "runtime/ring/Ring.h"

#include <optional>

namespace lutc {

/// The distance between an accumulator's polynomials. The gap is for a kernel's own use.
constexpr size_t realStride(int degree) { return degree + 8; }

inline double toReal(Torus x) { return double(int64_t(x)) * 0x1p-64; }

/// Adds digits(source) times a matrix to `out`, modulo 1. The source is `in`, or with an exponent
/// e it is (X^e - 1) times `in`. It is read before anything is written, so `out` may be `in`.
struct RealProduct {
  double *out;
  double *in;
  std::optional<unsigned> exponent;
  PreparedMatrix matrix;
  double *work;
  std::span<const std::byte> upcoming;
};

/// Everything but the products themselves, and the way into and out of doubles.
class RealRing : public Ring {
public:
  /// An accumulator is `planes` lists of k + 1 polynomials, which add up to its value.
  RealRing(int degree, int rank, int planes) : Ring(degree, rank), planes(planes) {}

  Accumulator makeAccumulator() const final;
  RingScratch makeScratch(GlweGadget gadget) const final;
  void turn(Accumulator &out, const Accumulator &in, unsigned exponent) const final;
  void cmux(Accumulator &accumulator, PreparedMatrix bit, unsigned exponent, RingScratch &scratch,
            std::span<const std::byte> upcoming) const final;
  void choose(Accumulator &out, PreparedMatrix bit, const Accumulator &low, const Accumulator &high,
              Salt salt, RingScratch &scratch, std::span<const std::byte> upcoming) const final;
  void externalProduct(Accumulator &accumulator, PreparedMatrix factor,
                       RingScratch &scratch) const final;
  void automorphism(Accumulator &accumulator, unsigned power, PreparedMatrix key,
                    RingScratch &scratch) const final;

protected:
  /// How many doubles `work` needs.
  virtual size_t workSize(GlweGadget gadget) const = 0;
  virtual void multiplyAdd(const RealProduct &product) const = 0;

  size_t planeSize() const { return (rank + 1) * realStride(degree); }
  /// Scratch memory is a spare accumulator followed by the work area.
  double *spare(RingScratch &scratch) const { return scratch.memory.data<double>(); }
  double *work(RingScratch &scratch) const { return spare(scratch) + accumulatorSize(); }

private:
  size_t accumulatorSize() const { return planes * planeSize(); }

  int planes;
};

/// A back end with one double for each coefficient of a key or an accumulator.
class PlainRing : public RealRing {
public:
  PlainRing(int degree, int rank) : RealRing(degree, rank, 1) {}

  size_t matrixBytes(GlweGadget gadget) const final;
  void prepareRow(std::byte *matrix, GlweGadget gadget, int row, GlweView in,
                  RingScratch &scratch) const final;
  void load(Accumulator &out, GlweView in) const final;
  void store(GlweRef out, const Accumulator &in) const final;

protected:
  /// Which of a matrix's polynomials is meant.
  struct Cell {
    int row, rows, column;
  };

  virtual void prepareCell(double *matrix, Cell cell, const double *polynomial,
                           double *work) const = 0;
};

} // namespace lutc
