// Unrolls loops.
#include "frontend/Elaborator/Elaborator.h"

#include <llvm/Support/SaveAndRestore.h>

namespace lutc::frontend {

/// Gives how often the loop's body is sure to run, so that an inner loop can be refused before the
/// outer one has used up the limit.
uint64_t Elaborator::countIterations(const ast::Loop &loop, const BigInt &count) {
  uint64_t limit = context.limits.iterations;
  uint64_t repeats = loop.repeatsAlike ? std::max<uint64_t>(frame->sureRuns, 1) : 1;
  if (count * repeats + iterations > limit)
    context.stop(
        loop.header, pastLimit("unrolling this loop", limit, "iterations in all"),
        {loop.mayEndEarly
             ? "only an exit under a constant condition ends the unrolling early"
             : "it has " + count.get_str() + " iterations" +
                   (repeats > 1 ? ", and is to run " + std::to_string(repeats) + " times" : "") +
                   (iterations ? "; other loops have " + std::to_string(iterations) : "")});
  iterations += count.get_ui();
  return count.get_ui() * repeats;
}

void Elaborator::adaptRange(const ast::Loop &loop, BigInt &first, BigInt &step, BigInt &count) {
  for (const ast::Expr *adapter : loop.adapters) {
    const ast::Call &call = *adapter->as<ast::Call>();
    requireArguments(call, adapter->span, call.name == "rev" ? 1 : 2);
    if (call.name == "rev") {
      first += (count - 1) * step;
      step = -step;
      continue;
    }
    BigInt stride = constantInteger(*call.arguments.back(), "a loop's step");
    if (stride < 1)
      context.fail(call.arguments.back()->span, "a loop's step must be at least 1",
                   {"write '.rev()' to go backward"});
    count = (count + stride - 1) / stride;
    step *= stride;
  }
}

/// Runs the body once, and gives `never` if no path goes on to the next iteration. After a `break`
/// the variables hold what they would if a flag guarded the body, so that a sum stays one sum. Only
/// constants go on as if none had been taken.
Value Elaborator::iterate(const ast::Loop &loop, Breaks &breaks, Hint hint) {
  Mark outer = mark();
  if (breaks.merged) {
    frame->exits.push_back(std::move(*breaks.merged));
    resume(outer);
  }
  Mark inner = mark();
  Value result;
  context.attempt([&] { result = flow(*loop.body, hint); });
  if (!loop.isTarget)
    return result;

  std::vector<Value> reached = valuesOf(loop.assigned);
  if (auto continued =
          land(loop.target + 1, inner, result == values.never() ? nullptr : &reached)) {
    reached = std::move(continued->carried);
    result = result == values.never() ? values.unit() : result;
  }
  for (const Exit &exit : llvm::drop_begin(frame->exits, inner.exits))
    if (exit.target == loop.target)
      breaks.each.push_back(exit);
  breaks.merged = land(loop.target, outer, result == values.never() ? nullptr : &reached);
  breaks.isConstant.resize(reached.size(), true);
  for (auto [i, value] : llvm::enumerate(reached)) {
    bool isConstant = value && !values.summarize(value).hasVariable;
    breaks.isConstant[i] = breaks.isConstant[i] && isConstant;
    frame->variables[loop.assigned[i]].value =
        breaks.merged && !isConstant ? breaks.merged->carried[i] : value;
  }
  return result;
}

/// `isReached` is whether some path runs the last iteration to its end.
void Elaborator::finishLoop(const ast::Loop &loop, Breaks &breaks, bool isReached) {
  if (!breaks.merged)
    return;
  // One choice among all the constants, such as a counter's, is cheaper than one in each iteration.
  std::vector<Value> last = valuesOf(loop.assigned);
  for (auto [i, value] : llvm::enumerate(last))
    if (!breaks.isConstant[i])
      value = breaks.each.front().carried[i] = nullptr;
  Exit chosen = mergeExits(breaks.each, isReached ? &last : nullptr, false);
  for (auto [i, slot] : llvm::enumerate(loop.assigned))
    frame->variables[slot].value = (breaks.isConstant[i] ? chosen : *breaks.merged).carried[i];
}

Value Elaborator::evaluate(const ast::Loop &loop, const ast::Expr &, Hint hint) {
  Value array;
  BigInt counter, step = 1, count = 1;
  bool hasBounds = context.attempt([&] {
    if (loop.last)
      counter = constantInteger(*loop.first, "a loop's bound");
    else
      count = (array = requireArray(operand(*loop.first))).shape()->length;
  });
  hasBounds &= !loop.last || context.attempt([&] {
    count = constantInteger(*loop.last, "a loop's bound") + int(loop.includesLast) - counter;
    count = std::max(count, BigInt(0));
    adaptRange(loop, counter, step, count);
  });
  std::vector<const ast::Loop *> loops = frame->loops;
  loops.push_back(&loop);
  llvm::SaveAndRestore open(frame->loops, std::move(loops));
  Breaks breaks;
  if (!hasBounds) {
    // The body may have errors of its own.
    Mark start = mark();
    circuit.enterBranch(nullptr, true);
    bind(loop.binding, nullptr, nullptr);
    iterate(loop, breaks, {});
    for (Exit &exit : llvm::drop_begin(frame->exits, start.exits))
      exit.condition = nullptr;
    resume(start);
    throw Failure();
  }

  llvm::SaveAndRestore sureRuns(frame->sureRuns,
                                loop.mayEndEarly ? 0 : countIterations(loop, count));
  llvm::SaveAndRestore selected(frame->selected, loop.isTarget ? &loop.assigned : frame->selected);
  // Making the array's type checks its length before any work is done.
  if (loop.collects && count > 0)
    values.types.array(values.types.numberShape(), count);

  std::optional<Traced> traced;
  traced.emplace(context,
                 Activity{array ? Activity::Kind::Element : Activity::Kind::Iteration, loop.header,
                          loop.binding.slot == ast::noSlot
                              ? "_"
                              : frame->owner.item->locals[loop.binding.slot].name,
                          &counter});
  Span resultSpan = resultSpanOf(*loop.body);
  std::vector<Operand> elements;
  uint64_t failures = context.failureCount();
  for (size_t i = 0; i < count; ++i, counter += step) {
    if (loop.mayEndEarly)
      countIterations(loop, 1);
    bind(loop.binding, array ? values.element(array, i) : values.constant(counter), nullptr);
    Operand result{iterate(loop, breaks, hint.member(0)), resultSpan};
    frame->sureRuns -= !loop.mayEndEarly;
    // Later iterations would only repeat the error.
    if (context.failureCount() != failures)
      throw Failure();
    if (result.value == values.never()) {
      finishLoop(loop, breaks, false);
      return breaks.merged ? values.unit() : values.never();
    }
    if (loop.collects) {
      requireValue(result);
      elements.push_back(std::move(result));
    } else if (result.value != values.unit()) {
      context.fail(resultSpan, "the value of a loop's body is not used",
                   {"write '[for ... { ... }]' to collect the values, or end it with ';'"});
    }
  }
  traced.reset();
  finishLoop(loop, breaks, true);
  return loop.collects ? makeArray(std::move(elements)) : values.unit();
}

} // namespace lutc::frontend
