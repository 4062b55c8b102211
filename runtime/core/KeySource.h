// Evaluation keys that are read once, in the order of their file, and prepared as they come.
#pragma once

#include "runtime/core/Keys.h"

#include <functional>

namespace lutc {

/// The lists of `SeededKeys`, in their order.
enum class KeyList { KeySwitches, Rotations, Packings, Conversions, SchemeSwitches, Zeros };

inline constexpr std::array keyLists{&SeededKeys::keySwitches,    &SeededKeys::rotations,
                                     &SeededKeys::packings,       &SeededKeys::conversions,
                                     &SeededKeys::schemeSwitches, &SeededKeys::zeros};

struct KeyPlace {
  KeyList list;
  size_t index;
  uint64_t bodyBytes;
};

std::vector<KeyPlace> placesOf(const KeyParameters &parameters);

/// Each of the places is opened or skipped in turn. Every fault is thrown as an `Error`.
class KeySource {
public:
  explicit KeySource(KeyParameters parameters) : parameters(std::move(parameters)) {}
  virtual ~KeySource() = default;

  virtual Seed open(const KeyPlace &place) = 0;
  /// The next bodies of the open key, which may be trusted only after `close`.
  virtual void read(std::span<uint8_t> out) = 0;
  virtual void close() = 0;
  virtual void skip(const KeyPlace &place) = 0;
  virtual void finish() = 0;

  SeededKey readWhole(const KeyPlace &place);
  SeededKeys readAll();

  const KeyParameters parameters;
};

/// The keys must outlive it. Throws an `Error` if a size does not match their parameters.
std::unique_ptr<KeySource> sourceOf(const SeededKeys &keys);
void validateSeededKeys(const SeededKeys &keys);

/// Whether a key switch or a rotation key is needed. The other keys are small.
using KeyFilter = std::function<bool(const KeyPlace &)>;

/// A key that is not needed is left empty. Runs on `threadCount()` threads.
PreparedKeys prepareKeys(KeySource &source, const KeyFilter &isNeeded);

} // namespace lutc
