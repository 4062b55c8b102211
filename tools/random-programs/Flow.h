// A model of code that leaves early. Each piece has its text and a function that runs it, with real
// jumps, on one row at a time.
#pragma once

#include "runtime/model/Signature.h"
#include "tools/random-programs/Operands.h"

#include <functional>

namespace lutc::generator {

/// The variables of one call, and where its `dbg`s print.
struct Machine {
  std::vector<long> cells;
  Leaves *printed;
};

/// An integer, or a bool as 0 or 1. The language guarantees to prove it between `lo` and `hi`.
struct Term {
  std::string text;
  long lo, hi;
  std::function<long(Machine &)> run;
};

/// A variable or a field, whose declared type has the range of its term.
struct Place {
  Term term;
  size_t cell;
  std::string type;
};

/// Random terms on what is in scope.
class Terms : public Operands {
public:
  using Operands::Operands;

  static Term constant(long value);
  static Term cell(const std::string &text, size_t cell, long lo, long hi);
  /// Wrapped or clamped, unless it is sure to fit.
  Term fitted(const Term &term, const Place &place);
  Term term(int depth = 2);
  Term test(int depth = 1);
  /// A sum of a few places, whose range a comparison before it may have tightened.
  Term mixture();
  static Term shown(const Term &term);
  /// Patterns that cover the subject with no `_`, each with the last value that it takes.
  std::vector<std::pair<std::string, long>> armsFor(const Term &subject);

  /// The first `amounts` of them have one type, which starts at 0.
  std::vector<Place> places;
  static constexpr size_t amounts = 3;
  /// What can only be read, such as the variables of loops.
  std::vector<Term> readable;
  /// The elements of the array `xs`, and the record's field of the enum `Kind`.
  std::vector<Term> elements;
  Term kind;
  static constexpr const char *variants[] = {"Kind::Low", "Kind::Mid", "Kind::High"};

private:
  Term leaf();
  Term difference();
  Term builtInTerm();
  Term selection(int depth);
  Term order();
};

} // namespace lutc::generator
