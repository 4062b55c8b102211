#include "runtime/core/PublicKey.h"

#include "runtime/base/Error.h"
#include "runtime/base/Work.h"
#include "runtime/core/Glwe.h"
#include "runtime/model/PublicKey.h"
#include "runtime/ring/InstructionSet.h"
#include "runtime/ring/SecretProduct.h"

#include <algorithm>

namespace lutc {

PublicKey generatePublicKey(const SecretKeys &keys, Entropy &entropy) {
  if (!keys.parameters.hasPublicKey)
    throw Error("this program's plan does not allow for the noise of a public key; build it with "
                "--public-key");
  const SecretKey &secret = keys.secrets.at(0);
  std::vector<Torus> zeros(publicKeyWords(secret.parameters));
  return {keys.parameters, encryptPolynomials(zeros, secret, entropy)};
}

/// For each of the k + 1 parts of a ciphertext, that polynomial of each of the key's zeros.
static std::vector<std::vector<Torus>> partsOf(const PublicKey &key) {
  const SecretParameters &ring = key.parameters.secrets[0];
  size_t degree = ring.degree;
  std::vector parts(ring.rank, std::vector<Torus>(ring.dimension()));
  for (int zero = 0; zero < ring.rank; ++zero) {
    RandomStream masks(key.zeros.seed, zero);
    for (std::vector<Torus> &part : parts)
      masks.fill(std::span(part).subspan(zero * degree, degree));
  }
  parts.push_back(key.zeros.bodies);
  return parts;
}

PublicCiphertexts encrypt(std::span<const Torus> phases, const PublicKey &key, Entropy &entropy) {
  chooseInstructionSet();
  SecretParameters ephemeral = ephemeralSecret(key.parameters.secrets[0]);
  size_t degree = ephemeral.degree;
  std::vector<std::vector<Torus>> parts = partsOf(key);
  PublicCiphertexts out;
  SecretVector<Torus> glwe(glweWords(ephemeral));
  for (size_t first = 0; first < phases.size(); first += degree) {
    SecretProduct product(generateSecretKey(ephemeral, entropy).coefficients, ephemeral.degree);
    RandomStream(SecretSeed(entropy).bytes, 0).fillGaussian(glwe, ephemeral.log2Sigma + 64);
    for (size_t part = 0; part < parts.size(); ++part)
      product.addTo(std::span(glwe).subspan(part * degree, degree), parts[part]);
    auto body = glwe.begin() + ephemeral.dimension();
    out.masks.insert(out.masks.end(), glwe.begin(), body);
    for (Torus phase : phases.subspan(first, std::min(degree, phases.size() - first)))
      out.bodies.push_back(*body++ + phase);
    workObserver.add(std::min(degree, phases.size() - first) * sizeof(Torus));
  }
  return out;
}

} // namespace lutc
