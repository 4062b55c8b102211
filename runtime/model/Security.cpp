#include "runtime/model/Security.h"

#include "runtime/model/PublicKey.h"
#include "runtime/model/Sharing.h"

#include <algorithm>
#include <span>

namespace lutc {
namespace {

struct Estimate {
  int dimension;
  double log2Sigma;
};

// The least noise, as a share of the modulus, at which LWE costs 2^128 to break. Computed with the
// Lattice Estimator (commit 27a581b) under MATZOV costs with unlimited samples, as the least of its
// usvp, bdd and dual hybrid attacks. The modulus is 2^64 up to dimension 2048 and 2^128 above.
constexpr Estimate binaryEstimates[] = {
    {512, -10.50},  {576, -12.15},  {640, -13.75},  {768, -17.05},  {896, -20.35},   {1024, -23.65},
    {1280, -30.25}, {1536, -36.90}, {2048, -50.30}, {3072, -77.10}, {4096, -103.95},
};
constexpr Estimate ternaryEstimates[] = {
    {448, -10.05},  {512, -11.70},  {576, -13.35},  {640, -15.00},  {768, -18.30},  {896, -21.60},
    {1024, -24.95}, {1280, -31.55}, {1536, -38.25}, {2048, -51.60}, {3072, -78.25}, {4096, -105.00},
};
constexpr Estimate uniform5Estimates[] = {
    {448, -11.10}, {512, -12.75}, {768, -19.35}, {1024, -25.90}, {2048, -52.40}, {4096, -105.80},
};
constexpr Estimate gaussianEstimates[] = {
    {448, -12.20}, {512, -13.85}, {768, -20.45}, {1024, -27.05}, {2048, -53.55}, {4096, -106.95},
};
/// In the order of `Distribution`.
constexpr std::span<const Estimate> allEstimates[] = {binaryEstimates, ternaryEstimates,
                                                      uniform5Estimates, gaussianEstimates};

std::optional<double> interpolate(std::span<const Estimate> estimates, double dimension) {
  if (dimension < estimates.front().dimension)
    return std::nullopt;
  auto above = std::ranges::upper_bound(estimates, dimension, {}, &Estimate::dimension);
  const Estimate &below = above[-1];
  if (above == estimates.end())
    return below.log2Sigma;
  double share = (dimension - below.dimension) / (above->dimension - below.dimension);
  return std::lerp(below.log2Sigma, above->log2Sigma, share);
}

/// The ring's rotations speed up hybrid attacks by a few bits: Hou, Jiang and Ogilvie, "Careful
/// with the Ring!". So a secret of polynomials counts as a shorter one.
double effectiveDimension(const SecretParameters &secret, KeyAge age) {
  double share = age == KeyAge::New ? std::min(1.0, std::log2(secret.degree) / 8) : 0;
  return secret.dimension() * (1 - 0.025 * share);
}

std::optional<double> leastLog2Sigma(const SecretParameters &secret, KeyAge age) {
  double dimension = effectiveDimension(secret, age);
  std::optional<double> estimate =
      interpolate(allEstimates[size_t(secret.distribution)], dimension);
  if (!estimate)
    return std::nullopt;
  // On small binary secrets a tuned dual attack does a little better than the estimator's search.
  double margin = secret.distribution == Distribution::Binary && dimension < 1024 ? 0.4 : 0.2;
  return std::max(*estimate + margin, log2MinimumSigma - secret.log2Modulus);
}

double usualNormBound(const SecretParameters &secret) {
  // The variance of a coefficient's square over its squared mean, in the order of `Distribution`.
  constexpr double spreads[] = {1, 0.5, 0.7, 2};
  constexpr double deviations = 2.33;
  return 1 + deviations * std::sqrt(spreads[size_t(secret.distribution)] / secret.dimension());
}

} // namespace

std::optional<SecretParameters> secureSecret(int rank, int degree, int log2Modulus,
                                             Distribution distribution) {
  SecretParameters secret{rank, degree, distribution, log2Modulus};
  std::optional<double> sigma = leastLog2Sigma(secret, KeyAge::New);
  if (!sigma)
    return std::nullopt;
  secret.log2Sigma = *sigma;
  secret.normBound = usualNormBound(secret);
  return secret;
}

bool isSecure(const SecretParameters &secret, KeyAge age) {
  std::optional<double> least = leastLog2Sigma(secret, age);
  // The slack lets a value survive being printed in decimal and read back.
  return least && secret.log2Sigma >= *least - 1e-9;
}

bool hasSecureKeys(const KeyParameters &keys) {
  auto holds = [](const SecretParameters &secret) { return isSecure(secret, KeyAge::Existing); };
  if (keys.sharedSecret && !isHiddenByFlooding(handoverNoise(keys)))
    return false;
  return std::ranges::all_of(keys.secrets, holds) &&
         (!keys.hasPublicKey || holds(ephemeralSecret(keys.secrets[0]))) &&
         std::ranges::all_of(keys.rotations, [&](const RotationParameters &key) {
           return holds(key.encryptedUnder(keys.secrets[key.to]));
         });
}

} // namespace lutc
