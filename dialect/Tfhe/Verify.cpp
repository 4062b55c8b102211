#include "dialect/Tfhe/Names.h"
#include "dialect/Tfhe/Tfhe.h"
#include "runtime/base/Error.h"
#include "runtime/model/Json.h"

#include <bit>

using namespace mlir;

namespace lutc::tfhe {
namespace {

/// Null, after an error at `user`, unless `symbol` names a `Declaration`.
template <class Declaration>
Declaration lookUp(Operation *user, SymbolTableCollection &tables, FlatSymbolRefAttr symbol) {
  auto module = user->getParentOfType<ModuleOp>();
  auto found = module ? tables.lookupSymbolIn<Declaration>(module, symbol.getAttr()) : nullptr;
  if (!found)
    user->emitOpError() << "needs " << symbol << " to be a " << Declaration::getOperationName();
  return found;
}

/// Everything but a selector is under a secret with 64-bit words.
SecretOp lookUpRing(Operation *user, SymbolTableCollection &tables, FlatSymbolRefAttr symbol) {
  auto secret = lookUp<SecretOp>(user, tables, symbol);
  if (!secret || secret.getLog2Modulus() == 64)
    return secret;
  user->emitOpError() << "needs " << symbol << " to be a ring secret, with 64-bit words";
  return nullptr;
}

SecretOp lookUpSmall(Operation *user, SymbolTableCollection &tables, FlatSymbolRefAttr symbol) {
  auto secret = lookUp<SecretOp>(user, tables, symbol);
  if (!secret || secret.getLog2Modulus() < 64)
    return secret;
  user->emitOpError() << "needs " << symbol << " to be a small secret, with 16 or 32-bit words";
  return nullptr;
}

LogicalResult verifyGadget(Operation *op, ArrayRef<int32_t> gadget, SecretOp secret) {
  if (gadget[0] < 1 || gadget[1] < 1 || int64_t(gadget[0]) * gadget[1] > secret.getLog2Modulus())
    return op->emitOpError() << "has a gadget of " << gadget[1] << " levels of " << gadget[0]
                             << " bits, but needs from 1 to " << secret.getLog2Modulus()
                             << " bits in all";
  return success();
}

template <class Enum>
LogicalResult verifySpelling(Operation *op, StringRef name) {
  if (!spelled<Enum>(name))
    return op->emitOpError() << "does not know \"" << name << '"';
  return success();
}

LogicalResult verifyUnder(Operation *op, FlatSymbolRefAttr found, FlatSymbolRefAttr expected) {
  if (found != expected)
    return op->emitOpError() << "has a ciphertext under " << found << " where one under "
                             << expected << " is needed";
  return success();
}

LogicalResult verifyBoxesFit(Operation *op, size_t boxes, SecretOp ring) {
  if (boxes > ring.getDegree() / 2)
    return op->emitOpError() << "has " << boxes << " boxes, but degree " << ring.getDegree()
                             << " allows at most " << ring.getDegree() / 2;
  return success();
}

FlatSymbolRefAttr secretOf(Value lwe) { return cast<LweType>(lwe.getType()).getSecret(); }

/// What an entry's body may use of one parameter, or must return.
struct Port {
  FlatSymbolRefAttr secret;
  size_t digits = 0;
};

FailureOr<Port> readPort(EntryOp entry, SymbolTableCollection &tables, Attribute symbol,
                         const Shape &shape, bool isPublic) {
  auto encoding = lookUp<EncodingOp>(entry, tables, cast<FlatSymbolRefAttr>(symbol));
  if (!encoding)
    return failure();
  if (isPublic)
    return Port{};
  if (!lookUpRing(encoding, tables, encoding.getSecretAttr()))
    return failure();
  int digitBits = encoding.getDigitBits(), phaseBits = encoding.getPhaseBits();
  if (digitBits < 1 || phaseBits < digitBits || phaseBits > 63)
    return encoding.emitOpError("needs 1 <= digit_bits <= phase_bits <= 63");
  return Port{encoding.getSecretAttr(), digitCount(shape, {.digitBits = digitBits})};
}

LogicalResult verifySlot(Operation *op, unsigned slot, func::FuncOp publicFunction) {
  unsigned count = publicFunction ? publicFunction.getNumResults() : 0;
  if (slot >= count)
    return op->emitOpError() << "reads public slot " << slot << ", but there are " << count;
  return success();
}

LogicalResult verifyInput(InputOp input, ArrayRef<Port> parameters) {
  if (input.getParameter() >= parameters.size() ||
      input.getDigit() >= parameters[input.getParameter()].digits)
    return input.emitOpError("reads a digit that no encrypted parameter has");
  return verifyUnder(input, secretOf(input), parameters[input.getParameter()].secret);
}

LogicalResult verifyBody(func::FuncOp function, SymbolTableCollection &tables,
                         ArrayRef<Port> parameters) {
  auto publicFunction = tables.lookupSymbolIn<func::FuncOp>(
      function->getParentOp(),
      StringAttr::get(function.getContext(), publicFunctionName(function.getName())));
  for (Operation &op : function.front().without_terminator()) {
    if (!isa_and_present<TfheDialect>(op.getDialect()))
      return op.emitOpError("cannot be part of an entry at the tfhe level");
    if (isa<LinearOp, PublicOp>(op) && !lookUpRing(&op, tables, secretOf(op.getResult(0))))
      return failure();
    if (auto input = dyn_cast<InputOp>(op); input && failed(verifyInput(input, parameters)))
      return failure();
    if (auto value = dyn_cast<PublicOp>(op);
        value && failed(verifySlot(value, value.getSlot(), publicFunction)))
      return failure();
    if (auto scale = dyn_cast<ScaleOp>(op);
        scale && failed(verifySlot(scale, scale.getSlot(), publicFunction)))
      return failure();
  }
  return success();
}

} // namespace

LogicalResult TfheDialect::verifyOperationAttribute(Operation *op, NamedAttribute attribute) {
  if (attribute.getName() != composableAttribute || !isa<ModuleOp>(op))
    return op->emitOpError() << "cannot have the attribute " << attribute.getName();
  return success();
}

LogicalResult SecretOp::verify() {
  if (!std::has_single_bit(getDegree()))
    return emitOpError("needs a degree that is a power of two");
  if (!llvm::is_contained({16U, 32U, 64U}, getLog2Modulus()))
    return emitOpError("needs words of 16, 32 or 64 bits");
  return verifySpelling<Distribution>(*this, getDistribution());
}

LogicalResult KeySwitchKeyOp::verifySymbolUses(SymbolTableCollection &tables) {
  if (!lookUpRing(*this, tables, getFromAttr()))
    return failure();
  SecretOp to = lookUpSmall(*this, tables, getToAttr());
  return success(to && succeeded(verifyGadget(*this, getGadget(), to)));
}

LogicalResult RotationKeyOp::verifySymbolUses(SymbolTableCollection &tables) {
  if (!lookUpSmall(*this, tables, getFromAttr()))
    return failure();
  SecretOp to = lookUpRing(*this, tables, getToAttr());
  return success(to && succeeded(verifySpelling<RotationKind>(*this, getKind())) &&
                 succeeded(verifySpelling<RingBackend>(*this, getBackend())) &&
                 succeeded(verifyGadget(*this, getMaskGadget(), to)) &&
                 succeeded(verifyGadget(*this, getBodyGadget(), to)));
}

LogicalResult PackingKeyOp::verifySymbolUses(SymbolTableCollection &tables) {
  SecretOp secret = lookUpRing(*this, tables, getSecretAttr());
  if (!secret || failed(verifySpelling<PackingKind>(*this, getKind())))
    return failure();
  if (spelled<PackingKind>(getKind()) == PackingKind::Trace) {
    if (getBoxes() != 0)
      return emitOpError("fits any number of boxes, so it cannot name one");
  } else if (!std::has_single_bit(getBoxes())) {
    return emitOpError("needs a number of boxes that is a power of two");
  }
  return success(succeeded(verifySpelling<RingBackend>(*this, getBackend())) &&
                 succeeded(verifyGadget(*this, getGadget(), secret)) &&
                 succeeded(verifyBoxesFit(*this, getBoxes(), secret)));
}

LogicalResult EncodingOp::verifySymbolUses(SymbolTableCollection &tables) {
  return success(lookUp<SecretOp>(*this, tables, getSecretAttr()) != nullptr);
}

LogicalResult EntryOp::verifySymbolUses(SymbolTableCollection &tables) {
  auto function = lookUp<func::FuncOp>(*this, tables, getFunctionAttr());
  if (!function)
    return failure();
  auto json = function->getAttrOfType<StringAttr>(signatureAttribute);
  if (!json || function.getNumArguments() != 0 || !function.getBody().hasOneBlock())
    return function.emitOpError("needs a signature, no arguments and one block to be an entry");
  Signature signature;
  try {
    signature = signatureFromJson(json.getValue());
  } catch (const Error &error) {
    return function.emitOpError() << "has a bad signature: " << error.what();
  }
  if (getParameterEncodings().size() != signature.parameters.size())
    return emitOpError() << "needs an encoding for each of " << signature.parameters.size()
                         << " parameters";

  SmallVector<Port> parameters;
  for (auto [symbol, parameter] : llvm::zip(getParameterEncodings(), signature.parameters)) {
    FailureOr<Port> port = readPort(*this, tables, symbol, parameter.shape, parameter.isPublic);
    if (failed(port))
      return failure();
    parameters.push_back(*port);
  }
  FailureOr<Port> result =
      readPort(*this, tables, getResultEncodingAttr(), signature.result, false);
  if (failed(result))
    return failure();
  Type digit = LweType::get(getContext(), result->secret);
  if (function.getNumResults() != result->digits ||
      llvm::any_of(function.getResultTypes(), [&](Type type) { return type != digit; }))
    return function.emitOpError() << "must return " << result->digits << " of " << digit;
  return verifyBody(function, tables, parameters);
}

LogicalResult PolynomialOp::verify() {
  if (!std::has_single_bit(getValues().size()))
    return emitOpError("needs a number of boxes that is a power of two");
  return success();
}

LogicalResult LinearOp::verify() {
  if (getWeights().size() != getInputs().size())
    return emitOpError("needs one weight for each operand");
  for (Value input : getInputs())
    if (failed(verifyUnder(*this, secretOf(input), getType().getSecret())))
      return failure();
  return success();
}

LogicalResult KeySwitchOp::verify() {
  if (!llvm::all_of((*this)->getUsers(), llvm::IsaPred<RotateOp>))
    return emitOpError("can only be the selector of a rotation");
  return success();
}

LogicalResult KeySwitchOp::verifySymbolUses(SymbolTableCollection &tables) {
  auto key = lookUp<KeySwitchKeyOp>(*this, tables, getKeyAttr());
  return success(key && succeeded(verifyUnder(*this, secretOf(getInput()), key.getFromAttr())) &&
                 succeeded(verifyUnder(*this, getType().getSecret(), key.getToAttr())));
}

LogicalResult TableOp::verifySymbolUses(SymbolTableCollection &tables) {
  auto polynomial = lookUp<PolynomialOp>(*this, tables, getPolynomialAttr());
  if (!polynomial)
    return failure();
  SecretOp ring = lookUpRing(*this, tables, getType().getSecret());
  return success(ring && succeeded(verifyBoxesFit(*this, polynomial.getValues().size(), ring)));
}

LogicalResult PackOp::verify() {
  if (!std::has_single_bit(getBoxes()))
    return emitOpError("needs a number of boxes that is a power of two");
  if (getEntries().size() > getBoxes())
    return emitOpError() << "has " << getEntries().size() << " entries for " << getBoxes()
                         << " boxes";
  for (Value entry : getEntries())
    if (failed(verifyUnder(*this, secretOf(entry), getType().getSecret())))
      return failure();
  return success();
}

LogicalResult PackOp::verifySymbolUses(SymbolTableCollection &tables) {
  auto key = lookUp<PackingKeyOp>(*this, tables, getKeyAttr());
  if (!key || failed(verifyUnder(*this, getType().getSecret(), key.getSecretAttr())))
    return failure();
  if (key.getBoxes() != 0 && key.getBoxes() != getBoxes())
    return emitOpError() << "has " << getBoxes() << " boxes, but its key is made for "
                         << key.getBoxes();
  SecretOp ring = lookUpRing(*this, tables, key.getSecretAttr());
  return success(ring && succeeded(verifyBoxesFit(*this, getBoxes(), ring)));
}

LogicalResult RotateOp::verify() {
  if (!getSelector().getDefiningOp<KeySwitchOp>())
    return emitOpError("needs a selector that comes from a key switch");
  if (!isa_and_present<TableOp, PackOp>(getTable().getDefiningOp()))
    return emitOpError("needs a clear or a packed table");
  return success();
}

LogicalResult RotateOp::verifySymbolUses(SymbolTableCollection &tables) {
  auto key = lookUp<RotationKeyOp>(*this, tables, getKeyAttr());
  return success(key && succeeded(verifyUnder(*this, secretOf(getSelector()), key.getFromAttr())) &&
                 succeeded(verifyUnder(*this, getType().getSecret(), key.getToAttr())));
}

LogicalResult ExtractOp::verify() {
  if (!getRotation().getDefiningOp<RotateOp>())
    return emitOpError("needs the result of a rotation");
  if (getPositions().size() != getWeights().size())
    return emitOpError("needs one weight for each position");
  return success();
}

LogicalResult ExtractOp::verifySymbolUses(SymbolTableCollection &tables) {
  SecretOp ring = lookUpRing(*this, tables, getType().getSecret());
  if (!ring)
    return failure();
  for (int32_t position : getPositions())
    if (static_cast<uint32_t>(position) >= ring.getDegree())
      return emitOpError() << "reads coefficient " << position << " of " << ring.getDegree();
  return success();
}

} // namespace lutc::tfhe
