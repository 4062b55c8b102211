// The `fftw` back end: the same products as `fft`, written plainly over FFTW3's complex transform.
#include "runtime/base/Error.h"
#include "runtime/ring/RealRing.h"

#include <algorithm>
#include <fftw3.h>
#include <mutex>
#include <numbers>

namespace lutc {
namespace {

/// FFTW runs plans on any thread, but makes and destroys them on one at a time.
std::mutex plannerMutex;

struct DestroyPlan {
  void operator()(fftw_plan plan) const {
    std::lock_guard lock(plannerMutex);
    fftw_destroy_plan(plan);
  }
};
using Plan = std::unique_ptr<fftw_plan_s, DestroyPlan>;

fftw_complex *asComplex(double *values) { return reinterpret_cast<fftw_complex *>(values); }

/// FFTW_ESTIMATE times nothing, so the plan, and with it the noise, is the same in every run.
Plan makePlan(int degree, int direction) {
  Buffer in(degree * sizeof(double)), out(degree * sizeof(double));
  std::lock_guard lock(plannerMutex);
  fftw_plan plan = fftw_plan_dft_1d(degree / 2, asComplex(in.data<double>()),
                                    asComplex(out.data<double>()), direction, FFTW_ESTIMATE);
  if (!plan)
    throw Error("FFTW could not plan a transform");
  return Plan(plan);
}

/// The same as std::rint, which on baseline x86-64 is a library call that would dominate the time.
double nearest(double x) {
  double shifter = std::abs(x) < 0x1p52 ? std::copysign(0x1p52, x) : 0;
  return (x + shifter) - shifter;
}

double reduce(double x) { return x - nearest(x); }

/// Complex values are stored as FFTW stores them, so a spectrum takes N doubles.
class FftwRing final : public PlainRing {
public:
  FftwRing(int degree, int rank) : PlainRing(degree, rank) {
    for (int j = 0; j < half; ++j) {
      long double angle = std::numbers::pi_v<long double> * j / degree;
      twist.push_back(double(std::cos(angle)));
      twist.push_back(double(std::sin(angle)));
    }
  }

private:
  /// A spectrum for each row, after three polynomials for the steps in between.
  size_t workSize(GlweGadget gadget) const override {
    return size_t(gadget.rows(rank) + 3) * degree;
  }

  /// The twist turns a product modulo X^N + 1 into a cyclic one of half the length.
  template <class Source>
  void transform(double *spectrum, Source coefficient, double *twisted) const {
    for (int j = 0; j < half; ++j) {
      double re = coefficient(j), im = coefficient(j + half);
      twisted[2 * j] = re * twist[2 * j] - im * twist[2 * j + 1];
      twisted[2 * j + 1] = re * twist[2 * j + 1] + im * twist[2 * j];
    }
    fftw_execute_dft(forward.get(), asComplex(twisted), asComplex(spectrum));
  }

  void addInverse(double *out, double *spectrum, double *twisted) const {
    fftw_execute_dft(backward.get(), asComplex(spectrum), asComplex(twisted));
    for (int j = 0; j < half; ++j) {
      double re = twisted[2 * j], im = twisted[2 * j + 1];
      out[j] = reduce(out[j] + (re * twist[2 * j] + im * twist[2 * j + 1]));
      out[j + half] = reduce(out[j + half] + (im * twist[2 * j] - re * twist[2 * j + 1]));
    }
  }

  void prepareCell(double *matrix, Cell cell, const double *polynomial,
                   double *work) const override {
    double scale = 1.0 / half;
    transform(
        matrix + size_t(cell.column * cell.rows + cell.row) * degree,
        [&](int j) { return polynomial[j] * scale; }, work);
  }

  void rotatedDifference(double *out, const double *in, unsigned exponent) const {
    int shift = int(exponent) % degree;
    double sign = int(exponent) < degree ? 1 : -1;
    for (int j = 0; j < shift; ++j)
      out[j] = -sign * in[j - shift + degree] - in[j];
    for (int j = shift; j < degree; ++j)
      out[j] = sign * in[j - shift] - in[j];
  }

  void multiplyAdd(const RealProduct &product) const override {
    double *twisted = product.work, *difference = twisted + degree, *sum = difference + degree;
    double *spectra = sum + degree, *end = spectra;
    for (int part = 0; part <= rank; ++part) {
      const double *source = product.in + part * realStride(degree);
      if (product.exponent) {
        rotatedDifference(difference, source, *product.exponent);
        source = difference;
      }
      Gadget gadget = part < rank ? product.matrix.gadget.mask : product.matrix.gadget.body;
      double base = std::ldexp(1.0, gadget.baseLog), scale = 1;
      for (int level = 0; level < gadget.levels; ++level, scale *= base, end += degree)
        transform(end, [=](int j) { return nearest(reduce(source[j] * scale) * base); }, twisted);
    }

    const auto *factor = reinterpret_cast<const double *>(product.matrix.data);
    for (int column = 0; column <= rank; ++column) {
      std::fill_n(sum, degree, 0.0);
      for (const double *digits = spectra; digits < end; digits += degree, factor += degree) {
        for (int j = 0; j < degree; j += 2) {
          sum[j] += digits[j] * factor[j] - digits[j + 1] * factor[j + 1];
          sum[j + 1] += digits[j] * factor[j + 1] + digits[j + 1] * factor[j];
        }
      }
      addInverse(product.out + column * realStride(degree), sum, twisted);
    }
  }

  int half = degree / 2;
  Plan forward = makePlan(degree, FFTW_FORWARD);
  Plan backward = makePlan(degree, FFTW_BACKWARD);
  std::vector<double> twist;
};

std::shared_ptr<const Ring> makeFftwRing(int degree, int rank) {
  return std::make_shared<FftwRing>(degree, rank);
}

} // namespace
} // namespace lutc

void lutc_register_fftw() {
  lutc::registerRingBackend(lutc::RingBackend::Fftw, lutc::makeFftwRing);
}
