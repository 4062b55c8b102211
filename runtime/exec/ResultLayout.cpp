#include "runtime/exec/ResultLayout.h"

#include "runtime/core/BitPacking.h"
#include "runtime/model/Digits.h"
#include "runtime/model/PublicKey.h"

#include <cassert>

namespace lutc {

ResultLayout::ResultLayout(std::span<const Column> columns, const KeyParameters &keys)
    : groups(resultGroups(columns, keys.secrets)) {
  for (const auto &[name, shape, encoding] : columns) {
    Place &place = places.emplace_back(Place{keys.secrets[encoding.secret], encoding.shrinking,
                                             storedWords, digitCount(shape, encoding)});
    if (encoding.shrinking.isPacked)
      place.packingKey = &resultPackingKey(keys, encoding) - keys.packings.data();
    digits += place.digits;
    storedWords += lutc::storedWords(shape, encoding, place.secret);
    wholeWords += place.digits * place.digitWords();
  }
}

void ResultLayout::store(std::span<Torus> row, const ResultGroup &group,
                         std::span<const Torus> words) const {
  const Place &place = placeOf(group);
  auto storeAt = [&](size_t position, std::span<const Torus> values) {
    assert(position % 64 == 0);
    int bits = place.shrinking.bits;
    std::ranges::copy(packBits(values, bits), &row[place.start + position / 64 * bits]);
  };
  if (!place.shrinking.isPacked)
    return storeAt(group.firstInColumn * place.digitWords(), words);

  size_t spacing = shrunkSpacing(place.secret, place.digits), maskWords = place.secret.dimension();
  std::vector<Torus> bodies(group.count);
  for (size_t i = 0; i < group.count; ++i)
    bodies[i] = words[maskWords + i * spacing];
  storeAt(sharedMaskWords(place.secret, group.firstInColumn), words.first(maskWords));
  storeAt(sharedMaskWords(place.secret, place.digits) + group.firstInColumn, bodies);
}

} // namespace lutc
