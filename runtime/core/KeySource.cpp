#include "runtime/core/KeySource.h"

#include "runtime/base/Error.h"
#include "runtime/model/KeySize.h"

#include <algorithm>

namespace lutc {
namespace {

class MemorySource final : public KeySource {
public:
  explicit MemorySource(const SeededKeys &keys) : KeySource(keys.parameters), keys(keys) {}

  Seed open(const KeyPlace &place) override {
    const SeededKey &key = (keys.*keyLists[size_t(place.list)])[place.index];
    unread = key.bodies;
    return key.seed;
  }

  void read(std::span<uint8_t> out) override {
    std::ranges::copy(unread.first(out.size()), out.begin());
    unread = unread.subspan(out.size());
  }

  void close() override {}
  void skip(const KeyPlace &) override {}
  void finish() override {}

private:
  const SeededKeys &keys;
  std::span<const uint8_t> unread;
};

} // namespace

std::vector<KeyPlace> placesOf(const KeyParameters &parameters) {
  const std::vector<SecretParameters> &secrets = parameters.secrets;
  std::vector<KeyPlace> places;
  auto add = [&](KeyList list, const auto &keys, auto bytesOf) {
    for (size_t i = 0; i < keys.size(); ++i)
      places.push_back({list, i, bytesOf(keys[i])});
  };
  add(KeyList::KeySwitches, parameters.keySwitches, [&](const auto &key) {
    return keySwitchBodyBytes(secrets[key.from], secrets[key.to], key.gadget, key.kind);
  });
  add(KeyList::Rotations, parameters.rotations,
      [&](const auto &key) { return rotationBodyBytes(secrets[key.from], secrets[key.to], key); });
  add(KeyList::Packings, parameters.packings,
      [&](const auto &key) { return packingBodyBytes(secrets[key.secret], key); });
  add(KeyList::Conversions, parameters.ggsws,
      [&](const auto &key) { return conversionBodyBytes(secrets[key.secret], key); });
  add(KeyList::SchemeSwitches, parameters.ggsws,
      [&](const auto &key) { return schemeSwitchBodyBytes(secrets[key.secret], key); });
  add(KeyList::Zeros, parameters.ggsws,
      [&](const auto &key) { return zeroBodyBytes(secrets[key.secret]); });
  return places;
}

SeededKey KeySource::readWhole(const KeyPlace &place) {
  SeededKey key{open(place)};
  key.bodies.resize(place.bodyBytes);
  read(key.bodies);
  close();
  return key;
}

SeededKeys KeySource::readAll() {
  SeededKeys keys{parameters};
  for (const KeyPlace &place : placesOf(parameters))
    (keys.*keyLists[size_t(place.list)]).push_back(readWhole(place));
  finish();
  return keys;
}

void validateSeededKeys(const SeededKeys &keys) {
  validateKeyParameters(keys.parameters);
  std::vector<std::pair<size_t, uint64_t>> wanted, given;
  for (const KeyPlace &place : placesOf(keys.parameters))
    wanted.emplace_back(size_t(place.list), place.bodyBytes);
  for (size_t list = 0; list < keyLists.size(); ++list)
    for (const SeededKey &key : keys.*keyLists[list])
      given.emplace_back(list, key.bodies.size());
  if (given != wanted)
    throw Error("the keys do not match their parameters");
}

std::unique_ptr<KeySource> sourceOf(const SeededKeys &keys) {
  validateSeededKeys(keys);
  return std::make_unique<MemorySource>(keys);
}

} // namespace lutc
