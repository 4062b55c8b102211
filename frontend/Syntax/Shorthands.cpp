#include "frontend/Syntax/Shorthands.h"

namespace lutc::frontend {

using ast::Expr;

void Shorthands::noteAssignment(const Expr &target) {
  if (const auto *list = target.as<ast::List>())
    for (const Expr *member : list->elements)
      noteAssignment(*member);
  else if (const auto *access = target.as<ast::Access>())
    noteAssignment(*access->base);
  else if (const auto *name = target.as<ast::Name>(); name && name->slot != ast::noSlot)
    scopes.assign(name->slot);
}

std::pair<ast::Binding, const Expr *> Shorthands::temporary(const Expr &value) {
  ast::Slot slot = scopes.declare("_", value.span, false);
  return {{value.span, slot}, make(value.span, scopes.read("_", value.span))};
}

ast::Binding Shorthands::takeApart(const Expr &target, const Expr &value, ast::Block &block) {
  const auto *targets = target.as<ast::List>(), *values = value.as<ast::List>();
  if (!targets || targets->elements.empty()) {
    Scopes::Mark before = scopes.mark();
    noteAssignment(target);
    auto [binding, held] = temporary(value);
    block.statements.push_back(
        {make(target.span, ast::Assign{&target, {}, held}), true, scopes.assignedSince(before)});
    return binding;
  }
  ast::Binding whole{.span = target.span, .isArray = !targets->isTuple};
  bool isSpelledOut = values && values->elements.size() == targets->elements.size();
  for (size_t i = 0; i < targets->elements.size(); ++i)
    whole.members.push_back(
        takeApart(*targets->elements[i], isSpelledOut ? *values->elements[i] : value, block));
  return whole;
}

Expr *Shorthands::assignMembers(Span span, const Expr &target, const Expr &value) {
  Scopes::Mark start = scopes.mark();
  ast::Block block;
  ast::Let let{takeApart(target, value, block), nullptr, &value};
  block.statements.insert(block.statements.begin(), {make(span, std::move(let)), true});
  block.declared = scopes.leave(start, span);
  return make(span, std::move(block));
}

Expr *Shorthands::sortInPlace(Expr *statement) {
  auto *call = std::get_if<ast::Call>(&statement->node);
  if (!call || !call->isMethod || call->name != "sort")
    return statement;
  call->isInPlace = true;
  noteAssignment(*call->arguments.front());
  return make(statement->span, ast::Assign{call->arguments.front(), {}, statement});
}

Expr *Shorthands::rangeContains(Span span, const ast::Interval &range, const Expr &value) {
  using ast::Operator;
  auto join = [&](const Expr *left, Operator op, const Expr *right) -> const Expr * {
    if (!left || !right)
      return left ? left : right;
    return make(span, ast::Chain{.first = left, .links = {{op, right}}, .readsLocals = true});
  };
  Scopes::Mark start = scopes.mark();
  auto [binding, held] = temporary(value);
  ast::Block block{{{make(span, ast::Let{binding, nullptr, &value}), true}}};
  Operator below = range.includesLast ? Operator::LessEqual : Operator::Less;
  block.result = join(range.first ? join(range.first, Operator::LessEqual, held) : nullptr,
                      Operator::BitAnd, range.last ? join(held, below, range.last) : nullptr);
  block.result = block.result ? block.result : make(span, ast::Bool{true});
  block.declared = scopes.leave(start, span);
  return make(span, std::move(block));
}

void Shorthands::takeRange(ast::Loop &loop) {
  std::vector<const Expr *> adapters;
  const Expr *source = loop.first;
  for (const ast::Call *call; (call = source->as<ast::Call>()) && call->isMethod &&
                              (call->name == "rev" || call->name == "step_by");
       source = call->arguments.front())
    adapters.insert(adapters.begin(), source);
  const auto *range = source->as<ast::Interval>();
  if (loop.last || !range || !range->first || !range->last)
    return;
  loop.first = range->first;
  loop.last = range->last;
  loop.includesLast = range->includesLast;
  loop.adapters = std::move(adapters);
}

} // namespace lutc::frontend
