// Moves LWE ciphertexts to a smaller secret and a narrower modulus.
#pragma once

#include "runtime/core/Keys.h"

namespace lutc {

struct KeySwitchJob {
  LweRef out;
  LweView in;
};

/// One thread's working memory for one key.
struct KeySwitchScratch {
  explicit KeySwitchScratch(const KeySwitchKey &key);

  /// The most ciphertexts that share one pass over the key.
  static constexpr size_t batch = 16;
  Buffer digits, sums, total;
  /// For a seeded key: its masks, a row of it, and a group of its rows.
  std::optional<RandomStream> masks;
  Buffer row, group;
};

/// Equal ciphertexts would have equal errors after their rotations, and public values or copies
/// among the inputs can make any two equal. So each key switch of a row first adds its own small
/// `weight` times some signs to its input. That moves a few roundings, and so changes the whole
/// output.
struct KeySwitchSalt {
  KeySwitchSalt(size_t serial, Gadget gadget);

  /// 1 or -1. A salt has those from `first` on.
  static std::span<const Torus> signs(const SecretParameters &from);
  void addTo(LweRef input, const SecretParameters &from) const;

  size_t first;
  Torus weight;
};

/// Runs any number of jobs on the calling thread.
void keySwitch(std::span<const KeySwitchJob> jobs, const KeySwitchKey &key,
               KeySwitchScratch &scratch);

SeededKey generateKeySwitchKey(const SecretKey &from, const SecretKey &to,
                               const KeySwitchParameters &key, Entropy &entropy);

/// A key's rows as they are, after one of zeros. Each is padded to whole cache lines.
struct KeySwitchRows {
  Buffer words;
  size_t rowBytes = 0;
};

KeySwitchRows expandKeySwitchRows(const SeededKey &seeded, const SecretParameters &from,
                                  const SecretParameters &to, const KeySwitchParameters &key);
KeySwitchKey prepareKeySwitchKey(const SeededKey &seeded, const SecretParameters &from,
                                 const SecretParameters &to, const KeySwitchParameters &key);

} // namespace lutc
