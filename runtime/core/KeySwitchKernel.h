// The matrix product inside a key switch.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace lutc {

/// A prepared key's rows are padded to whole cache lines and taken in groups. Within a group come
/// the first line of each row, then the second of each, and so on, which is the order of reading.
constexpr size_t keySwitchLineBytes = 64;
constexpr size_t keySwitchGroupRows = 8;

template <class Word>
struct KeySwitchProduct {
  /// For each ciphertext, `lines` lines.
  Word *sums;
  /// For each ciphertext, `groups` groups of digits, which start `digitStride` apart.
  const Word *digits;
  const Word *key;
  /// There are at most `keySwitchMostSums` ciphertexts.
  size_t ciphertexts, groups, lines, digitStride;
};

/// Adds each ciphertext's digits times the key to its sums.
void addKeyRows(const KeySwitchProduct<uint16_t> &product);
void addKeyRows(const KeySwitchProduct<uint32_t> &product);

/// The same for a key of whole rows: one of zeros, and then so many multiples for each digit.
void addChosenRows(const KeySwitchProduct<uint16_t> &product, size_t multiples);
void addChosenRows(const KeySwitchProduct<uint32_t> &product, size_t multiples);

uint16_t dotProduct(std::span<const uint16_t> a, std::span<const uint16_t> b);
uint32_t dotProduct(std::span<const uint32_t> a, std::span<const uint32_t> b);

} // namespace lutc
