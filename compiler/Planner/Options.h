#pragma once

#include "compiler/Lowering/Configuration.h"
#include "compiler/Planner/Costs.h"
#include "compiler/Planner/Techniques.h"

namespace lutc {

inline constexpr int maxSelectorBits = 7;

struct PlanOptions {
  using Choice = Configuration::Choice;

  /// Of one row's result being wrong.
  double log2Failure = -128;
  uint64_t maxKeyBytes = uint64_t(1) << 30;
  unsigned threads = 1;
  bool composable = false;
  TechniqueSet use, avoid;
  std::optional<int> digitBits;
  Costs costs;

  RingBackend backend() const {
    bool avoidsFft = avoid.contains(Technique::Fft) && splitKeys() != Choice::Always;
    return use.contains(Technique::Fftw) || avoidsFft ? RingBackend::Fftw : RingBackend::Fft;
  }
  Choice splitKeys() const {
    if (use.contains(Technique::SplitFft))
      return Choice::Always;
    if (avoid.contains(Technique::SplitFft) || use.contains(Technique::Fft) ||
        use.contains(Technique::Fftw))
      return Choice::Never;
    if (avoid.contains(Technique::Fft))
      return avoid.contains(Technique::Fftw) ? Choice::Always : Choice::Never;
    return Choice::IfCheaper;
  }
  /// A ternary secret is a little shorter, but takes twice the CMUXes, so it is never cheaper.
  RotationKind rotationKind() const {
    return use.contains(Technique::GinxTernary) || avoid.contains(Technique::Ginx)
               ? RotationKind::GinxTernary
               : RotationKind::Ginx;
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
