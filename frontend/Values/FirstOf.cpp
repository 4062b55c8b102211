#include "frontend/Values/FirstOf.h"

namespace lutc::frontend {

const Value &FirstOf::anyOf(size_t count) {
  while (prefixes.size() < count) {
    const Value &next = conditions[prefixes.size()];
    prefixes.push_back(prefixes.empty() ? next : logic.orEarlier(next, prefixes.back()));
  }
  return prefixes[count - 1];
}

void FirstOf::extend(std::vector<Run> &runs, const Run &next) {
  if (!runs.empty() && runs.back().value == next.value)
    runs.back().end = next.end;
  else
    runs.push_back(next);
}

Value FirstOf::select(llvm::ArrayRef<Value> choices) {
  std::vector<Run> runs;
  for (auto [index, choice] : llvm::enumerate(choices))
    extend(runs, {choice, index, index + 1});
  return selectRuns(runs);
}

Value FirstOf::selectRuns(llvm::ArrayRef<Run> runs) {
  values.context.spend(runs.size());
  const Value &example = runs.front().value;
  if (runs.size() == 1)
    return example;
  if (!example.isAggregate())
    return selectLeaves(runs);
  std::vector<Value> parts;
  for (size_t child = 0; child < values.children(example).size(); ++child) {
    std::vector<Run> inner;
    for (const Run &run : runs)
      extend(inner, {values.children(run.value)[child], run.first, run.end});
    parts.push_back(selectRuns(inner));
  }
  return values.withChildren(example, std::move(parts));
}

/// The same as below, for additions under conditions, which are in the IR already.
mlir::Value FirstOf::gainOver(mlir::Value whole, mlir::Value part, unsigned depth) {
  constexpr unsigned deepest = 6;
  lut::Builder &builder = circuit.builder;
  mlir::Operation *op = whole.getDefiningOp();
  if (whole == part)
    return builder.constant(op->getLoc(), 0);
  if (depth == deepest)
    return {};
  if (auto select = mlir::dyn_cast<lut::SelectOp>(op)) {
    mlir::Value ifTrue = gainOver(select.getIfTrue(), part, depth + 1);
    mlir::Value ifFalse = ifTrue ? gainOver(select.getIfFalse(), part, depth + 1) : mlir::Value();
    return ifFalse ? builder.select(op->getLoc(), select.getCondition(), ifTrue, ifFalse)
                   : mlir::Value();
  }
  auto sum = mlir::dyn_cast<lut::SumOp>(op);
  mlir::Value first =
      sum && sum.getWeight(0) == 1 ? gainOver(sum.getOperand(0), part, depth + 1) : mlir::Value();
  if (!first)
    return {};
  std::vector<lut::Term> terms;
  for (auto [index, term] : llvm::enumerate(sum.getTerms()))
    terms.push_back({index == 0 ? first : term, sum.getWeight(index)});
  return builder.sum(op->getLoc(), terms, sum.getConstantValue());
}

/// What was added to `part` to make `whole`, or null if that is not how it was made.
Value FirstOf::gainOver(const Value &whole, const Value &part) {
  constexpr int mostAdditions = 8;
  if (part.range().isSingle())
    return arithmetic.linear(Term{whole, 1}, -part.range().lo, whole.fraction());
  if (mlir::Value emitted = whole.scalar().emitted;
      emitted && emitted.getDefiningOp<lut::SelectOp>()) {
    mlir::Value gain = gainOver(emitted, circuit.emit(part), 0);
    return gain ? circuit.adopt(gain, whole.shape(), whole.fraction()) : nullptr;
  }
  Term sought{part, 1};
  BigInt offset;
  // A sum of one term is taken into the sums that use it.
  if (const auto *own = std::get_if<PendingSum>(&part.scalar().source);
      own && own->terms.size() == 1) {
    sought = own->terms.front();
    offset = -own->offset;
  }
  std::vector<Term> others;
  const auto *sum = std::get_if<PendingSum>(&whole.scalar().source);
  for (int depth = 0; sum && depth < mostAdditions; ++depth) {
    offset += sum->offset;
    llvm::append_range(others, llvm::drop_begin(sum->terms));
    const Term &first = sum->terms.front();
    if (first.value == sought.value && first.weight == sought.weight)
      return arithmetic.linear(others, offset, whole.fraction());
    sum = first.weight == 1 ? std::get_if<PendingSum>(&first.value.scalar().source) : nullptr;
  }
  return nullptr;
}

/// What each choice adds to the one before it, if they are a running total or a counter.
std::vector<Value> FirstOf::gainsOf(llvm::ArrayRef<Run> runs) {
  constexpr size_t fewestRuns = 4;
  std::vector<Value> gains;
  if (runs.size() < fewestRuns || llvm::any_of(runs, [&](const Run &run) {
        return !run.value.isScalar() || !run.value.isNumber() ||
               run.value.fraction() != runs.front().value.fraction();
      }))
    return {};
  for (auto [before, after] : llvm::zip(runs, runs.drop_front())) {
    Value gain = gainOver(rootOf(after.value), rootOf(before.value));
    if (!gain || (!gains.empty() && before.value.range().isSingle() &&
                  (!gain.range().isSingle() || gain.range() != gains.back().range())))
      return {};
    gains.push_back(std::move(gain));
  }
  return gains;
}

Value FirstOf::selectLeaves(llvm::ArrayRef<Run> runs) {
  std::vector<Value> gains = gainsOf(runs);
  auto conditionOf = [&](const Run &run) {
    return run.end == run.first + 1 ? conditions[run.first] : anyOf(run.end);
  };
  Value result = runs.back().value;
  {
    // The range of each later selection holds only if no earlier condition does.
    Circuit::Scope scope(circuit);
    circuit.enterSomeBranch();
    for (const Run &run : llvm::reverse(runs.drop_front().drop_back()))
      result = logic.select(conditionOf(run), run.value, result);
  }
  result =
      values.withoutConstants(logic.select(conditionOf(runs.front()), runs.front().value, result));
  if (gains.empty() || result.range().isSingle())
    return result;

  // One sum of the gains that were reached is cheaper than all the totals and a choice among them,
  // which have served only to find its range.
  std::vector<Value> terms{rootOf(runs.front().value)};
  for (auto [run, gain] : llvm::zip(runs, gains))
    terms.push_back(logic.select(anyOf(run.end), values.constant(0), gain));
  return circuit.adopt(circuit.emit(arithmetic.sum(terms)), result.shape(), result.fraction(),
                       result.range());
}

} // namespace lutc::frontend
