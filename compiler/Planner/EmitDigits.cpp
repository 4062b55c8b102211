// Writes a placed circuit as IR.
#include "compiler/Planner/EmitDigits.h"

#include "dialect/Lut/Builder.h"

#include <mlir/IR/IRMapping.h>

namespace lutc {
namespace {

using mlir::Location;
using mlir::Value;
using mlir::func::FuncOp;

FuncOp beginFunction(mlir::OpBuilder &builder, mlir::ModuleOp module, FuncOp source,
                     llvm::StringRef name) {
  builder.setInsertionPointToEnd(module.getBody());
  auto function = FuncOp::create(builder, source.getLoc(), name, builder.getFunctionType({}, {}));
  function->setAttr(lut::signatureAttrName, source->getAttr(lut::signatureAttrName));
  builder.setInsertionPointToEnd(function.addEntryBlock());
  return function;
}

void finishFunction(mlir::OpBuilder &builder, FuncOp function, mlir::ValueRange results) {
  mlir::func::ReturnOp::create(builder, function.getLoc(), results);
  function.setType(builder.getFunctionType({}, results.getTypes()));
}

/// The public operations that these bits depend on, and then the bits.
void emitPublicFunction(mlir::ModuleOp target, FuncOp source, llvm::ArrayRef<PublicBit> slots) {
  llvm::DenseSet<mlir::Operation *> needed;
  for (PublicBit slot : slots)
    needed.insert(slot.value);
  for (mlir::Operation &op : llvm::reverse(source.front()))
    if (needed.contains(&op))
      for (Value operand : op.getOperands())
        needed.insert(operand.getDefiningOp());

  mlir::OpBuilder builder(target.getContext());
  FuncOp function = beginFunction(builder, target, source, source.getName().str() + ".public");
  function->setAttr(lut::publicOfAttrName, mlir::SymbolRefAttr::get(source));
  mlir::SymbolTable sourceSymbols(source->getParentOp()), targetSymbols(target);
  mlir::IRMapping copies;
  for (mlir::Operation &op : source.front()) {
    if (!needed.contains(&op))
      continue;
    builder.clone(op, copies);
    if (auto lookup = llvm::dyn_cast<lut::LookupOp>(op);
        lookup && !targetSymbols.lookup(lookup.getTable()))
      targetSymbols.insert(lut::tableOf(lookup, sourceSymbols)->clone());
  }

  lut::Builder integers(builder, target);
  llvm::SmallVector<Value> bits;
  for (auto [op, bit] : slots) {
    Location loc = op->getLoc();
    Value shifted = integers.shr(loc, copies.lookup(op->getResult(0)), integers.constant(loc, bit));
    bits.push_back(integers.wrap(loc, shifted, {0, 1}));
  }
  finishFunction(builder, function, bits);
}

class Emitter {
public:
  Emitter(mlir::ModuleOp target, FuncOp source, const Circuit &circuit,
          const Configuration &configuration, const Placement &placement)
      : target(target), source(source), circuit(circuit), configuration(configuration),
        placement(placement), builder(target.getContext()), values(circuit.nodes.size()) {}

  void run() {
    FuncOp function = beginFunction(builder, target, source, source.getName());
    for (const Step &step : placement.steps)
      emit(step);
    llvm::SmallVector<Value> results;
    for (Digit digit : circuit.results) {
      Location loc = digit.isConstant() ? source.getLoc() : locationOf(digit.node);
      Value refreshed = refreshedResults.lookup({digit.node, digit.scale});
      results.push_back(refreshed ? affine(loc, refreshed, 1, digit.offset) : valueOf(loc, digit));
    }
    finishFunction(builder, function, results);
    if (!slots.empty())
      emitPublicFunction(target, source, slots);
  }

private:
  Location locationOf(NodeId id) const { return circuit.nodes[id].origin->getLoc(); }

  digit::ValueType typeOf(Interval range) {
    return digit::ValueType::get(builder.getContext(), range.lo, range.hi);
  }

