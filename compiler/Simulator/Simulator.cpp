#include "compiler/Simulator/Simulator.h"

#include "compiler/Interpreter/LutInterpreter.h"
#include "dialect/Tfhe/Path.h"
#include "runtime/base/Error.h"
#include "runtime/model/Noise.h"
#include "runtime/model/Shrinking.h"

#include <llvm/ADT/TypeSwitch.h>

#include <deque>
#include <random>

using namespace mlir;

namespace lutc {
namespace {

// The function is flattened once into these steps, which name values by position.

struct Term {
  unsigned value;
  int64_t weight;
};

struct Input {
  unsigned out, parameter, digit;
};

struct Linear {
  unsigned out;
  Torus constant;
  std::vector<Term> terms;
};

/// A `PublicOp` scales a constant.
struct Scale {
  unsigned out, input, slot;
};

struct Halve {
  unsigned out, input;
};

struct AddNoise {
  unsigned out, input;
  double deviation;
};

/// Each coefficient that some extraction reads has a value of its own, from `out` on.
struct Coefficients {
  unsigned out = 0;
  int degree = 0;
  /// Ascending.
  SmallVector<int32_t, 2> positions;
};

struct Rotate {
  Coefficients read;
  unsigned selector;
  /// Either the clear boxes, or the values of the packed entries.
  ArrayRef<Torus> clear;
  std::vector<unsigned> entries;
  int boxes, stride;
  /// Standard deviations.
  double white, correlated, packing;
  /// Through a monomial, about how many products its error is the sum of; otherwise 0.
  double freedom;
};

struct MakeBit {
  unsigned out;
  /// Of each level; for a bit from the client, just its digit.
  std::vector<unsigned> levels;
  /// The phase of a 1 in the first of those.
  Torus step;
  const GgswParameters *key;
  GgswNoise rows;
  bool isGiven;
};

struct Diagram {
  Coefficients read;
  tfhe::DiagramOp op;
};

struct Product {
  Coefficients read;
  std::vector<unsigned> factors;
  int bits;
  TensorNoise noise;
};

using Step = std::variant<Input, Linear, Scale, Halve, AddNoise, Rotate, MakeBit, Diagram, Product>;

double toTurns(Torus phase) { return double(int64_t(phase)) * 0x1p-64; }

Torus toTorus(double turns) {
  return static_cast<Torus>(static_cast<int64_t>((turns - std::rint(turns)) * 0x1p63)) << 1;
}

class Flattener {
public:
  Flattener(const tfhe::Declarations &declarations, size_t entry)
      : declarations(declarations), keys(declarations.interface().keys),
        interface(declarations.interface().entries[entry]) {
    func::FuncOp function = declarations.entries()[entry];
    for (const RotationParameters &key : keys.rotations)
      rotationNoises.push_back(rotationNoise(keys.secrets[key.from], keys.secrets[key.to], key));
    for (Operation &op : function.front())
      TypeSwitch<Operation *>(&op)
          .Case<tfhe::InputOp, tfhe::LinearOp, tfhe::PublicOp, tfhe::ScaleOp, tfhe::HalveOp,
                tfhe::KeySwitchOp, tfhe::RotateOp, tfhe::InputGgswOp, tfhe::GgswOp, tfhe::DiagramOp,
                tfhe::ProductOp, func::ReturnOp>([&](auto typed) { add(typed); });
  }

  std::deque<Step> steps;
  std::vector<unsigned> results;
  unsigned valueCount = 0;
  llvm::DenseMap<Value, unsigned> positions;

private:
  unsigned define(Value value) { return positions[value] = valueCount++; }

