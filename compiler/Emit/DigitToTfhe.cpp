// Each lookup method as key switches, rotations and extractions. Algorithm numbers are those of
// Guimarães, "Accelerating FHE for arbitrary computation".
#include "compiler/Emit/DigitToTfhe.h"

#include "compiler/Circuit/TestVector.h"
#include "compiler/Emit/BitsToTfhe.h"
#include "dialect/Lut/Lut.h"
#include "dialect/Tfhe/Builder.h"
#include "dialect/ValueMap.h"
#include "runtime/base/Error.h"
#include "runtime/model/Ckks.h"
#include "runtime/model/Columns.h"
#include "runtime/model/Digits.h"
#include "runtime/model/Sharing.h"

#include <deque>

namespace lutc {
namespace {

using mlir::Location;
using mlir::Value;

/// Lowers the operations of one zone of an entry point.
class ZoneLowering {
public:
  ZoneLowering(tfhe::Builder &builder, const KeyParameters &keys, const EntryInterface &entry,
               llvm::ArrayRef<ZoneKeys> zones, const ZoneKeys &zone, ValueMap<Value> &values)
      : builder(builder), entry(entry), zones(zones), zone(zone), bits(builder, keys, entry, zone),
        secret(zone.secret), degree(keys.secrets[secret].degree), boxes(zone.boxes()),
        step(Torus(1) << (64 - zone.phaseBits)), values(values) {}

  void lower(mlir::Operation *op) {
    llvm::TypeSwitch<mlir::Operation *>(op)
        .Case<digit::InputOp, digit::PublicOp, digit::ScaleOp, digit::SumOp, digit::LookupOp,
              digit::PickOp, digit::CrossOp, digit::WideInputOp, digit::WidePublicOp,
              digit::WideScaleOp, digit::LiftOp, digit::WideSumOp, digit::ProductOp,
              digit::WindowOp>([&](auto typed) { lowerOp(typed); })
        .Case<digit::InputBitOp, digit::PublicBitOp, digit::BitsOp, digit::ReadOp,
              digit::ReadInputOp, digit::ReadPublicOp, digit::TallyOp, digit::ChooseOp>(
            [&](auto typed) { lowerWithBits(typed); })
        .Default([](mlir::Operation *other) {
          throw Error("cannot lower " + other->getName().getStringRef().str());
        });
  }

  /// In the last zone. The digit comes out as a multiple of `unit`.
  Value handOver(Value digit, int digitBits, Torus unit) {
    Location loc = digit.getLoc();
    if (digit::ValueType type = digit::typeOf(digit); type.size() == 1)
      return builder.constant(loc, secret, type.getLo() * unit);
    Value &known = handovers[{digit, digitBits, unit}];
    if (!known) {
      std::vector<Torus> table(size_t(1) << digitBits);
      for (auto [value, box] : llvm::enumerate(table))
        box = value * unit;
      known = cross(loc, digit, 0, table);
    }
    return known;
  }

  /// Likewise, as one ciphertext for each leaf of a result for CKKS.
  llvm::SmallVector<Value> handOverWhole(mlir::ValueRange digits, int digitBits,
                                         const CkksValue &result) {
    DigitLayout layout = digitLayout(result.leaf.range, digitBits);
    Torus unit = Torus(1) << (64 - result.bits);
    Torus constant = BigInt(layout.offset - result.leaf.range.lo).get_si() * unit;
    llvm::SmallVector<Value> leaves;
    for (; !digits.empty(); digits = digits.drop_front(layout.count)) {
      llvm::SmallVector<Value> terms;
      for (auto [i, digit] : llvm::enumerate(digits.take_front(layout.count)))
        terms.push_back(handOver(digit, digitBits, unit << i * digitBits));
      leaves.push_back(builder.linear(digits.front().getLoc(), terms,
                                      llvm::SmallVector<int64_t>(terms.size(), 1), constant));
    }
    return leaves;
  }

private:
  /// A lookup's result as one coefficient of a rotation, plus a constant.
  struct Coefficient {
    Value rotation;
    int position = 0;
    Torus constant = 0;
  };

  llvm::SmallVector<Value> mapped(mlir::ValueRange digits) const {
    return llvm::map_to_vector(digits, [&](Value digit) { return values.at(digit); });
  }

