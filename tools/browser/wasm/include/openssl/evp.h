// The part of OpenSSL's interface that the client uses: AES-256-CTR and SHA-256. Each function that
// gives an `int` gives 1 for success.
#pragma once

#include <cstddef>
#include <cstdint>

// NOLINTBEGIN(readability-identifier-naming): OpenSSL's names

using EVP_CIPHER_CTX = struct evp_cipher_ctx_st;
using EVP_CIPHER = struct evp_cipher_st;

/// There is only one cipher, so it needs no description.
inline const EVP_CIPHER *EVP_aes_256_ctr() { return nullptr; }
EVP_CIPHER_CTX *EVP_CIPHER_CTX_new();
void EVP_CIPHER_CTX_free(EVP_CIPHER_CTX *context);
/// A null `key` keeps the last one.
int EVP_EncryptInit_ex(EVP_CIPHER_CTX *context, const EVP_CIPHER *cipher, void *engine,
                       const uint8_t *key, const uint8_t *counter);
int EVP_EncryptUpdate(EVP_CIPHER_CTX *context, uint8_t *out, int *written, const uint8_t *in,
                      int count);

using EVP_MD_CTX = struct evp_md_ctx_st;
using EVP_MD = struct evp_md_st;

inline const EVP_MD *EVP_sha256() { return nullptr; }
EVP_MD_CTX *EVP_MD_CTX_new();
void EVP_MD_CTX_free(EVP_MD_CTX *context);
int EVP_DigestInit_ex(EVP_MD_CTX *context, const EVP_MD *digest, void *engine);
int EVP_DigestUpdate(EVP_MD_CTX *context, const void *bytes, size_t count);
int EVP_DigestFinal_ex(EVP_MD_CTX *context, uint8_t *out, unsigned *size);
int EVP_Digest(const void *bytes, size_t count, uint8_t *out, unsigned *size, const EVP_MD *digest,
               void *engine);

// NOLINTEND(readability-identifier-naming)
