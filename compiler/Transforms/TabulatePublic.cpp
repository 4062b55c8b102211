// An expression in one small encrypted value and any public ones is a table, whose entries are
// worked out in the clear at run time.
#include "compiler/Transforms/Sweeps.h"

#include <llvm/ADT/SetVector.h>

#include <map>

using namespace mlir;

namespace lutc::lut {
namespace {

constexpr int largestTable = 4096;
constexpr size_t mostOps = 24;
/// A step is an operation that is added, or so many entries of a table that is read again.
constexpr size_t startingSteps = 1 << 16, entriesPerStep = 16;

/// For each encrypted value, the earliest small one that decides it, along with public values.
using Origins = DenseMap<Value, Value>;

Value originOf(Operation *op, const Origins &origins) {
  llvm::SmallSetVector<Value, 2> found;
  for (Value operand : op->getOperands())
    if (!isPublic(operand))
      found.insert(origins.lookup(operand));
  if (found.size() == 1 && found[0] && !isa<NarrowOp, ReadOp>(op))
    return found[0];
  return rangeOf(op->getResult(0)).size() <= largestTable ? op->getResult(0) : Value();
}

/// The operations after `origin` up to `root`, operands first. None if they are too many.
SmallVector<Operation *> expressionOf(Operation *root, Value origin) {
  llvm::SmallSetVector<Operation *, 8> ops;
  ops.insert(root);
  for (size_t i = 0; i < ops.size() && ops.size() <= mostOps; ++i)
    for (Value operand : ops[i]->getOperands())
      if (operand != origin && !isPublic(operand))
        ops.insert(operand.getDefiningOp());
  if (ops.size() > mostOps)
    return {};
  SmallVector<Operation *> sorted(ops.getArrayRef());
  llvm::sort(sorted, [](Operation *a, Operation *b) { return a->isBeforeInBlock(b); });
  return sorted;
}

/// Sums, comparisons and a product that ends in a sum are as cheap as they are.
bool isWorthATable(ArrayRef<Operation *> ops) {
  auto hasPublicOperand = [](Operation *op) {
    return llvm::any_of(op->getOperands(),
                        [](Value operand) { return isPublic(operand) && !constantOf(operand); });
  };
  if (llvm::none_of(ops, hasPublicOperand) || isa<SumOp>(ops.back()))
    return false;
  bool endsInSum = llvm::any_of(ops.back()->getUsers(), llvm::IsaPred<SumOp>);
  return llvm::any_of(ops, llvm::IsaPred<DivOp, RemOp>) ||
         llvm::any_of(ops.drop_back(endsInSum), llvm::IsaPred<MulOp>);
}

/// The same for expressions that have the same entries.
std::vector<uintptr_t> keyOf(ArrayRef<Operation *> ops, Value origin) {
  std::vector<uintptr_t> key;
  auto add = [&](auto handle) { key.push_back(uintptr_t(handle.getAsOpaquePointer())); };
  add(origin.getType());
  for (Operation *op : ops) {
    add(op->getName());
    add(op->getPropertiesAsAttribute());
    for (Value operand : op->getOperands())
      if (isPublic(operand))
        add(operand);
      else
        key.push_back(llvm::find(ops, operand.getDefiningOp()) - ops.begin());
  }
  return key;
}

SmallVector<Value> entriesOf(Builder &builder, ArrayRef<Operation *> ops, Value origin) {
  SmallVector<Value> entries;
  for (BigInt each = rangeOf(origin).lo; each <= rangeOf(origin).hi; ++each) {
    llvm::SmallDenseMap<Value, Value> known{{origin, builder.constant(origin.getLoc(), each)}};
    for (Operation *op : ops) {
      Value built = builder.rebuild(op, llvm::map_to_vector(op->getOperands(), [&](Value operand) {
                                      return known.lookup_or(operand, operand);
                                    }));
      known[op->getResult(0)] = built;
    }
    entries.push_back(known[ops.back()->getResult(0)]);
  }
  return entries;
}

} // namespace

void tabulatePublic(Rewriter &rewriter) {
  Origins origins;
  for (Operation &op : rewriter.getBody().without_terminator())
    if (!isPublic(op.getResult(0)))
      origins[op.getResult(0)] = originOf(&op, origins);

  // Only the longest expressions become tables, so an operation that just they use is passed over.
  DenseMap<Operation *, SmallVector<Operation *>> tables;
  DenseSet<Operation *> covered;
  for (Operation &op : llvm::reverse(rewriter.getBody().without_terminator())) {
    Value origin = origins.lookup(op.getResult(0));
    if (!origin || origin == op.getResult(0))
      continue;
    if (llvm::all_of(op.getUsers(), [&](Operation *user) { return covered.contains(user); })) {
      covered.insert(&op);
    } else if (SmallVector<Operation *> ops = expressionOf(&op, origin); isWorthATable(ops)) {
      covered.insert(&op);
      tables[&op] = std::move(ops);
    }
  }

  // An expression may be part of a later one, so all are read before any is replaced.
  Builder &builder = rewriter.getBuilder();
  Budget budget(startingSteps);
  std::map<std::vector<uintptr_t>, SmallVector<Value>> known;
  SmallVector<std::pair<Operation *, Value>> reads;
  rewriter.sweepForward([&](Operation *op) {
    budget.earn(1);
    auto table = tables.find(op);
    if (table == tables.end())
      return Value();
    Value origin = origins[op->getResult(0)];
    size_t size = rangeOf(origin).size().get_ui();
    SmallVector<Value> &entries = known[keyOf(table->second, origin)];
    if (!budget.spend(entries.empty() ? size * table->second.size() : size / entriesPerStep))
      return Value();
    if (entries.empty())
      entries = entriesOf(builder, table->second, origin);
    Value index = builder.affine(op->getLoc(), origin, 1, -rangeOf(origin).lo);
    reads.emplace_back(op, builder.pick(op->getLoc(), index, entries));
    return Value();
  });
  for (auto [op, read] : llvm::reverse(reads))
    if (!Rewriter::isRemoved(op))
      rewriter.replace(op, read);
}

} // namespace lutc::lut
