// The syntax, verifiers and evaluation of the operations.
#include "dialect/Lut/Lut.h"
#include "dialect/Lut/Syntax.h"

#include <llvm/ADT/TypeSwitch.h>

using namespace mlir;

namespace lutc::lut {

static ParseResult parseConstant(OpAsmParser &parser, Type &type) {
  BigInt value;
  if (parseBigInt(parser, value))
    return failure();
  type = IntType::get(parser.getContext(), {value, value}, true);
  return success();
}

static void printConstant(OpAsmPrinter &printer, ConstantOp op, Type) {
  printer << op.getValue().get_str();
}

static ParseResult parseTerms(OpAsmParser &parser,
                              SmallVectorImpl<OpAsmParser::UnresolvedOperand> &terms,
                              IntegersAttr &coefficients) {
  std::vector<BigInt> values;
  while (true) {
    if (parseBigInt(parser, values.emplace_back()))
      return failure();
    if (parser.parseOptionalStar())
      break;
    if (parser.parseOperand(terms.emplace_back()) || parser.parsePlus())
      return failure();
  }
  coefficients = IntegersAttr::get(parser.getContext(), values);
  return success();
}

static void printTerms(OpAsmPrinter &printer, SumOp op, OperandRange terms, IntegersAttr) {
  for (auto [index, term] : llvm::enumerate(terms))
    printer << op.getWeight(index).get_str() << " * " << term << " + ";
  printer << op.getConstantValue().get_str();
}

LogicalResult verifyPublicness(Operation *op) {
  auto isInteger = llvm::IsaPred<IntType>;
  if (!llvm::all_of(op->getOperandTypes(), isInteger) || !isInteger(op->getResult(0).getType()))
    return op->emitOpError("takes and gives only !lut.int values");
  if (isPublic(op->getResult(0)) != llvm::all_of(op->getOperands(), isPublic))
    return op->emitOpError("must have a public result exactly when all its operands are public");
  return success();
}

static LogicalResult verifyInside(Operation *op, StringRef role, Value value, const Range &limit) {
  if (limit.contains(rangeOf(value)))
    return success();
  return op->emitOpError() << "has " << role << " in " << rangeOf(value).str()
                           << ", which is not inside " << limit.str();
}

static LogicalResult verifyNotNegative(Operation *op, StringRef role, Value value) {
  if (rangeOf(value).lo >= 0)
    return success();
  return op->emitOpError() << "has " << role << " in " << rangeOf(value).str()
                           << ", which can be negative";
}

LogicalResult TableOp::verify() {
  if (size() == 0 || size() > maxSize)
    return emitOpError() << "has " << size() << " entries, but needs from 1 to " << maxSize;
  return success();
}

LogicalResult ConstantOp::verify() {
  return constantOf(*this) ? success() : emitOpError("must have a range of one value");
}

LogicalResult SumOp::verify() {
  if (getCoefficients().size() != getNumOperands() + 1)
    return emitOpError("needs one weight for each operand, and a constant");
  return success();
}

LogicalResult ShlOp::verify() { return verifyNotNegative(*this, "an amount", getRhs()); }
LogicalResult ShrOp::verify() { return verifyNotNegative(*this, "an amount", getRhs()); }
LogicalResult PopcountOp::verify() { return verifyNotNegative(*this, "an operand", getInput()); }
LogicalResult LessOp::verify() { return verifyInside(*this, "a result", getResult(), {0, 1}); }
LogicalResult EqualOp::verify() { return verifyInside(*this, "a result", getResult(), {0, 1}); }

LogicalResult SelectOp::verify() {
  return verifyInside(*this, "a condition", getCondition(), {0, 1});
}

LogicalResult WrapOp::verify() {
  if (getTarget().size() != 2 || getTarget()[0] > getTarget()[1])
    return emitOpError("needs a target [LO, HI] with LO <= HI");
  return verifyInside(*this, "a result", getResult(), getTargetRange());
}

LogicalResult ReadOp::verify() {
  if (isPublic(getResult()))
    return emitOpError("cannot be public");
  if (getStrides().size() != getNumOperands() || getLengths().size() != getNumOperands() ||
      getIndexes().empty())
    return emitOpError("needs an index, and a stride and a length for each");
  for (auto [index, length] : llvm::zip(getIndexes(), getLengths()))
    if (failed(verifyInside(*this, "an index", index, {0, BigInt(length) - 1})))
      return failure();
  return success();
}

LogicalResult PickOp::verify() {
  return verifyInside(*this, "an index", getIndex(), {0, BigInt(getEntries().size()) - 1});
}

LogicalResult LookupOp::verifySymbolUses(SymbolTableCollection &symbols) {
  auto table = symbols.lookupNearestSymbolFrom<TableOp>(*this, getTableAttr());
  if (!table)
    return emitOpError() << "reads " << getTableAttr() << ", which is not a table";
  return verifyInside(*this, "an index", getIndex(), {0, BigInt(table.size()) - 1});
}

std::optional<Binary> binaryKindOf(Operation *op) {
  return TypeSwitch<Operation *, std::optional<Binary>>(op)
      .Case([](MulOp) { return Binary::Mul; })
      .Case([](DivOp div) { return div.getFloor() ? Binary::FloorDiv : Binary::Div; })
      .Case([](RemOp) { return Binary::Rem; })
      .Case([](ShlOp) { return Binary::Shl; })
      .Case([](ShrOp) { return Binary::Shr; })
      .Case([](AndOp) { return Binary::And; })
      .Case([](OrOp) { return Binary::Or; })
      .Case([](XorOp) { return Binary::Xor; })
      .Case([](LessOp) { return Binary::Less; })
      .Case([](EqualOp) { return Binary::Equal; })
      .Case([](MinOp) { return Binary::Min; })
      .Case([](MaxOp) { return Binary::Max; })
      .Default([](Operation *) { return std::nullopt; });
}

BigInt evaluate(Operation *op, ArrayRef<const BigInt *> operands, const SymbolTable &symbols) {
  return TypeSwitch<Operation *, BigInt>(op)
      .Case([&](SumOp sum) {
        BigInt total = sum.getConstantValue();
        for (auto [index, operand] : llvm::enumerate(operands))
          mpz_addmul(total.get_mpz_t(), sum.getWeight(index).get_mpz_t(), operand->get_mpz_t());
        return total;
      })
      .Case([&](ConstantOp constant) { return constant.getValue(); })
      .Case([&](SelectOp) { return *operands[*operands[0] != 0 ? 1 : 2]; })
      .Case([&](PickOp) { return *operands[1 + operands[0]->get_ui()]; })
      .Case([&](PopcountOp) { return popcount(*operands[0]); })
      .Case([&](WrapOp wrapOp) { return wrap(*operands[0], wrapOp.getTargetRange()); })
      .Case([&](NarrowOp narrow) { return clamp(*operands[0], rangeOf(narrow)); })
      .Case([&](LookupOp lookup) { return tableOf(lookup, symbols).entry(operands[0]->get_ui()); })
      .Default(
          [&](Operation *) { return evaluate(*binaryKindOf(op), *operands[0], *operands[1]); });
}

} // namespace lutc::lut

#define GET_OP_CLASSES
#include "dialect/Lut/LutOps.cpp.inc"
