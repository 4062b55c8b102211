#include "compiler/Simulator/Steps.h"

#include "dialect/Tfhe/Visit.h"
#include "runtime/model/Shrinking.h"

using namespace mlir;

namespace lutc::simulation {
namespace {

class Flattener : FlatEntry {
public:
  Flattener(const tfhe::Declarations &declarations, size_t entry)
      : declarations(declarations), keys(declarations.interface().keys),
        interface(declarations.interface().entries[entry]) {
    func::FuncOp function = declarations.entries()[entry];
    for (const RotationParameters &key : keys.rotations)
      rotationNoises.push_back(rotationNoise(keys.secrets[key.from], keys.secrets[key.to], key));
    for (Operation &op : function.front().without_terminator())
      tfhe::visitOperation(&op, [&](auto typed) { add(typed); });
    add(cast<func::ReturnOp>(function.front().getTerminator()));
  }

  FlatEntry finish() && { return std::move(*this); }

private:
  unsigned define(Value value) { return positions[value] = valueCount++; }

  unsigned inputAt(unsigned parameter, unsigned digit) {
    auto [found, isNew] = inputs.try_emplace({parameter, digit}, valueCount);
    if (isNew)
      steps.emplace_back(Input{valueCount++, parameter, digit});
    return found->second;
  }

  // These are part of the rotation, diagram or product that they feed or read.
  void add(tfhe::TableOp) {}
  void add(tfhe::PackOp) {}
  void add(tfhe::InputGlweOp) {}
  void add(tfhe::CoefficientsOp) {}
  void add(tfhe::PublicCoefficientsOp) {}
  void add(tfhe::PublicBitOp) {}
  void add(tfhe::ExtractOp) {}

  void add(tfhe::InputOp op) {
    unsigned position = inputAt(op.getParameter(), op.getDigit());
    positions[op] = position;
  }

  void add(tfhe::InputGgswOp op) {
    const GgswParameters &key = keys.ggsws[declarations.indexOf(op.getKeyAttr())];
    unsigned digit = inputAt(op.getParameter(), op.getDigit());
    steps.emplace_back(MakeBit{
        define(op),
        {digit},
        Torus(1) << (64 - interface.parameters[op.getParameter()].phaseBits),
        &key,
        ggswNoise(keys.secrets[key.secret], {.kind = GgswKind::Given, .backend = key.backend}),
        true});
  }

  void add(tfhe::GgswOp op) {
    const GgswParameters &key = keys.ggsws[declarations.indexOf(op.getKeyAttr())];
    MakeBit bit{
        define(op), {}, key.gadget.weight(0), &key, ggswNoise(keys.secrets[key.secret], key)};
    for (Value level : op.getLevels())
      bit.levels.push_back(positions.at(level));
    steps.emplace_back(std::move(bit));
  }

  /// One that is only a leaf of others is followed as part of those.
  void add(tfhe::DiagramOp op) {
    if (llvm::any_of(op->getUsers(), llvm::IsaPred<tfhe::ExtractOp>))
      addWithExtractions(op, Diagram{.op = op});
  }

  void add(tfhe::ProductOp op) {
    const GgswParameters &key = keys.ggsws[declarations.indexOf(op.getKeyAttr())];
    int bits = int(op.getBits());
    Product product{.bits = bits,
                    .noise = tensorNoise(keys.secrets[key.secret], key, int(op.pairs()), bits)};
    for (Value factor : op.getFactors())
      product.factors.push_back(positions.at(factor));
    if (!op->use_empty())
      addWithExtractions(op, std::move(product));
  }

  void add(tfhe::LinearOp op) {
    Linear sum{define(op), op.getConstant()};
    for (auto [input, weight] : llvm::zip(op.getInputs(), op.getWeights()))
      sum.terms.push_back({positions.at(input), weight});
    steps.emplace_back(std::move(sum));
  }

  void add(tfhe::PublicOp op) {
    unsigned step = valueCount++;
    steps.emplace_back(Linear{step, op.getStep()});
    steps.emplace_back(Scale{define(op), step, op.getSlot()});
  }

  void add(tfhe::ScaleOp op) {
    steps.emplace_back(Scale{define(op), positions.at(op.getInput()), op.getSlot()});
  }

  void add(tfhe::HalveOp op) { steps.emplace_back(Halve{define(op), positions.at(op.getInput())}); }

