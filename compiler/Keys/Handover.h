// The keys by which final results become far quieter than digits need to be: one more lookup for
// each digit, under a secret of its own. Holders share that secret, or it leads on to CKKS.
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

/// Whether a result, or a member of one, is handed over.
inline bool isHandedOver(const PlanOptions &options, const Signature &signature, bool lasts) {
  return (options.sharedKey && !lasts) ||
         (options.ckks && options.ckks->results.contains(signature.name));
}

/// The fastest for these entry points, or none if nothing is handed over. Those of a shared key
/// suit any program. Throws an `Error` if none is quiet enough.
HandoverKeys chooseHandoverKeys(const PlanOptions &options, llvm::ArrayRef<Signature> signatures);

} // namespace lutc
