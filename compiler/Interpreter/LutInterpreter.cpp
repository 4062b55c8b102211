#include "compiler/Interpreter/LutInterpreter.h"

#include "runtime/base/Error.h"

#include <llvm/Support/FormatVariadic.h>

using namespace mlir;

namespace lutc {
namespace {

const BigInt &leafOf(const Row &row, size_t parameter, size_t leaf) {
  if (parameter >= row.size() || leaf >= row[parameter].size())
    throw Error(
        llvm::formatv("internal error: the row has no leaf {0} of parameter {1}", leaf, parameter));
  return row[parameter][leaf];
}

size_t leafAt(lut::ReadOp read, ArrayRef<const BigInt *> indexes) {
  size_t leaf = read.getLeaf();
  for (auto [stride, index] : llvm::zip(read.getStrides(), indexes))
    leaf += stride * index->get_ui();
  return leaf;
}

void checkRange(Operation *op, const BigInt &value) {
  const Range &range = lut::rangeOf(op->getResult(0));
  if (!range.contains(value))
    throw Error(llvm::formatv("internal error: {0} at {1} gave {2}, outside its range {3}",
                              op->getName(), op->getLoc(), value.get_str(), range.str()));
}

} // namespace

LutInterpreter::LutInterpreter(func::FuncOp function)
    : symbols(function->getParentOfType<ModuleOp>()) {
  if (!function.getBody().hasOneBlock() || function.getNumArguments() != 0)
    throw Error("internal error: a lut function has one block and no arguments");
  DenseMap<Operation *, uint32_t> places;
  for (Operation &op : function.front()) {
    if (!isa_and_present<lut::LutDialect>(op.getDialect()) && !isa<func::ReturnOp>(op))
      throw Error(llvm::formatv("internal error: {0} is not a lut operation", op.getName()));
    for (Value operand : op.getOperands())
      operandPlaces.push_back(places.at(operand.getDefiningOp()));
    places[&op] = ops.size();
    ops.push_back(&op);
  }
}

Leaves LutInterpreter::run(const Row &row) const {
  std::vector<BigInt> values(ops.size());
  SmallVector<const BigInt *> operands;
  const uint32_t *place = operandPlaces.data();
  for (auto [op, value] : llvm::zip_equal(ops, values)) {
    operands.resize(op->getNumOperands());
    for (const BigInt *&operand : operands)
      operand = &values[*place++];
    if (op == ops.back())
      break;
    if (auto input = dyn_cast<lut::InputOp>(op))
      value = leafOf(row, input.getParameter(), input.getLeaf());
    else if (auto read = dyn_cast<lut::ReadOp>(op))
      value = leafOf(row, read.getParameter(), leafAt(read, operands));
    else
      value = lut::evaluate(op, operands, symbols);
    checkRange(op, value);
  }

  Leaves results;
  for (const BigInt *operand : operands)
    results.push_back(*operand);
  return results;
}

} // namespace lutc
