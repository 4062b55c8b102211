#include "compiler/Keys/ResultShrinking.h"

#include "runtime/model/Digits.h"
#include "runtime/model/FileSize.h"
#include "runtime/model/KeySize.h"
#include "runtime/model/Noise.h"
#include "runtime/model/Primes.h"
#include "runtime/model/Shrinking.h"

namespace lutc {
namespace {

/// With this share of the room, a quiet result adds nothing that shows to the chance of failure.
constexpr double shareOfRoom = 0.5;
/// The most of that share that packing may take. Rounding gets all the rest.
constexpr double packingShare = 0.5;
/// For fewer digits, packing saves too little to be worth its key.
constexpr size_t fewestPackedDigits = 3;
constexpr int maxTraceLevels = 8;

/// The most Gaussian noise that a digit can take besides its own.
Variance roomOf(const Encoding &result, double log2Chance) {
  double margin = std::exp2(-result.phaseBits - 1), low = -140, high = 0;
  for (int step = 0; step < 20; ++step) {
    double middle = (low + high) / 2;
    double log2Miss =
        log2Failure(margin, {std::exp2(middle)}, {result.maxVariance, result.maxTail});
    (log2Miss <= log2Chance ? low : high) = middle;
  }
  return {std::exp2(low)};
}

RingBackend backendOf(const KeyParameters &keys, int secret, const PlanOptions &options) {
  if (auto key = std::ranges::find(keys.rotations, secret, &RotationParameters::to);
      key != keys.rotations.end())
    return key->backend;
  auto key = std::ranges::find(keys.ggsws, secret, &GgswParameters::secret);
  return key == keys.ggsws.end() ? options.backends().front() : key->backend;
}

/// The quietest with the fewest levels that leave at most `allowed`.
std::optional<PackingParameters> cheapestTrace(const SecretParameters &ring, RingBackend backend,
                                               Variance allowed) {
  if (backend == RingBackend::Ntt16 && ring.degree < nttLength)
    return std::nullopt;
  std::optional<PackingParameters> best;
  for (int levels = 1; levels <= maxTraceLevels && !best; ++levels)
    for (int baseLog = 2; baseLog <= std::min(maxBaseLog - 4, 63 / levels); ++baseLog) {
      PackingParameters key{.backend = backend, .gadget = {baseLog, levels}};
      if (Variance noise = resultPackingNoise(ring, key); noise <= allowed) {
        allowed = noise;
        best = key;
      }
    }
  return best;
}

/// Whether the secret's last packing key, which this may add, can pack results within `allowed`.
bool providePackingKey(KeyParameters &keys, int secret, const PlanOptions &options,
                       Variance allowed) {
  auto last = std::ranges::find(keys.packings.rbegin(), keys.packings.rend(), secret,
                                &PackingParameters::secret);
  if (last != keys.packings.rend() && last->kind == PackingKind::Trace &&
      resultPackingNoise(keys.secrets[secret], *last) <= allowed)
    return true;
  if (options.hasKeys() || options.avoid.contains(Technique::PackTrace))
    return false;
  std::optional<PackingParameters> key =
      cheapestTrace(keys.secrets[secret], backendOf(keys, secret, options), allowed);
  if (!key)
    return false;
  key->secret = secret;
  keys.packings.push_back(*key);
  if (evalKeyFileBytes(keys) <= options.maxKeyBytes)
    return true;
  keys.packings.pop_back();
  return false;
}

Shrinking shrinkingOf(const Column &column, KeyParameters &keys, const PlanOptions &options,
                      Variance allowed) {
  Encoding result = column.encoding;
  size_t digits = digitCount(column.shape, result);
  if (digits == 0)
    return {};
  bool isPacked = digits >= fewestPackedDigits &&
                  providePackingKey(keys, result.secret, options, packingShare * allowed);
  for (int bits = result.phaseBits; bits < 64; ++bits) {
    result.shrinking = {bits, isPacked};
    if (shrinkingNoise(keys, result) <= allowed)
      return result.shrinking;
  }
  return {};
}

} // namespace

void shrinkResults(Interface &interface, const PlanOptions &options, double log2Chance) {
  for (EntryInterface &entry : interface.entries) {
    std::vector<Column> columns = resultColumns(entry);
    for (auto [column, result] : llvm::zip(columns, entry.results))
      if (result.secret != interface.keys.handoverSecret() && !interface.lasts(result))
        result.shrinking =
            shrinkingOf(column, interface.keys, options, shareOfRoom * roomOf(result, log2Chance));
      else if (options.compactState && interface.lasts(result))
        result.shrinking = shrinkingOf(column, interface.keys, options,
                                       0.999 * (1 - options.resultShare()) * result.maxVariance);
  }
}

} // namespace lutc