  Value plus(Location loc, Value value, Torus constant) {
    return constant ? builder.linear(loc, value, {1}, constant) : value;
  }

  void lowerWithBits(auto op) {
    requireKey(zone.bits, "GGSW bits");
    for (auto [result, value] :
         llvm::zip_equal(op->getResults(), bits.lower(op, mapped(op->getOperands()))))
      values[result] = value;
  }

  Value scaledUp(Location loc, Value value, int shift) {
    if (shift < 0)
      throw Error("a parameter's phases are coarser than what reads them");
    return shift > 0 ? builder.linear(loc, value, {int64_t(1) << shift}) : value;
  }

  /// With phases of so many bits. One level of a GGSW bit is a digit too.
  void lowerInput(auto op, int phaseBits) {
    const Encoding &encoding = entry.parameters.at(op.getParameter());
    unsigned position = op.getDigit();
    int has = encoding.phaseBits;
    if (encoding.hasLevels()) {
      int level = std::min(encoding.levelFor(phaseBits), encoding.gadget.levels - 1);
      position = position * encoding.gadget.levels + level;
      has = (level + 1) * encoding.gadget.baseLog;
    }
    Value &known = inputs[{op.getParameter(), position}];
    if (!known)
      known = builder.input(op.getLoc(), op.getParameter(), position);
    values[op] = scaledUp(op.getLoc(), known, has - phaseBits);
  }

  void lowerOp(digit::InputOp op) { lowerInput(op, zone.phaseBits); }
  void lowerOp(digit::WideInputOp op) { lowerInput(op, digit::bitsOf(op)); }

  void lowerOp(digit::WidePublicOp op) {
    values[op] = builder.publicValue(op.getLoc(), secret, op.getSlot(),
                                     Torus(1) << (64 - digit::bitsOf(op)));
  }

  void lowerOp(digit::WideScaleOp op) {
    Value input = values.at(op.getInput());
    values[op] = builder.scale(op.getLoc(), input, op.getSlot(), op.getBound());
  }

  void lowerOp(digit::LiftOp op) {
    Location loc = op.getLoc();
    llvm::ArrayRef<int> table = op.getTable();
    std::optional<int> sum = negacyclicSum(table, boxes);
    if (!sum)
      throw Error("a lift's table is too long, and not negacyclic");
    size_t quietness = op.getQuietness();
    int key = quietness == 0                  ? zone.sets[Lookups].rotation
              : quietness < zone.lifts.size() ? zone.lifts[quietness]
                                              : noKey;
    Torus unit = Torus(1) << (64 - digit::bitsOf(op));
    Torus centre = int(table.size()) > boxes ? *sum * (unit / 2) : 0;
    std::vector<Torus> polynomial(boxes, 0);
    for (auto [box, value] : llvm::zip(polynomial, table))
      box = value * unit - centre;
    Value selector = switched(loc, op.getSelector());
    Value rotation = builder.rotate(loc, selector, builder.table(loc, secret, polynomial),
                                    requireKey(key, "a lift"));
    values[op] = plus(loc, builder.extract(loc, rotation), centre);
  }

  void lowerOp(digit::WideSumOp op) {
    values[op] = builder.linear(op.getLoc(), mapped(op.getTerms()), op.getWeights(),
                                Torus(op.getConstant()) << (64 - digit::bitsOf(op)));
  }

  void lowerOp(digit::ProductOp op) {
    Value product = builder.product(op.getLoc(), mapped(op.getFactors()), digit::bitsOf(op),
                                    requireKey(zone.products, "a tensor product"));
    values[op] = builder.extract(op.getLoc(), product);
  }

  void lowerOp(digit::WindowOp op) {
    Value input = values.at(op.getInput());
    values[op] = scaledUp(op.getLoc(), input, digit::bitsOf(op.getInput()) - int(op.getBits()));
  }

  void lowerOp(digit::PublicOp op) {
    values[op] = builder.publicValue(op.getLoc(), secret, op.getSlot(), step);
  }

  void lowerOp(digit::ScaleOp op) {
    Value input = values.at(op.getInput());
    values[op] = builder.scale(op.getLoc(), input, op.getSlot(), 1);
  }