  Value sum(Location loc, Interval range, mlir::ValueRange terms, llvm::ArrayRef<int> weights,
            int constant, llvm::ArrayRef<int> spread = {}) {
    return digit::SumOp::create(builder, loc, typeOf(range), terms, weights, constant,
                                spread.empty() ? nullptr : builder.getDenseI32ArrayAttr(spread));
  }

  Value affine(Location loc, Value value, int weight, int constant) {
    if (weight == 1 && constant == 0)
      return value;
    int a = weight * digit::typeOf(value).getLo(), b = weight * digit::typeOf(value).getHi();
    return sum(loc, {std::min(a, b) + constant, std::max(a, b) + constant}, value, weight,
               constant);
  }

  int weightOf(Digit digit) const { return digit.scale / placement.factors[digit.node]; }

  Value valueOf(Location loc, Digit digit) {
    if (!digit.isConstant())
      return affine(loc, values[digit.node], weightOf(digit), digit.offset);
    Value &constant = constants[digit.offset];
    if (!constant)
      constant = sum(loc, circuit.rangeOf(digit), {}, {}, digit.offset);
    return constant;
  }

  int slotOf(const Node &publicNode) {
    auto [place, isNew] = slotNumbers.try_emplace(publicNode.numbers[0], slots.size());
    if (isNew)
      slots.push_back(circuit.slots[publicNode.numbers[0]]);
    return place->second;
  }

  mlir::StringAttr roleOf(const Node &node) {
    if (node.role == Role::None)
      return nullptr;
    return builder.getStringAttr(nameOf(techniqueOf(node.role)));
  }

  Value emitLinear(const Step &step) {
    const Node &node = circuit.nodes[step.nodes[0]];
    Location loc = locationOf(step.nodes[0]);
    digit::ValueType type = typeOf(node.range);
    switch (node.kind) {
    case Node::Kind::Input:
      return digit::InputOp::create(builder, loc, type, node.numbers[0], node.numbers[1]);
    case Node::Kind::Public:
      return digit::PublicOp::create(builder, loc, type, slotOf(node));
    case Node::Kind::Scale: {
      Value input = valueOf(loc, node.operands[0]);
      return digit::ScaleOp::create(builder, loc, type, input,
                                    slotOf(circuit.nodes[node.operands[1].node]));
    }
    case Node::Kind::InputBit:
      return digit::InputBitOp::create(builder, loc, bitType(), node.numbers[0], node.numbers[1]);
    default:
      return sumOf(loc, node.range, node.operands, node.numbers[0], step);
    }
  }

  Value sumOf(Location loc, Interval range, llvm::ArrayRef<Digit> terms, int constant,
              const Step &step) {
    return sum(loc, range, valuesOfNodes(terms),
               llvm::map_to_vector(terms, [&](Digit term) { return weightOf(term); }), constant,
               step.spread);
  }

  llvm::SmallVector<Value> valuesOfNodes(llvm::ArrayRef<Digit> digits) const {
    return llvm::map_to_vector(digits, [&](Digit digit) { return values[digit.node]; });
  }

  mlir::Type bitType() { return digit::BitType::get(builder.getContext()); }

  void emitBits(const Step &step) {
    const Node &first = circuit.nodes[step.nodes[0]];
    Location loc = locationOf(step.nodes[0]);
    Interval range;
    int constant = 0;
    for (Digit term : first.operands) {
      range = {range.lo + circuit.rangeOf(term).lo, range.hi + circuit.rangeOf(term).hi};
      constant += term.offset;
    }
    auto tables = llvm::map_to_vector(step.nodes, [&](NodeId id) -> mlir::Attribute {
      return builder.getDenseI32ArrayAttr(circuit.nodes[id].numbers.drop_front());
    });
    Value selector = sumOf(loc, range, first.operands, constant, step);
    define(step, digit::BitsOp::create(builder, loc,
                                       llvm::SmallVector<mlir::Type>(tables.size(), bitType()),
                                       selector, first.numbers[0], builder.getArrayAttr(tables))
                     .getResults());
  }

