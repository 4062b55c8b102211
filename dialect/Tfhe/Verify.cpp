#include "dialect/Tfhe/Names.h"
#include "dialect/Tfhe/Tfhe.h"
#include "runtime/base/Error.h"
#include "runtime/model/Columns.h"
#include "runtime/model/Json.h"

#include <llvm/ADT/TypeSwitch.h>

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

/// Null, after an error, unless every ciphertext of the operation is under the key's secret.
template <class Op>
GgswKeyOp lookUpGgswKey(Op op, SymbolTableCollection &tables) {
  auto key = lookUp<GgswKeyOp>(op, tables, op.getKeyAttr());
  for (Value value : llvm::concat<Value>(op->getOperands(), op->getResults()))
    if (key && failed(verifyUnder(op, secretSymbolOf(value), key.getSecretAttr())))
      return nullptr;
  return key;
}

/// What an entry's body may use of one parameter, or must return.
struct Port {
  FlatSymbolRefAttr secret;
  size_t phases = 0, degree = 1;
  Encoding encoding;
};

FailureOr<Port> readPort(EntryOp entry, SymbolTableCollection &tables, Attribute symbol,
                         const Shape &shape, bool isPublic) {
  auto encoding = lookUp<EncodingOp>(entry, tables, cast<FlatSymbolRefAttr>(symbol));
  if (!encoding)
    return failure();
  if (isPublic)
    return Port{};
  SecretOp ring = lookUpRing(encoding, tables, encoding.getSecretAttr());
  if (!ring || failed(encoding.verifySymbolUses(tables)))
    return failure();
  Encoding read = encoding.toEncoding(0);
  if (read.digitBits < 1 || read.phaseBits < read.digitBits || read.phaseBits > 63)
    return encoding.emitOpError("needs 1 <= digit_bits <= phase_bits <= 63");
  try {
    return Port{encoding.getSecretAttr(), phaseCount(shape, read), ring.getDegree(), read};
  } catch (const Error &error) {
    return encoding.emitOpError(error.what());
  }
}

LogicalResult verifyResult(EntryOp entry, SymbolTableCollection &tables, func::FuncOp function,
                           const Shape &shape) {
  ArrayAttr symbols = entry.getResultEncodings();
  if (!suitsResult(shape, symbols.size()))
    return entry.emitOpError(
        "needs one encoding for its result, or one for each member of a tuple");
  SmallVector<Type> digits;
  std::string wanted;
  llvm::raw_string_ostream words(wanted);
  for (auto [i, symbol] : llvm::enumerate(symbols)) {
    FailureOr<Port> port =
        readPort(entry, tables, symbol, symbols.size() == 1 ? shape : shape.members[i], false);
    if (failed(port))
      return failure();
    if (port->encoding.form != Form::Lwe)
      return entry.emitOpError("needs its result to be LWE ciphertexts");
    Type digit = LweType::get(entry.getContext(), port->secret);
    digits.append(std::min<size_t>(port->phases, function.getNumResults() + 1), digit);
    words << (i ? ", then " : "") << port->phases << " of '" << digit << "'";
  }
  if (function.getResultTypes() != ArrayRef(digits))
    return function.emitOpError() << "must return " << wanted;
  return success();
}

SmallVector<int32_t, 1> slotsOf(Operation *op) {
  using Slots = SmallVector<int32_t, 1>;
  return llvm::TypeSwitch<Operation *, Slots>(op)
      .Case<PublicOp, ScaleOp, PublicBitOp>([](auto one) { return Slots{int32_t(one.getSlot())}; })
      .Case([](PublicCoefficientsOp table) { return Slots(table.getSlots()); })
      .Default(Slots());
}

LogicalResult verifySlot(Operation *op, unsigned slot, func::FuncOp publicFunction) {
  unsigned count = publicFunction ? publicFunction.getNumResults() : 0;
  if (slot >= count)
    return op->emitOpError() << "reads public slot " << slot << ", but there are " << count;
  return success();
}

