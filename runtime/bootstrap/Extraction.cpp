#include "runtime/bootstrap/Extraction.h"

#include <algorithm>
#include <cassert>

namespace lutc {

void extract(LweRef out, GlweView in, std::span<const Tap> taps) {
  size_t dimension = out.size() - 1, degree = in.size() - dimension;
  assert(in.size() > dimension && dimension % degree == 0);
  std::ranges::fill(out, 0);
  for (const Tap &tap : taps) {
    size_t position = tap.position;
    Torus weight = tap.weight;
    assert(position < degree);
    // Coefficient p of mask times secret pairs secret[j] with mask[p - j], negated where that
    // wraps.
    for (size_t start = 0; start < dimension; start += degree) {
      const Torus *mask = &in[start];
      Torus *sum = &out[start];
      for (size_t j = 0; j <= position; ++j)
        sum[j] += weight * mask[position - j];
      for (size_t j = position + 1; j < degree; ++j)
        sum[j] -= weight * mask[degree + position - j];
    }
    out.back() += weight * in[dimension + position];
  }
}

void embed(GlweRef out, LweView in) {
  size_t dimension = in.size() - 1, degree = out.size() - dimension;
  assert(out.size() > dimension && dimension % degree == 0);
  for (size_t start = 0; start < dimension; start += degree) {
    out[start] = in[start];
    for (size_t j = 1; j < degree; ++j)
      out[start + j] = -in[start + degree - j];
  }
  std::ranges::fill(out.last(degree), 0);
  out[dimension] = in.back();
}

} // namespace lutc