  unsigned inputAt(unsigned parameter, unsigned digit) {
    auto [found, isNew] = inputs.try_emplace({parameter, digit}, valueCount);
    if (isNew)
      steps.emplace_back(Input{valueCount++, parameter, digit});
    return found->second;
  }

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
    double shrinking = std::sqrt(shrinkingNoise(keys, interface.result).value);
    for (Value result : op.getOperands()) {
      results.push_back(shrinking > 0 ? valueCount++ : positions.at(result));
      if (shrinking > 0)
        steps.emplace_back(AddNoise{results.back(), positions.at(result), shrinking});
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

class Simulator::Circuit {
public:
  Circuit(func::FuncOp function, uint64_t seed)
      : declarations(function->getParentOfType<ModuleOp>()), random(seed) {
    size_t entry = llvm::find(declarations.entries(), function) - declarations.entries().begin();
    if (entry == declarations.entries().size())
      throw Error("'" + function.getName().str() + "' is not an entry point");
    interface = declarations.interface().entries[entry];
    if (func::FuncOp slots = declarations.publicFunction(entry))
      publicFunction.emplace(slots);
    for (auto [parameter, encoding] :
         llvm::zip(interface.signature.parameters, interface.parameters))
      inputPhases.emplace_back(parameter.isPublic ? 0 : phaseCount(parameter.shape, encoding));
    Flattener flat(declarations, entry);
    steps = std::move(flat.steps);
    results = std::move(flat.results);
    positions = std::move(flat.positions);
    phases.resize(flat.valueCount);
  }

  std::vector<Torus> run(const Row &row) {
    encode(row);
    if (publicFunction)
      publicSlots = publicFunction->run(row);
    for (const Step &step : steps)
      std::visit([&](const auto &typed) { run(typed); }, step);
    std::vector<Torus> out;
    out.reserve(results.size());
    for (unsigned result : results)
      out.push_back(phases[result]);
    return out;
  }

  EntryInterface interface;
  std::deque<Step> steps;

private:
  double sample(double deviation) { return deviation * gaussian(random); }

  void encode(const Row &row) {
    for (auto [index, parameter] : llvm::enumerate(interface.signature.parameters)) {
      if (index >= row.size() || row[index].size() != parameter.shape.leafCount())
        throw Error("the parameter '" + parameter.name + "' has no value");
      if (!parameter.isPublic)
        encodePhases(inputPhases[index], parameter, interface.parameters[index], row[index]);
    }
  }

  /// An input is as noisy as its encoding allows.
  void run(const Input &step) {
    double deviation = std::sqrt(interface.parameters[step.parameter].maxVariance.value);
    phases[step.out] = inputPhases[step.parameter][step.digit] + toTorus(sample(deviation));
  }

  void run(const Linear &step) {
    Torus sum = step.constant;
    for (Term term : step.terms)
      sum += term.weight * phases[term.value];
    phases[step.out] = sum;
  }

  void run(const Scale &step) {
    phases[step.out] = phases[step.input] * publicSlots[step.slot].get_si();
  }

  void run(const Halve &step) { phases[step.out] = phases[step.input] >> 1 | random() << 63; }

  void run(const AddNoise &step) {
    phases[step.out] = phases[step.input] + toTorus(sample(step.deviation));
  }

  /// With W a Brownian motion, 2 W(p) - W(1) has variance 1 and correlation 1 - 2|p - q|.
  void sampleCorrelated(const Coefficients &read, double deviation) {
    errors.clear();
    double walk = 0;
    int32_t reached = 0;
    auto walkTo = [&](int32_t position) {
      if (int32_t distance = position - std::exchange(reached, position))
        walk += sample(deviation * std::sqrt(double(distance) / read.degree));
      return walk;
    };
    for (int32_t position : read.positions)
      errors.push_back(2 * walkTo(position));
    double end = walkTo(read.degree);
    for (double &error : errors)
      error -= end;
  }

  void run(const Rotate &step) {
    double scale =
        step.freedom > 0
            ? std::sqrt(std::chi_squared_distribution(step.freedom)(random) / step.freedom)
            : 1;
    sampleCorrelated(step.read, scale * step.correlated);
    int coefficientBits = 63 - llvm::Log2_32(step.read.degree);
    int boxBits = 63 - llvm::Log2_32(step.boxes);
    Torus start = phases[step.selector] + (Torus(1) << (boxBits - 1));
    // Taps that read the same box share its packing error.
    size_t lastBox = SIZE_MAX;
    Torus content = 0;
    for (auto [index, position] : llvm::enumerate(step.read.positions)) {
      size_t turn = (start + (Torus(position & -step.stride) << coefficientBits)) >> boxBits;
      size_t box = turn % step.boxes;
      if (!step.clear.empty())
        content = step.clear[box * step.stride + position % step.stride];
      else if (std::exchange(lastBox, box) != box)
        content = (box < step.entries.size() ? phases[step.entries[box]] : 0) +
                  toTorus(sample(step.packing));
      phases[step.read.out + index] =
          (turn == box ? content : -content) + toTorus(errors[index] + sample(scale * step.white));
    }
  }

  /// The bit's errors are drawn here, once, and the digits that they meet are drawn for each CMUX.
  /// That gives the products their heavy tails.
  void run(const MakeBit &step) {
    Torus value = (phases[step.levels[0]] + step.step / 2) / step.step;
    phases[step.out] = value & 1;
    ProductNoise drawn;
    for (auto [level, position] : llvm::enumerate(step.levels)) {
      // A failed rotation may give -1.
      Torus message = value == 1 ? 1 : -Torus(value != 0);
      double error = toTurns(phases[position] - message * step.key->gadget.weight(level)) +
                     sample(std::sqrt(step.rows.level.value));
      drawn.variance.value += step.isGiven ? 0 : error * error;
    }
    double freedom = step.key->gadget.levels * step.rows.rows.value / step.rows.rowsTail.value;
    GgswNoise rows{.rows =
                       std::chi_squared_distribution(freedom)(random) / freedom * step.rows.rows};
    cmuxNoises[step.out] =
        cmuxNoise(declarations.interface().keys.secrets[step.key->secret], *step.key, rows, drawn);
  }

  void run(const Diagram &step) {
    tfhe::Path path(step.op, [&](Value bit) { return phases[positions.at(bit)] != 0; });
    Variance variance;
    for (auto [bit, isSet] : path.cmuxes)
      variance += cmuxNoises.at(positions.at(bit)).whereBitIs(isSet);
    if (auto input = path.leaf.getDefiningOp<tfhe::InputGlweOp>())
      variance += interface.parameters[input.getParameter()].maxVariance;
    // Nearly all of it has been multiplied by the secret, and so half by the secret's mean.
    double half = std::sqrt(variance.value / 2);
    sampleCorrelated(step.read, half);
    for (auto [index, position] : llvm::enumerate(step.read.positions)) {
      Torus content = isa<tfhe::LweType>(path.leaf.getType())
                          ? phases[positions.at(path.leaf)]
                          : path.coefficient(position, step.read.degree, inputPhases);
      phases[step.read.out + index] = content + toTorus(errors[index] + sample(half));
    }
  }

  /// Each operand's error meets the other's phase as it is before reduction modulo 1.
  void run(const Product &step) {
    int shift = 64 - step.bits;
    auto valueOf = [&](unsigned at) { return (phases[at] + (Torus(1) << (shift - 1))) >> shift; };
    auto errorOf = [&](unsigned at) { return toTurns(phases[at] - (valueOf(at) << shift)); };
    size_t pairs = step.factors.size() / 2;
    Torus sum = 0;
    double error = sample(std::sqrt(step.noise.relinearisation.value)) +
                   sample(std::sqrt(2 * step.noise.packing.value)) * sample(1);
    for (size_t i = 0; i < pairs; ++i) {
      unsigned left = step.factors[i], right = step.factors[pairs + i];
      double ofLeft = sample(std::sqrt(step.noise.gain));
      double ofRight = left == right ? ofLeft : sample(std::sqrt(step.noise.gain));
      sum += valueOf(left) * valueOf(right);
      error += errorOf(left) * ofRight + errorOf(right) * ofLeft;
    }
    phases[step.read.out] = (sum << shift) + toTorus(error);
  }

  tfhe::Declarations declarations;
  llvm::DenseMap<Value, unsigned> positions;
  std::optional<LutInterpreter> publicFunction;
  std::vector<unsigned> results;
  std::mt19937_64 random;
  std::normal_distribution<double> gaussian;

  std::vector<std::vector<Torus>> inputPhases;
  Leaves publicSlots;
  std::vector<Torus> phases;
  std::vector<double> errors;
  /// For each GGSW bit, given the errors that it has in this row.
  llvm::DenseMap<unsigned, CmuxNoise> cmuxNoises;
};

Simulator::Simulator(func::FuncOp function, uint64_t seed)
    : circuit(std::make_unique<Circuit>(function, seed)) {}

Simulator::~Simulator() = default;

std::vector<Torus> Simulator::runToPhases(const Row &row) { return circuit->run(row); }

SimulatedRow Simulator::run(const Row &row) {
  const EntryInterface &interface = circuit->interface;
  return decodePhases(interface.signature.result, interface.result, runToPhases(row));
}

size_t Simulator::rotationCount() const {
  return llvm::count_if(circuit->steps,
                        [](const Step &step) { return std::holds_alternative<Rotate>(step); });
}

} // namespace lutc
