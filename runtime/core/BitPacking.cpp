#include "runtime/core/BitPacking.h"

#include <cassert>

namespace lutc {

std::vector<uint64_t> packBits(std::span<const Torus> values, int bits) {
  std::vector<uint64_t> words((values.size() * bits + 63) / 64);
  for (size_t i = 0; i < values.size(); ++i) {
    // Ties go to the even field: a bias would add up over the whole of a binary secret.
    Torus isOdd = values[i] >> (64 - bits) & 1;
    uint64_t field = (values[i] + (Torus(1) << (63 - bits)) - 1 + isOdd) >> (64 - bits);
    size_t word = i * bits / 64, shift = i * bits % 64;
    words[word] |= field << shift;
    if (shift + bits > 64)
      words[word + 1] |= field >> (64 - shift);
  }
  return words;
}

void unpackBits(std::span<Torus> out, std::span<const uint64_t> words, int bits) {
  assert(out.size() * bits <= words.size() * 64);
  for (size_t i = 0; i < out.size(); ++i) {
    size_t word = i * bits / 64, shift = i * bits % 64;
    uint64_t field = words[word] >> shift;
    if (shift + bits > 64)
      field |= words[word + 1] << (64 - shift);
    out[i] = field << (64 - bits);
  }
}

} // namespace lutc
