#include "runtime/bootstrap/Extraction.h"

#include "runtime/ring/Loops.h"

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
      LweRef sum = out.subspan(start, degree);
      addMultipleReversed(sum.first(position + 1), &in[start + position], weight);
      addMultipleReversed(sum.subspan(position + 1), &in[start + degree - 1], -weight);
    }
    out.back() += weight * in[dimension + position];
  }
}

void embed(GlweRef out, LweView in) {
  size_t dimension = in.size() - 1, degree = out.size() - dimension;
  assert(out.size() > dimension && dimension % degree == 0);
  std::ranges::fill(out, 0);
  for (size_t start = 0; start < dimension; start += degree) {
    out[start] = in[start];
    addMultipleReversed(out.subspan(start + 1, degree - 1), &in[start + degree - 1], -1);
  }
  out[dimension] = in.back();
}

} // namespace lutc
