#pragma once

#include "tools/random-programs/Draft.h"
#include "tools/random-programs/Operands.h"

namespace lutc::generator {

struct Array {
  std::string name;
  Expressions elements;
};

/// Writes a program statement by statement, evaluating each on every row as it goes.
class Writer : public Operands {
public:
  using Operands::Operands;

  static constexpr size_t rowCount = 16;

  std::string freshName(const char *prefix) { return prefix + std::to_string(nameCount++); }
  void line(const std::string &text) { draft.body += "    " + text + "\n"; }
  Expression let(const Expression &value, const char *keyword = "let ");
  /// Brings a number into scope.
  void keep(const Expression &value);
  /// One leaf of a parameter, whose first rows have the ends of its type.
  Expression input(const std::string &text, const Type &type);

  Draft draft{rowCount};

private:
  unsigned nameCount = 0;
};

/// Adds one of the shapes that whole applications are made of, on parameters of its own.
void writeShape(Writer &writer);

} // namespace lutc::generator