  void lowerOp(digit::SumOp op) {
    llvm::SmallVector<Value> terms = mapped(op.getTerms());
    llvm::SmallVector<int64_t> weights(op.getWeights());
    Torus constant = op.getConstant() * step;
    for (int term : op.getSpread().value_or(llvm::ArrayRef<int>())) {
      const Coefficient &coefficient = coefficients.at(op.getOperand(term));
      constant += weights[term] * coefficient.constant;
      terms[term] = extractScaled(op.getLoc(), coefficient, std::abs(weights[term]));
      weights[term] = weights[term] < 0 ? -1 : 1;
    }
    values[op] = terms.empty() ? builder.constant(op.getLoc(), secret, constant)
                               : builder.linear(op.getLoc(), terms, weights, constant);
  }

  /// Multi-value extract (Alg. 11): the coefficients around one hold the same entry, with errors
  /// that are partly independent.
  Value extractScaled(Location loc, const Coefficient &coefficient, int factor) {
    llvm::SmallVector<int32_t> positions;
    llvm::SmallVector<int64_t> signs;
    for (int i = 0; i < factor; ++i) {
      int position = coefficient.position + i - factor / 2;
      positions.push_back(position < 0 ? position + degree : position);
      signs.push_back(position < 0 ? -1 : 1);
    }
    return builder.extract(loc, coefficient.rotation, positions, signs);
  }

  /// The selector, counted from its lowest value and times `factor`.
  Value selectorOf(Location loc, Value digit, int factor = 1) {
    Torus constant = -digit::typeOf(digit).getLo() * factor * step;
    Value value = values.at(digit);
    return factor == 1 ? plus(loc, value, constant)
                       : builder.linear(loc, value, {factor}, constant);
  }

  Value switched(Location loc, Value digit, KeyRole role = Lookups, int factor = 1) {
    Value &known = switches[{digit, factor}];
    if (!known)
      known = keySwitch(loc, selectorOf(loc, digit, factor), role);
    return known;
  }

  Value keySwitch(Location loc, Value selector, KeyRole role = Lookups) {
    return builder.keySwitch(loc, selector, requireKey(zone.sets[role].keySwitch, "a lookup"));
  }

  Value rotate(Location loc, Value selector, llvm::ArrayRef<Torus> table, KeyRole role = Lookups) {
    return builder.rotate(loc, selector, builder.table(loc, secret, table),
                          requireKey(zone.sets[role].rotation, "a lookup"));
  }

  /// Reads a table at a digit of another zone, counted from `lo` and scaled up to fill its boxes.
  Value cross(Location loc, Value digit, int lo, llvm::ArrayRef<Torus> table) {
    size_t from = digit::zoneOf(digit.getDefiningOp());
    int boxCount = int(table.size()), outside = zones[from].boxes();
    if (boxCount > std::min(boxes, outside))
      throw Error("a value that crosses between zones must fit a selector in both");
    int key = from < zone.crossings.size() ? zone.crossings[from] : noKey;
    Value selector = builder.linear(loc, values.at(digit), {outside / boxCount},
                                    -lo * ((Torus(1) << 63) / boxCount));
    selector = builder.keySwitch(loc, selector, requireKey(key, "a crossing between two zones"));
    return builder.extract(loc, rotate(loc, selector, table));
  }

  void lowerOp(digit::CrossOp op) {
    digit::ValueType type = op.getType();
    std::vector<Torus> table(std::bit_ceil(unsigned(type.size())), 0);
    for (int i = 0; i < type.size(); ++i)
      table[i] = (type.getLo() + i) * step;
    values[op] = cross(op.getLoc(), op.getInput(), type.getLo(), table);
  }

  /// `amplitude` in the lower half of the torus, and its negative in the upper.
  Value signOf(Location loc, Value selector, int boxCount, Torus amplitude) {
    return builder.extract(loc, rotate(loc, selector, std::vector<Torus>(boxCount, amplitude)));
  }

  /// Alg. 22. The upper half of the values moves down between those of the lower half, so value x
  /// lands in box 2x of 2P, and value P + x in box 2x + 1.
  Value foldByChain(Location loc, Value digit) {
    Torus half = (2 * boxes - 1) * (step / 4);
    Value sign = signOf(loc, switched(loc, digit), boxes, half);
    return keySwitch(loc, builder.linear(loc, {selectorOf(loc, digit), sign}, {1, 1}, -half));
  }

