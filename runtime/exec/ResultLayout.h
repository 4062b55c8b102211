// Where the digits of a result go among the words of a file.
#pragma once

#include "runtime/model/Shrinking.h"

namespace lutc {

class ResultLayout {
public:
  struct Place {
    SecretParameters secret;
    Shrinking shrinking;
    /// Where the column's words start in a stored row.
    size_t start = 0;
    size_t digits = 0;
    /// The position of the key whose trace packs its digits, if they are packed.
    size_t packingKey = 0;

    bool isShrunk() const { return shrinking.bits > 0; }
    size_t digitWords() const { return secret.dimension() + 1; }
    /// How many entries each of its polynomials has room for.
    size_t packedPlaces() const { return secret.degree / shrunkSpacing(secret, digits); }
  };

  /// Throws an `Error` if the keys lack one that an encoding needs.
  ResultLayout(std::span<const Column> columns, const KeyParameters &keys);

  const Place &placeOf(const ResultGroup &group) const { return places[group.column]; }
  /// Of its LWE ciphertexts.
  size_t wordsOf(const ResultGroup &group) const {
    return group.count * placeOf(group).digitWords();
  }
  /// Rounds a group of a shrunk column into its share of a stored row. `words` are its LWE
  /// ciphertexts, or if it is packed their trace. Groups may be stored at the same time.
  void store(std::span<Torus> row, const ResultGroup &group, std::span<const Torus> words) const;

  std::vector<ResultGroup> groups;
  /// Of one row. The last is the most that it can take before it is shrunk.
  size_t digits = 0, storedWords = 0, wholeWords = 0;

private:
  std::vector<Place> places;
};

} // namespace lutc
