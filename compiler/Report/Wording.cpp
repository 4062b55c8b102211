#include "compiler/Report/Wording.h"

#include "compiler/Keys/Quantities.h"
#include "runtime/io/data/Format.h"
#include "runtime/model/KeySize.h"
#include "runtime/model/Names.h"
#include "runtime/model/Primes.h"
#include "runtime/model/PublicKey.h"

#include <llvm/Support/Format.h>

namespace lutc {

using llvm::formatv;

std::string listOf(const TechniqueCounts &counts) {
  std::string text;
  for (const TechniqueInfo &info : allTechniques())
    if (size_t count = counts[info.technique])
      text += formatv("{0}{1} ({2})", text.empty() ? "" : ", ", info.name, count);
  return text.empty() ? "none" : text;
}

std::string baseNameOf(const std::string &file) { return std::filesystem::path(file).filename(); }

std::string placeOf(const LineReport &line) {
  return formatv("{0}:{1}", baseNameOf(line.file), line.line);
}

std::string placeOf(const Report &report, const ExpressionReport &expression) {
  return formatv("{0}:{1}:{2} in {3}{4}", baseNameOf(expression.file), expression.line,
                 expression.column, expression.function,
                 report.zones.size() > 1 ? formatv(", zone {0}", expression.choice.zone).str()
                                         : "");
}

std::string runnerUpOf(const PlaceChoice &choice) {
  if (!choice.runnerUp)
    return "";
  const RuleSet &other = choice.runnerUp->rules;
  RuleSet added = other & ~choice.rules, dropped = choice.rules & ~other;
  // With no difference, the rules were only shared out otherwise among the expression's operations.
  std::string rules = added.any()     ? listOf(added)
                      : dropped.any() ? "without " + listOf(dropped)
                                      : listOf(other);
  return formatv("{0}, +{1}", rules, formatSeconds(choice.runnerUp->extraSeconds));
}

std::string widthsOf(const ZoneReport &zone) {
  return formatv("{0}-bit digits, {1}-bit selectors, secret {2}", zone.digitBits, zone.selectorBits,
                 zone.secret);
}

/// Like `; for lookups, lifts`, to end a key's row. Empty if the plan does not use the key.
static std::string rolesOf(const Report &report, KeyUse::Kind kind, size_t key) {
  std::string text;
  for (auto [i, zone] : llvm::enumerate(report.zones)) {
    llvm::SmallVector<llvm::StringRef> roles;
    for (const KeyUse &use : zone.keys)
      if (use.kind == kind && use.key == int(key))
        roles.push_back(use.role);
    if (!roles.empty())
      text += "; for " + llvm::join(roles, ", ") +
              (report.zones.size() > 1 ? formatv(" (zone {0})", i).str() : "");
  }
  return text;
}

static std::string gadgetOf(Gadget gadget) {
  return formatv("B = 2^{0}, d_g = {1}", gadget.baseLog, gadget.levels + 1);
}

static std::string limbsOf(Limbs limbs, int log2Modulus = 64) {
  if (!limbs.isSplit())
    return "";
  return formatv("; B̄ = 2^{0} ({1} limbs)", log2Modulus - limbs.exactBits(), limbs.count);
}

static std::string valuesOf(const RotationParameters &key, const SecretParameters &ring) {
  std::string text =
      formatv("{0} on {1}; mask {2}; body {3}", nameOf(key.kind), nameOf(key.backend, key.limbs),
              gadgetOf(key.mask), gadgetOf(key.body));
  if (key.window > 0)
    text += formatv("; window {0}", key.window);
  if (key.monomial.levels > 0)
    text += "; monomial " + gadgetOf(key.monomial);
  if (key.hasLargeModulus())
    text += formatv("; Q = 2^{0}, sigma = 2^{1:f2}", key.log2Modulus, key.log2Sigma);
  if (int primes = nttPrimesFor(key.encryptedUnder(ring).log2Sigma);
      key.backend == RingBackend::Ntt16)
    return text + formatv("; {0} primes (2^{1:f1}), w = {2}", primes, log2NttModulus(primes),
                          ring.degree / nttLength)
                      .str();
  return text + (key.limbs.isSplit() ? limbsOf(key.limbs, key.log2Modulus) : "; B̄ = Q (one limb)");
}

static std::string valuesOf(const SecretParameters &secret) {
  std::string ring = formatv("N = {0}, k = {1}", secret.degree, secret.rank);
  std::string size = isRingSecret(secret) ? ring + ", Q"
                                          : formatv("n = {0}{1}, q", secret.dimension(),
                                                    secret.degree > 1 ? " (" + ring + ")" : "")
                                                .str();
  return formatv("{0}, {1} = 2^{2}, sigma = 2^{3:f2}", nameOf(secret.distribution), size,
                 secret.log2Modulus, secret.log2Sigma);
}

std::vector<ParameterRow> parameterRows(const Report &report) {
  const KeyParameters &keys = report.interface.keys;
  std::vector<ParameterRow> rows;
  for (auto [i, secret] : llvm::enumerate(keys.secrets))
    rows.push_back({formatv("secret {0}", i),
                    valuesOf(secret) + (keys.sharedSecret == int(i) ? "; shared by holders" : "") +
                        (keys.exportSecret == int(i) ? "; of results for CKKS" : "")});
  if (keys.hasPublicKey)
    rows.push_back({"ephemeral secret", valuesOf(ephemeralSecret(keys.secrets[0]))});
  for (auto [i, key] : llvm::enumerate(keys.keySwitches))
    rows.push_back(
        {formatv("key switch {0} -> {1}", key.from, key.to),
         gadgetOf(key.gadget) +
             (key.kind == KeySwitchKind::Product ? "" : "; " + std::string(nameOf(key.kind))) +
             rolesOf(report, KeyUse::KeySwitch, i)});
  for (auto [i, key] : llvm::enumerate(keys.rotations))
    rows.push_back({formatv("rotation {0} -> {1}", key.from, key.to),
                    valuesOf(key, keys.secrets[key.to]) + rolesOf(report, KeyUse::Rotation, i)});
  for (const PackingParameters &key : keys.packings) {
    std::string fit = key.boxes > 0 ? formatv(" for {0} boxes", key.boxes).str() : "";
    rows.push_back({formatv("packing under {0}", key.secret),
                    formatv("{0}{1}; {2}{3}", nameOf(key.kind), fit, gadgetOf(key.gadget),
                            limbsOf(key.limbs))});
  }
  for (const GgswParameters &key : keys.ggsws) {
    std::string values = gadgetOf(key.gadget);
    if (key.kind != GgswKind::Given)
      values += formatv("; {0} {1}{2}", key.hasTrace() ? "trace" : nameOf(key.kind),
                        gadgetOf(key.conversion), limbsOf(key.limbs));
    if (key.hasTrace())
      values += "; scheme switch " + gadgetOf(key.schemeSwitch);
    rows.push_back({formatv("{0} under {1}",
                            key.kind == GgswKind::Product ? "products" : "GGSW bits", key.secret),
                    values});
  }
  return rows;
}

std::string promiseOf(const CkksReport &ckks) {
  // Rounded up, so that it still holds.
  double unit = std::pow(10, std::floor(std::log10(ckks.error)) - 3);
  std::string error;
  llvm::raw_string_ostream(error) << llvm::format("%.4g",
                                                  std::ceil(ckks.error / unit - 1e-9) * unit);
  if (ckks.parameter.empty())
    return "each number of the result arrives in CKKS within " + error + " of its exact value";
  return formatv("the program runs exactly on some value within {0} of each number of '{1}', "
                 "clamped to {2}",
                 error, ckks.parameter, formatShape(ckks.value.leaf));
}

std::string describeWorkers(const PlanOptions &options) {
  if (options.device() == Device::Cuda)
    return "a GPU";
  return formatv("{0} thread{1}", options.threads, options.threads == 1 ? "" : "s");
}

} // namespace lutc
