#pragma once

#include "tools/random-programs/Expression.h"
#include "tools/random-programs/Generator.h"

namespace lutc::generator {

/// A program while it is being written.
struct Draft {
  explicit Draft(size_t rowCount) : rows(rowCount) {}

  /// `declaration` is `name: type`.
  void addParameter(const std::string &declaration, const Expressions &leaves);
  /// Each result is declared with the tightest type that the language guarantees it to fit.
  RandomProgram finish(const Expressions &results) const;

  /// What comes before `main`.
  std::string items;
  /// The statements of the function that is being written.
  std::string body;
  std::vector<std::string> parameters;
  std::vector<Row> rows;
};

} // namespace lutc::generator