  /// Entries that the index cannot reach repeat the nearest that it can.
  mlir::Attribute tableOf(const Node &entry, const digit::BitIndex &index) {
    const TableBits &table = circuit.tables[entry.numbers[0]];
    EntryDigit part{entry.numbers[1], entry.numbers[2], entry.numbers[3]};
    std::vector<int8_t> digits(index.last() + 1);
    for (int i = 0; i <= index.last(); ++i)
      digits[i] = int8_t(std::min(table.digit(std::max(i, index.first()), part), entry.range.hi));
    return builder.getDenseI8ArrayAttr(digits);
  }

  void emitRead(const Step &step) {
    const Node &read = circuit.nodes[circuit.nodes[step.nodes[0]].selector()];
    ReadNumbers numbers(read);
    const digit::BitIndex &index = numbers.index;
    llvm::SmallVector<mlir::Type> types;
    llvm::SmallVector<mlir::Attribute> tables;
    llvm::SmallVector<int> scales, digits;
    for (NodeId id : step.nodes) {
      scales.push_back(placement.factors[id]);
      types.push_back(typeOf(circuit.rangeOf({id, scales.back(), 0})));
      if (numbers.isClear())
        tables.push_back(tableOf(circuit.nodes[id], index));
      else
        digits.push_back(circuit.nodes[id].numbers[0]);
    }
    Location loc = locationOf(step.nodes[0]);
    llvm::SmallVector<Value> bits = valuesOfNodes(read.operands);
    mlir::Operation *op =
        numbers.isClear()
            ? digit::ReadOp::create(builder, loc, types, bits, index.weights, index.base,
                                    index.fields, builder.getArrayAttr(tables), scales)
                  .getOperation()
            : digit::ReadInputOp::create(builder, loc, types, bits, index.weights, index.base,
                                         index.fields, numbers.parameter, digits, numbers.stride);
    define(step, op->getResults());
  }

  Value emitChoice(NodeId id) {
    Location loc = locationOf(id);
    ChoiceParts parts(circuit.nodes[id]);
    auto leaves = llvm::map_to_vector(parts.leaves, [&](Digit leaf) { return valueOf(loc, leaf); });
    return digit::ChooseOp::create(builder, loc, typeOf(circuit.nodes[id].range),
                                   valuesOfNodes(parts.bits), leaves, parts.nodes);
  }

  mlir::ResultRange lookUp(Location loc, const Step &step, NodeId selector,
                           llvm::ArrayRef<std::vector<int>> tables, mlir::StringAttr role) {
    llvm::SmallVector<mlir::Type> types;
    llvm::SmallVector<mlir::Attribute> attributes;
    for (const std::vector<int> &table : tables) {
      types.push_back(typeOf({*llvm::min_element(table), *llvm::max_element(table)}));
      attributes.push_back(builder.getDenseI32ArrayAttr(table));
    }
    auto op = digit::LookupOp::create(
        builder, loc, types, values[selector], builder.getArrayAttr(attributes),
        builder.getStringAttr(nameOf(step.method)), nullptr, nullptr, role);
    if (step.isFullDomain)
      op.setFullDomain(nameOf(techniqueOf(configuration.fullDomain)));
    if (step.isNarrow)
      op.setNarrow(placement.demand.narrowBoxes);
    return op.getResults();
  }

  void emitLookup(const Step &step) {
    std::vector<std::vector<int>> tables;
    for (NodeId id : step.nodes) {
      tables.push_back(circuit.nodes[id].numbers.vec());
      for (int &entry : tables.back())
        entry *= placement.factors[id];
    }
    const Node &first = circuit.nodes[step.nodes[0]];
    define(step, lookUp(locationOf(step.nodes[0]), step, first.selector(), tables, roleOf(first)));
  }

  Value emitRefresh(const Step &step, NodeId id, int scale) {
    std::vector<int> table;
    for (int value = circuit.nodes[id].range.lo; value <= circuit.nodes[id].range.hi; ++value)
      table.push_back(scale * value);
    return lookUp(locationOf(id), step, id, table, builder.getStringAttr("refresh"))[0];
  }

