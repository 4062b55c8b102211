#include "compiler/Measurement/NoiselessRow.h"

using namespace mlir;

namespace lutc {

Row randomRow(const Signature &signature, std::mt19937_64 &random) {
  Row row;
  for (const Parameter &parameter : signature.parameters) {
    Leaves &leaves = row.emplace_back();
    parameter.shape.forEachLeaf([&](const Shape &leaf) {
      // A spare word makes the remainder's bias negligible.
      BigInt wide = random();
      for (unsigned bits = 0; bits < leaf.range.bits(); bits += 64)
        wide = (wide << 64) + random();
      leaves.emplace_back(leaf.range.lo + wide % leaf.range.size());
    });
  }
  return row;
}

NoiselessRow::NoiselessRow(const tfhe::Declarations &declarations, size_t entry,
                           const LutInterpreter *publicFunction, std::mt19937_64 &random)
    : declarations(declarations) {
  const EntryInterface &interface = declarations.interface().entries[entry];
  Row row = randomRow(interface.signature, random);
  if (publicFunction)
    publicSlots = publicFunction->run(row);
  for (auto [parameter, encoding, leaves] :
       llvm::zip(interface.signature.parameters, interface.parameters, row)) {
    inputs.emplace_back(parameter.isPublic ? 0 : phaseCount(parameter.shape, encoding));
    if (!parameter.isPublic)
      encodePhases(inputs.back(), parameter, encoding, leaves);
  }

  func::FuncOp function = declarations.entries()[entry];
  for (Operation &op : function.front().without_terminator()) {
    if (isa<tfhe::GlweType>(op.getResult(0).getType()))
      continue;
    Torus phase =
        TypeSwitch<Operation *, Torus>(&op)
            .Case<tfhe::InputOp, tfhe::InputGgswOp>(
                [&](auto in) { return inputs[in.getParameter()][in.getDigit()]; })
            .Case([&](tfhe::GgswOp bit) { return phaseOf(bit.getLevels().front()); })
            .Case([&](tfhe::PublicBitOp bit) { return slot(bit.getSlot()); })
            .Case([&](tfhe::LinearOp linear) {
              Torus sum = linear.getConstant();
              for (auto [input, weight] : llvm::zip(linear.getInputs(), linear.getWeights()))
                sum += weight * phaseOf(input);
              return sum;
            })
            .Case([&](tfhe::PublicOp value) { return slot(value.getSlot()) * value.getStep(); })
            .Case([&](tfhe::ScaleOp scale) {
              return slot(scale.getSlot()) * phaseOf(scale.getInput());
            })
            .Case([&](tfhe::HalveOp halve) {
              return phaseOf(halve.getInput()) >> 1 | random() << 63;
            })
            .Case([&](tfhe::KeySwitchOp keySwitch) { return phaseOf(keySwitch.getInput()); })
            .Case([&](tfhe::ExtractOp extract) {
              if (auto diagram = extract.getSource().getDefiningOp<tfhe::DiagramOp>())
                return read(diagram, extract);
              if (auto product = extract.getSource().getDefiningOp<tfhe::ProductOp>())
                return extract.getWeights()[0] * read(product);
              auto rotate = extract.getSource().getDefiningOp<tfhe::RotateOp>();
              return read(rotate, turnOf(rotate), extract.getPositions(), extract.getWeights());
            });
    phases[op.getResult(0)] = phase;
  }
}

Torus NoiselessRow::read(tfhe::DiagramOp op, tfhe::ExtractOp extract) const {
  tfhe::Path path = pathOf(op);
  int degree = declarations.interface().keys.secrets[declarations.secretOf(op)].degree;
  Torus sum = 0;
  for (auto [position, weight] : llvm::zip(extract.getPositions(), extract.getWeights()))
    sum += weight * (isa<tfhe::LweType>(path.leaf.getType())
                         ? phaseOf(path.leaf)
                         : path.coefficient(position, degree, inputs, publicSlots));
  return sum;
}

Torus NoiselessRow::read(tfhe::ProductOp op) const {
  Torus sum = 0;
  for (auto [left, right] : llvm::zip(op.getLeft(), op.getRight()))
    sum += (phaseOf(left) >> (64 - op.getBits())) * phaseOf(right);
  return sum;
}

int NoiselessRow::degreeOf(tfhe::RotateOp op) const {
  return declarations.interface().keys.secrets[declarations.secretOf(op)].degree;
}

int NoiselessRow::turnOf(tfhe::RotateOp op) const {
  int turn = phaseOf(op.getSelector()) >> (63 - llvm::Log2_32(degreeOf(op)));
  return turn & -declarations.strideOf(op.getTable());
}

static int boxOf(int coefficient, int degree, int boxes) {
  int width = degree / boxes;
  return (coefficient + width / 2) / width % (2 * boxes);
}

int NoiselessRow::boxAt(tfhe::RotateOp op, int turn, int position) const {
  return boxOf(turn + position, degreeOf(op), declarations.boxCount(op.getTable()));
}

Torus NoiselessRow::read(tfhe::RotateOp op, int turn, ArrayRef<int32_t> positions,
                         ArrayRef<int64_t> weights) const {
  int degree = degreeOf(op), boxes = declarations.boxCount(op.getTable());
  auto pack = op.getTable().getDefiningOp<tfhe::PackOp>();
  int stride = declarations.strideOf(op.getTable());
  ArrayRef<Torus> clear;
  if (!pack)
    clear = declarations.boxesOf(op.getTable().getDefiningOp<tfhe::TableOp>());
  Torus sum = 0;
  for (auto [position, weight] : llvm::zip(positions, weights)) {
    int box = boxOf(turn + position, degree, boxes);
    size_t index = box % boxes;
    Torus content = 0;
    if (!pack)
      content = clear[index * stride + (turn + position) % stride];
    else if (index < pack.getEntries().size())
      content = phaseOf(pack.getEntries()[index]);
    sum += weight * (box < boxes ? content : -content);
  }
  return sum;
}

} // namespace lutc
