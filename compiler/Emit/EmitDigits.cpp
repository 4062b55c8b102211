// Writes a placed circuit as IR.
#include "compiler/Emit/EmitDigits.h"

#include "dialect/Lut/Builder.h"

#include <mlir/IR/IRMapping.h>

namespace lutc {
namespace {

using mlir::Location;
using mlir::Value;
using mlir::func::FuncOp;

/// The entries of a public table lie in slots of 32 bits that start so far apart. So any digit lies
/// within one.
constexpr int slotStride = 24;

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

/// The public operations that these fields depend on, and then the fields.
void emitPublicFunction(mlir::ModuleOp target, FuncOp source, llvm::ArrayRef<PublicField> slots) {
  llvm::DenseSet<mlir::Operation *> needed;
  for (PublicField slot : slots)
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
  llvm::SmallVector<Value> fields;
  for (PublicField slot : slots) {
    Location loc = slot.value->getLoc();
    Value shifted = integers.shr(loc, copies.lookup(slot.value->getResult(0)),
                                 integers.constant(loc, slot.shift));
    fields.push_back(integers.wrap(loc, shifted, slot.typeRange()));
  }
  finishFunction(builder, function, fields);
}

class ZoneEmitter;

/// What the zones of one entry point share.
struct EntryEmission {
  EntryEmission(mlir::MLIRContext *context, std::deque<ZoneEmitter> &zones)
      : builder(context), zones(zones) {}

  mlir::OpBuilder builder;
  std::deque<ZoneEmitter> &zones;
  llvm::DenseMap<PublicField::Key, int> slotNumbers;
  std::vector<PublicField> slots;
};

class ZoneEmitter {
public:
  ZoneEmitter(EntryEmission &entry, int number, const Circuit &circuit, const Zone &zone,
              const Placement &placement)
      : entry(entry), number(number), circuit(circuit), zone(zone), placement(placement),
        builder(entry.builder), values(circuit.nodes.size()) {}

  void emitAll() {
    while (nextStep < placement.steps.size())
      emitNext();
  }

  Value nextResult(Location ofConstants) {
    Digit digit = circuit.results[resultsTaken++];
    Location loc = digit.isConstant() ? ofConstants : locationOf(digit.node);
    Value refreshed = refreshedResults.lookup({digit.node, digit.scale});
    return refreshed ? affine(loc, refreshed, 1, digit.offset) : valueOf(loc, digit);
  }

private:
  void emitNext() { emit(placement.steps[nextStep++]); }

  /// Emits the steps that another zone is waiting for.
  Value exported(NodeId id) {
    while (!values[id])
      emitNext();
    return values[id];
  }

  template <class Op, class... Arguments>
  Op create(Arguments &&...arguments) {
    Op op = Op::create(builder, std::forward<Arguments>(arguments)...);
    digit::setZone(op, number);
    return op;
  }

  Location locationOf(NodeId id) const { return circuit.originOf(id).op->getLoc(); }

  digit::ValueType typeOf(Interval range) {
    return digit::ValueType::get(builder.getContext(), range.lo, range.hi);
  }

