#include "compiler/Interpreter/DigitInterpreter.h"

#include "runtime/base/Error.h"
#include "runtime/model/Columns.h"
#include "runtime/model/Digits.h"

namespace lutc {

using mlir::Value;

DigitInterpreter::DigitInterpreter(mlir::func::FuncOp function) : block(function.front()) {
  auto module = function->getParentOfType<mlir::ModuleOp>();
  Interface interface = digit::interfaceOf(module);
  zones = digit::zonesOf(module, interface.keys);
  for (EntryInterface &candidate : interface.entries)
    if (candidate.signature.name == function.getName())
      entry = std::move(candidate);
  if (auto slots = module.lookupSymbol<mlir::func::FuncOp>(function.getName().str() + ".public"))
    publicFunction.emplace(slots);
}

static std::vector<Torus> toDigits(const Parameter &parameter, Encoding encoding,
                                   const Leaves &leaves) {
  if (encoding.hasLevels())
    encoding.form = Form::Ggsw;
  std::vector<Torus> phases(digitCount(parameter.shape, encoding));
  encodePhases(phases, parameter, encoding, leaves);
  for (Torus &phase : phases)
    phase >>= 64 - encoding.phaseBits;
  return phases;
}

/// Of an inexact window's two boxes it gives the upper, which shows a table that treats them apart.
static int windowOf(digit::WindowOp op, Torus phase, int phaseBits) {
  phase <<= digit::bitsOf(op.getInput()) - op.getBits();
  if (!op.getInexact() && phase << phaseBits != 0)
    throw Error("internal error: bits below an exact window are not clear");
  return int(phase >> (64 - phaseBits)) + op.getInexact();
}

static int positionAmong(digit::BitsOp op, int selector, int allBoxes) {
  int boxes = int(op.getBoxes()), step = allBoxes / boxes;
  if (step == 0 || selector % step != 0)
    throw Error("internal error: the selector of a circuit bootstrap is not scaled to its boxes");
  return int(llvm::mod(selector / step, 2 * boxes));
}

/// Takes the column's digits from the front of `digits`.
static void appendLeaves(Leaves &leaves, const Column &column, llvm::ArrayRef<int> &digits) {
  unsigned width = column.encoding.digitBits;
  column.shape.forEachLeaf([&](const Shape &leaf) {
    DigitLayout layout = digitLayout(leaf.range, width);
    BigInt &value = leaves.emplace_back(layout.offset);
    for (unsigned i = 0; i < layout.count; ++i) {
      if (digits.empty() || digits.front() >> width != 0)
        throw Error("internal error: a result's digit is missing or out of range");
      value += BigInt(digits.consume_front()) << i * width;
    }
  });
}

namespace {

/// The values of one row.
class Evaluation {
public:
  Evaluation(const EntryInterface &entry, llvm::ArrayRef<ZoneKeys> zones, const Row &row,
             Leaves slots)
      : zones(zones), slots(std::move(slots)) {
    for (auto [parameter, encoding, leaves] :
         llvm::zip(entry.signature.parameters, entry.parameters, row))
      inputs.push_back(parameter.isPublic ? std::vector<Torus>()
                                          : toDigits(parameter, encoding, leaves));
  }

  /// The digits that the block returns.
  llvm::SmallVector<int> run(mlir::Block &block) {
    using namespace digit;
    for (mlir::Operation &op : block.without_terminator())
      llvm::TypeSwitch<mlir::Operation *>(&op)
          .Case<InputOp, PublicOp, ScaleOp, SumOp, LookupOp, PickOp, CrossOp, InputBitOp, BitsOp,
                PublicBitOp, ReadOp, ReadInputOp, ReadPublicOp, TallyOp, ChooseOp, WideInputOp,
                WidePublicOp, WideScaleOp, LiftOp, WideSumOp, ProductOp, WindowOp>(
              [&](auto typed) { visit(typed); });
    return llvm::map_to_vector(block.getTerminator()->getOperands(),
                               [&](Value digit) { return values.at(digit); });
  }

private:
  void define(Value result, int value) {
    digit::ValueType type = digit::typeOf(result);
    if (value < type.getLo() || value > type.getHi())
      throw Error(llvm::formatv("internal error: {0} gave {1}, outside {2}..{3}",
                                result.getDefiningOp()->getName().getStringRef(), value,
                                type.getLo(), type.getHi()));
    values[result] = value;
  }

  void defineWide(Value result, uint64_t value) {
    phases[result] = value << (64 - digit::bitsOf(result));
  }

  const ZoneKeys &zoneOf(mlir::Operation *op) const { return zones[digit::zoneOf(op)]; }

  Torus inputOf(auto op) const { return inputs.at(op.getParameter()).at(op.getDigit()); }

  int positionOf(Value selector) const {
    return values.at(selector) - digit::typeOf(selector).getLo();
  }

  int indexOf(auto op) const {
    digit::BitIndex index = op.index();
    int position = index.base;
    for (auto [bit, weight] : llvm::zip(op.getBits(), index.weights))
      position += weight * values.at(bit);
    if (!index.mayReach(position, 1))
      throw Error("internal error: an index is outside its fields");
    return position;
  }

  void visit(digit::InputOp op) { define(op, inputOf(op)); }

  void visit(digit::PublicOp op) { define(op, slots.at(op.getSlot()).get_si()); }

  void visit(digit::ScaleOp op) {
    define(op, values.at(op.getInput()) * slots.at(op.getSlot()).get_si());
  }