LogicalResult verifyInput(Operation *op, SymbolTableCollection &tables, ArrayRef<Port> parameters) {
  auto verify = [&](size_t parameter, size_t position, std::initializer_list<Form> forms) {
    const Port *port = parameter < parameters.size() ? &parameters[parameter] : nullptr;
    if (!port || position * (isa<InputGlweOp>(op) ? port->degree : 1) >= port->phases)
      return LogicalResult(op->emitOpError("reads a digit that no encrypted parameter has"));
    if (!llvm::is_contained(forms, port->encoding.form))
      return LogicalResult(op->emitOpError() << "cannot read a parameter in the form \""
                                             << nameOf(port->encoding.form) << '"');
    return verifyUnder(op, secretSymbolOf(op->getResult(0)), port->secret);
  };
  if (auto input = dyn_cast<InputOp>(op))
    return verify(input.getParameter(), input.getDigit(),
                  {Form::Lwe, Form::GlwePacked, Form::GgswPacked, Form::GgswLevels});
  if (auto input = dyn_cast<InputGlweOp>(op))
    return verify(input.getParameter(), input.getPolynomial(), {Form::GlwePacked});
  auto input = cast<InputGgswOp>(op);
  GgswKeyOp key = lookUpGgswKey(input, tables);
  if (!key || failed(verify(input.getParameter(), input.getDigit(), {Form::Ggsw})))
    return failure();
  if (parameters[input.getParameter()].encoding.gadget !=
      Gadget{key.getGadget()[0], key.getGadget()[1]})
    return input.emitOpError("needs its parameter to have the gadget of its key");
  return success();
}

LogicalResult verifyBody(func::FuncOp function, SymbolTableCollection &tables,
                         ArrayRef<Port> parameters) {
  auto publicFunction = tables.lookupSymbolIn<func::FuncOp>(
      function->getParentOp(),
      StringAttr::get(function.getContext(), publicFunctionName(function.getName())));
  for (Operation &op : function.front().without_terminator()) {
    if (!isa_and_present<TfheDialect>(op.getDialect()))
      return op.emitOpError("cannot be part of an entry at the tfhe level");
    if (isa<LinearOp, PublicOp>(op) && !lookUpRing(&op, tables, secretSymbolOf(op.getResult(0))))
      return failure();
    if (isa<InputOp, InputGlweOp, InputGgswOp>(op) && failed(verifyInput(&op, tables, parameters)))
      return failure();
    for (unsigned slot : slotsOf(&op))
      if (failed(verifySlot(&op, slot, publicFunction)))
        return failure();
  }
  return success();
}

} // namespace

LogicalResult TfheDialect::verifyOperationAttribute(Operation *op, NamedAttribute attribute) {
  StringAttr name = attribute.getName();
  bool isKnown = name == composableAttribute || name == publicKeyAttribute ||
                 (name == extensionsAttribute && isa<DenseI32ArrayAttr>(attribute.getValue())) ||
                 (name == sharedSecretAttribute && isa<IntegerAttr>(attribute.getValue())) ||
                 (name == exportSecretAttribute && isa<IntegerAttr>(attribute.getValue())) ||
                 (name == ckksAttribute && isa<StringAttr>(attribute.getValue())) ||
                 (name == failureAttribute && isa<FloatAttr>(attribute.getValue()));
  if (!isKnown || !isa<ModuleOp>(op))
    return op->emitOpError() << "cannot have the attribute " << name;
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
  return success(to && succeeded(verifyGadget(*this, getGadget(), to)) &&
                 succeeded(verifySpelling<KeySwitchKind>(*this, getKind().value_or("product"))));
}

