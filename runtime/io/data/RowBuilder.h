// Gathers one row from named values, whichever format they came in.
#pragma once

#include "runtime/io/data/Item.h"
#include "runtime/io/data/Number.h"
#include "runtime/io/data/Rows.h"

#include <set>

namespace lutc {

/// A parameter or a part of one, like `m[1]`: a run of its leaves.
struct Field {
  size_t parameter = 0;
  const Shape *shape = nullptr;
  std::string name;
  size_t firstLeaf = 0;
};

/// Faults are thrown as `Error`s that name the parameter, to which the caller adds the place.
class RowBuilder {
public:
  RowBuilder(const Signature &signature, Wanted wanted);

  /// The parameters that `name` could mean, with or without indexes after it.
  std::vector<Field> candidates(std::string_view name) const;
  /// Nothing if `name` is no parameter's. Throws if it is, but its indexes do not fit the type.
  /// With `mayBeUnused`, a field that its struct lacks gives nothing too.
  std::optional<Field> find(std::string_view name, bool mayBeUnused = false) const;
  bool isWanted(const std::optional<Field> &field) const;
  /// "main takes a, b", for a message.
  std::string describeParameters() const;

  void set(const Field &field, const Item &item, DecimalMarks marks = {});
  /// Takes a CSV cell, or the right side of `NAME=VALUE`.
  void setFromText(const Field &field, std::string_view text, DecimalMarks marks = {});
  /// Makes the values given so far hold for every later row.
  void keepForEveryRow() { shared = values; }
  /// Checks that no value is missing, and starts the next row.
  Row finish();

  const Signature &signature;
  const Wanted wanted;
  size_t leafCount = 0;
  /// The columns and keys that name nothing.
  std::set<std::string> ignored;

private:
  std::vector<Field> parameters;
  /// The leaves of each parameter, or none for one that is not wanted.
  std::vector<std::vector<std::optional<BigInt>>> values, shared;
  bool isFirstRow = true;
};

} // namespace lutc
