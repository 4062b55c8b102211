#include "runtime/ring/RealRing.h"

#include "runtime/ring/Loops.h"

#include <algorithm>

namespace lutc {

Accumulator RealRing::makeAccumulator() const {
  return {Buffer(accumulatorSize() * sizeof(double))};
}

RingScratch RealRing::makeScratch(GlweGadget gadget) const {
  return {Buffer((accumulatorSize() + workSize(gadget)) * sizeof(double))};
}

void RealRing::turn(Accumulator &out, const Accumulator &in, unsigned exponent) const {
  size_t shift = exponent % degree, kept = degree - shift;
  double sign = exponent & degree ? -1 : 1;
  for (size_t start = 0; start < accumulatorSize(); start += realStride(degree)) {
    const double *from = in.memory.data<double>() + start;
    double *to = out.memory.data<double>() + start;
    copyScaled({to + shift, kept}, from, sign);
    copyScaled({to, shift}, from + kept, -sign);
  }
}

void RealRing::cmux(Accumulator &accumulator, PreparedMatrix bit, unsigned exponent,
                    RingScratch &scratch, std::span<const std::byte> upcoming) const {
  auto *values = accumulator.memory.data<double>();
  multiplyAdd({values, values, exponent, bit, work(scratch), upcoming});
}

void RealRing::choose(Accumulator &out, PreparedMatrix bit, const Accumulator &low,
                      const Accumulator &high, Salt salt, RingScratch &scratch,
                      std::span<const std::byte> upcoming) const {
  const double *from = low.memory.data<double>(), *to = high.memory.data<double>();
  double *difference = spare(scratch);
  saltedDifference({difference, accumulatorSize()}, to, from, salt.zero.memory.data<double>(),
                   salt.factor);
  auto *values = out.memory.data<double>();
  if (&out != &low)
    std::copy_n(from, accumulatorSize(), values);
  multiplyAdd({values, difference, std::nullopt, bit, work(scratch), upcoming});
}

void RealRing::externalProduct(Accumulator &accumulator, PreparedMatrix factor,
                               RingScratch &scratch) const {
  auto *values = accumulator.memory.data<double>();
  std::copy_n(values, accumulatorSize(), spare(scratch));
  std::fill_n(values, accumulatorSize(), 0.0);
  multiplyAdd({values, spare(scratch), std::nullopt, factor, work(scratch), {}});
}

void RealRing::automorphism(Accumulator &accumulator, unsigned power, PreparedMatrix key,
                            RingScratch &scratch) const {
  auto *values = accumulator.memory.data<double>();
  size_t stride = realStride(degree);
  constexpr double signs[] = {1, -1};
  for (int part = 0; part < planes * (rank + 1); ++part) {
    const double *from = values + part * stride;
    double *image = spare(scratch) + part * stride;
    for (unsigned i = 0, to = 0; i < unsigned(degree); ++i, to += power)
      image[to & (degree - 1)] = signs[(to & degree) != 0] * from[i];
  }
  for (size_t start = 0; start < accumulatorSize(); start += planeSize()) {
    size_t body = start + rank * stride;
    std::fill(values + start, values + body, 0.0);
    std::copy_n(spare(scratch) + body, degree, values + body);
  }
  multiplyAdd({values, spare(scratch), std::nullopt, key, work(scratch), {}});
}

size_t PlainRing::matrixBytes(GlweGadget gadget) const {
  return gadget.rows(rank) * glweWords() * sizeof(double);
}

void PlainRing::prepareRow(std::byte *matrix, GlweGadget gadget, int row, GlweView in,
                           RingScratch &scratch) const {
  for (int column = 0; column <= rank; ++column) {
    toReals(spare(scratch), in.subspan(column * degree, degree));
    prepareCell(reinterpret_cast<double *>(matrix), {row, gadget.rows(rank), column},
                spare(scratch), work(scratch));
  }
}

void PlainRing::load(Accumulator &out, GlweView in) const {
  for (int part = 0; part <= rank; ++part)
    toReals(out.memory.data<double>() + part * realStride(degree),
            in.subspan(part * degree, degree));
}

void PlainRing::store(GlweRef out, const Accumulator &in) const {
  for (int part = 0; part <= rank; ++part)
    toWords(out.subspan(part * degree, degree),
            in.memory.data<double>() + part * realStride(degree));
}

} // namespace lutc
