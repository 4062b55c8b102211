#include "dialect/Tfhe/Builder.h"

#include "runtime/model/Json.h"

using namespace mlir;

namespace lutc::tfhe {

Builder::Builder(ModuleOp module, Interface declared)
    : module(module), interface(std::move(declared)), builder(module.getContext()) {
  declareInterface(module, interface);
  for (size_t i = 0; i < interface.keys.secrets.size(); ++i) {
    lweTypes.push_back(LweType::get(module.getContext(), secretName(i)));
    glweTypes.push_back(GlweType::get(module.getContext(), secretName(i)));
  }
}

func::FuncOp Builder::beginEntry(Location location, size_t entry) {
  const Signature &signature = interface.entries[entry].signature;
  currentEntry = entry;
  tables.clear();
  builder.setInsertionPointToEnd(module.getBody());
  function =
      func::FuncOp::create(builder, location, signature.name, builder.getFunctionType({}, {}));
  function->setAttr(signatureAttribute, builder.getStringAttr(toJson(signature)));
  builder.setInsertionPointToEnd(function.addEntryBlock());
  return function;
}

void Builder::finishEntry(ValueRange results) {
  func::ReturnOp::create(builder, function.getLoc(), results);
  function.setType(builder.getFunctionType({}, results.getTypes()));
}

Value Builder::input(Location location, unsigned parameter, unsigned digit) {
  int secret = interface.entries[currentEntry].parameters[parameter].secret;
  return InputOp::create(builder, location, lweTypes[secret], parameter, digit);
}

Value Builder::inputGlwe(Location location, unsigned parameter, unsigned polynomial) {
  int secret = interface.entries[currentEntry].parameters[parameter].secret;
  return InputGlweOp::create(builder, location, glweTypes[secret], parameter, polynomial);
}

GgswType Builder::ggswType(int key) {
  return GgswType::get(module.getContext(), secretName(interface.keys.ggsws[key].secret));
}

Value Builder::inputGgsw(Location location, unsigned parameter, unsigned digit, int key) {
  return InputGgswOp::create(builder, location, ggswType(key), parameter, digit, ggswName(key));
}

Value Builder::constant(Location location, int secret, Torus value) {
  return LinearOp::create(builder, location, lweTypes[secret], ValueRange(), ArrayRef<int64_t>(),
                          value);
}

Value Builder::linear(Location location, ValueRange inputs, ArrayRef<int64_t> weights,
                      Torus constant) {
  return LinearOp::create(builder, location, inputs.front().getType(), inputs, weights, constant);
}

Value Builder::publicValue(Location location, int secret, unsigned slot, Torus step) {
  return PublicOp::create(builder, location, lweTypes[secret], slot, step);
}

Value Builder::scale(Location location, Value input, unsigned slot, unsigned bound) {
  return ScaleOp::create(builder, location, input.getType(), input, slot, bound);
}

Value Builder::halve(Location location, Value input) {
  return HalveOp::create(builder, location, input.getType(), input);
}

Value Builder::keySwitch(Location location, Value input, int key) {
  return KeySwitchOp::create(builder, location, lweTypes[interface.keys.keySwitches[key].to], input,
                             keySwitchName(key));
}

Value Builder::table(Location location, int secret, ArrayRef<Torus> boxes, unsigned stride) {
  StringAttr name = polynomials.lookup({boxes, stride});
  if (!name) {
    OpBuilder above(function);
    auto op = PolynomialOp::create(above, location, "boxes." + std::to_string(polynomials.size()),
                                   boxes, stride);
    name = polynomials[{op.getBoxes(), stride}] = op.getSymNameAttr();
  }
  Value &value = tables[{name, secret}];
  if (!value)
    value = TableOp::create(builder, location, glweTypes[secret], FlatSymbolRefAttr::get(name));
  return value;
}

Value Builder::pack(Location location, ValueRange entries, unsigned boxes, int key) {
  return PackOp::create(builder, location, glweTypes[interface.keys.packings[key].secret], entries,
                        boxes, packingName(key));
}

Value Builder::rotate(Location location, Value selector, Value table, int key) {
  return RotateOp::create(builder, location, table.getType(), selector, table, rotationName(key));
}

Value Builder::ggsw(Location location, ValueRange levels, int key) {
  return GgswOp::create(builder, location, ggswType(key), levels, ggswName(key));
}

Value Builder::coefficients(Location location, int secret, ArrayRef<int8_t> values) {
  DenseI8ArrayAttr list = builder.getDenseI8ArrayAttr(values);
  Value &value = tables[{list, secret}];
  if (!value)
    value = CoefficientsOp::create(builder, location, glweTypes[secret], list);
  return value;
}

Value Builder::publicCoefficients(Location location, int secret, ArrayRef<int32_t> slots,
                                  ArrayRef<int32_t> digits) {
  return PublicCoefficientsOp::create(builder, location, glweTypes[secret], slots, digits);
}

Value Builder::publicBit(Location location, unsigned slot, int key) {
  return PublicBitOp::create(builder, location, ggswType(key), slot);
}

Value Builder::diagram(Location location, ValueRange bits, ValueRange leaves,
                       ArrayRef<int32_t> nodes, ArrayRef<int32_t> distances, int key,
                       ArrayRef<int32_t> turns) {
  return DiagramOp::create(builder, location, glweTypes[interface.keys.ggsws[key].secret], bits,
                           leaves, nodes, distances, ggswName(key),
                           turns.empty() ? nullptr : builder.getDenseI32ArrayAttr(turns));
}

Value Builder::product(Location location, ValueRange factors, unsigned bits, int key) {
  return ProductOp::create(builder, location, glweTypes[interface.keys.ggsws[key].secret], factors,
                           bits, ggswName(key));
}

Value Builder::extract(Location location, Value source, ArrayRef<int32_t> positions,
                       ArrayRef<int64_t> weights) {
  auto type = LweType::get(module.getContext(), secretSymbolOf(source));
  return ExtractOp::create(builder, location, type, source, positions, weights);
}

} // namespace lutc::tfhe
