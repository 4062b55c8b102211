#pragma once

#include "compiler/Circuit/Techniques.h"
#include "compiler/Keys/Costs.h"
#include "runtime/model/Chance.h"

#include <optional>

namespace lutc {

inline constexpr int maxSelectorBits = 7;

struct PlanOptions {
  enum class Choice { Never, IfCheaper, Always };

  /// Of one row's result being wrong.
  double log2Failure = defaultLog2Failure;
  uint64_t maxKeyBytes = uint64_t(1) << 30;
  unsigned threads = 1;
  /// How many rows are evaluated together. Times are for each of them.
  unsigned rows = 1;
  /// Whether every parameter and result lasts, and not only those that the source marks.
  bool composable = false;
  /// Whether lasting results are stored shrunk.
  bool compactState = false;
  /// Allows only exact back ends.
  bool deterministic = false;
  /// Whether inputs may be encrypted under a public key.
  bool publicKey = false;
  /// Whether final results go to a secret that holders share. It needs `publicKey`.
  bool sharedKey = false;
  /// The parameters and results that are in CKKS ciphertexts, if any.
  std::optional<CkksDescription> ckks;
  /// The keys and encodings to plan for, if they exist already. `adoptInterface` sets it.
  std::optional<Interface> interface;
  /// Whether the plan has keys of its own, which are added to the interface's.
  bool extends = false;
  /// Whether final results keep the interface's digits.
  bool keepsResults = true;
  TechniqueSet use, avoid;
  std::optional<int> digitBits;
  Costs costs;

  /// Whether the plan must do with the interface's keys.
  bool hasKeys() const { return interface && !extends; }
  /// Whether there is a last zone, under a secret that only results go to.
  bool handsOver() const { return sharedKey || (ckks && !ckks->results.empty()); }
  /// Of a lasting value's noise, what a result may have before it is stored.
  double resultShare() const { return compactState ? 0.875 : 1; }
  Device device() const { return costs.device; }
  /// How many jobs of a batch run side by side.
  unsigned width() const { return device() == Device::Cuda ? gpuWidth : threads; }

  /// `fftw` does what `fft` does, but more slowly, so it is left out beside that. On a GPU so
  /// is `ntt16`.
  std::vector<RingBackend> backends() const {
    using enum RingBackend;
    if (deterministic)
      return {Ntt16};
    if (use.contains(Technique::SplitFft))
      return {Fft};
    std::vector<RingBackend> left = allowed({Fft, Ntt16, Fftw});
    if (left.empty())
      return {Fft};
    if (left.size() > 1 && left.front() == Fft)
      std::erase(left, Fftw);
    if (left.front() == Fft && device() == Device::Cuda)
      left.resize(1);
    return left;
  }
  Choice splitKeys() const {
    if (backends().front() != RingBackend::Fft || use.contains(Technique::Fft) ||
        avoid.contains(Technique::SplitFft))
      return Choice::Never;
    return use.contains(Technique::SplitFft) || avoid.contains(Technique::Fft) ? Choice::Always
                                                                               : Choice::IfCheaper;
  }
  /// Whether keys that are unfolded by two bits are offered beside those of `ginx`.
  bool unfoldsBatches() const {
    using enum RotationKind;
    return device() == Device::Cpu && splitKeys() != Choice::Always &&
           allowed({Ginx, Unfolded}).size() == 2;
  }
  /// The others take more work than `ginx` for the same noise, so they are left out beside it.
  std::vector<RotationKind> rotationKinds() const {
    using enum RotationKind;
    std::vector<RotationKind> left =
        allowed({Ginx, GinxTernary, Unfolded, Automorphism, AutomorphismSparse});
    if (!left.empty() && left.front() == Ginx)
      left.resize(1);
    return left;
  }
  /// A seeded key saves only memory, on which plans have no limit.
  std::vector<KeySwitchKind> keySwitchKinds() const {
    using enum KeySwitchKind;
    for (KeySwitchKind kind : {Lookup, Seeded})
      if (use.contains(techniqueOf(kind)))
        return {kind};
    return avoid.contains(Technique::KeySwitchLookup) ? std::vector{Product}
                                                      : std::vector{Product, Lookup};
  }
  std::vector<PackingKind> packingKinds() const {
    return allowed({PackingKind::Trace, PackingKind::BaseAware});
  }
  std::vector<GgswKind> ggswKinds() const {
    return allowed({GgswKind::Trace, GgswKind::KeySwitch});
  }

  /// Of some kinds that do one job, those that `--use` and `--avoid` leave.
  template <class Kind>
  std::vector<Kind> allowed(std::initializer_list<Kind> kinds) const {
    std::vector<Kind> left;
    for (Kind kind : kinds) {
      if (use.contains(techniqueOf(kind)))
        return {kind};
      if (!avoid.contains(techniqueOf(kind)))
        left.push_back(kind);
    }
    return left;
  }
};

/// Throws `UsageError` if the options contradict each other.
void checkOptions(const PlanOptions &options);

} // namespace lutc
