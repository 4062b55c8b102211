// A model of the language's expressions: how each is written, what the language guarantees about
// its range and step, and what it gives on each row.
#pragma once

#include "runtime/base/BigInt.h"

#include <vector>

namespace lutc::generator {

using Rational = mpq_class;

/// The multiples of 2^-fractionBits from `lo` to `hi`.
struct Domain {
  Rational lo, hi;
  unsigned fractionBits = 0;
  bool isBool = false;

  Rational step() const { return {1, powerOfTwo(fractionBits)}; }
  BigInt inSteps(const Rational &value) const { return BigInt(Rational(value / step())); }
  Range range() const { return {inSteps(lo), inSteps(hi)}; }
  bool isInteger() const { return fractionBits == 0 && !isBool; }
};

struct Type {
  std::string text;
  Domain domain;

  static Type boolean();
  static Type interval(const BigInt &lo, const BigInt &hi);
  /// `uN` or `iN`, or a fixed-point type of that many bits in all.
  static Type sized(bool isSigned, unsigned bits, unsigned fractionBits = 0);
  /// The tightest type that can be written for a domain.
  static Type around(const Domain &domain);
};

/// Loosest first.
enum class Precedence {
  Block,
  Or,
  And,
  Compare,
  BitOr,
  BitXor,
  BitAnd,
  Shift,
  Sum,
  Product,
  Cast,
  Unary,
  Atom
};

struct Expression {
  std::string text;
  Domain domain;
  /// One for each row, or one for all rows.
  std::vector<Rational> values;
  Precedence precedence = Precedence::Atom;

  const Rational &at(size_t row) const { return values[values.size() == 1 ? 0 : row]; }
  /// The same value, written another way.
  Expression written(std::string newText, Precedence newPrecedence = Precedence::Atom) const {
    return {std::move(newText), domain, values, newPrecedence};
  }
};

using Expressions = std::vector<Expression>;

std::string join(const std::vector<std::string> &parts, const std::string &separator = ", ");
std::string listOf(const Expressions &expressions);

/// For a value with a finite decimal form.
Expression literal(const Rational &value);

/// `- ~ !`
Expression unary(char op, const Expression &a);
/// Any operator between two single values, as the language spells it.
Expression binary(const std::string &op, const Expression &a, const Expression &b);

Expression cast(const Expression &a, const Type &type);
Expression saturate(const Expression &a, const Type &type);
Expression divide(const Expression &a, const Expression &b, const Type &type);
Expression rotate(bool left, unsigned bits, const Expression &a, const Expression &amount);
/// `abs sign popcount min max clamp`, and `sum` and `argmax` given the elements of an array.
Expression builtIn(const std::string &name, const Expressions &arguments);
/// Without text.
Expression dot(const Expressions &a, const Expressions &b);

/// `choices[index]`, without text.
Expression pick(const Expression &index, const Expressions &choices);
Expression ifElse(const Expression &condition, const Expression &ifTrue, const Expression &ifFalse);

/// The variable as a branch sees it. On rows that do not take the branch it is clamped.
Expression narrowed(const Expression &variable, const Rational &lo, const Rational &hi);

} // namespace lutc::generator
