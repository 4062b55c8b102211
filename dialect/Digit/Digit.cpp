#include "dialect/Digit/Digit.h"

#include "runtime/base/Error.h"
#include "runtime/model/Json.h"

#include <mlir/IR/Builders.h>
#include <mlir/IR/DialectImplementation.h>

#include "dialect/Digit/DigitDialect.cpp.inc"
#include "dialect/Digit/DigitEnums.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "dialect/Digit/DigitTypes.cpp.inc"
#define GET_OP_CLASSES
#include "dialect/Digit/DigitOps.cpp.inc"

namespace lutc::digit {

using namespace mlir;

constexpr StringLiteral interfaceAttrName = "digit.interface";

void DigitDialect::initialize() {
  addTypes<ValueType, BitType, WideType>();
  addOperations<
#define GET_OP_LIST
#include "dialect/Digit/DigitOps.cpp.inc"
      >();
}

// MLIR's lexer would read `0..7` as a float, so the type is parsed from its text.
Type DigitDialect::parseType(DialectAsmParser &parser) const {
  StringRef text = parser.getFullSymbolSpec();
  if (text == "bit")
    return BitType::get(getContext());
  int lo = 0, hi = 0, bits = 0;
  if (text.consume_front("wide<")) {
    if (!text.consumeInteger(10, bits) && text == ">" && bits >= 1 && bits <= maxWidePhaseBits)
      return WideType::get(getContext(), bits);
    parser.emitError(parser.getNameLoc(), "expected !digit.wide<BITS>, with 1 to 62 bits");
    return {};
  }
  if (text.consume_front("value<") && !text.consumeInteger(10, lo) && text.consume_front("..") &&
      !text.consumeInteger(10, hi) && text == ">" && lo <= hi)
    return ValueType::get(getContext(), lo, hi);
  parser.emitError(parser.getNameLoc(), "expected !digit.value<LO..HI>, with LO <= HI");
  return {};
}

void DigitDialect::printType(Type type, DialectAsmPrinter &printer) const {
  auto value = dyn_cast<ValueType>(type);
  if (auto wide = dyn_cast<WideType>(type))
    printer << "wide<" << wide.getBits() << ">";
  else if (!value)
    printer << "bit";
  else
    printer << "value<" << value.getLo() << ".." << value.getHi() << ">";
}

void setInterface(ModuleOp module, const Interface &interface) {
  module->setAttr(interfaceAttrName, StringAttr::get(module.getContext(), toJson(interface)));
}

Interface interfaceOf(ModuleOp module) {
  auto text = module->getAttrOfType<StringAttr>(interfaceAttrName);
  if (!text)
    throw Error("the module has no '" + interfaceAttrName.str() + "' attribute");
  return interfaceFromJson(text.getValue());
}

static bool holds(Value value, int lo, int hi) {
  return typeOf(value).getLo() <= lo && hi <= typeOf(value).getHi();
}

LogicalResult SumOp::verify() {
  if (getWeights().size() != getTerms().size())
    return emitOpError("needs one weight for each term");
  for (unsigned term : getSpread().value_or(ArrayRef<int>())) {
    auto lookup = term < getNumOperands() ? getOperand(term).getDefiningOp<LookupOp>() : nullptr;
    if (!lookup || lookup.getMethod() == LookupMethod::MultiValue)
      return emitOpError("can spread only a result of a direct or many-lut lookup");
  }
  return success();
}

LogicalResult LookupOp::verify() {
  if (getTables().size() != getNumResults() || getNumResults() == 0)
    return emitOpError("needs one table for each result, and at least one");
  if (getMethod() == LookupMethod::Direct && getNumResults() > 1)
    return emitOpError("can read only one table directly");
  for (auto [i, result] : llvm::enumerate(getResults())) {
    if (int(table(i).size()) != typeOf(getSelector()).size())
      return emitOpError("needs an entry for each value of its selector");
    if (!holds(result, *llvm::min_element(table(i)), *llvm::max_element(table(i))))
      return emitOpError("has an entry outside its result's range");
  }
  return success();
}

LogicalResult PickOp::verify() {
  size_t size = typeOf(getSelector()).size();
  if (getStepOf() == "full-domain-pubmux" && getNumResults() == 1 && getEntries().size() < size &&
      size <= 2 * getEntries().size())
    return success();
  if (getNumResults() == 0 || getEntries().size() != size * getNumResults())
    return emitOpError("needs, for each result, an entry for each value of its selector");
  for (auto [i, entry] : llvm::enumerate(getEntries()))
    if (!holds(getResult(i / size), typeOf(entry).getLo(), typeOf(entry).getHi()))
      return emitOpError("has an entry outside its result's range");
  return success();
}

bool BitIndex::mayReach(int position, int span) const {
  for (size_t i = 0; i < fieldCount(); ++i) {
    auto [shift, width, lo, hi] = field(i);
    int mask = (1 << width) - 1;
    if (((position | (span - 1)) >> shift & mask) < lo || ((position & -span) >> shift & mask) > hi)
      return false;
  }
  return true;
}

LogicalResult BitsOp::verify() {
  if (getTables().size() != getNumResults() || getNumResults() == 0)
    return emitOpError("needs one table for each result, and at least one");
  for (size_t i = 0; i < getNumResults(); ++i)
    if (table(i).empty() || table(i).size() > 2 * size_t(getBoxes()) ||
        llvm::any_of(table(i), [](int entry) { return entry != 0 && entry != 1; }))
      return emitOpError("needs tables of bits, with at most two entries for each box");
  return success();
}

static LogicalResult verifyIndex(Operation *op, const BitIndex &index) {
  if (index.weights.size() != op->getNumOperands())
    return op->emitOpError("needs one weight for each bit");
  int64_t below = 0;
  for (int64_t weight : index.weights) {
    int64_t size = std::abs(weight);
    if (!llvm::isPowerOf2_64(size) || size <= std::exchange(below, size) ||
        size >> BitIndex::maxBits != 0 || ((index.base & size) != 0) != (weight < 0))
      return op->emitOpError("needs weights that each change one binary place, the lowest first");
  }
  bool isValid = index.fields.size() % 4 == 0 && index.fieldCount() > 0;
  for (size_t i = 0; isValid && i < index.fieldCount(); ++i) {
    auto [shift, width, lo, hi] = index.field(i);
    isValid = shift >= 0 && width >= 0 && shift <= BitIndex::maxBits - width && 0 <= lo && lo <= hi;
  }
  return isValid ? success()
                 : op->emitOpError("needs at least one field, and four numbers for each");
}

static LogicalResult verifyTables(auto op, size_t size) {
  if (op.getTables().size() != op.getNumResults() || op.getScales().size() != op.getNumResults())
    return op.emitOpError("needs one table and one scale for each result");
  for (auto [i, result, scale] : llvm::enumerate(op.getResults(), op.getScales())) {
    if (op.table(i).size() != size)
      return op.emitOpError("needs an entry for each index up to the last");
    auto [least, most] = std::ranges::minmax(op.table(i));
    if (!holds(result, scale * least, scale * most))
      return op.emitOpError("has an entry outside its result's range");
  }
  return success();
}

LogicalResult ReadOp::verify() {
  return failed(verifyIndex(*this, index())) ? failure() : verifyTables(*this, index().last() + 1);
}

LogicalResult ReadPublicOp::verify() {
  if (failed(verifyIndex(*this, index())))
    return failure();
  size_t count = getNumResults();
  if (getSlots().size() != count || getScales().size() != count ||
      getDigits().size() != 3 * count || llvm::any_of(llvm::seq(count), [&](size_t i) {
        return int(table(i).size()) <= index().last();
      }))
    return emitOpError("needs, for each result, a scale, a digit and a slot for each index");
  return success();
}

LogicalResult TallyOp::verify() {
  if (getDistances().size() > getBits().size() ||
      !DiagramView(getNodes(), getTurns()).isValid(getBits().size() - getDistances().size(), 1))
    return emitOpError("needs ordered nodes on its own bits, and a bit for each distance");
  if (getTables().empty() || getBase() >= table(0).size())
    return emitOpError("needs a table, with an entry at its base");
  return verifyTables(*this, table(0).size());
}

LogicalResult ReadInputOp::verify() {
  if (getDigits().size() != getNumResults() || !llvm::isPowerOf2_32(getStride()))
    return emitOpError("needs one digit for each result, and a stride that is a power of two");
  return verifyIndex(*this, index());
}

LogicalResult ChooseOp::verify() {
  if (!DiagramView(getNodes()).isValid(getBits().size(), getLeaves().size()))
    return emitOpError("needs ordered nodes on its own bits and leaves");
  for (Value leaf : getLeaves())
    if (!holds(getResult(), typeOf(leaf).getLo(), typeOf(leaf).getHi()))
      return emitOpError("has a leaf outside its result's range");
  return success();
}

LogicalResult LiftOp::verify() {
  if (int(getTable().size()) != typeOf(getSelector()).size())
    return emitOpError("needs an entry for each value of its selector");
  return success();
}

LogicalResult WideSumOp::verify() {
  if (getWeights().size() != getTerms().size() || getTerms().empty())
    return emitOpError("needs one weight for each term, and at least one");
  for (auto [term, weight] : llvm::zip(getTerms(), getWeights()))
    if (llvm::countr_zero(uint64_t(weight)) < bitsOf(term) - bitsOf(getResult()))
      return emitOpError("has a term that is finer than its result");
  return success();
}

LogicalResult ProductOp::verify() {
  if (getFactors().empty() || getFactors().size() % 2 != 0 ||
      llvm::any_of(getOperandTypes(), [&](Type type) { return type != getType(); }))
    return emitOpError("needs pairs of operands of its result's type");
  return success();
}

LogicalResult WindowOp::verify() {
  if (int(getBits()) > bitsOf(getInput()))
    return emitOpError("reads more bits than its operand has");
  return success();
}

} // namespace lutc::digit
