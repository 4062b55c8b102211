#include "tools/split-bench/LongDoubleRing.h"

#include "runtime/base/Error.h"

#include <algorithm>
#include <complex>
#include <fftw3.h>
#include <numbers>

namespace lutc {
namespace {

using Real = long double;
using Complex = std::complex<Real>;

Real nearest(Real x) { return (x + 0x1.8p63L) - 0x1.8p63L; }
Real reduce(Real x) { return x - nearest(x); }

/// Without the checks for infinities that the operator makes.
Complex times(Complex a, Complex b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

fftwl_complex *raw(Complex *values) { return reinterpret_cast<fftwl_complex *>(values); }

class LongDoubleRing final : public Ring {
public:
  LongDoubleRing(int degree, int rank) : Ring(degree, rank) {
    for (int j = 0; j < half; ++j)
      twist.push_back(std::polar(Real(1), std::numbers::pi_v<Real> * j / degree));
  }

  Accumulator makeAccumulator() const override { return {Buffer(glweWords() * sizeof(Real))}; }
  /// Three polynomials for the steps in between, and a spectrum for each row.
  RingScratch makeScratch(GlweGadget gadget) const override {
    return {Buffer(size_t(gadget.rows(rank) + 3) * degree * sizeof(Real))};
  }
  size_t matrixBytes(GlweGadget gadget) const override {
    return gadget.rows(rank) * glweWords() * sizeof(Real);
  }

  void prepareRow(std::byte *matrix, GlweGadget gadget, int row, GlweView in,
                  RingScratch &scratch) const override {
    for (int column = 0; column <= rank; ++column)
      transform(reinterpret_cast<Complex *>(matrix) + (column * gadget.rows(rank) + row) * half,
                scratch, [&](int j) {
                  size_t at = size_t(column) * degree + j;
                  Real low = in.size() > glweWords() ? Real(in[glweWords() + at]) * 0x1p-64L : 0;
                  return (Real(int64_t(in[at])) + low) * 0x1p-64L / half;
                });
  }

  void load(Accumulator &out, GlweView in) const override {
    std::ranges::transform(in, out.memory.data<Real>(),
                           [](Torus word) { return Real(int64_t(word)) * 0x1p-64L; });
  }
  void store(GlweRef out, const Accumulator &in) const override {
    for (size_t j = 0; j < out.size(); ++j)
      out[j] = Torus(int64_t(in.memory.data<Real>()[j] * 0x1p63L)) << 1;
  }

  void cmux(Accumulator &accumulator, PreparedMatrix bit, unsigned exponent, RingScratch &scratch,
            std::span<const std::byte>) const override {
    Complex *twisted = scratch.memory.data<Complex>(), *sum = twisted + half;
    Real *rest = scratch.memory.data<Real>() + 2 * degree;
    Complex *spectra = twisted + 3 * half, *end = spectra;
    int shift = int(exponent) % degree, sign = int(exponent) < degree ? 1 : -1;
    for (int part = 0; part <= rank; ++part) {
      const Real *in = accumulator.memory.data<Real>() + part * degree;
      for (int j = 0; j < degree; ++j)
        rest[j] = reduce(sign * (j < shift ? -in[j - shift + degree] : in[j - shift]) - in[j]);
      Gadget gadget = part < rank ? bit.gadget.mask : bit.gadget.body;
      Real base = std::ldexp(Real(1), gadget.baseLog);
      for (int level = 0; level < gadget.levels; ++level, end += half)
        transform(end, scratch, [&](int j) {
          Real scaled = rest[j] * base, digit = nearest(scaled);
          rest[j] = scaled - digit;
          return digit;
        });
    }

    const auto *factors = reinterpret_cast<const Complex *>(bit.data);
    ptrdiff_t rows = (end - spectra) / half;
    for (int column = 0; column <= rank; ++column, factors += rows * half) {
      for (int j = 0; j < half; ++j) {
        Complex total = 0;
        for (ptrdiff_t row = 0; row < rows; ++row)
          total += times(spectra[row * half + j], factors[row * half + j]);
        sum[j] = total;
      }
      fftwl_execute_dft(backward.get(), raw(sum), raw(twisted));
      Real *out = accumulator.memory.data<Real>() + column * degree;
      for (int j = 0; j < half; ++j) {
        Complex product = times(twisted[j], std::conj(twist[j]));
        out[j] = reduce(out[j] + reduce(product.real()));
        out[j + half] = reduce(out[j + half] + reduce(product.imag()));
      }
    }
  }

  void turn(Accumulator &, const Accumulator &, unsigned) const override { refuse(); }
  void choose(Accumulator &, PreparedMatrix, const Accumulator &, const Accumulator &, Salt,
              RingScratch &, std::span<const std::byte>) const override {
    refuse();
  }
  void externalProduct(Accumulator &, PreparedMatrix, RingScratch &) const override { refuse(); }
  void automorphism(Accumulator &, unsigned, PreparedMatrix, RingScratch &) const override {
    refuse();
  }

private:
  using Plan = std::unique_ptr<fftwl_plan_s, decltype(&fftwl_destroy_plan)>;

  [[noreturn]] static void refuse() { throw Error("the long double ring can only rotate"); }

  Plan makePlan(int direction) const {
    Buffer in(degree * sizeof(Real)), out(degree * sizeof(Real));
    return {fftwl_plan_dft_1d(half, raw(in.data<Complex>()), raw(out.data<Complex>()), direction,
                              FFTW_MEASURE),
            fftwl_destroy_plan};
  }

  template <class Source>
  void transform(Complex *spectrum, RingScratch &scratch, Source coefficient) const {
    auto *twisted = scratch.memory.data<Complex>();
    for (int j = 0; j < half; ++j)
      twisted[j] = times({coefficient(j), coefficient(j + half)}, twist[j]);
    fftwl_execute_dft(forward.get(), raw(twisted), raw(spectrum));
  }

  int half = degree / 2;
  Plan forward = makePlan(FFTW_FORWARD), backward = makePlan(FFTW_BACKWARD);
  std::vector<Complex> twist;
};

} // namespace

std::shared_ptr<const Ring> makeLongDoubleRing(int degree, int rank) {
  return std::make_shared<LongDoubleRing>(degree, rank);
}

} // namespace lutc
