// AES-256 (FIPS 197) on 32 blocks at once, as gates on vectors of bits. So no branch or address
// depends on the key, and it is fast enough for the masks of thousands of ciphertexts. WebAssembly
// has no AES instruction, and Web Crypto can only be awaited.
#pragma once

#include <array>
#include <cstdint>

namespace lutc {

class SlicedAes {
public:
  /// A block has a lane for each column.
  using Vector = uint32_t __attribute__((vector_size(16)));
  using Batch = std::array<Vector, 32>;

  /// Reads 32 bytes.
  void setKey(const uint8_t *key);
  void encrypt(Batch &blocks) const;

private:
  static constexpr int rounds = 14;
  /// Transposed, and the same for every block.
  std::array<Batch, rounds + 1> roundKeys;
};

} // namespace lutc