  Value sum(Location loc, Interval range, mlir::ValueRange terms, llvm::ArrayRef<int> weights,
            int constant, llvm::ArrayRef<int> spread = {}) {
    return create<digit::SumOp>(loc, typeOf(range), terms, weights, constant,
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

  int slotOf(PublicField field) {
    auto [place, isNew] = entry.slotNumbers.try_emplace(field.key(), entry.slots.size());
    if (isNew)
      entry.slots.push_back(field);
    return place->second;
  }

  int slotOf(const Node &node) { return slotOf(circuit.slots[node.slot()]); }

  mlir::StringAttr stepOf(const Node &node) {
    return node.stepOf ? builder.getStringAttr(nameOf(*node.stepOf)) : nullptr;
  }

  Value emitLinear(const Step &step) {
    const Node &node = circuit.nodes[step.nodes[0]];
    Location loc = locationOf(step.nodes[0]);
    digit::ValueType type = typeOf(node.range);
    switch (node.kind) {
    case Node::Kind::Input:
      return create<digit::InputOp>(loc, type, node.input().parameter, node.input().position);
    case Node::Kind::Public:
      return create<digit::PublicOp>(loc, type, slotOf(node));
    case Node::Kind::Scale: {
      Value input = valueOf(loc, node.operands[0]);
      return create<digit::ScaleOp>(loc, type, input, slotOf(circuit.nodes[node.operands[1].node]));
    }
    case Node::Kind::PublicBit:
      return create<digit::PublicBitOp>(loc, bitType(), slotOf(node));
    case Node::Kind::InputBit:
      return create<digit::InputBitOp>(loc, bitType(), node.input().parameter,
                                       node.input().position);
    default:
      return sumOf(loc, node.range, node.operands, node.constant(), step);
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
      return builder.getDenseI32ArrayAttr(circuit.nodes[id].table());
    });
    Value selector = sumOf(loc, range, first.operands, constant, step);
    define(step, create<digit::BitsOp>(loc, llvm::SmallVector<mlir::Type>(tables.size(), bitType()),
                                       selector, first.boxes(), builder.getArrayAttr(tables))
                     .getResults());
  }

  /// Entries that the index cannot reach repeat the nearest that it can.
  mlir::Attribute tableOf(const Node &entry, Interval indexes) {
    const TableBits &table = circuit.tables[entry.entryPosition()];
    EntryDigit part = entry.entryDigit();
    mlir::Attribute &known = clearTables[{entry.entryPosition(), part.shift, part.width,
                                          part.offset, entry.range.hi, indexes.lo, indexes.hi}];
    if (known)
      return known;
    if (table.isPublic())
      return known = builder.getDenseI32ArrayAttr(
                 llvm::map_to_vector(llvm::seq_inclusive(0, indexes.hi), [&](int i) {
                   return slotOf({table.publicValue(std::max(i, indexes.lo)).getDefiningOp(),
                                  unsigned(part.shift - part.shift % slotStride), 32, true});
                 }));
    std::vector<int8_t> digits(indexes.hi + 1);
    for (int i = 0; i <= indexes.hi; ++i)
      digits[i] = int8_t(std::min(table.digit(std::max(i, indexes.lo), part), entry.range.hi));
    return known = builder.getDenseI8ArrayAttr(digits);
  }

  mlir::ArrayAttr tablesOf(const Step &step, Interval indexes) {
    return builder.getArrayAttr(llvm::map_to_vector(
        step.nodes, [&](NodeId id) { return tableOf(circuit.nodes[id], indexes); }));
  }

  llvm::SmallVector<int> factorsOf(const Step &step) const {
    return llvm::to_vector(
        llvm::map_range(step.nodes, [&](NodeId id) { return placement.factors[id]; }));
  }

  llvm::SmallVector<mlir::Type> typesOf(const Step &step) {
    return llvm::map_to_vector(step.nodes, [&](NodeId id) -> mlir::Type {
      return typeOf(circuit.rangeOf({id, placement.factors[id], 0}));
    });
  }

  mlir::Operation *emitRead(const Step &step) {
    const Node &read = circuit.nodes[circuit.nodes[step.nodes[0]].selector()];
    auto [parameter, stride, index] = read.source();
    auto createRead = [&]<class Op>(const auto &...source) -> mlir::Operation * {
      return create<Op>(locationOf(step.nodes[0]), typesOf(step), valuesOfNodes(read.operands),
                        index.weights, index.base, index.fields, source...);
    };
    llvm::SmallVector<int> digits;
    if (parameter >= 0) {
      for (NodeId id : step.nodes)
        digits.push_back(circuit.nodes[id].entryPosition());
      return createRead.operator()<digit::ReadInputOp>(parameter, digits, stride);
    }
    mlir::ArrayAttr tables = tablesOf(step, {index.first(), index.last()});
    if (parameter == ReadSource::constants)
      return createRead.operator()<digit::ReadOp>(tables, factorsOf(step));
    for (NodeId id : step.nodes) {
      auto [shift, width, offset] = circuit.nodes[id].entryDigit();
      digits.append({shift % slotStride, width, offset});
    }
    return createRead.operator()<digit::ReadPublicOp>(tables, digits, factorsOf(step));
  }

  mlir::Operation *emitTally(const Step &step) {
    TallyParts parts = circuit.nodes[circuit.nodes[step.nodes[0]].selector()].tally();
    return create<digit::TallyOp>(locationOf(step.nodes[0]), typesOf(step),
                                  valuesOfNodes(parts.bits), parts.nodes, parts.turns,
                                  parts.distances, parts.base, tablesOf(step, {0, parts.size - 1}),
                                  factorsOf(step));
  }

  Value emitChoice(const Step &step) {
    NodeId id = step.nodes[0];
    Location loc = locationOf(id);
    ChoiceParts parts = circuit.nodes[id].choice();
    auto leaves = llvm::map_to_vector(
        parts.leaves, [&](Digit leaf) { return valueOf(loc, placement.factors[id] * leaf); });
    return create<digit::ChooseOp>(loc, typesOf(step)[0], valuesOfNodes(parts.bits), leaves,
                                   parts.nodes);
  }

  mlir::ResultRange lookUp(Location loc, const Step &step, NodeId selector,
                           llvm::ArrayRef<std::vector<int>> tables, mlir::StringAttr technique) {
    llvm::SmallVector<mlir::Type> types;
    llvm::SmallVector<mlir::Attribute> attributes;
    for (const std::vector<int> &table : tables) {
      types.push_back(typeOf({*llvm::min_element(table), *llvm::max_element(table)}));
      attributes.push_back(builder.getDenseI32ArrayAttr(table));
    }
    digit::LookupMethod method = step.method == Technique::Direct ? digit::LookupMethod::Direct
                                 : step.method == Technique::ManyLut
                                     ? digit::LookupMethod::ManyLut
                                     : digit::LookupMethod::MultiValue;
    auto op =
        create<digit::LookupOp>(loc, types, values[selector], builder.getArrayAttr(attributes),
                                method, nullptr, nullptr, technique);
    if (step.isFullDomain)
      op.setFold(zone.fullDomain == FullDomain::Chain ? digit::Fold::Chain : digit::Fold::Halving);
    if (step.isNarrow)
      op.setNarrow(placement.demand.narrowBoxes);
    return op.getResults();
  }

  void emitLookup(const Step &step) {
    std::vector<std::vector<int>> tables;
    for (NodeId id : step.nodes) {
      tables.push_back(circuit.nodes[id].table().vec());
      for (int &entry : tables.back())
        entry *= placement.factors[id];
    }
    const Node &first = circuit.nodes[step.nodes[0]];
    define(step, lookUp(locationOf(step.nodes[0]), step, first.selector(), tables, stepOf(first)));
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
        step.isShared ? builder.getStringAttr(nameOf(techniqueOf(zone.sharedPicks))) : nullptr;
    define(step, create<digit::PickOp>(loc, types, values[first.selector()], entries, stepOf(first),
                                       method)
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
      return create<digit::WindowOp>(loc, typeOf(node.range), operands[0], node.windowBits(),
                                     node.isInexactWindow(), stepOf(node));
    case Node::Kind::WideInput:
      return create<digit::WideInputOp>(loc, type, node.input().parameter, node.input().position);
    case Node::Kind::Lift:
      return create<digit::LiftOp>(loc, type, operands[0], node.table(), step.quietness,
                                   stepOf(node));
    case Node::Kind::WidePublic:
      return create<digit::WidePublicOp>(loc, type, slotOf(node));
    case Node::Kind::WideScale:
    case Node::Kind::Product:
      for (auto [i, operand] : llvm::enumerate(operands))
        if (operand.getType() != type)
          operand = create<digit::WideSumOp>(loc, type, operand,
                                             llvm::ArrayRef<int64_t>{scales.multiplier(id, i)}, 0);
      if (node.kind == Node::Kind::WideScale)
        return create<digit::WideScaleOp>(loc, type, operands[0], slotOf(node), node.bound());
      return create<digit::ProductOp>(loc, type, operands);
    default:
      auto weights = llvm::map_to_vector(llvm::seq(operands.size()),
                                         [&](size_t i) { return scales.multiplier(id, i); });
      return create<digit::WideSumOp>(loc, type, operands, weights,
                                      llvm::SignExtend64(node.wideConstant(), bits));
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
      return define(step, emitRead(step)->getResults());
    case Step::Kind::Tally:
      return define(step, emitTally(step)->getResults());
    case Step::Kind::Choice:
      return define(step, emitChoice(step));
    case Step::Kind::Wide:
      return define(step, emitWide(step));
    case Step::Kind::Export:
      return define(step, values[circuit.nodes[step.nodes[0]].selector()]);
    case Step::Kind::Import: {
      const Node &node = circuit.nodes[step.nodes[0]];
      Value outside = entry.zones[node.otherZone()].exported(node.exportNode());
      Value inside = create<digit::CrossOp>(locationOf(step.nodes[0]), outside.getType(), outside);
      return define(step, inside);
    }
    case Step::Kind::Refresh:
      return define(step, emitRefresh(step, step.nodes[0], 1));
    case Step::Kind::RefreshResult: {
      Digit digit = circuit.results[step.nodes[0]];
      refreshedResults[{digit.node, digit.scale}] = emitRefresh(step, digit.node, digit.scale);
    }
    }
  }

  EntryEmission &entry;
  const int number;
  const Circuit &circuit;
  const Zone &zone;
  const Placement &placement;
  mlir::OpBuilder &builder;
  size_t nextStep = 0, resultsTaken = 0;
  std::vector<Value> values;
  llvm::DenseMap<int, Value> constants;
  /// By all that `tableOf` depends on.
  std::map<std::array<int, 7>, mlir::Attribute> clearTables;
  llvm::DenseMap<std::pair<NodeId, int>, Value> refreshedResults;
};

} // namespace

mlir::OwningOpRef<mlir::ModuleOp> emitDigits(const Program &program, const Realization &realized) {
  mlir::ModuleOp source = program.module;
  source.getContext()->loadDialect<digit::DigitDialect>();
  mlir::OwningOpRef<mlir::ModuleOp> target = mlir::ModuleOp::create(source.getLoc());
  for (auto [index, entry] : llvm::enumerate(program.entries)) {
    std::deque<ZoneEmitter> zones;
    EntryEmission emission(source.getContext(), zones);
    FuncOp original = entry.function;
    FuncOp function = beginFunction(emission.builder, *target, original, original.getName());
    for (auto [number, zone, outcome] : llvm::enumerate(realized.lowered->zones, realized.outcomes))
      zones.emplace_back(emission, number, zone.circuits[index], zone.zone,
                         outcome.placements[index]);
    llvm::for_each(zones, std::mem_fn(&ZoneEmitter::emitAll));

    llvm::SmallVector<Value> results;
    for (auto [zone, count] : realized.lowered->results[index])
      for (size_t i = 0; i < count; ++i)
        results.push_back(zones[zone].nextResult(original.getLoc()));
    finishFunction(emission.builder, function, results);
    if (!emission.slots.empty())
      emitPublicFunction(*target, original, emission.slots);
  }
  return target;
}

} // namespace lutc
