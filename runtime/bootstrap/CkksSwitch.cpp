#include "runtime/bootstrap/CkksSwitch.h"

#include "runtime/base/Error.h"

namespace lutc {
namespace {

using Wide = unsigned __int128;

Torus toTorus(uint64_t residue, uint64_t modulus) {
  return Torus(((Wide(residue) << 64) + modulus / 2) / modulus);
}

uint64_t toResidue(Torus word, uint64_t modulus) {
  return uint64_t((Wide(word) * modulus + (Wide(1) << 63)) >> 64) % modulus;
}

/// lutc's ciphertexts count a leaf from the lowest value of its type, and CKKS counts it from 0.
Torus phaseOfLowest(const CkksValue &value) {
  return Torus(value.leaf.range.lo.get_si()) << (64 - value.bits);
}

} // namespace

SecretKey checkedCkksSecret(SecretVector<uint8_t> coefficients) {
  int degree = int(coefficients.size());
  ptrdiff_t known = 0;
  for (int value : {0, 1, -1}) {
    ptrdiff_t count = std::ranges::count(coefficients, uint8_t(value));
    known += count;
    // A binary secret, the weakest that the rule knows, stays six deviations below this.
    if (double(count) > degree / 2.0 + 3 * std::sqrt(degree))
      throw Error("the secret is " + std::string(value == 0 ? "sparse" : "not random") + ": " +
                  std::to_string(count) + " of its " + std::to_string(degree) +
                  " coefficients are " + std::to_string(value) +
                  ", so a switching key would not be secure\nnote: draw them uniformly from -1, 0 "
                  "and 1, or with at most half of them 0");
  }
  if (known != degree)
    throw Error("each coefficient of the secret must be -1, 0 or 1");
  return {ckksSecret(degree), std::move(coefficients)};
}

SwitchKeys generateSwitchKeys(const Interface &interface, const SecretKeys &keys,
                              const SecretKey &ckks, Entropy &entropy) {
  SwitchKeys made;
  for (int secret : importSecrets(interface))
    made.imports[secret] = generateRingSwitchKey(ckks, keys.secrets.at(secret), entropy);
  if (std::optional<int> secret = interface.keys.exportSecret) {
    const SecretKey &ring = keys.secrets.at(*secret);
    made.packing =
        generateEvaluationKeys({exportKeyParameters(interface), {ring}}, entropy).packings.front();
    made.exports = generateRingSwitchKey(ring, ckks, entropy);
  }
  return made;
}

CkksImport::CkksImport(const CkksDescription &ckks, CkksValue value, const SeededKey &key,
                       const SecretParameters &secret)
    : modulus(ckks.modulus), value(std::move(value)), secret(secret),
      ring(key, ckks.degree, secret) {}

std::vector<Torus> CkksImport::apply(const RlweCiphertext &in) const {
  size_t degree = ring.degree, ofCkks = degree / in.c0.size(), ofSecret = degree / secret.degree;
  std::vector<Torus> glwe(2 * degree);
  for (size_t j = 0; j < in.c0.size(); ++j) {
    glwe[j * ofCkks] = -toTorus(in.c1[j], modulus);
    glwe[degree + j * ofCkks] = toTorus(in.c0[j], modulus);
  }
  glwe = ring.apply(glwe);

  std::vector<Torus> leaves;
  leaves.reserve(value.count * lweWords(secret));
  for (size_t leaf = 0; leaf < value.count; ++leaf) {
    size_t position = leaf * value.array.stride * ofCkks;
    // A sample extraction, without the words that meet the gaps in the secret.
    for (size_t start = 0; start + degree < glwe.size(); start += degree)
      for (size_t j = 0; j < degree; j += ofSecret)
        leaves.push_back(j <= position ? glwe[start + position - j]
                                       : -glwe[start + degree + position - j]);
    leaves.push_back(glwe[glwe.size() - degree + position] - phaseOfLowest(value));
  }
  return leaves;
}

CkksExport::CkksExport(const CkksDescription &ckks, CkksValue value, const SwitchKeys &keys,
                       const KeyParameters &parameters)
    : degree(ckks.degree), modulus(ckks.modulus), value(std::move(value)),
      packing(std::move(
          prepareKeys({.parameters = parameters, .packings = {keys.packing}}).packings.front())),
      scratch(packing.automorphisms),
      ring(keys.exports, packing.secret.degree, ckksSecret(ckks.degree)) {}

/// The long ring interleaves several of the secret's own, and each is packed by one trace.
std::vector<Torus> CkksExport::pack(std::span<const Torus> leaves) {
  size_t own = packing.secret.degree, interleaved = ring.degree / own;
  size_t stride = value.array.stride * (ring.degree / degree);
  size_t groups = std::max<size_t>(interleaved / stride, 1);
  std::vector<Torus> glwe(2 * ring.degree), packed(2 * own);
  for (size_t group = 0; group < std::min(groups, value.count); ++group) {
    std::vector<LweView> entries;
    for (size_t leaf = group; leaf < value.count; leaf += groups)
      entries.push_back(leaves.subspan(leaf * (own + 1), own + 1));
    trace(packed, entries, packing.automorphisms, scratch, ring.degree / (stride * groups));
    for (size_t j = 0; j < packed.size(); ++j)
      glwe[j * interleaved + group * stride] = packed[j];
  }
  for (size_t leaf = 0; leaf < value.count; ++leaf)
    glwe[ring.degree + leaf * stride] += phaseOfLowest(value);
  return glwe;
}

RlweCiphertext CkksExport::apply(std::span<const Torus> leaves) {
  std::vector<Torus> glwe = ring.apply(pack(leaves));
  RlweCiphertext out;
  for (size_t j = 0; j < ring.degree; j += ring.degree / degree) {
    out.c1.push_back(toResidue(-glwe[j], modulus));
    out.c0.push_back(toResidue(glwe[ring.degree + j], modulus));
  }
  return out;
}

} // namespace lutc