  /// Liu, Micciancio and Polyakov, "Large-Precision Homomorphic Sign Evaluation using FHEW/TFHE
  /// Bootstrapping", Alg. 3. Halving leaves a random top bit, which one rotation clears.
  Value foldByHalving(Location loc, Value digit) {
    Torus quarter = Torus(1) << 62;
    Value halved = builder.halve(loc, selectorOf(loc, digit));
    Value sign = signOf(loc, keySwitch(loc, halved), 2 * boxes, quarter);
    return keySwitch(loc, builder.linear(loc, {halved, sign}, {1, 1}, -quarter));
  }

  void lowerOp(digit::LookupOp op) {
    Location loc = op.getLoc();
    std::vector<std::vector<int>> tables(op.getNumResults());
    for (size_t i = 0; i < tables.size(); ++i)
      tables[i] = op.table(i).vec();
    KeyRole role = op.getNarrow() ? NarrowLookups : Lookups;
    int boxCount = op.getNarrow().value_or(boxes);
    if (boxCount == 0 || boxes % boxCount != 0)
      throw Error("a narrow lookup's boxes do not divide its zone's");

    Value selector;
    if (op.getFold()) {
      if (int(tables[0].size()) > 2 * boxes)
        throw Error("a selector has more values than its zone's phases");
      bool isChain = op.getFold() == digit::Fold::Chain;
      Value &folded = folds[op.getSelector()];
      if (!folded)
        folded =
            isChain ? foldByChain(loc, op.getSelector()) : foldByHalving(loc, op.getSelector());
      selector = folded;
      boxCount = 2 * boxes;
      for (std::vector<int> &table : tables)
        if (isChain)
          table = interleaveHalves(table, boxes);
    } else {
      selector = switched(loc, op.getSelector(), role, boxes / boxCount);
    }
    for (const std::vector<int> &table : tables)
      if (!negacyclicSum(table, boxCount))
        throw Error("a table is too long for its boxes, and not negacyclic");

    if (op.getMethod() == digit::LookupMethod::MultiValue)
      readShared(op, selector, tables, boxCount, role);
    else
      readSideBySide(op, selector, tables, boxCount, role);
  }

  /// One table (Alg. 7), or several in the boxes that a small selector leaves unused (Alg. 17, with
  /// the tables one after another instead of interleaved, which keeps the modulus switch fine).
  void readSideBySide(digit::LookupOp op, Value selector, llvm::ArrayRef<std::vector<int>> tables,
                      int boxCount, KeyRole role) {
    Location loc = op.getLoc();
    int size = std::min<int>(tables[0].size(), boxCount);
    if (size * int(tables.size()) > boxCount)
      throw Error("the tables of a many-lut lookup do not fit one polynomial");
    // A negacyclic table is centred, so that its upper half is the negative of its lower.
    Torus centre =
        int(tables[0].size()) > boxCount ? *negacyclicSum(tables[0], boxCount) * (step / 2) : 0;
    std::vector<Torus> polynomial(boxCount, 0);
    for (auto [i, table] : llvm::enumerate(tables))
      for (int j = 0; j < size; ++j)
        polynomial[i * size + j] = table[j] * step - centre;

    Value rotation = rotate(loc, selector, polynomial, role);
    for (auto [i, result] : llvm::enumerate(op.getResults())) {
      int32_t position = i * size * (degree / boxCount);
      coefficients[result] = {rotation, position, centre};
      values[result] = plus(loc, builder.extract(loc, rotation, {position}), centre);
    }
  }

  void readShared(digit::LookupOp op, Value selector, llvm::ArrayRef<std::vector<int>> tables,
                  int boxCount, KeyRole role) {
    Location loc = op.getLoc();
    Value rotation = rotate(loc, selector, std::vector<Torus>(boxCount, step / 2), role);
    for (auto [table, result] : llvm::zip(tables, op.getResults()))
      values[result] = readMultiValue(builder, loc, rotation, table, {boxCount, degree, 0, step});
  }

