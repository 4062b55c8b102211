// Programs read these keys, so none is ever renamed or removed.
#include "compiler/Report/Report.h"
#include "runtime/model/Names.h"
#include "runtime/model/Primes.h"
#include "runtime/model/PublicKey.h"

#include <nlohmann/json.hpp>

namespace lutc {
namespace {

using Json = nlohmann::json;
using Array = Json::array_t;
using Object = Json::object_t;

/// JSON has no infinity, and no chance this small differs from 0.
constexpr double leastLog2 = -1e300;

std::string print(const Json &value) {
  return value.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

Object objectOf(const TechniqueCounts &counts) {
  Object object;
  for (const TechniqueInfo &info : allTechniques())
    if (size_t count = counts[info.technique])
      object[std::string(info.name)] = count;
  return object;
}

Object objectOf(const CkksReport &ckks) {
  return Object{{"parameter", ckks.parameter.empty() ? Json() : Json(ckks.parameter)},
                {"error", ckks.error},
                {"modulus_bits", ckks.value.bits}};
}

Object objectOf(Gadget gadget) {
  return Object{{"log2_base", gadget.baseLog}, {"levels", gadget.levels}};
}

/// `log2_base` is that of B̄, the base of the last limb.
Object objectOf(Limbs limbs, int log2Modulus = 64) {
  return Object{{"count", limbs.count},
                {"upper_bits", limbs.upperBits},
                {"log2_base", log2Modulus - limbs.exactBits()}};
}

Object objectOf(const SecretParameters &secret) {
  return Object{{"dimension", secret.dimension()},
                {"distribution", nameOf(secret.distribution)},
                {"log2_modulus", secret.log2Modulus},
                {"log2_sigma", secret.log2Sigma},
                {"rank", secret.rank},
                {"degree", secret.degree}};
}

Object objectOf(const KeySwitchParameters &key) {
  return Object{{"from", key.from},
                {"to", key.to},
                {"kind", nameOf(key.kind)},
                {"gadget", objectOf(key.gadget)}};
}

Object objectOf(const RotationParameters &key) {
  return Object{{"from", key.from},
                {"to", key.to},
                {"kind", nameOf(key.kind)},
                {"backend", nameOf(key.backend, key.limbs)},
                {"log2_modulus", key.log2Modulus},
                {"limbs", objectOf(key.limbs, key.log2Modulus)},
                {"mask", objectOf(key.mask)},
                {"body", objectOf(key.body)},
                {"window", key.window},
                {"monomial", objectOf(key.monomial)}};
}

Object objectOf(const PackingParameters &key) {
  return Object{{"secret", key.secret},
                {"kind", nameOf(key.kind)},
                {"gadget", objectOf(key.gadget)},
                {"limbs", objectOf(key.limbs)},
                {"boxes", key.boxes}};
}

Object objectOf(const GgswParameters &key) {
  return Object{{"secret", key.secret},           {"kind", nameOf(key.kind)},
                {"gadget", objectOf(key.gadget)}, {"conversion", objectOf(key.conversion)},
                {"limbs", objectOf(key.limbs)},   {"scheme_switch", objectOf(key.schemeSwitch)}};
}

Object withCost(Object object, const Spending &cost) {
  object.insert({{"blind_rotations", cost.rotations},
                 {"time_share", cost.timeShare},
                 {"predicted_seconds", cost.seconds}});
  return object;
}

Array namesOf(const RuleSet &rules) {
  Array names;
  for (size_t id = 0; id < ruleCount; ++id)
    if (rules[id])
      names.emplace_back(nameOfRule(id));
  return names;
}

Object objectOf(const ExpressionReport &expression) {
  Json runnerUp;
  if (const std::optional<RunnerUp> &other = expression.choice.runnerUp)
    runnerUp = Object{{"rules", namesOf(other->rules)}, {"extra_seconds", other->extraSeconds}};
  return withCost({{"text", expression.text},
                   {"file", expression.file},
                   {"line", expression.line},
                   {"column", expression.column},
                   {"function", expression.function},
                   {"zone", expression.choice.zone},
                   {"rules", namesOf(expression.choice.rules)},
                   {"runner_up", runnerUp},
                   {"techniques", objectOf(expression.techniques)}},
                  expression.cost);
}

Object objectOf(const LineReport &line) {
  return withCost({{"file", line.file},
                   {"line", line.line},
                   {"techniques", objectOf(line.techniques)},
                   {"margin_deviations", line.marginDeviations}},
                  line.cost);
}

Object objectOf(const FunctionReport &function) {
  return withCost({{"name", function.name}, {"file", function.file}}, function.cost);
}

Object objectOf(const ZoneReport &zone) {
  Array keys;
  for (const KeyUse &use : zone.keys)
    keys.emplace_back(
        Object{{"role", use.role},
               {"list", use.kind == KeyUse::Rotation ? "rotation_keys" : "key_switch_keys"},
               {"position", use.key}});
  return withCost({{"digit_bits", zone.digitBits},
                   {"selector_bits", zone.selectorBits},
                   {"secret", zone.secret},
                   {"keys", keys}},
                  zone.cost);
}

Object objectOf(const Alternative &other) {
  if (!other.ruledOut.empty())
    return Object{{"description", other.description}, {"ruled_out", other.ruledOut}};
  return Object{{"description", other.description},
                {"predicted_seconds", other.seconds},
                {"blind_rotations", other.rotations},
                {"eval_key_bytes", other.keyBytes}};
}

Object objectOf(const TechniqueInfo &info) {
  return Object{{"name", info.name},
                {"kind", info.kind},
                {"summary", info.summary},
                {"source", info.source},
                {"example", info.example}};
}

Array arrayOf(const auto &items) {
  Array array;
  for (const auto &item : items)
    array.push_back(objectOf(item));
  return array;
}

/// The secrets as keys number them, then each other modulus that a key is under, and last the
/// ephemeral secret of a public key.
Array secretsOf(const KeyParameters &keys) {
  Array all = arrayOf(keys.secrets);
  auto add = [&](const SecretParameters &secret, RingBackend backend) {
    Object object = objectOf(secret);
    if (Grid(backend, secret).isCoarse())
      object["log2_modulus"] = log2NttModulus(nttPrimesFor(secret.log2Sigma));
    if (Json value = std::move(object); !llvm::is_contained(all, value))
      all.push_back(std::move(value));
  };
  for (const RotationParameters &key : keys.rotations)
    add(key.encryptedUnder(keys.secrets[key.to]), key.backend);
  for (const GgswParameters &key : keys.ggsws)
    add(keys.secrets[key.secret], key.backend);
  for (const PackingParameters &key : keys.packings)
    if (key.kind == PackingKind::Trace)
      add(keys.secrets[key.secret], key.backend);
  if (keys.hasPublicKey) {
    Object ephemeral = objectOf(ephemeralSecret(keys.secrets[0]));
    ephemeral["ephemeral"] = true;
    all.push_back(std::move(ephemeral));
  }
  return all;
}

} // namespace

std::string formatJson(const Report &report) {
  const KeyParameters &keys = report.interface.keys;
  return print(
      Object{{"entry", report.entry},
             {"chosen", report.alternatives[0].description},
             {"threads", report.options.threads},
             {"rows", report.options.rows},
             {"device", std::string(nameOf(report.options.device()))},
             {"composable", report.options.composable},
             {"compact_state", report.options.compactState},
             {"public_key", keys.hasPublicKey},
             {"shared_key", keys.sharedSecret.has_value()},
             {"ckks", arrayOf(report.ckks)},
             {"deterministic", !keys.uses(RingBackend::Fft) && !keys.uses(RingBackend::Fftw)},
             {"digit_bits", report.mapping.zones.front().digitBits},
             {"selector_bits", report.mapping.zones.front().selectorBits},
             {"failure_log2", std::max(report.log2Failure, leastLog2)},
             {"failure_budget_log2", report.options.log2Failure},
             {"weak_failure_budget", report.hasWeakBudget()},
             {"security_bits", 128},
             {"predicted_seconds", report.seconds},
             {"predicted_load_seconds", report.loadSeconds},
             {"blind_rotations", report.rotations},
             {"key_switches", report.keySwitches},
             {"refreshes", report.refreshes},
             {"depth", report.depth},
             {"techniques", objectOf(report.techniques)},
             {"eval_key_bytes", report.evalKeyBytes},
             {"switch_key_bytes", report.switchKeyBytes},
             {"memory_bytes", report.memoryBytes},
             {"input_bytes", report.inputBytes},
             {"result_bytes", report.resultBytes},
             {"state_bytes", report.stateBytes},
             {"predicted_unpack_seconds", report.unpackSeconds},
             {"secrets", secretsOf(keys)},
             {"key_switch_keys", arrayOf(keys.keySwitches)},
             {"rotation_keys", arrayOf(keys.rotations)},
             {"packing_keys", arrayOf(keys.packings)},
             {"ggsw_keys", arrayOf(keys.ggsws)},
             {"zones", arrayOf(report.zones)},
             {"expressions", arrayOf(report.expressions)},
             {"lines", arrayOf(report.lines)},
             {"functions", arrayOf(report.functions)},
             {"alternatives", arrayOf(llvm::drop_begin(report.alternatives))}});
}

std::string formatTechniquesJson() { return print(arrayOf(allTechniques())); }

} // namespace lutc