  void emitPick(const Step &step) {
    Location loc = locationOf(step.nodes[0]);
    llvm::SmallVector<mlir::Type> types;
    llvm::SmallVector<Value> entries;
    for (NodeId id : step.nodes) {
      types.push_back(typeOf(circuit.nodes[id].range));
      for (Digit entry : circuit.nodes[id].operands.drop_front())
        entries.push_back(valueOf(loc, entry));
    }
    const Node &first = circuit.nodes[step.nodes[0]];
    mlir::StringAttr method =
        step.isShared ? builder.getStringAttr(nameOf(techniqueOf(configuration.sharedPicks)))
                      : nullptr;
    define(step, digit::PickOp::create(builder, loc, types, values[first.selector()], entries,
                                       roleOf(first), method)
                     .getResults());
  }

  Value emitWide(const Step &step) {
    NodeId id = step.nodes[0];
    const Node &node = circuit.nodes[id];
    const WideScales &scales = *placement.scales;
    Location loc = locationOf(id);
    int bits = scales.bitsOf(id);
    auto type = digit::WideType::get(builder.getContext(), bits);
    llvm::SmallVector<Value> operands = valuesOfNodes(node.operands);
    switch (node.kind) {
    case Node::Kind::Window:
      return digit::WindowOp::create(builder, loc, typeOf(node.range), operands[0], node.numbers[0],
                                     node.isInexactWindow(), roleOf(node));
    case Node::Kind::WideInput:
      return digit::WideInputOp::create(builder, loc, type, node.numbers[0], node.numbers[1]);
    case Node::Kind::Lift:
      return digit::LiftOp::create(builder, loc, type, operands[0], node.numbers, step.quietness,
                                   roleOf(node));
    case Node::Kind::Product:
      for (auto [i, operand] : llvm::enumerate(operands))
        if (operand.getType() != type)
          operand = digit::WideSumOp::create(builder, loc, type, operand,
                                             llvm::ArrayRef<int64_t>{scales.multiplier(id, i)}, 0);
      return digit::ProductOp::create(builder, loc, type, operands);
    default:
      auto weights = llvm::map_to_vector(llvm::seq(operands.size()),
                                         [&](size_t i) { return scales.multiplier(id, i); });
      return digit::WideSumOp::create(builder, loc, type, operands, weights,
                                      llvm::SignExtend64(node.wideNumber(0), bits));
    }
  }

  void define(const Step &step, mlir::ValueRange results) {
    for (auto [id, result] : llvm::zip_equal(step.nodes, results))
      values[id] = result;
  }

  void emit(const Step &step) {
    switch (step.kind) {
    case Step::Kind::Linear:
      return define(step, emitLinear(step));
    case Step::Kind::Lookup:
      return emitLookup(step);
    case Step::Kind::Pick:
      return emitPick(step);
    case Step::Kind::Bits:
      return emitBits(step);
    case Step::Kind::Read:
      return emitRead(step);
    case Step::Kind::Choice:
      return define(step, emitChoice(step.nodes[0]));
    case Step::Kind::Wide:
      return define(step, emitWide(step));
    case Step::Kind::Refresh:
      return define(step, emitRefresh(step, step.nodes[0], 1));
    case Step::Kind::RefreshResult: {
      Digit digit = circuit.results[step.nodes[0]];
      refreshedResults[{digit.node, digit.scale}] = emitRefresh(step, digit.node, digit.scale);
    }
    }
  }

  mlir::ModuleOp target;
  FuncOp source;
  const Circuit &circuit;
  const Configuration &configuration;
  const Placement &placement;
  mlir::OpBuilder builder;
  std::vector<Value> values;
  llvm::DenseMap<int, Value> constants;
  llvm::DenseMap<std::pair<NodeId, int>, Value> refreshedResults;
  llvm::DenseMap<int, int> slotNumbers;
  std::vector<PublicBit> slots;
};

} // namespace

void emitDigits(mlir::ModuleOp target, FuncOp source, const Circuit &circuit,
                const Configuration &configuration, const Placement &placement) {
  target.getContext()->loadDialect<digit::DigitDialect>();
  Emitter(target, source, circuit, configuration, placement).run();
}

} // namespace lutc
