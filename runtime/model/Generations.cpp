#include "runtime/model/Generations.h"

namespace lutc {

KeyCounts countsOf(const KeyParameters &keys) {
  return {int(keys.secrets.size()), int(keys.keySwitches.size()), int(keys.rotations.size()),
          int(keys.packings.size()), int(keys.ggsws.size())};
}

KeyCounts countsBefore(const KeyParameters &keys, int generation) {
  if (generation == 0)
    return {};
  return generation < generationCount(keys) ? keys.extensions[generation - 1] : countsOf(keys);
}

std::vector<SecretParameters> heldSecrets(const KeyParameters &keys) {
  return {keys.secrets.begin(), keys.secrets.begin() + countsBefore(keys, 1).secrets};
}

KeyParameters firstGenerations(KeyParameters keys, int count) {
  KeyCounts kept = countsBefore(keys, count);
  keys.secrets.resize(kept.secrets);
  keys.keySwitches.resize(kept.keySwitches);
  keys.rotations.resize(kept.rotations);
  keys.packings.resize(kept.packings);
  keys.ggsws.resize(kept.ggsws);
  keys.extensions.resize(count - 1);
  return keys;
}

bool includesKeys(const KeyParameters &later, const KeyParameters &earlier) {
  int count = generationCount(earlier);
  return count <= generationCount(later) && firstGenerations(later, count) == earlier;
}

} // namespace lutc
