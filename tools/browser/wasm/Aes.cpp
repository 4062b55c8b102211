// AES-256 in counter mode (SP 800-38A).
#include "runtime/ring/Buffer.h"
#include "tools/browser/wasm/SlicedAes.h"

#include <openssl/evp.h>

#include <algorithm>
#include <bit>

using lutc::SlicedAes;

constexpr int blockBytes = sizeof(SlicedAes::Vector), batchBytes = sizeof(SlicedAes::Batch);

// NOLINTBEGIN(readability-identifier-naming): OpenSSL's names

struct evp_cipher_ctx_st {
  void refill() {
    using Bytes = uint8_t __attribute__((vector_size(blockBytes)));
    for (SlicedAes::Vector &block : stream) {
      auto bytes = std::bit_cast<Bytes>(counter++);
      block = std::bit_cast<SlicedAes::Vector>(__builtin_shufflevector(
          bytes, bytes, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0));
    }
    aes.encrypt(stream);
    used = 0;
  }

  SlicedAes aes;
  unsigned __int128 counter;
  SlicedAes::Batch stream;
  int used;
};

EVP_CIPHER_CTX *EVP_CIPHER_CTX_new() { return new EVP_CIPHER_CTX; }

void EVP_CIPHER_CTX_free(EVP_CIPHER_CTX *context) {
  if (context)
    lutc::wipe(context, sizeof *context);
  delete context;
}

int EVP_EncryptInit_ex(EVP_CIPHER_CTX *context, const EVP_CIPHER *, void *, const uint8_t *key,
                       const uint8_t *counter) {
  if (key)
    context->aes.setKey(key);
  context->counter = 0;
  for (int i = 0; i < blockBytes; ++i)
    context->counter = context->counter << 8 | counter[i];
  context->used = batchBytes;
  return 1;
}

int EVP_EncryptUpdate(EVP_CIPHER_CTX *context, uint8_t *out, int *written, const uint8_t *in,
                      int count) {
  *written = count;
  while (count > 0) {
    if (context->used == batchBytes)
      context->refill();
    int step = std::min(count, batchBytes - context->used);
    const auto *stream = reinterpret_cast<const uint8_t *>(&context->stream) + context->used;
    out = std::transform(in, in + step, stream, out, std::bit_xor<uint8_t>());
    in += step;
    count -= step;
    context->used += step;
  }
  return 1;
}

// NOLINTEND(readability-identifier-naming)
