#pragma once

#include "compiler/Planner/Costs.h"
#include "compiler/Planner/Techniques.h"

namespace lutc {

inline constexpr int maxSelectorBits = 7;

struct PlanOptions {
  /// Of one row's result being wrong.
  double log2Failure = -128;
  uint64_t maxKeyBytes = uint64_t(1) << 30;
  unsigned threads = 1;
  bool composable = false;
  TechniqueSet use, avoid;
  std::optional<int> digitBits;
  Costs costs;

  RingBackend backend() const {
    return use.contains(Technique::Fftw) || avoid.contains(Technique::Fft) ? RingBackend::Fftw
                                                                           : RingBackend::Fft;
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

} // namespace lutc
