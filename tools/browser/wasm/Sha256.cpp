// SHA-256 from Boost.Hash2. Web Crypto's can only be awaited, and only of a whole message.
#include "runtime/ring/Buffer.h"

#include <boost/hash2/sha2.hpp>
#include <openssl/evp.h>

// NOLINTBEGIN(readability-identifier-naming): OpenSSL's names

struct evp_md_ctx_st {
  boost::hash2::sha2_256 hash;
};

EVP_MD_CTX *EVP_MD_CTX_new() { return new EVP_MD_CTX; }

void EVP_MD_CTX_free(EVP_MD_CTX *context) {
  if (context)
    lutc::wipe(context, sizeof *context);
  delete context;
}

int EVP_DigestInit_ex(EVP_MD_CTX *context, const EVP_MD *, void *) {
  context->hash = {};
  return 1;
}

int EVP_DigestUpdate(EVP_MD_CTX *context, const void *bytes, size_t count) {
  context->hash.update(bytes, count);
  return 1;
}

int EVP_DigestFinal_ex(EVP_MD_CTX *context, uint8_t *out, unsigned *size) {
  auto digest = context->hash.result();
  std::copy(digest.begin(), digest.end(), out);
  if (size)
    *size = digest.size();
  return 1;
}

int EVP_Digest(const void *bytes, size_t count, uint8_t *out, unsigned *size, const EVP_MD *,
               void *) {
  EVP_MD_CTX context;
  context.hash.update(bytes, count);
  EVP_DigestFinal_ex(&context, out, size);
  lutc::wipe(&context, sizeof context);
  return 1;
}

// NOLINTEND(readability-identifier-naming)
