#include "compiler/Transforms/Rewriter.h"

using namespace mlir;

namespace lutc::lut {

Rewriter::Rewriter(func::FuncOp function)
    : function(function), opBuilder(function.front().getTerminator()),
      builder(opBuilder, function->getParentOfType<ModuleOp>()) {
  // Passes count uses, and dead users would mislead them.
  eraseDeadCode();
}

Rewriter::~Rewriter() {
  for (Operation *op : removed)
    op->destroy();
  eraseDeadCode();
  for (Operation &op : getBody().without_terminator()) {
    Value result = op.getResult(0);
    if (!isPublic(result) && !readsParameter(&op) && llvm::all_of(op.getOperands(), isPublic))
      result.setType(IntType::get(op.getContext(), rangeOf(result), true));
  }
  function.setType(opBuilder.getFunctionType({}, getBody().getTerminator()->getOperandTypes()));
}

void Rewriter::eraseDeadCode() {
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(getBody())))
    if (op.use_empty() && !isa<func::ReturnOp>(op))
      op.erase();
}

std::vector<Operation *> Rewriter::snapshot() {
  std::vector<Operation *> ops;
  for (Operation &op : getBody().without_terminator())
    ops.push_back(&op);
  return ops;
}

void Rewriter::sweep(ArrayRef<Operation *> ops, Visitor visit) {
  for (Operation *op : ops) {
    if (isRemoved(op))
      continue;
    insertBefore(op);
    if (Value equal = visit(op))
      replace(op, equal);
  }
}

void Rewriter::sweepForward(Visitor visit) { sweep(snapshot(), visit); }

void Rewriter::sweepBackward(Visitor visit) {
  std::vector<Operation *> ops = snapshot();
  std::ranges::reverse(ops);
  sweep(ops, visit);
}

Value Rewriter::replace(Operation *op, Value equal) {
  Value tightened = builder.assume(equal, rangeOf(op->getResult(0)));
  if (tightened != op->getResult(0))
    replaceByDifferent(op, tightened);
  removeIfUnused(equal);
  return tightened;
}

void Rewriter::replaceByDifferent(Operation *op, Value different) {
  op->getResult(0).replaceAllUsesWith(different);
  removeIfUnused(op->getResult(0));
}

void Rewriter::removeIfUnused(Value value) {
  SmallVector<Value> pending{value};
  while (!pending.empty()) {
    Operation *op = pending.pop_back_val().getDefiningOp();
    // The builder may hand out a constant again.
    if (!op->use_empty() || isRemoved(op) || isa<ConstantOp>(op))
      continue;
    llvm::append_range(pending, op->getOperands());
    op->dropAllReferences();
    op->remove();
    removed.push_back(op);
  }
}

Value Rewriter::mapEntries(LookupOp lookup, const Range &key,
                           function_ref<BigInt(const BigInt &)> map) {
  TableOp table = tableOf(lookup, getSymbols());
  TableOp &mapped = mappedTables[{table, IntType::get(lookup.getContext(), key, true)}];
  if (!mapped) {
    std::vector<BigInt> entries;
    for (size_t index : llvm::seq(table.size()))
      entries.push_back(map(table.entry(index)));
    mapped = builder.table(table.getLoc(), entries);
  }
  return builder.lookup(lookup.getLoc(), mapped, lookup.getIndex());
}

std::optional<unsigned> constantShiftOf(Operation *op) {
  // Larger amounts than any value has bits are left for folding.
  constexpr unsigned largest = 1 << 16;
  auto shift = dyn_cast<ShrOp>(op);
  std::optional<BigInt> amount = shift ? constantOf(shift.getRhs()) : std::nullopt;
  if (!amount || *amount > largest)
    return std::nullopt;
  return amount->get_ui();
}

} // namespace lutc::lut
