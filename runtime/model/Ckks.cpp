#include "runtime/model/Ckks.h"

#include "runtime/base/Error.h"
#include "runtime/model/Columns.h"
#include "runtime/model/Generations.h"
#include "runtime/model/KeySize.h"
#include "runtime/model/Noise.h"
#include "runtime/model/PublicKey.h"
#include "runtime/model/Security.h"
#include "runtime/model/Sharing.h"
#include "runtime/model/Shrinking.h"

#include <set>
#include <sstream>

namespace lutc {
namespace {

std::string textOf(double number, int digits = 4) {
  std::ostringstream out;
  out.precision(digits);
  out << number;
  return out.str();
}

/// Checks one value against its description.
class Scaling {
public:
  Scaling(const CkksDescription &ckks, const CkksArray &array, const Shape &shape, std::string name)
      : ckks(ckks), name(std::move(name)), value{array} {
    std::vector<Shape> types = leafTypes(shape);
    if (types.size() != 1)
      fail("its numbers must all have one type");
    value.leaf = types.front();
    value.count = shape.leafCount();
    if (size_t room = ckks.degree / array.stride; value.count > room)
      fail("it has " + std::to_string(value.count) + " numbers, but at a stride of " +
           std::to_string(array.stride) + " a ciphertext holds " + std::to_string(room));
    value.step = std::ldexp(1.0, -int(value.leaf.fractionBits));
    value.turn = double(ckks.modulus) / array.scale;
    value.bits = int(std::clamp(std::round(std::log2(value.turn / value.step)), 0.0, 4096.0));
    const Range &range = value.leaf.range;
    largest = value.step * std::max(std::abs(range.lo.get_d()), std::abs(range.hi.get_d()));
    mismatch =
        std::abs(value.turn / std::ldexp(value.step, value.bits) - 1) * (largest + value.step);
  }

  /// A number that is off by `slack` must not wrap around. The scale is known only up to a share of
  /// `tolerance`.
  CkksValue checked(double slack, double mostDrift, double tolerance, int mostBits) {
    value.drift = mismatch + tolerance * (largest + value.step);
    double reach = largest + slack + mostDrift;
    int leastBits = std::min(std::ilogb(reach / value.step), 4096) + 2;
    if (leastBits > mostBits)
      fail("its type and error take " + std::to_string(leastBits) + " bits, but the limit is " +
           std::to_string(mostBits) + "\nnote: give it a type with fewer bits");
    int bits = std::clamp(value.bits, leastBits, mostBits);
    std::string remedy = "\nnote: a scale of " +
                         textOf(double(ckks.modulus) / std::ldexp(value.step, bits), 17) + " fits";
    if (value.bits < leastBits)
      fail("with its error it reaches " + textOf(reach, 10) +
           ", but at this scale the modulus holds only up to " + textOf(value.turn / 2, 10) +
           remedy);
    if (value.bits > mostBits)
      fail("the modulus is 2^" + std::to_string(value.bits) +
           " times the step of its type, but the limit is 2^" + std::to_string(mostBits) + remedy);
    if (!(mismatch <= mostDrift))
      fail("the modulus over the scale is " + textOf(value.turn, 12) +
           ", which is too far from a power of two: a number would be off by up to " +
           textOf(mismatch) + remedy);
    return value;
  }

