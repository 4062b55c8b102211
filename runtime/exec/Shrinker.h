// Makes results small, as their encoding says: packs the digits by a trace, and rounds the words.
#pragma once

#include "runtime/bootstrap/PackTrace.h"
#include "runtime/model/Interface.h"

#include <deque>

namespace lutc {

class Shrinker {
public:
  /// The keys must outlive it. Throws an `Error` if they lack the one that the encoding needs.
  Shrinker(const Encoding &result, const PreparedKeys &keys);

  /// Replaces each row of whole LWE ciphertexts by the words that a file holds for it.
  void shrink(std::span<std::vector<Torus>> rows);

private:
  void addWorkers();
  /// Packs one polynomial's worth of the row's digits into their places in `out`.
  void pack(std::span<Torus> out, std::span<const Torus> row, size_t polynomial,
            TraceScratch &scratch) const;

  Shrinking shrinking;
  SecretParameters secret;
  const PreparedMatrices *automorphisms = nullptr;
  std::deque<TraceScratch> workers;
};

} // namespace lutc