  void add(tfhe::KeySwitchOp op) {
    const KeySwitchParameters &key = keys.keySwitches[declarations.indexOf(op.getKeyAttr())];
    Variance added =
        keySwitchNoise(keys.secrets[key.from], keys.secrets[key.to], key.gadget, key.kind).total();
    steps.emplace_back(AddNoise{define(op), positions.at(op.getInput()), std::sqrt(added.value)});
  }

  /// Rotations of one degree round a selector in the same way.
  unsigned switchModulus(Value selector, int degree) {
    auto [found, isNew] = switched.try_emplace({selector, degree}, valueCount);
    if (isNew) {
      Variance added = modulusSwitchNoise(keys.secrets[declarations.secretOf(selector)], degree);
      steps.emplace_back(AddNoise{valueCount++, positions.at(selector), std::sqrt(added.value)});
    }
    return found->second;
  }

  void add(tfhe::RotateOp op) {
    const SecretParameters &ring = keys.secrets[declarations.secretOf(op)];
    int index = declarations.indexOf(op.getKeyAttr());
    const RotationNoise &noise = rotationNoises[index];
    int stride = declarations.strideOf(op.getTable());
    Rotate rotate{.selector = switchModulus(
                      op.getSelector(), switchedDegree(keys.rotations[index], ring.degree, stride)),
                  .boxes = declarations.boxCount(op.getTable()),
                  .stride = stride,
                  .white = std::sqrt(noise.total().value - noise.correlated.value),
                  .correlated = std::sqrt(noise.correlated.value),
                  .packing = 0,
                  .freedom = noise.tail.value > 0 ? noise.total().value / noise.tail.value : 0};
    if (auto pack = op.getTable().getDefiningOp<tfhe::PackOp>()) {
      const PackingParameters &key = keys.packings[declarations.indexOf(pack.getKeyAttr())];
      rotate.packing = std::sqrt(packingNoise(ring, key, rotate.boxes).value);
      for (Value entry : pack.getEntries())
        rotate.entries.push_back(positions.at(entry));
    } else {
      rotate.clear = declarations.boxesOf(op.getTable().getDefiningOp<tfhe::TableOp>());
    }
    addWithExtractions(op, std::move(rotate));
  }

  void addWithExtractions(Value source, auto step) {
    Coefficients &read = step.read;
    read.degree = keys.secrets[declarations.secretOf(source)].degree;
    SmallVector<tfhe::ExtractOp> extractions;
    for (Operation *user : source.getUsers())
      if (auto extraction = dyn_cast<tfhe::ExtractOp>(user)) {
        extractions.push_back(extraction);
        llvm::append_range(read.positions, extraction.getPositions());
      }
    llvm::sort(read.positions);
    read.positions.erase(llvm::unique(read.positions), read.positions.end());
    read.out = std::exchange(valueCount, valueCount + read.positions.size());
    steps.emplace_back(step);

    for (tfhe::ExtractOp extraction : extractions) {
      Linear sum{define(extraction), 0};
      for (auto [position, weight] :
           llvm::zip(extraction.getPositions(), extraction.getWeights())) {
        unsigned index = llvm::lower_bound(read.positions, position) - read.positions.begin();
        sum.terms.push_back({read.out + index, weight});
      }
      steps.emplace_back(std::move(sum));
    }
  }

  void add(func::ReturnOp op) {
    for (const auto &[name, shape, encoding] : resultColumns(interface)) {
      double shrinking = std::sqrt(shrinkingNoise(keys, encoding).value);
      for (Value result : op.getOperands().slice(results.size(), digitCount(shape, encoding))) {
        results.push_back(shrinking > 0 ? valueCount++ : positions.at(result));
        if (shrinking > 0)
          steps.emplace_back(AddNoise{results.back(), positions.at(result), shrinking});
      }
    }
  }

  const tfhe::Declarations &declarations;
  const KeyParameters &keys;
  const EntryInterface &interface;
  std::vector<RotationNoise> rotationNoises;
  llvm::DenseMap<std::pair<unsigned, unsigned>, unsigned> inputs;
  llvm::DenseMap<std::pair<Value, int>, unsigned> switched;
};

} // namespace

FlatEntry flatten(const tfhe::Declarations &declarations, size_t entry) {
  return Flattener(declarations, entry).finish();
}

} // namespace lutc::simulation
