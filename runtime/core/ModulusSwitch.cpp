#include "runtime/core/ModulusSwitch.h"

#include <bit>
#include <cassert>

namespace lutc {

void switchModulus(std::span<uint32_t> out, LweView in, int degree, Distribution secret,
                   ExponentSteps steps) {
  Torus centring = secret == Distribution::Binary;
  assert(out.size() == in.size());
  int dropped = 63 - std::countr_zero(degree / steps.mask);
  Torus half = Torus{1} << (dropped - 1), body = in.back();
  for (size_t i = 0; i + 1 < in.size(); ++i) {
    // Ties are common in narrow words. Sending them to even keeps the errors' mean at zero.
    Torus rounded = (in[i] + half - 1 + (in[i] >> dropped & 1)) >> dropped;
    out[i] = uint32_t(rounded * steps.mask) & (2 * degree - 1);
    body += centring * (int64_t((rounded << dropped) - in[i]) >> 1);
  }
  out.back() = uint32_t(body >> (63 - std::countr_zero(unsigned(degree))) & -steps.body);
}

} // namespace lutc
