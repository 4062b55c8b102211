#include "compiler/Interpreter/DigitInterpreter.h"

#include "runtime/base/Error.h"

namespace lutc {

using mlir::Value;

DigitInterpreter::DigitInterpreter(mlir::func::FuncOp function) : block(function.front()) {
  auto module = function->getParentOfType<mlir::ModuleOp>();
  for (EntryInterface &candidate : digit::interfaceOf(module).entries)
    if (candidate.signature.name == function.getName())
      entry = std::move(candidate);
  if (auto slots = module.lookupSymbol<mlir::func::FuncOp>(function.getName().str() + ".public"))
    publicFunction.emplace(slots);
}

static std::vector<int> toDigits(const Shape &shape, const Leaves &leaves, unsigned width) {
  std::vector<int> digits;
  size_t next = 0;
  shape.forEachLeaf([&](const Shape &leaf) {
    DigitLayout layout = digitLayout(leaf.range, width);
    BigInt rest = leaves.at(next++) - layout.offset;
    for (unsigned i = 0; i < layout.count; ++i, rest >>= width)
      digits.push_back(BigInt(rest & ((1 << width) - 1)).get_si());
  });
  return digits;
}

static Leaves toLeaves(const Shape &shape, llvm::ArrayRef<int> digits, unsigned width) {
  Leaves leaves;
  shape.forEachLeaf([&](const Shape &leaf) {
    DigitLayout layout = digitLayout(leaf.range, width);
    BigInt &value = leaves.emplace_back(layout.offset);
    for (unsigned i = 0; i < layout.count; ++i) {
      if (digits.empty() || digits.front() >> width != 0)
        throw Error("internal error: a result's digit is missing or out of range");
      value += BigInt(digits.consume_front()) << i * width;
    }
  });
  return leaves;
}

Leaves DigitInterpreter::run(const Row &row) const {
  std::vector<std::vector<int>> inputs;
  for (auto [parameter, encoding, leaves] :
       llvm::zip(entry.signature.parameters, entry.parameters, row))
    inputs.push_back(parameter.isPublic ? std::vector<int>()
                                        : toDigits(parameter.shape, leaves, encoding.digitBits));
  Leaves slots = publicFunction ? publicFunction->run(row) : Leaves();

  llvm::DenseMap<Value, int> values;
  auto define = [&](Value result, int value) {
    digit::ValueType type = digit::typeOf(result);
    if (value < type.getLo() || value > type.getHi())
      throw Error(llvm::formatv("internal error: {0} gave {1}, outside {2}..{3}",
                                result.getDefiningOp()->getName().getStringRef(), value,
                                type.getLo(), type.getHi()));
    values[result] = value;
  };
  auto positionOf = [&](Value selector) {
    return values.at(selector) - digit::typeOf(selector).getLo();
  };

  for (mlir::Operation &operation : block.without_terminator())
    llvm::TypeSwitch<mlir::Operation *>(&operation)
        .Case(
            [&](digit::InputOp op) { define(op, inputs.at(op.getParameter()).at(op.getDigit())); })
        .Case([&](digit::PublicOp op) { define(op, slots.at(op.getSlot()).get_si()); })
        .Case([&](digit::ScaleOp op) {
          define(op, values.at(op.getInput()) * slots.at(op.getSlot()).get_si());
        })
        .Case([&](digit::SumOp op) {
          int total = op.getConstant();
          for (auto [term, weight] : llvm::zip(op.getTerms(), op.getWeights()))
            total += weight * values.at(term);
          define(op, total);
        })
        .Case([&](digit::LookupOp op) {
          for (auto [i, result] : llvm::enumerate(op.getResults()))
            define(result, op.table(i)[positionOf(op.getSelector())]);
        })
        .Case([&](digit::PickOp op) {
          size_t size = digit::typeOf(op.getSelector()).size();
          for (auto [i, result] : llvm::enumerate(op.getResults()))
            define(result, values.at(op.getEntries()[i * size + positionOf(op.getSelector())]));
        });

  auto digits = llvm::map_to_vector(block.getTerminator()->getOperands(),
                                    [&](Value digit) { return values.at(digit); });
  return toLeaves(entry.signature.result, digits, entry.result.digitBits);
}

} // namespace lutc
