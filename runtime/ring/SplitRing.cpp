// The `split-fft` back end: how keys are cut into limbs, and accumulators into two planes.
#include "runtime/ring/SplitRing.h"

#include "runtime/ring/FftKernel.h"
#include "runtime/ring/Loops.h"
#include "runtime/ring/SplitKernel.h"

#include <bit>

namespace lutc {
namespace {

constexpr int lowBits = 64 - highBits;

/// Adding this leaves a small number's nearest integer in the low bits of the double.
constexpr double shifter = 0x1.8p52;

double toDouble(int64_t small) {
  return std::bit_cast<double>(std::bit_cast<int64_t>(shifter) + small) - shifter;
}

Torus nearestInteger(double small) {
  return std::bit_cast<Torus>(small + shifter) - std::bit_cast<Torus>(shifter);
}

class SplitRing final : public RealRing {
public:
  SplitRing(int degree, int rank, Limbs limbs) : RealRing(degree, rank, 2), limbs(limbs) {}

  size_t matrixBytes(GlweGadget gadget) const override {
    return gadget.rows(rank) * glweWords() * limbs.count * sizeof(double);
  }

  void prepareRow(std::byte *matrix, GlweGadget gadget, int row, GlweView in,
                  RingScratch &scratch) const override {
    bool isWide = in.size() > glweWords();
    double *polynomial = spare(scratch);
    for (int column = 0; column < shapeOf(gadget).columns; ++column) {
      size_t start = size_t(column / limbs.count) * degree;
      cutLimb(polynomial, in.subspan(start, degree), isWide ? &in[glweWords() + start] : nullptr,
              limbs, column % limbs.count);
      kernel.prepare(plan, reinterpret_cast<double *>(matrix), shapeOf(gadget), row, column,
                     polynomial, work(scratch));
    }
  }

  void load(Accumulator &out, GlweView in) const override {
    for (int part = 0; part <= rank; ++part) {
      double *high = out.memory.data<double>() + part * realStride(degree);
      double *low = high + planeSize();
      const Torus *words = &in[size_t(part) * degree];
      for (int j = 0; j < degree; ++j) {
        // Rounded, and not cut off, so that neither plane has a mean.
        Torus raised = words[j] + (Torus{1} << 63) + (Torus{1} << (lowBits - 1));
        high[j] = toDouble(int64_t(raised >> lowBits)) * (0x1p-64 * (1 << lowBits)) - 0.5;
        low[j] = toDouble(int64_t(raised & ((1 << lowBits) - 1)) - (1 << (lowBits - 1))) * 0x1p-64;
      }
    }
  }

  void store(GlweRef out, const Accumulator &in) const override {
    for (int part = 0; part <= rank; ++part) {
      const double *high = in.memory.data<double>() + part * realStride(degree);
      const double *low = high + planeSize();
      Torus *words = &out[size_t(part) * degree];
      for (int j = 0; j < degree; ++j)
        words[j] = (nearestInteger(high[j] * (0x1p64 / (1 << lowBits))) << lowBits) +
                   nearestInteger(low[j] * 0x1p64);
    }
  }

private:
  MatrixShape shapeOf(GlweGadget gadget) const {
    return {gadget.rows(rank), (rank + 1) * limbs.count};
  }

  size_t workSize(GlweGadget gadget) const override {
    return FftKernel::workSize(plan, shapeOf(gadget));
  }

  void multiplyAdd(const RealProduct &product) const override {
    splitKernel(plan, product, rank, limbs);
  }

  Limbs limbs;
  FftKernel kernel = FftKernel::select();
  SplitKernel splitKernel = selectSplitKernel();
  FftPlan plan{degree, kernel.lanes};
};

} // namespace

std::shared_ptr<const Ring> makeSplitRing(int degree, int rank, Limbs limbs) {
  return std::make_shared<SplitRing>(degree, rank, limbs);
}

} // namespace lutc
