#include "runtime/core/Shares.h"

#include "runtime/base/Error.h"
#include "runtime/model/Sharing.h"

#include <openssl/evp.h>

#include <bit>
#include <numeric>

namespace lutc {

using Digest = std::array<Torus, 4>;
constexpr size_t floodingKeyWords = Digest().size();

static Digest sha256(std::span<const Torus> words) {
  Digest digest;
  if (!EVP_Digest(words.data(), words.size_bytes(), reinterpret_cast<unsigned char *>(&digest),
                  nullptr, EVP_sha256(), nullptr))
    throw Error("OpenSSL cannot compute SHA-256");
  return digest;
}

bool Quorum::isValid() const { return 2 <= needed && needed <= holders && holders <= maxHolders; }

std::vector<unsigned> Quorum::terms() const {
  std::vector<unsigned> sets;
  for (unsigned set = 0; set < 1U << holders; ++set)
    if (std::popcount(set) == needed - 1)
      sets.push_back(set);
  return sets;
}

std::vector<size_t> Quorum::termsOf(int holder) const {
  std::vector<size_t> positions;
  for (size_t position = 0; unsigned lacking : terms()) {
    if (!(lacking >> holder & 1))
      positions.push_back(position);
    ++position;
  }
  return positions;
}

size_t termWords(const KeyParameters &parameters) {
  return parameters.secrets[parameters.sharedSecret.value()].dimension() + floodingKeyWords;
}

std::vector<KeyShare> splitSecret(const SecretKeys &keys, Quorum quorum, Entropy &entropy) {
  const SecretKey &secret = keys.secrets.at(keys.parameters.sharedSecret.value());
  size_t words = termWords(keys.parameters);
  SecretVector<Torus> terms(quorum.terms().size() * words);
  RandomStream(SecretSeed(entropy).bytes, 0).fill<Torus>(terms);
  for (size_t i = 0; i < secret.coefficients.size(); ++i) {
    terms[i] = secret[i];
    for (size_t other = words + i; other < terms.size(); other += words)
      terms[i] -= terms[other];
  }

  std::vector<KeyShare> shares;
  for (int holder = 0; holder < quorum.holders; ++holder) {
    SecretVector<Torus> own;
    for (size_t term : quorum.termsOf(holder))
      own.insert(own.end(), &terms[term * words], &terms[term * words] + words);
    shares.push_back({keys.parameters, quorum, holder, std::move(own)});
  }
  return shares;
}

void decryptPartly(std::span<Torus> out, LweView ciphertext, const KeyShare &share) {
  LweView mask = ciphertext.first(ciphertext.size() - 1);
  std::array<Torus, 2 * floodingKeyWords> keyed;
  std::ranges::copy(sha256(mask), &keyed[floodingKeyWords]);
  const Torus *term = share.terms.data();
  for (Torus &word : out) {
    std::copy_n(term + mask.size(), floodingKeyWords, keyed.begin());
    auto flooding = Torus(int64_t(sha256(keyed)[0]) >> (-log2Flooding - 1));
    word = std::inner_product(mask.begin(), mask.end(), term, flooding);
    term += mask.size() + floodingKeyWords;
  }
  wipe(keyed.data(), sizeof keyed);
}

} // namespace lutc