  double step() const { return value.step; }
  [[noreturn]] void fail(const std::string &reason) const {
    throw Error(name + " cannot be in a CKKS ciphertext: " + reason);
  }

private:
  const CkksDescription &ckks;
  std::string name;
  CkksValue value;
  /// The size of the largest leaf, and what a modulus that is no power of two of steps adds to it.
  double largest = 0, mismatch = 0;
};

/// Each word is rounded, and the mask's errors meet a secret whose coefficients are at most 1.
Variance roundingNoise(int degree, double modulus) {
  return {(degree + 1) / (12 * modulus * modulus)};
}

/// Each step of a trace halves every word, and so loses a quarter of a unit on average. At worst
/// that meets every 1 of the secret with the same sign, and the step then doubles it.
Variance halvingBias(const SecretParameters &ring) {
  double ones = ring.normBound.value_or(1) * ring.degree / 2;
  return {std::pow(std::log2(ring.degree) * ones / 2 * 0x1p-64, 2)};
}

} // namespace

std::optional<CkksValue> ckksParameter(const std::optional<CkksDescription> &ckks,
                                       const Parameter &parameter) {
  if (!ckks || !ckks->parameters.contains(parameter.name))
    return std::nullopt;
  const CkksArray &array = ckks->parameters.at(parameter.name);
  Scaling scaling(*ckks, array, parameter.shape, "'" + parameter.name + "'");
  if (parameter.isPublic || parameter.isLasting)
    scaling.fail(parameter.isPublic ? "it is public" : "it is lasting");
  return scaling.checked(array.error + ckksRounding * scaling.step(),
                         std::max(array.error, scaling.step() / 8), 2 * ckksScaleTolerance,
                         maxCkksInputBits);
}

std::optional<CkksValue> ckksResult(const std::optional<CkksDescription> &ckks,
                                    const Signature &signature) {
  if (!ckks || !ckks->results.contains(signature.name))
    return std::nullopt;
  const CkksArray &array = ckks->results.at(signature.name);
  Scaling scaling(*ckks, array, signature.result, "the result of '" + signature.name + "'");
  if (std::ranges::count(signature.lastingResults, true) > 0)
    scaling.fail("it is lasting");
  return scaling.checked(array.error, array.error / 2, /*tolerance=*/0x1p-51, maxCkksResultBits);
}

void validateCkks(const Interface &interface) {
  const KeyParameters &keys = interface.keys;
  bool holds =
      keys.exportSecret.has_value() == (interface.ckks && !interface.ckks->results.empty());
  if (interface.ckks)
    holds &= !keys.sharedSecret && !interface.composable &&
             keys.exportSecret.value_or(0) < int(heldSecrets(keys).size());
  auto isWhole = [&](const Encoding &encoding, const CkksValue &value) {
    return encoding.form == Form::Lwe && encoding.digitBits == value.bits &&
           encoding.phaseBits == value.bits && !encoding.isShrunk() && !encoding.isLasting &&
           isRingSecret(keys.secrets[encoding.secret]);
  };
  for (const EntryInterface &entry : interface.entries) {
    for (size_t i = 0; i < entry.parameters.size(); ++i)
      if (auto value = ckksParameter(interface.ckks, entry.signature.parameters[i]))
        holds &= isWhole(entry.parameters[i], *value);
    if (auto value = ckksResult(interface.ckks, entry.signature))
      holds &= entry.results.size() == 1 && isWhole(entry.results[0], *value) &&
               entry.results[0].secret == keys.exportSecret;
  }
  if (!holds)
    throw Error("bad description: the keys and encodings do not suit the CKKS ciphertexts");
}

SecretParameters ckksSecret(int degree) { return secureSecret(1, degree, 64).value(); }

PackingParameters exportPackingKey(const SecretParameters &ring, RingBackend ofHandover) {
  // Where the key's noise is a few units, a smaller base would only lay bare the halving's bias.
  Gadget gadget = ring.log2Sigma < -60 ? Gadget{7, 9} : Gadget{4, 15};
  if (ofHandover == RingBackend::Ntt16)
    return {.backend = ofHandover, .gadget = gadget};
  return {.gadget = gadget, .limbs = limbsInPlaceOf(RingBackend::Fft, ring, gadget, {})};
}

std::vector<int> importSecrets(const Interface &interface) {
  std::set<int> secrets;
  for (const EntryInterface &entry : interface.entries)
    for (size_t i = 0; i < entry.parameters.size(); ++i)
      if (isFromCkks(interface.ckks, entry.signature.parameters[i].name))
        secrets.insert(entry.parameters[i].secret);
  return {secrets.begin(), secrets.end()};
}

KeyParameters exportKeyParameters(const Interface &interface) {
  const RotationParameters &handover = handoverKey(interface.keys);
  const SecretParameters &ring = interface.keys.secrets[handover.to];
  return {.secrets = {ring}, .packings = {exportPackingKey(ring, handover.backend)}};
}

size_t ringSwitchBodyBytes(int fromDegree, int toDegree) {
  return sizeof(Torus) * ringSwitchGadget.levels * std::max(fromDegree, toDegree);
}

uint64_t switchKeyBodyBytes(const Interface &interface) {
  if (!interface.ckks)
    return 0;
  std::vector<int> secrets = importSecrets(interface);
  uint64_t bytes = 0;
  if (interface.keys.exportSecret) {
    secrets.push_back(*interface.keys.exportSecret);
    bytes = evaluationKeyBodyBytes(exportKeyParameters(interface));
  }
  for (int secret : secrets)
    bytes += ringSwitchBodyBytes(interface.ckks->degree, interface.keys.secrets[secret].degree);
  return bytes;
}

Variance importNoise(const SecretParameters &ring, int ckksDegree) {
  return roundingNoise(ckksDegree, 0x1p64) + ringSwitchNoise(ring, ckksDegree, ringSwitchGadget);
}

Variance exportNoise(const SecretParameters &ring, RingBackend ofHandover,
                     const CkksDescription &ckks) {
  return resultPackingNoise(ring, exportPackingKey(ring, ofHandover)) + halvingBias(ring) +
         ringSwitchNoise(ckksSecret(ckks.degree), std::max(ckks.degree, ring.degree),
                         ringSwitchGadget) +
         roundingNoise(ckks.degree, double(ckks.modulus));
}

Variance exportNoise(const Interface &interface) {
  const RotationParameters &key = handoverKey(interface.keys);
  return exportNoise(interface.keys.secrets[key.to], key.backend, interface.ckks.value());
}

Variance parameterNoiseBound(const Interface &interface, const Parameter &parameter,
                             const Encoding &encoding) {
  Variance fresh = inputNoiseBound(interface.keys, parameter.shape, encoding);
  if (!isFromCkks(interface.ckks, parameter.name))
    return fresh;
  return std::max(
      fresh, importNoise(interface.keys.secrets[encoding.secret], interface.ckks.value().degree));
}

} // namespace lutc
