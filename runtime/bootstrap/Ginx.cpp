// `ginx`: one CMUX for each bit of a binary secret. Many ciphertexts share each pass over the key,
// as in Lee, Kim and Shin, "Fast, Compact and Hardware-Friendly Bootstrapping in less than 3ms".
// `ginx-ternary` has a second CMUX for each coefficient, which turns the other way if that is -1.
#include "runtime/bootstrap/Turning.h"

namespace lutc {

void turnByCmuxes(const Pass &pass) {
  const PreparedMatrices &bits = pass.key.ggsws;
  // Each ciphertext fetches its share of the next bit's matrix.
  size_t share = bits.stride / pass.count;
  size_t isTernary = pass.key.from.distribution == Distribution::Ternary;
  for (size_t bit = 0; bit < bits.count; ++bit) {
    const std::byte *next = bits[(bit + 1) % bits.count].data;
    for (size_t i = 0; i < pass.count; ++i) {
      unsigned exponent = pass.exponentsOf(i)[bit >> isTernary];
      if (bit & isTernary)
        exponent = -exponent & (2 * pass.ring.degree - 1);
      pass.ring.cmux(pass.scratch.accumulators[i], bits[bit], exponent, pass.scratch.ring,
                     {next + i * share, share});
    }
  }
}

} // namespace lutc
