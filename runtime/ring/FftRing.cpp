#include "runtime/ring/FftRing.h"

#include "runtime/ring/FftKernel.h"

namespace lutc {
namespace {

class FftRing final : public PlainRing {
public:
  using PlainRing::PlainRing;

private:
  size_t workSize(GlweGadget gadget) const override {
    return FftKernel::workSize(plan, {gadget.rows(rank), rank + 1});
  }

  void prepareCell(double *matrix, Cell cell, const double *polynomial,
                   double *work) const override {
    kernel.prepare(plan, matrix, {cell.rows, rank + 1}, cell.row, cell.column, polynomial, work);
  }

  void multiplyAdd(const RealProduct &product) const override {
    kernel.multiplyAdd(plan, product, rank, rank + 1);
  }

  void multiplyByPatterns(Accumulator &accumulator, PreparedMatrix first,
                          std::array<unsigned, 2> exponents, RingScratch &scratch,
                          std::span<const std::byte> upcoming) const override {
    auto *values = accumulator.memory.data<double>();
    kernel.multiplyByPatterns(plan, {values, values, std::nullopt, first, work(scratch), upcoming},
                              rank, exponents);
  }

  FftKernel kernel = FftKernel::select();
  FftPlan plan{degree, kernel.lanes};
};

} // namespace

std::shared_ptr<const Ring> makeFftRing(int degree, int rank) {
  return std::make_shared<FftRing>(degree, rank);
}

} // namespace lutc
