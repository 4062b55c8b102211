// Forms of Rust that stand for others, and that the tree holds only as those.
#pragma once

#include "frontend/Syntax/Scopes.h"

namespace lutc::frontend {

class Shorthands {
public:
  Shorthands(ast::Arena &arena, Scopes &scopes) : arena(arena), scopes(scopes) {}

  /// Notes the variable that an assignment to `target` changes, or each of a tuple.
  void noteAssignment(const ast::Expr &target);

  /// `(a, b) = e` is `{ let (p, q) = e; a = p; b = q; }`.
  ast::Expr *assignMembers(Span span, const ast::Expr &target, const ast::Expr &value);

  /// The statement `a.sort();` is `a = a.sort();`. Any other is given back as it is.
  ast::Expr *sortInPlace(ast::Expr *statement);

  /// `(a..b).contains(x)` is `{ let p = x; (a <= p) & (p < b) }`.
  ast::Expr *rangeContains(Span span, const ast::Interval &range, const ast::Expr &value);

  /// Gives a loop over `(a..b).rev()` the bounds of one over `a..b`.
  static void takeRange(ast::Loop &loop);

private:
  template <class Node>
  ast::Expr *make(Span span, Node node) {
    return &arena.expressions.emplace_back(ast::Expr{span, std::move(node)});
  }

  /// A new local for `value`, and an expression that reads it, which messages quote as `value`.
  std::pair<ast::Binding, const ast::Expr *> temporary(const ast::Expr &value);
  ast::Binding takeApart(const ast::Expr &target, const ast::Expr &value, ast::Block &block);

  ast::Arena &arena;
  Scopes &scopes;
};

} // namespace lutc::frontend
