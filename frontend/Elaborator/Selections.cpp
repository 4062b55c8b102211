// `if` and `match`: every arm that no constant rules out runs, and the outcomes are selected.
#include "frontend/Elaborator/Elaborator.h"

#include <llvm/Support/SaveAndRestore.h>

namespace lutc::frontend {

/// A chain of any length is a loop here, not a recursion: each arm runs inside the `else` of all
/// the arms before it, and the outcomes are then merged from the last to the first.
Value Elaborator::choose(const Arms &arms, Hint hint) {
  struct Outcome {
    Value condition;
    Operand result;
    std::vector<Value> variables;
  };
  auto run = [&](size_t arm) {
    Operand result;
    context.attempt([&] { result = arms.body(arm, hint); });
    return result;
  };

  llvm::SaveAndRestore selected(frame->selected);
  Circuit::Scope branches(circuit);
  std::vector<Outcome> outcomes;
  size_t arm = 0;
  for (; arm < arms.conditions; ++arm) {
    Value condition = arms.condition(arm);
    if (condition.isConstant()) {
      if (condition.range().lo != 0)
        break;
      continue;
    }
    context.spend(arms.assigned.size());
    hint.isSelected = true;
    frame->selected = &arms.assigned;
    Outcome outcome{condition};
    for (ast::Slot slot : arms.assigned)
      outcome.variables.push_back(frame->variables[slot].value);
    branches.enter(condition, true);
    outcome.result = run(arm);
    branches.leave();
    for (auto [slot, saved] : llvm::zip_equal(arms.assigned, outcome.variables))
      frame->variables[slot].value.swap(saved);
    branches.enter(condition, false);
    outcomes.push_back(std::move(outcome));
  }

  Operand result = run(arm);
  for (const Outcome &outcome : llvm::reverse(outcomes)) {
    branches.leave();
    if (!outcome.result.value || !result.value)
      throw Failure();
    for (auto [slot, ifTrue] : llvm::zip_equal(arms.assigned, outcome.variables)) {
      Value &value = frame->variables[slot].value;
      value = ifTrue && value ? logic.select(outcome.condition, ifTrue, value) : nullptr;
    }
    result = {arms.merge ? arms.merge(outcome.condition, outcome.result.value, result.value)
                         : mergeResults(outcome.condition, outcome.result, result),
              outcome.result.span};
  }
  if (!result.value)
    throw Failure();
  return result.value;
}

Value Elaborator::mergeResults(const Value &condition, const Operand &ifTrue,
                               const Operand &ifFalse) {
  if (ifTrue.value.shape() != ifFalse.value.shape())
    context.fail(ifFalse.span,
                 "this branch gives " + describeShape(*ifFalse.value.shape()) +
                     ", but the one before it gives " + describeShape(*ifTrue.value.shape()),
                 {{"both run, so they must have one shape", ifTrue.span}});
  return values.withoutConstants(logic.select(condition, ifTrue.value, ifFalse.value));
}

Value Elaborator::evaluate(const ast::If &conditional, const ast::Expr &expr, Hint hint) {
  bool hasElse = conditional.bodies.size() > conditional.conditions.size();
  auto condition = [&](size_t arm) -> Value {
    return requireBool(operand(*conditional.conditions[arm]));
  };
  auto body = [&](size_t arm, Hint inner) -> Operand {
    if (arm == conditional.bodies.size())
      return {values.unit(), expr.span};
    const ast::Expr &block = *conditional.bodies[arm];
    Operand result{evaluate(block, inner), resultSpanOf(block)};
    if (!hasElse && result.value != values.unit())
      context.fail(result.span, "this 'if' gives a value, so it needs an 'else'");
    return result;
  };
  return choose({conditional.conditions.size(), conditional.assigned, condition, body}, hint);
}

Value Elaborator::matches(const Value &subject, const ast::Pattern &pattern) {
  if (!pattern.first)
    return subject.isConstant() ? values.boolean(true) : values.known(values.types.boolean(), 1, 0);
  if (const auto *name = pattern.first->as<ast::Name>();
      name && name->slot == ast::noSlot && !find(name->text))
    context.fail(pattern.first->span, "cannot find the constant " + inQuotes(name->text),
                 {"a pattern binds nothing; write '_' for all other values"});
  BigInt first = constantInteger(*pattern.first, "a pattern");
  if (!pattern.last)
    return logic.equal(subject, values.constant(first));
  BigInt end = constantInteger(*pattern.last, "a pattern") + int(pattern.includesLast);
  if (first >= end)
    context.fail(pattern.span, "this range holds no value");
  Value hasBegun = logic.less(values.constant(first - 1), subject);
  return logic.join(hasBegun, logic.less(subject, values.constant(end)), true);
}

Value Elaborator::evaluate(const ast::Match &match, const ast::Expr &expr, Hint hint) {
  Operand given = operand(*match.subject);
  if (given.value.isBool())
    context.fail(given.span, "'match' takes an integer, but this is a bool", {"write 'if'"});
  Value subject = requireInteger(given, "the subject of 'match'");
  context.spend(match.patterns.size());
  auto wildcard = llvm::find_if(match.patterns, [](const std::vector<ast::Pattern> &patterns) {
    return llvm::any_of(patterns, [](const ast::Pattern &pattern) { return !pattern.first; });
  });
  if (wildcard == match.patterns.end())
    context.fail(expr.span.to(match.subject->span), "this 'match' has no '_' arm",
                 {"add '_ => ...' for all other values"});
  if (++wildcard != match.patterns.end())
    context.diagnostics.warning(wildcard->front().span,
                                "this arm comes after '_', so it never applies");

  auto condition = [&](size_t arm) {
    std::vector<Value> alternatives;
    for (const ast::Pattern &pattern : match.patterns[arm])
      alternatives.push_back(matches(circuit.refine(subject), pattern));
    return reduceBalanced(std::move(alternatives),
                          [&](const Value &a, const Value &b) { return logic.join(a, b, false); });
  };
  auto body = [&](size_t arm, Hint inner) -> Operand {
    return {evaluate(*match.bodies[arm], inner), resultSpanOf(*match.bodies[arm])};
  };
  Value result = choose({match.bodies.size() - 1, match.assigned, condition, body}, hint);
  return subject.isConstant() ? result : values.withoutConstants(result);
}

} // namespace lutc::frontend
