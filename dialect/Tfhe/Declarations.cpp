// Turns an `Interface` into declarations, and back.
#include "dialect/Tfhe/Names.h"
#include "dialect/Tfhe/Tfhe.h"
#include "runtime/model/Json.h"

#include <mlir/IR/Builders.h>

using namespace mlir;

namespace lutc::tfhe {
namespace {

std::array<int32_t, 2> toArray(Gadget gadget) { return {gadget.baseLog, gadget.levels}; }
Gadget toGadget(ArrayRef<int32_t> array) { return {.baseLog = array[0], .levels = array[1]}; }

Limbs limbsOf(auto op) {
  return op.getLimbs() ? Limbs{(*op.getLimbs())[0], (*op.getLimbs())[1]} : Limbs();
}

void declareKeys(OpBuilder &builder, Location location, const KeyParameters &keys) {
  auto attributeOf = [&](Limbs limbs) {
    return limbs.isSplit() ? builder.getDenseI32ArrayAttr({limbs.count, limbs.upperBits}) : nullptr;
  };
  for (auto [i, secret] : llvm::enumerate(keys.secrets))
    SecretOp::create(builder, location, secretName(i), nameOf(secret.distribution), secret.rank,
                     secret.degree, secret.log2Modulus, APFloat(secret.log2Sigma),
                     secret.normBound ? builder.getF64FloatAttr(*secret.normBound) : nullptr);
  for (auto [i, key] : llvm::enumerate(keys.keySwitches))
    KeySwitchKeyOp::create(
        builder, location, keySwitchName(i), secretName(key.from), secretName(key.to),
        toArray(key.gadget),
        key.kind == KeySwitchKind::Product ? nullptr : builder.getStringAttr(nameOf(key.kind)));
  for (auto [i, key] : llvm::enumerate(keys.rotations))
    RotationKeyOp::create(
        builder, location, rotationName(i), secretName(key.from), secretName(key.to),
        nameOf(key.kind), nameOf(key.backend), toArray(key.mask), toArray(key.body),
        attributeOf(key.limbs),
        key.hasLargeModulus() ? builder.getI32IntegerAttr(key.log2Modulus) : nullptr,
        key.hasLargeModulus() ? builder.getF64FloatAttr(key.log2Sigma) : nullptr,
        key.window > 0 ? builder.getI32IntegerAttr(key.window) : nullptr,
        key.monomial.levels > 0 ? builder.getDenseI32ArrayAttr(toArray(key.monomial)) : nullptr);
  for (auto [i, key] : llvm::enumerate(keys.packings))
    PackingKeyOp::create(builder, location, packingName(i), secretName(key.secret),
                         nameOf(key.kind), nameOf(key.backend), toArray(key.gadget), key.boxes,
                         attributeOf(key.limbs));
  for (auto [i, key] : llvm::enumerate(keys.ggsws))
    GgswKeyOp::create(builder, location, ggswName(i), secretName(key.secret), nameOf(key.kind),
                      nameOf(key.backend), toArray(key.gadget), toArray(key.conversion),
                      toArray(key.schemeSwitch), attributeOf(key.limbs));
}

void declareEncoding(OpBuilder &builder, Location location, StringRef name,
                     const Encoding &encoding) {
  auto op =
      EncodingOp::create(builder, location, name, secretName(encoding.secret), encoding.digitBits,
                         encoding.phaseBits, APFloat(encoding.maxVariance.value), nullptr, nullptr,
                         nullptr, nullptr, encoding.shrinking.isPacked, encoding.isLasting);
  if (encoding.isShrunk())
    op.setShrunkBits(encoding.shrinking.bits);
  if (encoding.maxTail.value > 0)
    op.setMaxTail(APFloat(encoding.maxTail.value));
  if (encoding.form != Form::Lwe)
    op.setForm(nameOf(encoding.form));
  if (encoding.gadget.levels > 0)
    op.setGadget(toArray(encoding.gadget));
}

} // namespace

Encoding EncodingOp::toEncoding(int secret) {
  return {.secret = secret,
          .digitBits = static_cast<int>(getDigitBits()),
          .phaseBits = static_cast<int>(getPhaseBits()),
          .maxVariance = {getMaxVariance().convertToDouble()},
          .maxTail = {getMaxTail() ? getMaxTail()->convertToDouble() : 0},
          .form = getForm() ? *spelled<Form>(*getForm()) : Form::Lwe,
          .gadget = getGadget() ? toGadget(*getGadget()) : Gadget(),
          .shrinking = {int(getShrunkBits().value_or(0)), getPacked()},
          .isLasting = getLasting()};
}

void declareFailureBudget(ModuleOp module, double log2Failure) {
  module->setAttr(failureAttribute, mlir::Builder(module).getF64FloatAttr(log2Failure));
}

void declareInterface(ModuleOp module, const Interface &interface) {
  module.getContext()->loadDialect<TfheDialect>();
  auto builder = OpBuilder::atBlockBegin(module.getBody());
  Location location = module.getLoc();
  if (interface.composable)
    module->setAttr(composableAttribute, builder.getUnitAttr());
  if (interface.keys.hasPublicKey)
    module->setAttr(publicKeyAttribute, builder.getUnitAttr());
  if (interface.keys.sharedSecret)
    module->setAttr(sharedSecretAttribute, builder.getI32IntegerAttr(*interface.keys.sharedSecret));
  if (interface.keys.exportSecret)
    module->setAttr(exportSecretAttribute, builder.getI32IntegerAttr(*interface.keys.exportSecret));
  if (interface.ckks)
    module->setAttr(ckksAttribute, builder.getStringAttr(toJson(*interface.ckks)));
  SmallVector<int32_t> counts;
  for (auto [secrets, keySwitches, rotations, packings, ggsws] : interface.keys.extensions)
    counts.append({secrets, keySwitches, rotations, packings, ggsws});
  if (!counts.empty())
    module->setAttr(extensionsAttribute, builder.getDenseI32ArrayAttr(counts));
  if (interface.log2Failure)
    declareFailureBudget(module, *interface.log2Failure);
  declareKeys(builder, location, interface.keys);

  std::vector<Encoding> known;
  auto declare = [&](const Encoding &encoding) {
    size_t index = llvm::find(known, encoding) - known.begin();
    std::string name = "encoding." + std::to_string(index);
    if (index == known.size()) {
      known.push_back(encoding);
      declareEncoding(builder, location, name, encoding);
    }
    return FlatSymbolRefAttr::get(module.getContext(), name);
  };
  auto declareAll = [&](ArrayRef<Encoding> encodings) {
    return builder.getArrayAttr(llvm::to_vector_of<Attribute>(llvm::map_range(encodings, declare)));
  };
  for (const EntryInterface &entry : interface.entries) {
    ArrayAttr parameters = declareAll(entry.parameters), results = declareAll(entry.results);
    EntryOp::create(builder, location, entry.signature.name, parameters, results);
  }
}

Interface readInterface(ModuleOp module) { return Declarations(module).interface(); }

Declarations::Declarations(ModuleOp module) {
  KeyParameters &keys = declared.keys;
  auto add = [&](auto op, auto &list) -> auto & {
    indexes[op.getSymNameAttr()] = list.size();
    return list.emplace_back();
  };
  for (auto op : module.getOps<SecretOp>())
    add(op, keys.secrets) = {.rank = static_cast<int>(op.getRank()),
                             .degree = static_cast<int>(op.getDegree()),
                             .distribution = *spelled<Distribution>(op.getDistribution()),
                             .log2Modulus = static_cast<int>(op.getLog2Modulus()),
                             .log2Sigma = op.getLog2Sigma().convertToDouble(),
                             .normBound = llvm::transformOptional(
                                 op.getNormBound(), std::mem_fn(&APFloat::convertToDouble))};
  for (auto op : module.getOps<KeySwitchKeyOp>())
    add(op, keys.keySwitches) = {.from = indexOf(op.getFromAttr()),
                                 .to = indexOf(op.getToAttr()),
                                 .gadget = toGadget(op.getGadget()),
                                 .kind = *spelled<KeySwitchKind>(op.getKind().value_or("product"))};
  for (auto op : module.getOps<RotationKeyOp>())
    add(op, keys.rotations) = {
        .from = indexOf(op.getFromAttr()),
        .to = indexOf(op.getToAttr()),
        .kind = *spelled<RotationKind>(op.getKind()),
        .backend = *spelled<RingBackend>(op.getBackend()),
        .mask = toGadget(op.getMaskGadget()),
        .body = toGadget(op.getBodyGadget()),
        .limbs = limbsOf(op),
        .log2Modulus = int(op.getLog2Modulus().value_or(64)),
        .log2Sigma = op.getLog2Sigma() ? op.getLog2Sigma()->convertToDouble() : 0,
        .window = int(op.getWindow().value_or(0)),
        .monomial = op.getMonomial() ? toGadget(*op.getMonomial()) : Gadget()};
  for (auto op : module.getOps<PackingKeyOp>())
    add(op, keys.packings) = {.secret = indexOf(op.getSecretAttr()),
                              .backend = *spelled<RingBackend>(op.getBackend()),
                              .gadget = toGadget(op.getGadget()),
                              .kind = *spelled<PackingKind>(op.getKind()),
                              .boxes = static_cast<int>(op.getBoxes()),
                              .limbs = limbsOf(op)};
  for (auto op : module.getOps<GgswKeyOp>())
    add(op, keys.ggsws) = {.secret = indexOf(op.getSecretAttr()),
                           .kind = *spelled<GgswKind>(op.getKind()),
                           .backend = *spelled<RingBackend>(op.getBackend()),
                           .gadget = toGadget(op.getGadget()),
                           .conversion = toGadget(op.getConversion()),
                           .schemeSwitch = toGadget(op.getSchemeSwitch()),
                           .limbs = limbsOf(op)};
  std::vector<Encoding> encodings;
  for (auto op : module.getOps<EncodingOp>())
    add(op, encodings) = op.toEncoding(indexOf(op.getSecretAttr()));
  for (auto op : module.getOps<PolynomialOp>())
    polynomials[op.getSymNameAttr()] = op;

  declared.composable = module->hasAttr(composableAttribute);
  if (auto budget = module->getAttrOfType<FloatAttr>(failureAttribute))
    declared.log2Failure = budget.getValueAsDouble();
  keys.hasPublicKey = module->hasAttr(publicKeyAttribute);
  if (auto secret = module->getAttrOfType<IntegerAttr>(sharedSecretAttribute))
    keys.sharedSecret = secret.getInt();
  if (auto secret = module->getAttrOfType<IntegerAttr>(exportSecretAttribute))
    keys.exportSecret = secret.getInt();
  if (auto text = module->getAttrOfType<StringAttr>(ckksAttribute))
    declared.ckks = ckksDescriptionFromJson(text.getValue());
  if (auto counts = module->getAttrOfType<DenseI32ArrayAttr>(extensionsAttribute))
    for (ArrayRef<int32_t> rest = counts; rest.size() >= 5; rest = rest.drop_front(5))
      keys.extensions.push_back({rest[0], rest[1], rest[2], rest[3], rest[4]});
  for (auto op : module.getOps<EntryOp>()) {
    auto function = module.lookupSymbol<func::FuncOp>(op.getFunctionAttr());
    functions.push_back(function);
    publicFunctions.push_back(
        module.lookupSymbol<func::FuncOp>(publicFunctionName(op.getFunction())));
    EntryInterface &entry = declared.entries.emplace_back();
    entry.signature =
        signatureFromJson(function->getAttrOfType<StringAttr>(signatureAttribute).getValue());
    for (auto symbol : op.getParameterEncodings().getAsRange<FlatSymbolRefAttr>())
      entry.parameters.push_back(encodings[indexOf(symbol)]);
    for (auto symbol : op.getResultEncodings().getAsRange<FlatSymbolRefAttr>())
      entry.results.push_back(encodings[indexOf(symbol)]);
  }
}

int Declarations::secretOf(Value ciphertext) const { return indexOf(secretSymbolOf(ciphertext)); }

ArrayRef<Torus> Declarations::boxesOf(TableOp table) const {
  return polynomials.lookup(table.getPolynomialAttr().getAttr()).getBoxes();
}

int Declarations::boxCount(Value table) const {
  if (auto pack = table.getDefiningOp<PackOp>())
    return pack.getBoxes();
  return int(boxesOf(table.getDefiningOp<TableOp>()).size()) / strideOf(table);
}

int Declarations::strideOf(Value table) const {
  auto clear = table.getDefiningOp<TableOp>();
  return clear ? int(polynomials.lookup(clear.getPolynomialAttr().getAttr()).getStride()) : 1;
}

} // namespace lutc::tfhe
