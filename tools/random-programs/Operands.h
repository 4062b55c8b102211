#pragma once

#include "tools/random-programs/Expression.h"

#include <random>

namespace lutc::generator {

/// Random choices of types, literals and single operations on the variables in scope. What it
/// calls a number or a condition is never a constant, so steps do not depend on folding.
class Operands {
public:
  explicit Operands(uint64_t seed) : engine(seed) {}

  void reseed(uint64_t seed) { engine.seed(seed); }
  int between(int lo, int hi) { return lo + int(engine() % (hi - lo + 1)); }
  bool oneIn(int count) { return between(1, count) == 1; }
  template <class Item>
  Item choose(const std::vector<Item> &items) {
    return items[between(0, items.size() - 1)];
  }

  /// Often an end of the domain, or near zero.
  Rational valueIn(const Domain &domain);
  Type integerType();
  Type numberType();
  Expression integerLiteral();

  Expression number();
  Expression numberOrLiteral();
  Expression integer();
  /// An integer inside 0..limit.
  Expression upTo(const BigInt &limit);
  /// A number that fits the type.
  Expression fitting(const Type &type);

  Expression condition();
  /// One operator or built-in, sometimes with another inside.
  Expression operation();

  /// The variables in scope, newest last.
  Expressions numbers, bools;

private:
  unsigned width();
  Expression variable();
  Expression integerOrLiteral();
  Expression divisor(Expression candidate);
  Expression integerOperation();
  Expression comparison();

  std::mt19937_64 engine;
  bool isNested = false;
};

/// The expression, wrapped if it is too wide or too fine to be declared or built upon.
Expression tamed(const Expression &expression);

} // namespace lutc::generator
