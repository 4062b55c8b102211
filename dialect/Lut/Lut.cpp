// The dialect with its type and attribute.
#include "dialect/Lut/Lut.h"

#include "dialect/Lut/Syntax.h"
#include "runtime/base/Error.h"
#include "runtime/model/Json.h"

#include <llvm/ADT/TypeSwitch.h>
#include <mlir/IR/DialectImplementation.h>

using namespace mlir;

llvm::hash_code lutc::hash_value(const Range &range) {
  auto hash = [](const BigInt &value) {
    const mp_limb_t *limbs = mpz_limbs_read(value.get_mpz_t());
    return llvm::hash_combine_range(limbs, limbs + mpz_size(value.get_mpz_t())) + sgn(value);
  };
  return llvm::hash_combine(hash(range.lo), hash(range.hi));
}

#include "dialect/Lut/LutDialect.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "dialect/Lut/LutTypes.cpp.inc"
#define GET_ATTRDEF_CLASSES
#include "dialect/Lut/LutAttrs.cpp.inc"

namespace lutc::lut {

void LutDialect::initialize() {
  addTypes<IntType>();
  addAttributes<IntegersAttr>();
  addOperations<
#define GET_OP_LIST
#include "dialect/Lut/LutOps.cpp.inc"
      >();
}

static bool consumeInteger(StringRef &text, BigInt &value) {
  text = text.ltrim();
  StringRef number = text.take_front(text.find_first_not_of("-0123456789"));
  text = text.drop_front(number.size()).ltrim();
  return value.set_str(number.str(), 10) == 0;
}

// This reads the raw text, because MLIR's lexer takes the start of `0..7` for a float.
Type LutDialect::parseType(DialectAsmParser &parser) const {
  StringRef text = parser.getFullSymbolSpec();
  Range range;
  if (text.consume_front("int<") && text.consume_back(">") && consumeInteger(text, range.lo) &&
      text.consume_front("..") && consumeInteger(text, range.hi) && range.lo <= range.hi) {
    if (text.empty())
      return IntType::get(getContext(), range, false);
    if (text.consume_front(",") && text.trim() == "public")
      return IntType::get(getContext(), range, true);
  }
  parser.emitError(parser.getNameLoc(),
                   "expected !lut.int<LO..HI> or !lut.int<LO..HI, public>, with LO <= HI");
  return {};
}

void LutDialect::printType(Type type, DialectAsmPrinter &printer) const {
  auto integer = cast<IntType>(type);
  printer << "int<" << integer.getRange().str() << (integer.isPublic() ? ", public>" : ">");
}

IntegersAttr IntegersAttr::get(MLIRContext *context, ArrayRef<BigInt> values) {
  unsigned bytesEach = 1;
  for (const BigInt &value : values)
    bytesEach = std::max(bytesEach, bitLength(value) / 8 + 1);
  std::string bytes(values.size() * bytesEach, 0);
  BigInt low;
  for (auto [index, value] : llvm::enumerate(values)) {
    mpz_fdiv_r_2exp(low.get_mpz_t(), value.get_mpz_t(), 8 * bytesEach);
    mpz_export(&bytes[index * bytesEach], nullptr, -1, 1, 0, 0, low.get_mpz_t());
  }
  return get(context, bytesEach, bytes);
}

BigInt IntegersAttr::operator[](size_t index) const {
  assert(index < size());
  StringRef bytes = getBytes().substr(index * getBytesEach(), getBytesEach());
  auto top = static_cast<int8_t>(bytes.back());
  if (bytes.size() <= sizeof(long)) {
    long value = top; // NOLINT(bugprone-signed-char-misuse): the sign is meant to extend
    for (char byte : llvm::reverse(bytes.drop_back()))
      value = value * 256 + static_cast<uint8_t>(byte);
    return value;
  }
  BigInt value;
  mpz_import(value.get_mpz_t(), bytes.size(), -1, 1, 0, 0, bytes.data());
  if (top < 0)
    value -= powerOfTwo(8 * bytes.size());
  return value;
}

Attribute IntegersAttr::parse(AsmParser &parser, Type) {
  std::vector<BigInt> values;
  if (parser.parseCommaSeparatedList(AsmParser::Delimiter::Square,
                                     [&] { return parseBigInt(parser, values.emplace_back()); }))
    return {};
  return get(parser.getContext(), values);
}

void IntegersAttr::print(AsmPrinter &printer) const {
  printer << '[';
  llvm::interleaveComma(llvm::seq(size()), printer,
                        [&](size_t index) { printer << (*this)[index].get_str(); });
  printer << ']';
}

Signature signatureOf(func::FuncOp function) {
  auto text = function->getAttrOfType<StringAttr>(signatureAttrName);
  if (!text)
    throw Error("function '" + function.getName().str() + "' has no " + signatureAttrName.str());
  return signatureFromJson(text.getValue());
}

} // namespace lutc::lut
