// `return`, `break` and `continue`. An exit is noted with its condition and what it carries, and
// evaluation goes on in the branch that does not take it. Where it lands, a selection undoes all
// that came after it.
#include "frontend/Elaborator/Elaborator.h"
#include "frontend/Values/FirstOf.h"

namespace lutc::frontend {

std::vector<Value> Elaborator::valuesOf(const ast::Assigned &slots) const {
  context.spend(slots.size());
  std::vector<Value> held;
  held.reserve(slots.size());
  for (ast::Slot slot : slots)
    held.push_back(frame->variables[slot].value);
  return held;
}

Value Elaborator::evaluate(const ast::Exit &exit, const ast::Expr &expr, Hint) {
  Exit taken{exit.target, values.boolean(true), {}, exit.value ? exit.value->span : expr.span};
  if (exit.target > 0) {
    taken.carried = valuesOf(frame->loops[(exit.target - 1) / 2]->assigned);
  } else {
    const Type *type = frame->resultType;
    Value result;
    context.attempt([&] {
      if (!exit.value && type)
        context.fail(expr.span,
                     "this 'return' gives no value, but the result type is " + nameOf(*type));
      result = exit.value ? evaluateAs(*exit.value, type, "the result type") : values.unit();
    });
    taken.carried = {std::move(result)};
  }
  frame->exits.push_back(std::move(taken));
  return values.never();
}

std::vector<Elaborator::Exit> Elaborator::takeExits(size_t first) {
  std::vector<Exit> &exits = frame->exits;
  std::vector<Exit> taken(std::move_iterator(exits.begin() + first),
                          std::move_iterator(exits.end()));
  exits.resize(first);
  return taken;
}

void Elaborator::resume(Mark start) {
  circuit.leaveTo(start.depth);
  for (const Exit &exit : llvm::drop_begin(frame->exits, start.exits))
    circuit.enterBranch(exit.condition, false);
}

/// Makes one exit of several to one place. `reached` is what arrives there if none is taken, or
/// null if that does not matter.
Elaborator::Exit Elaborator::mergeExits(llvm::ArrayRef<Exit> exits,
                                        const std::vector<Value> *reached, bool needsCondition) {
  Exit merged{exits.front().target, nullptr, std::vector<Value>(exits.front().carried.size()),
              exits.front().span};
  std::vector<Value> conditions;
  for (const Exit &exit : exits) {
    if (!exit.condition)
      return merged;
    conditions.push_back(exit.condition);
  }
  FirstOf first(values, circuit, arithmetic, logic, conditions);
  for (size_t i = 0; i < merged.carried.size(); ++i) {
    std::vector<Value> choices;
    for (const Exit &exit : exits)
      choices.push_back(exit.carried[i]);
    if (reached)
      choices.push_back((*reached)[i]);
    if (llvm::is_contained(choices, nullptr))
      continue;
    context.attempt([&] {
      for (auto [index, choice] : llvm::enumerate(choices))
        if (choice.shape() != choices.front().shape())
          context.fail(
              index < exits.size() ? exits[index].span : resultSpanOf(*frame->owner.item->body),
              "this gives " + describeShape(*choice.shape()) + ", but an earlier 'return' gives " +
                  describeShape(*choices.front().shape()),
              {{"a function's results must have one shape", merged.span}});
      Value chosen = first.select(choices);
      merged.carried[i] =
          merged.target == 0 && choices.size() > 1 ? values.withoutConstants(chosen) : chosen;
    });
  }
  if (needsCondition)
    merged.condition =
        conditions.back().isConstant() ? conditions.back() : first.anyOf(exits.size());
  return merged;
}

/// The same exits with conditions that exclude each other, so that they can change places.
std::vector<Elaborator::Exit> Elaborator::groupByTarget(llvm::ArrayRef<Exit> exits) {
  std::vector<Exit> grouped = exits;
  Value earlier = exits.front().condition;
  for (Exit &exit : llvm::drop_begin(grouped)) {
    Value own = std::exchange(exit.condition, nullptr);
    if (own && earlier)
      exit.condition = logic.join(own, logic.negate(earlier), true);
    earlier = own && earlier ? logic.orEarlier(own, earlier) : nullptr;
  }
  std::ranges::stable_sort(grouped, {}, &Exit::target);
  return grouped;
}

void Elaborator::addExits(llvm::ArrayRef<Exit> exits, const Value &condition, bool outcome) {
  if (exits.empty())
    return;
  Value taken = outcome || !condition ? condition : logic.negate(condition);
  Circuit::Scope scope(circuit);
  circuit.enterSomeBranch();
  // Exits to one place become one, or each arm of a long chain would touch all that follow it.
  constexpr size_t fewExits = 8;
  std::vector<Exit> grouped;
  if (exits.size() > fewExits && exits.back().condition != values.boolean(true) &&
      llvm::any_of(exits, [&](const Exit &exit) { return exit.target != exits.front().target; }))
    exits = grouped = groupByTarget(exits);
  for (llvm::ArrayRef<Exit> rest = exits; !rest.empty();) {
    llvm::ArrayRef<Exit> run =
        rest.take_while([&](const Exit &exit) { return exit.target == rest.front().target; });
    rest = rest.drop_front(run.size());
    Exit exit = run.size() == 1 ? run.front() : mergeExits(run, nullptr, true);
    exit.condition = !taken || !exit.condition     ? nullptr
                     : exit.condition.isConstant() ? taken
                                                   : logic.join(taken, exit.condition, true);
    frame->exits.push_back(std::move(exit));
  }
}

/// Ends the exits to `target` since `start`, and gives them as one, which carries what arrives by
/// any path. Nothing if there are none. `reached` is null if every path has taken some exit.
std::optional<Elaborator::Exit> Elaborator::land(ast::Target target, Mark start,
                                                 const std::vector<Value> *reached) {
  auto isOwn = [&](const Exit &exit) { return exit.target == target; };
  if (llvm::none_of(llvm::drop_begin(frame->exits, start.exits), isOwn))
    return std::nullopt;
  circuit.leaveTo(start.depth);
  std::vector<Exit> own;
  // An exit to somewhere further is taken only if none of these came before it.
  Value hasLanded = values.boolean(false);
  size_t counted = 0;
  for (Exit &exit : takeExits(start.exits)) {
    if (isOwn(exit)) {
      own.push_back(std::move(exit));
      continue;
    }
    for (; counted < own.size(); ++counted) {
      const Value &next = own[counted].condition;
      hasLanded = counted == 0        ? next
                  : next && hasLanded ? logic.orEarlier(next, hasLanded)
                                      : nullptr;
    }
    if (counted > 0)
      exit.condition = hasLanded && exit.condition
                           ? logic.join(exit.condition, logic.negate(hasLanded), true)
                           : nullptr;
    frame->exits.push_back(std::move(exit));
  }
  resume(start);
  return mergeExits(own, reached, target % 2 == 1);
}

Value Elaborator::evaluateBody(const ast::Expr &body, const Type *resultType) {
  Circuit::Scope scope(circuit);
  Mark start = mark();
  frame->resultType = resultType;
  std::vector<Value> reached(1);
  Value &result = reached.front();
  context.attempt([&] {
    Value last = flow(body, {resultType});
    result = resultType && last != values.never() ? fit(last, *resultType, body, "the result type")
                                                  : last;
  });
  if (std::optional<Exit> landed = land(0, start, result == values.never() ? nullptr : &reached))
    result = landed->carried.front();
  if (!result)
    throw Failure();
  return result;
}

} // namespace lutc::frontend