  /// One level of a tree (Alg. 9).
  void lowerOp(digit::PickOp op) {
    Location loc = op.getLoc();
    if (int(op.getEntries().size()) > boxes)
      throw Error("a pick has more entries than its zone has boxes");
    int size = digit::typeOf(op.getSelector()).size();
    if (size > int(op.getEntries().size()) && int(op.getEntries().size()) != boxes)
      throw Error("a negacyclic pick must fill every box");
    int key = requireKey(op.getMethod() ? zone.sharedPicks : zone.sets[Lookups].rotation, "a pick");
    Value selector = switched(loc, op.getSelector());
    Value rotation = builder.rotate(
        loc, selector,
        builder.pack(loc, mapped(op.getEntries()), boxes, requireKey(zone.packing, "packing")),
        key);
    for (auto [i, result] : llvm::enumerate(op.getResults()))
      values[result] = builder.extract(loc, rotation, {int32_t(i * size * (degree / boxes))});
  }

  tfhe::Builder &builder;
  const EntryInterface &entry;
  llvm::ArrayRef<ZoneKeys> zones;
  const ZoneKeys &zone;
  BitLowering bits;
  const int secret, degree, boxes;
  /// The phase of the value 1.
  const Torus step;
  /// Of all zones.
  ValueMap<Value> &values;
  ValueMap<Value> folds;
  llvm::DenseMap<std::pair<Value, int>, Value> switches;
  llvm::DenseMap<std::tuple<Value, int, Torus>, Value> handovers;
  llvm::DenseMap<std::pair<unsigned, unsigned>, Value> inputs;
  ValueMap<Coefficient> coefficients;
};

Interface withWholeCkksResults(Interface interface) {
  for (EntryInterface &entry : interface.entries)
    if (std::optional<CkksValue> result = ckksResult(interface.ckks, entry.signature)) {
      Encoding &encoding = entry.results.front();
      // The slack covers rounding, since the checking pass adds the digits' noise one by one.
      encoding.maxVariance = (1 + 1e-6) *
                             digitLayout(result->leaf.range, encoding.digitBits).count *
                             encoding.maxVariance;
      encoding.digitBits = encoding.phaseBits = result->bits;
    }
  return interface;
}

llvm::SmallVector<Value> lowerResult(mlir::ValueRange digits, const Interface &interface,
                                     const EntryInterface &entry, ZoneLowering &last,
                                     const ValueMap<Value> &values) {
  if (std::optional<CkksValue> result = ckksResult(interface.ckks, entry.signature))
    return last.handOverWhole(digits, entry.results.front().digitBits, *result);
  llvm::SmallVector<Value> results;
  for (const auto &[name, shape, encoding] : resultColumns(entry))
    for (Value digit : digits.drop_front(results.size()).take_front(digitCount(shape, encoding)))
      results.push_back(
          isShared(interface.keys, encoding)
              ? last.handOver(digit, encoding.digitBits, Torus(1) << (64 - encoding.phaseBits))
              : values.at(digit));
  return results;
}

} // namespace

mlir::OwningOpRef<mlir::ModuleOp> lowerDigitToTfhe(mlir::ModuleOp digits) {
  digits.getContext()->loadDialect<tfhe::TfheDialect>();
  Interface interface = digit::interfaceOf(digits);
  mlir::OwningOpRef<mlir::ModuleOp> result = mlir::ModuleOp::create(digits.getLoc());
  tfhe::Builder builder(*result, withWholeCkksResults(interface));
  std::vector<ZoneKeys> zones = digit::zonesOf(digits, interface.keys);
  for (auto [index, entry] : llvm::enumerate(interface.entries)) {
    auto function = digits.lookupSymbol<mlir::func::FuncOp>(entry.signature.name);
    if (!function)
      throw Error("the module has no function '" + entry.signature.name + "'");
    builder.beginEntry(function.getLoc(), index);
    ValueMap<Value> values;
    std::deque<ZoneLowering> lowerings;
    for (const ZoneKeys &zone : zones)
      lowerings.emplace_back(builder, interface.keys, entry, zones, zone, values);
    for (mlir::Operation &op : function.front().without_terminator())
      lowerings[digit::zoneOf(&op)].lower(&op);
    builder.finishEntry(lowerResult(function.front().getTerminator()->getOperands(), interface,
                                    entry, lowerings.back(), values));
  }
  for (mlir::Operation &op : *digits.getBody())
    if (llvm::isa<lut::TableOp>(op) || op.hasAttr(lut::publicOfAttrName))
      result->push_back(op.clone());
  return result;
}

} // namespace lutc
