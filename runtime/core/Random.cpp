#include "runtime/core/Random.h"

#include "runtime/base/Error.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <openssl/evp.h>
#include <unistd.h>

namespace lutc {

static_assert(std::endian::native == std::endian::little,
              "seeds must expand to the same words on every machine");

Entropy Entropy::insecureForTests(uint64_t number) {
  Entropy entropy;
  entropy.testNumber = number;
  return entropy;
}

Seed Entropy::nextSeed() {
  Seed seed{};
  if (testNumber) {
    std::memcpy(seed.data(), &*testNumber, sizeof(uint64_t));
    RandomStream(seed, drawn++).fill<uint8_t>(seed);
  } else if (getentropy(seed.data(), seed.size()) != 0) {
    throw Error("the operating system gave no random numbers");
  }
  return seed;
}

static std::array<uint8_t, 16> firstCounter(uint64_t index) {
  std::array<uint8_t, 16> counter{};
  for (int byte = 0; byte < 8; ++byte)
    counter[byte] = uint8_t(index >> (56 - 8 * byte));
  return counter;
}

RandomStream::RandomStream(const Seed &seed, uint64_t index)
    : cipher(EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free) {
  if (!cipher || !EVP_EncryptInit_ex(cipher.get(), EVP_aes_256_ctr(), nullptr, seed.data(),
                                     firstCounter(index).data()))
    throw Error("OpenSSL could not start AES");
}

void RandomStream::restart(uint64_t index) {
  if (!EVP_EncryptInit_ex(cipher.get(), nullptr, nullptr, nullptr, firstCounter(index).data()))
    throw Error("OpenSSL could not start AES");
}

void RandomStream::fillBytes(std::span<std::byte> out) {
  static constexpr std::array<uint8_t, 4096> zeros{};
  while (!out.empty()) {
    int count = int(std::min(out.size(), zeros.size())), written = 0;
    if (!EVP_EncryptUpdate(cipher.get(), reinterpret_cast<uint8_t *>(out.data()), &written,
                           zeros.data(), count) ||
        written != count)
      throw Error("OpenSSL could not run AES");
    out = out.subspan(count);
  }
}

} // namespace lutc