  void visit(digit::SumOp op) {
    int total = op.getConstant();
    for (auto [term, weight] : llvm::zip(op.getTerms(), op.getWeights()))
      total += weight * values.at(term);
    define(op, total);
  }

  void visit(digit::LookupOp op) {
    for (auto [i, result] : llvm::enumerate(op.getResults()))
      define(result, op.table(i)[positionOf(op.getSelector())]);
  }

  void visit(digit::PickOp op) {
    size_t size = op.getEntries().size() / op.getNumResults(), at = positionOf(op.getSelector());
    for (auto [i, result] : llvm::enumerate(op.getResults()))
      define(result, (at < size ? 1 : -1) * values.at(op.getEntries()[i * size + at % size]));
  }

  void visit(digit::CrossOp op) { define(op, values.at(op.getInput())); }

  void visit(digit::InputBitOp op) { values[op] = inputOf(op); }

  void visit(digit::BitsOp op) {
    size_t position = positionAmong(op, values.at(op.getSelector()), zoneOf(op).boxes());
    if (position >= op.table(0).size())
      throw Error("internal error: the selector of a circuit bootstrap is past its table");
    for (auto [i, result] : llvm::enumerate(op.getResults()))
      values[result] = op.table(i)[position];
  }

  void visit(digit::ReadOp op) {
    for (auto [i, result, scale] : llvm::enumerate(op.getResults(), op.getScales()))
      define(result, scale * op.table(i)[indexOf(op)]);
  }

  void visit(digit::ReadInputOp op) {
    for (auto [result, first] : llvm::zip(op.getResults(), op.getDigits()))
      define(result, inputs.at(op.getParameter()).at(first + op.getStride() * indexOf(op)));
  }

  void visit(digit::PublicBitOp op) { values[op] = slots.at(op.getSlot()).get_si(); }

  void visit(digit::ReadPublicOp op) {
    for (auto [i, result, scale] : llvm::enumerate(op.getResults(), op.getScales())) {
      const int *digit = &op.getDigits()[3 * i];
      PublicCoefficient entry{0, uint8_t(digit[0]), uint8_t(digit[1]), uint8_t(digit[2]), 1};
      define(result, scale * entry.digitOf(slots.at(op.table(i)[indexOf(op)]).get_si()));
    }
  }

  void visit(digit::TallyOp op) {
    int position = int(op.getBase());
    DiagramView(op.getNodes(), op.getTurns()).follow([&](DiagramView::Node node) {
      position += node.turn * values.at(op.getBits()[node.bit]);
      return values.at(op.getBits()[node.bit]) != 0;
    });
    for (auto [bit, distance] :
         llvm::zip(op.getBits().take_back(op.getDistances().size()), op.getDistances()))
      position += distance * values.at(bit);
    if (size_t(position) >= op.table(0).size())
      throw Error("internal error: a tally is outside its tables");
    for (auto [i, result, scale] : llvm::enumerate(op.getResults(), op.getScales()))
      define(result, scale * op.table(i)[position]);
  }

  void visit(digit::WidePublicOp op) { defineWide(op, slots.at(op.getSlot()).get_si()); }

  void visit(digit::WideScaleOp op) {
    phases[op] = phases.at(op.getInput()) * slots.at(op.getSlot()).get_si();
  }

  void visit(digit::ChooseOp op) {
    size_t leaf = DiagramView(op.getNodes()).follow([&](DiagramView::Node node) {
      return values.at(op.getBits()[node.bit]) != 0;
    });
    define(op, values.at(op.getLeaves()[leaf]));
  }

  void visit(digit::WideInputOp op) { defineWide(op, inputOf(op)); }

  void visit(digit::LiftOp op) { defineWide(op, op.getTable()[positionOf(op.getSelector())]); }

  void visit(digit::WideSumOp op) {
    Torus total = Torus(op.getConstant()) << (64 - digit::bitsOf(op));
    for (auto [term, weight] : llvm::zip(op.getTerms(), op.getWeights()))
      total += weight * phases.at(term);
    phases[op] = total;
  }

  void visit(digit::ProductOp op) {
    size_t pairs = op->getNumOperands() / 2;
    Torus total = 0;
    for (size_t i = 0; i < pairs; ++i)
      total += (phases.at(op->getOperand(i)) >> (64 - digit::bitsOf(op))) *
               phases.at(op->getOperand(pairs + i));
    phases[op] = total;
  }

  void visit(digit::WindowOp op) {
    define(op, windowOf(op, phases.at(op.getInput()), zoneOf(op).phaseBits));
  }

  llvm::ArrayRef<ZoneKeys> zones;
  Leaves slots;
  /// The digits of each parameter.
  std::vector<std::vector<Torus>> inputs;
  /// Of digits and GGSW bits.
  llvm::DenseMap<Value, int> values;
  /// Of wide values.
  llvm::DenseMap<Value, Torus> phases;
};

} // namespace

Leaves DigitInterpreter::run(const Row &row) const {
  Evaluation evaluation(entry, zones, row, publicFunction ? publicFunction->run(row) : Leaves());
  llvm::SmallVector<int> digits = evaluation.run(block);
  llvm::ArrayRef<int> left = digits;
  Leaves leaves;
  for (const Column &column : resultColumns(entry))
    appendLeaves(leaves, column, left);
  return leaves;
}

} // namespace lutc
