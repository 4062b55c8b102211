// The matrix product inside a key switch.
#pragma once

#include <cstddef>
#include <cstdint>

namespace lutc {

/// A prepared key's rows are padded to whole cache lines and taken in groups. Within a group come
/// the first line of each row, then the second of each, and so on, which is the order of reading.
constexpr size_t keySwitchLineBytes = 64;
constexpr size_t keySwitchGroupRows = 8;

template <class Word>
struct KeySwitchProduct {
  /// For each ciphertext, `lines` lines.
  Word *sums;
  /// For each ciphertext, a digit for each row of the key.
  const Word *digits;
  const Word *key;
  size_t ciphertexts, groups, lines;
};

/// Adds each ciphertext's digits times the key to its sums.
void addKeyRows(const KeySwitchProduct<uint16_t> &product);
void addKeyRows(const KeySwitchProduct<uint32_t> &product);

} // namespace lutc
