// `if`, and what `match` shares with it: every arm that no constant rules out runs, and the
// outcomes are selected.
#include "frontend/Elaborator/Elaborator.h"

#include <llvm/Support/SaveAndRestore.h>

namespace lutc::frontend {

/// A chain of any length is a loop here, not a recursion: each arm runs inside the `else` of all
/// the arms before it, and the outcomes are then merged from the last to the first.
Value Elaborator::choose(const Arms &arms, Hint hint) {
  struct Outcome {
    Value condition;
    Mark start;
    std::vector<Value> variables;
    Operand result;
    std::vector<Exit> exits;
  };
  auto run = [&](size_t arm) {
    Operand result;
    context.attempt([&] { result = arms.body(arm, hint); });
    return result;
  };

  llvm::SaveAndRestore selected(frame->selected);
  Mark start = mark();
  std::vector<Outcome> outcomes;
  Operand result;
  size_t arm = 0;
  for (; arm < arms.conditions; ++arm) {
    Value condition;
    try {
      context.attempt([&] { condition = arms.condition(arm); });
    } catch (const Left &) {
      result.value = values.never();
      break;
    }
    if (condition && condition.isConstant()) {
      if (condition.range().lo != 0)
        break;
      continue;
    }
    hint.isSelected = true;
    frame->selected = &arms.assigned;
    Outcome outcome{condition, mark(), valuesOf(arms.assigned)};
    circuit.enterBranch(condition, true);
    outcome.result = run(arm);
    circuit.leaveTo(outcome.start.depth);
    outcome.exits = takeExits(outcome.start.exits);
    for (auto [slot, saved] : llvm::zip_equal(arms.assigned, outcome.variables))
      frame->variables[slot].value.swap(saved);
    circuit.enterBranch(condition, false);
    outcomes.push_back(std::move(outcome));
  }
  if (!result.value)
    result = run(arm);

  for (Outcome &outcome : llvm::reverse(outcomes)) {
    circuit.leaveTo(outcome.start.depth);
    const Value &condition = outcome.condition;
    bool thenLeaves = outcome.result.value == values.never();
    bool elseLeaves = !thenLeaves && result.value == values.never();
    // The exits of an arm that always leaves go first, and the others then need no guard.
    std::vector<Exit> first = std::move(outcome.exits), second = takeExits(outcome.start.exits);
    if (elseLeaves)
      std::swap(first, second);
    addExits(first, condition, !elseLeaves);
    if (thenLeaves || elseLeaves)
      std::ranges::move(second, std::back_inserter(frame->exits));
    else
      addExits(second, condition, false);
    if (thenLeaves)
      continue;
    if (elseLeaves) {
      for (auto [slot, ifTrue] : llvm::zip_equal(arms.assigned, outcome.variables))
        frame->variables[slot].value = std::move(ifTrue);
      result = outcome.result;
      continue;
    }

    if (frame->exits.size() > outcome.start.exits)
      circuit.enterSomeBranch();
    Operand ifFalse = std::exchange(result, {nullptr, outcome.result.span});
    if (!condition || !outcome.result.value || !ifFalse.value)
      continue;
    context.attempt([&] {
      for (auto [slot, ifTrue] : llvm::zip_equal(arms.assigned, outcome.variables)) {
        Value &value = frame->variables[slot].value;
        value = ifTrue && value ? logic.select(condition, ifTrue, value) : nullptr;
      }
      result.value = arms.merge ? arms.merge(condition, outcome.result.value, ifFalse.value)
                                : mergeResults(condition, outcome.result, ifFalse);
    });
  }
  if (result.value == values.never())
    circuit.leaveTo(start.depth);
  else
    resume(start);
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
    Operand result{flow(block, inner), resultSpanOf(block)};
    if (!hasElse && result.value != values.unit() && result.value != values.never())
      context.fail(result.span, "this 'if' gives a value, so it needs an 'else'");
    return result;
  };
  return choose({conditional.conditions.size(), conditional.assigned, condition, body}, hint);
}

} // namespace lutc::frontend
