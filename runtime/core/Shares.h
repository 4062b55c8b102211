// Replicated shares of a secret, and the flooded parts of a decryption.
#pragma once

#include "runtime/core/Keys.h"

namespace lutc {

/// Any `needed` of the holders can decrypt together. Holders count from 0.
struct Quorum {
  int holders = 0, needed = 0;

  bool isValid() const;
  /// For each term of the secret, the holders that lack it, as bits.
  std::vector<unsigned> terms() const;
  /// The positions among those of the terms that a holder has.
  std::vector<size_t> termsOf(int holder) const;
  bool operator==(const Quorum &) const = default;
};

struct KeyShare {
  KeyParameters parameters;
  Quorum quorum;
  int holder = 0;
  /// For each term that the holder has: a word for each coefficient of the secret, and then the key
  /// of the term's flooding.
  SecretVector<Torus> terms;
};

size_t termWords(const KeyParameters &parameters);

/// One for each holder. The keys must have a shared secret, and the quorum must be valid.
std::vector<KeyShare> splitSecret(const SecretKeys &keys, Quorum quorum, Entropy &entropy);

/// For each of the holder's terms, the mask times that term, plus flooding. The body less the sum
/// over all terms is the flooded phase. Flooding follows from the term and the mask, so every
/// holder of a term gives the same word, and asking again gives nothing to average.
void decryptPartly(std::span<Torus> out, LweView ciphertext, const KeyShare &share);

} // namespace lutc
