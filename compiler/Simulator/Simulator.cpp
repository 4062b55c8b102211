#include "compiler/Simulator/Simulator.h"

#include "compiler/Interpreter/LutInterpreter.h"
#include "compiler/Simulator/Steps.h"
#include "dialect/Tfhe/Path.h"
#include "runtime/base/Error.h"

#include <random>

using namespace mlir;

namespace lutc {

using namespace simulation;

static double toTurns(Torus phase) { return double(int64_t(phase)) * 0x1p-64; }

static Torus toTorus(double turns) {
  return static_cast<Torus>(static_cast<int64_t>((turns - std::rint(turns)) * 0x1p63)) << 1;
}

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
    flat = flatten(declarations, entry);
    phases.resize(flat.valueCount);
  }

  std::vector<Torus> run(const Row &row) {
    encode(row);
    if (publicFunction)
      publicSlots = publicFunction->run(row);
    for (const Step &step : flat.steps)
      std::visit([&](const auto &typed) { run(typed); }, step);
    std::vector<Torus> out;
    out.reserve(flat.results.size());
    for (unsigned result : flat.results)
      out.push_back(phases[result]);
    return out;
  }

  EntryInterface interface;
  FlatEntry flat;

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
    tfhe::Path path(step.op, [&](Value bit) {
      auto known = bit.getDefiningOp<tfhe::PublicBitOp>();
      return known ? publicSlots[known.getSlot()] != 0 : phases[flat.positions.at(bit)] != 0;
    });
    Variance variance;
    for (auto [bit, isSet] : path.cmuxes)
      if (!bit.getDefiningOp<tfhe::PublicBitOp>())
        variance += cmuxNoises.at(flat.positions.at(bit)).whereBitIs(isSet);
    if (auto input = path.leaf.getDefiningOp<tfhe::InputGlweOp>())
      variance += interface.parameters[input.getParameter()].maxVariance;
    // Nearly all of it has been multiplied by the secret, and so half by the secret's mean.
    double half = std::sqrt(variance.value / 2);
    sampleCorrelated(step.read, half);
    for (auto [index, position] : llvm::enumerate(step.read.positions)) {
      Torus content = isa<tfhe::LweType>(path.leaf.getType())
                          ? phases[flat.positions.at(path.leaf)]
                          : path.coefficient(position, step.read.degree, inputPhases, publicSlots);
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
  std::optional<LutInterpreter> publicFunction;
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

DecodedValue Simulator::run(const Row &row) {
  return decodeResult(circuit->interface, runToPhases(row));
}

size_t Simulator::rotationCount() const {
  return llvm::count_if(circuit->flat.steps,
                        [](const Step &step) { return std::holds_alternative<Rotate>(step); });
}

} // namespace lutc
