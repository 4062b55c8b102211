#include "runtime/model/FileSize.h"

#include "runtime/model/Json.h"
#include "runtime/model/KeySize.h"

namespace lutc {

size_t evalKeyFileBytes(const KeyParameters &keys) {
  size_t keyCount = keys.keySwitches.size() + keys.rotations.size() + keys.packings.size() +
                    3 * keys.ggsws.size();
  // Each key has a section, between the header's and the one that marks the end.
  return filePreambleBytes + (keyCount + 2) * (sectionHeadBytes + sectionChecksumBytes) +
         toJson(keys).size() + keyCount * seedBytes + evaluationKeyBodyBytes(keys);
}

} // namespace lutc
