#include "dialect/Digit/Digit.h"

#include "runtime/base/Error.h"
#include "runtime/model/Json.h"

#include <mlir/IR/Builders.h>
#include <mlir/IR/DialectImplementation.h>

#include "dialect/Digit/DigitDialect.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "dialect/Digit/DigitTypes.cpp.inc"
#define GET_OP_CLASSES
#include "dialect/Digit/DigitOps.cpp.inc"

namespace lutc::digit {

using namespace mlir;

constexpr StringLiteral interfaceAttrName = "digit.interface";

void DigitDialect::initialize() {
  addTypes<ValueType>();
  addOperations<
#define GET_OP_LIST
#include "dialect/Digit/DigitOps.cpp.inc"
      >();
}

// MLIR's lexer would read `0..7` as a float, so the type is parsed from its text.
Type DigitDialect::parseType(DialectAsmParser &parser) const {
  StringRef text = parser.getFullSymbolSpec();
  int lo = 0, hi = 0;
  if (text.consume_front("value<") && !text.consumeInteger(10, lo) && text.consume_front("..") &&
      !text.consumeInteger(10, hi) && text == ">" && lo <= hi)
    return ValueType::get(getContext(), lo, hi);
  parser.emitError(parser.getNameLoc(), "expected !digit.value<LO..HI>, with LO <= HI");
  return {};
}

void DigitDialect::printType(Type type, DialectAsmPrinter &printer) const {
  auto value = cast<ValueType>(type);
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
    if (!lookup || lookup.getMethod() == "multi-value")
      return emitOpError("can spread only a result of a direct or many-lut lookup");
  }
  return success();
}

LogicalResult LookupOp::verify() {
  if (!llvm::is_contained<std::initializer_list<StringRef>>({"direct", "many-lut", "multi-value"},
                                                            getMethod()))
    return emitOpError("has the unknown method '") << getMethod() << "'";
  if (auto name = getFullDomain(); name && *name != "full-domain-chain" && *name != "eval-func")
    return emitOpError("has the unknown full-domain technique '") << *name << "'";
  if (getTables().size() != getNumResults() || getNumResults() == 0)
    return emitOpError("needs one table for each result, and at least one");
  if (getMethod() == "direct" && getNumResults() > 1)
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
  if (getNumResults() == 0 || getEntries().size() != size * getNumResults())
    return emitOpError("needs, for each result, an entry for each value of its selector");
  for (auto [i, entry] : llvm::enumerate(getEntries()))
    if (!holds(getResult(i / size), typeOf(entry).getLo(), typeOf(entry).getHi()))
      return emitOpError("has an entry outside its result's range");
  return success();
}

} // namespace lutc::digit
