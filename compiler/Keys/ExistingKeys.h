// Takes the place of the parameter search where the keys exist already: gives each role of a
// circuit to one of them, and estimates how often the circuit then fails.
#pragma once

#include "compiler/Keys/ParameterSearch.h"

namespace lutc {

class ExistingKeys {
public:
  /// The options have an interface. All noise is taken to be `caution` times its estimate.
  ExistingKeys(const PlanOptions &options, const Zone &zone, double caution);

  struct Verdict {
    std::optional<FittedKeys> fitted;
    /// Why there are none.
    std::string reason;
    /// The sum of the chances of failure, which may pass 1; infinite if a key is missing.
    double log2Failure = std::numeric_limits<double>::infinity();
  };

  /// `level` is the noise that the circuit was placed for, if it has lasting values.
  Verdict test(const Demand &demand, const Workload &work,
               std::optional<InterfaceNoise> level) const;

  /// Empty unless a key is missing, in which case no policy helps.
  std::string missingKey(const Demand &demand, const Workload &work) const;
  /// The noise of lasting values, in the units that this demand gets.
  InterfaceNoise levelFor(const Demand &demand, const Encoding &lasting) const;
  /// What one CMUX adds, in units of one lookup's noise; nothing if either has no key.
  std::optional<double> cmuxShare() const;

private:
  Variance noiseOf(int rotation) const;
  Variance noiseOfRole(KeyRole role) const { return noiseOf(roles.sets[role].rotation); }
  ProductNoise noiseOfCmux(bool isBootstrapped) const;
  /// The rotation keys that can follow the key switch of lookups, and are of a kind.
  std::vector<int> keysFor(SharedPicks method) const;
  /// The least unit in which lookups, packings and CMUXes are within their bounds, and that of
  /// tails.
  std::pair<Variance, Variance> unitsFor(const Demand &demand) const;
  /// The same for inputs, lifts, shared picks and products.
  Variance unitOfExtras(const Demand &demand, const Workload &work) const;
  void assignExtras(FittedKeys &fitted, const Demand &demand, const Workload &work) const;
  Verdict judge(const Demand &demand, FittedKeys fitted) const;

  const PlanOptions &options;
  const KeyParameters &keys;
  const SecretParameters &ring;
  const ZoneKeys roles;
  /// Of lasting values under this ring, if there are any.
  const std::optional<Encoding> settled;
  double caution;
};

} // namespace lutc
