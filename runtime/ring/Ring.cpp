#include "runtime/ring/Ring.h"

#include "runtime/base/Error.h"
#include "runtime/model/Primes.h"
#include "runtime/ring/FftRing.h"
#include "runtime/ring/NttRing.h"
#include "runtime/ring/SplitRing.h"

#include <map>
#include <mutex>

namespace lutc {
namespace {

struct Registry {
  std::mutex mutex;
  std::map<RingBackend, RingFactory> factories{{RingBackend::Fft, makeFftRing}};
};

Registry &registry() {
  static Registry instance;
  return instance;
}

} // namespace

void registerRingBackend(RingBackend backend, RingFactory factory) {
  std::lock_guard lock(registry().mutex);
  registry().factories[backend] = factory;
}

std::shared_ptr<const Ring> makeRing(RingBackend backend, const SecretParameters &secret,
                                     Limbs limbs) {
  int degree = secret.degree, rank = secret.rank;
  if (backend == RingBackend::Ntt16)
    return makeNttRing(degree, rank, nttPrimesFor(secret.log2Sigma));
  if (limbs.isSplit())
    return makeSplitRing(degree, rank, limbs);
  std::lock_guard lock(registry().mutex);
  auto found = registry().factories.find(backend);
  if (found == registry().factories.end())
    throw Error("the keys need a ring back end that is not linked into this program");
  return found->second(degree, rank);
}

void Ring::multiplyByPatterns(Accumulator &, PreparedMatrix, std::array<unsigned, 2>, RingScratch &,
                              std::span<const std::byte>) const {
  throw Error("this ring back end cannot add up the spectra of an unfolded key");
}

} // namespace lutc
