// Gathers what is proved of the expression at one place, over all the calls and iterations there.
#pragma once

#include "frontend/Values/Value.h"

namespace lutc::frontend {

class Watch {
public:
  /// It watches the shortest expression that covers `focus`.
  explicit Watch(Span focus) : focus(focus) {}

  bool isWanted(Span span) const;
  void see(Span span, const Value &value, Values &values);

  struct Summary {
    Span span;
    /// The narrowest type that holds every value, and for a number, its range and step.
    std::string type, range, step;
    /// The name of its struct or enum, if it has one.
    std::string owner;
  };

  /// Nothing if no expression there gave a value. The types that were seen must still be alive.
  std::optional<Summary> summarize() const;

private:
  /// The leaves of one column, in units of the finest step among them.
  struct Column {
    std::optional<Range> range;
    unsigned fraction = 0;
    /// The least and greatest of those that have no binary form.
    std::optional<std::pair<mpq_class, mpq_class>> decimals;
  };

  std::string spell(const Type &type, size_t column) const;

  Span focus, span;
  const Type *shape = nullptr;
  /// Whether other calls gave values of other shapes, which are left out.
  bool hasOtherShapes = false;
  std::vector<Column> columns;
  Value last;
};

} // namespace lutc::frontend