LogicalResult RotationKeyOp::verifySymbolUses(SymbolTableCollection &tables) {
  if (!lookUpSmall(*this, tables, getFromAttr()))
    return failure();
  SecretOp to = lookUpRing(*this, tables, getToAttr());
  if (!to || failed(verifySpelling<RotationKind>(*this, getKind())))
    return failure();
  if (RotationParameters{.kind = *spelled<RotationKind>(getKind())}.isGinx() ==
      getWindow().has_value())
    return emitOpError("needs a window if it is unfolded or uses automorphisms, and not otherwise");
  return success((!getMonomial() || succeeded(verifyGadget(*this, *getMonomial(), to))) &&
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

LogicalResult GgswKeyOp::verifySymbolUses(SymbolTableCollection &tables) {
  SecretOp secret = lookUpRing(*this, tables, getSecretAttr());
  if (!secret || failed(verifySpelling<GgswKind>(*this, getKind())))
    return failure();
  GgswKind kind = *spelled<GgswKind>(getKind());
  return success(
      succeeded(verifySpelling<RingBackend>(*this, getBackend())) &&
      succeeded(verifyGadget(*this, getGadget(), secret)) &&
      (kind == GgswKind::Given || succeeded(verifyGadget(*this, getConversion(), secret))) &&
      (!GgswParameters{.kind = kind}.hasTrace() ||
       succeeded(verifyGadget(*this, getSchemeSwitch(), secret))));
}

LogicalResult EncodingOp::verifySymbolUses(SymbolTableCollection &tables) {
  auto secret = lookUp<SecretOp>(*this, tables, getSecretAttr());
  if (!secret || (getForm() && failed(verifySpelling<Form>(*this, *getForm()))))
    return failure();
  if (toEncoding(0).isGgsw() != (getGadget() && getDigitBits() == 1))
    return emitOpError(
        "needs a gadget and digits of one bit for the GGSW forms, and only for them");
  if (getShrunkBits() ? *getShrunkBits() < getPhaseBits() || *getShrunkBits() > 63 : getPacked())
    return emitOpError("needs from its phase's bits to 63 bits to be shrunk");
  return getGadget() ? verifyGadget(*this, *getGadget(), secret) : success();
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
  if (failed(verifyResult(*this, tables, function, signature.result)))
    return failure();
  return verifyBody(function, tables, parameters);
}

LogicalResult PolynomialOp::verify() {
  if (!std::has_single_bit(getValues().size()))
    return emitOpError("needs a number of boxes that is a power of two");
  if (getValues().size() % getStride() != 0)
    return emitOpError("needs a point for each of its tables in each box");
  return success();
}

LogicalResult LinearOp::verify() {
  if (getWeights().size() != getInputs().size())
    return emitOpError("needs one weight for each operand");
  for (Value input : getInputs())
    if (failed(verifyUnder(*this, secretSymbolOf(input), getType().getSecret())))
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
  return success(key &&
                 succeeded(verifyUnder(*this, secretSymbolOf(getInput()), key.getFromAttr())) &&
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
    if (failed(verifyUnder(*this, secretSymbolOf(entry), getType().getSecret())))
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
  return success(key &&
                 succeeded(verifyUnder(*this, secretSymbolOf(getSelector()), key.getFromAttr())) &&
                 succeeded(verifyUnder(*this, getType().getSecret(), key.getToAttr())));
}

LogicalResult InputGgswOp::verifySymbolUses(SymbolTableCollection &tables) {
  return success(lookUpGgswKey(*this, tables) != nullptr);
}

LogicalResult GgswOp::verifySymbolUses(SymbolTableCollection &tables) {
  GgswKeyOp key = lookUpGgswKey(*this, tables);
  if (!key)
    return failure();
  if (auto kind = spelled<GgswKind>(key.getKind());
      kind == GgswKind::Given || kind == GgswKind::Product)
    return emitOpError("needs a key that can make GGSW ciphertexts");
  if (int(getLevels().size()) != key.getGadget()[1])
    return emitOpError("needs an operand for each level of its key's gadget");
  return success();
}

LogicalResult CoefficientsOp::verifySymbolUses(SymbolTableCollection &tables) {
  SecretOp ring = lookUpRing(*this, tables, getType().getSecret());
  if (ring && getValues().size() > ring.getDegree())
    return emitOpError("has more coefficients than its ring");
  return success(ring != nullptr);
}

LogicalResult PublicCoefficientsOp::verify() {
  ArrayRef<int32_t> digits = getDigits();
  bool isValid =
      !digits.empty() && digits.size() % 4 == 0 && getSlots().size() % (digits.size() / 4) == 0;
  constexpr std::array limits{32U, 9U, 256U, 256U};
  for (auto [i, number] : llvm::enumerate(digits))
    isValid &= unsigned(number) < limits[i % 4];
  return isValid ? success() : emitOpError("needs equal stretches, with four small numbers each");
}

LogicalResult PublicCoefficientsOp::verifySymbolUses(SymbolTableCollection &tables) {
  SecretOp ring = lookUpRing(*this, tables, getType().getSecret());
  if (ring && getSlots().size() > ring.getDegree())
    return emitOpError("has more coefficients than its ring");
  return success(ring != nullptr);
}

PublicCoefficient PublicCoefficientsOp::at(size_t position) {
  const int32_t *digit = &getDigits()[position / (4 * getSlots().size() / getDigits().size()) * 4];
  return {uint32_t(getSlots()[position]), uint8_t(digit[0]), uint8_t(digit[1]), uint8_t(digit[2]),
          uint8_t(digit[3])};
}

LogicalResult DiagramOp::verify() {
  if (getDistances().size() > getBits().size() ||
      !view().isValid(getBits().size() - getDistances().size(), getLeaves().size()))
    return emitOpError(
        "needs ordered nodes on its own bits and leaves, and a bit for each distance");
  if (llvm::any_of(getTurningBits(), [](Value bit) { return bit.getDefiningOp<PublicBitOp>(); }))
    return emitOpError("needs an encrypted bit for each distance");
  bool hasJunk = false;
  for (Value leaf : getLeaves()) {
    hasJunk |= isa<LweType>(leaf.getType());
    if (isa<GlweType>(leaf.getType()) &&
        !isa_and_present<CoefficientsOp, PublicCoefficientsOp, InputGlweOp, DiagramOp>(
            leaf.getDefiningOp()))
      return emitOpError("needs GLWE leaves that are clear, inputs or other diagrams");
  }
  auto readsJunk = [](Operation *user) {
    auto extract = dyn_cast<ExtractOp>(user);
    return !extract || llvm::any_of(extract.getPositions(), [](int at) { return at != 0; });
  };
  if (hasJunk &&
      (!getDistances().empty() || getTurns() || llvm::any_of((*this)->getUsers(), readsJunk)))
    return emitOpError("has an LWE leaf, so only its coefficient 0 can be read");
  return success();
}

LogicalResult DiagramOp::verifySymbolUses(SymbolTableCollection &tables) {
  auto hasOtherKey = [&](Value bit) {
    Operation *source = bit.getDefiningOp();
    return !source ||
           (!isa<PublicBitOp>(source) && source->getAttr(getKeyAttrName()) != getKeyAttr());
  };
  if (llvm::any_of(getBits(), hasOtherKey))
    return emitOpError("needs bits with its own key");
  return success(lookUpGgswKey(*this, tables) != nullptr);
}

LogicalResult ProductOp::verifySymbolUses(SymbolTableCollection &tables) {
  GgswKeyOp key = lookUpGgswKey(*this, tables);
  SecretOp ring = key ? lookUpRing(*this, tables, key.getSecretAttr()) : nullptr;
  if (!ring)
    return failure();
  if (spelled<GgswKind>(key.getKind()) != GgswKind::Product)
    return emitOpError("needs a key that can make products");
  if (getFactors().size() % 2 != 0 || pairs() == 0 || pairs() > ring.getDegree() / 2)
    return emitOpError() << "needs from 1 to " << ring.getDegree() / 2 << " pairs of operands";
  return getBits() < 64 ? success() : emitOpError("needs phases of at most 63 bits");
}

LogicalResult ExtractOp::verify() {
  if (!isa_and_present<RotateOp, DiagramOp, ProductOp>(getSource().getDefiningOp()))
    return emitOpError("needs the result of a rotation, a diagram or a product");
  if (getSource().getDefiningOp<ProductOp>() && getPositions() != ArrayRef<int32_t>{0})
    return emitOpError("can read only coefficient 0 of a product");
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
