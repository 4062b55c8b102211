// The keys by which final results go to a secret that holders share: one more lookup for each
// digit, in a ring so long that its noise is near the last bit of a word.
#pragma once

#include "compiler/Keys/Options.h"

namespace lutc {

/// A final result leaves its zone with at most this share of the variance that could be decrypted.
inline constexpr double handoverResultShare = 0.5;

struct HandoverKeys {
  SecretParameters ring, small;
  RotationParameters rotation;
  /// What a key switch into `small` may add.
  Variance keySwitchRoom;
  double secondsPerDigit = 0;
  uint64_t bytes = 0;
};

/// The fastest. They suit any program, so a later one can keep them. Throws an `Error` if none
/// meets the failure budget.
HandoverKeys chooseHandoverKeys(const PlanOptions &options);

} // namespace lutc
