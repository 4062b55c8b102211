// Sorts a plan's ciphertexts into points, and runs trials until each point has its samples.
#include "compiler/Measurement/Measurement.h"

#include "compiler/Checker/Checker.h"
#include "compiler/Measurement/Excerpt.h"
#include "runtime/base/Parallel.h"
#include "runtime/exec/Devices.h"
#include "runtime/model/Ckks.h"
#include "runtime/model/Noise.h"

using namespace mlir;

namespace lutc {
namespace {

/// A variance differs by a few percent from key to key, which the mean over these makes small.
constexpr size_t minKeyDraws = 2, maxKeyDraws = 8, samplesPerKeyDraw = 500;
/// Trials in a round. They do not depend on the threads, so that a seed fixes the result.
constexpr size_t minTrials = 4, maxTrials = 256;
/// Neighbours in the program often share their rotations.
constexpr size_t targetsPerTrial = 8;

/// In the order of the report.
enum class Kind {
  Encryption,
  Halving,
  Selector,
  KeySwitch,
  ModulusSwitch,
  Packing,
  OneTap,
  MultiValue,
  Spread,
  Packed,
  Levels,
  Diagram,
  Product,
  Result
};

constexpr std::array kindNames{"encryption",
                               "halving",
                               "selector sum",
                               "key switch",
                               "modulus switch",
                               "packing",
                               "rotation: direct, many-lut",
                               "rotation: multi-value",
                               "rotation: multi-value-extract",
                               "rotation: packed table",
                               "rotation: circuit bootstrap",
                               "CMUXes",
                               "tensor product",
                               "result"};

struct PointName {
  Kind kind;
  /// The key's position in its list, or -1 if the kind has none or the plan has only one.
  int keySet = -1;
  /// For a packing.
  int boxes = 0;
  bool isWorstCase = false;

  auto operator<=>(const PointName &) const = default;

  std::string str() const {
    std::string text = kindNames[size_t(kind)];
    if (boxes > 0)
      text += llvm::formatv(", {0} boxes", boxes);
    if (keySet >= 0)
      text += llvm::formatv(", key set {0}", keySet);
    return isWorstCase ? text + " (worst case)" : text;
  }
};

/// Has either values of the program, or a probe.
struct Point {
  std::vector<Value> values;
  std::function<Cluster(Bench &)> probe;
  Tally tally;
};

class PointFinder {
public:
  PointFinder(const tfhe::Declarations &declarations, const EntryAnalysis &analysis)
      : declarations(declarations), keys(declarations.interface().keys), analysis(analysis) {
    func::FuncOp function = analysis.function;
    for (Operation &op : function.front()) {
      if (isWorstCase(&op))
        worstCases.insert(op.getResult(0));
      if (isa<tfhe::DiagramOp, tfhe::ProductOp>(op) ||
          (isa<tfhe::LinearOp, tfhe::ExtractOp>(op) &&
           llvm::any_of(op.getOperands(), isIn(heavyTailed))))
        heavyTailed.insert(op.getResult(0));
      TypeSwitch<Operation *>(&op)
          .Case([&](tfhe::InputOp input) { add({Kind::Encryption}, input); })
          .Case([&](tfhe::HalveOp halve) { add({Kind::Halving}, halve); })
          .Case<tfhe::KeySwitchOp, tfhe::PackOp, tfhe::RotateOp, tfhe::ExtractOp, func::ReturnOp>(
              [&](auto typed) { visit(typed); });
    }
  }

  std::map<PointName, Point> points;

private:
  static auto isIn(const llvm::DenseSet<Value> &set) -> std::function<bool(Value)> {
    return [&set](Value value) { return set.contains(value); };
  }

  bool isWorstCase(Operation *op) const {
    if (auto input = dyn_cast<tfhe::InputOp>(op)) {
      const Interface &interface = declarations.interface();
      auto entry = llvm::find(declarations.entries(), analysis.function);
      const EntryInterface &own = interface.entries[entry - declarations.entries().begin()];
      const std::string &name = own.signature.parameters[input.getParameter()].name;
      // Under a public key, the bound allows for errors that are fully correlated. A parameter from
      // CKKS is freshly encrypted here, and so lacks the noise of the switch.
      return interface.keys.hasPublicKey || interface.lasts(own.parameters[input.getParameter()]) ||
             isFromCkks(interface.ckks, name);
    }
    if (isa<func::ReturnOp>(op))
      return false;
    // A selector with no mask, such as a public bit, turns nothing, so its rotation adds no noise.
    if (isa<tfhe::KeySwitchOp>(op))
      return analysis.noises.at(op->getOperand(0)).variance.value == 0;
    if (isa<tfhe::LinearOp>(op) && llvm::count_if(op->getOperands(), isIn(heavyTailed)) > 1)
      return true;
    // What it adds is a bound for operands that may be related.
    if (auto product = dyn_cast<tfhe::ProductOp>(op);
        product &&
        llvm::DenseSet<Value>(llvm::from_range, op->getOperands()).size() < op->getNumOperands())
      return true;
    return isa<tfhe::ScaleOp>(op) || llvm::any_of(op->getOperands(), isIn(worstCases));
  }

  void add(PointName name, Value value) {
    name.isWorstCase = worstCases.contains(value);
    if (analysis.noises.at(value).variance.value > 0)
      points[name].values.push_back(value);
  }

  static int keySetOf(int key, const auto &list) { return list.size() > 1 ? key : -1; }

  void visit(tfhe::KeySwitchOp op) {
    int key = declarations.indexOf(op.getKeyAttr()), keySet = keySetOf(key, keys.keySwitches);
    add({Kind::Selector, keySet}, op.getInput());
    points[{Kind::KeySwitch, keySet}].probe = [=](Bench &b) { return probeKeySwitch(b, key); };
  }

  void visit(tfhe::PackOp op) {
    int key = declarations.indexOf(op.getKeyAttr()), boxes = op.getBoxes();
    points[{Kind::Packing, keySetOf(key, keys.packings), boxes}].probe = [=](Bench &bench) {
      return probePacking(bench, key, boxes);
    };
  }

  void visit(tfhe::RotateOp op) {
    int key = declarations.indexOf(op.getKeyAttr());
    const RotationParameters &rotation = keys.rotations[key];
    int stride = declarations.strideOf(op.getTable());
    if (modulusSwitchNoise(keys.secrets[rotation.from],
                           switchedDegree(rotation, keys.secrets[rotation.to].degree, stride))
            .value > 0)
      points[{Kind::ModulusSwitch, keySetOf(key, keys.rotations)}].probe = [=](Bench &bench) {
        return probeModulusSwitch(bench, key, stride);
      };
  }

  void visit(tfhe::ExtractOp op) {
    auto rotate = op.getSource().getDefiningOp<tfhe::RotateOp>();
    if (!rotate)
      return add({op.getSource().getDefiningOp<tfhe::ProductOp>() ? Kind::Product : Kind::Diagram},
                 op);
    int key = declarations.indexOf(rotate.getKeyAttr());
    int width =
        keys.secrets[keys.rotations[key].to].degree / declarations.boxCount(rotate.getTable());
    Kind kind = op.getPositions().size() == 1 ? Kind::OneTap : Kind::MultiValue;
    if (llvm::any_of(op.getPositions(), [&](int32_t position) { return position % width != 0; }))
      kind = Kind::Spread;
    if (rotate.getTable().getDefiningOp<tfhe::PackOp>())
      kind = Kind::Packed;
    if (declarations.strideOf(rotate.getTable()) > 1)
      kind = Kind::Levels;
    add({kind, keySetOf(key, keys.rotations)}, op);
  }

  void visit(func::ReturnOp op) {
    for (Value digit : op.getOperands())
      add({Kind::Result}, digit);
  }

  const tfhe::Declarations &declarations;
  const KeyParameters &keys;
  const EntryAnalysis &analysis;
  llvm::DenseSet<Value> worstCases, heavyTailed;
};

class Sampler {
public:
  Sampler(ModuleOp module, size_t entry, const MeasurementOptions &options)
      : declarations(module), entry(entry), options(options),
        analysis(std::move(analyzePlan(module, KeepVariances::Yes).entries[entry])),
        points(PointFinder(declarations, analysis).points),
        seeds(options.seed ? *options.seed : std::random_device()()) {
    if (func::FuncOp slots = declarations.publicFunction(entry))
      publicFunction = std::make_unique<LutInterpreter>(slots);
  }

  NoiseMeasurement run() {
    size_t draws = std::clamp(options.samples / samplesPerKeyDraw, minKeyDraws, maxKeyDraws);
    for (size_t draw = 1; draw <= draws; ++draw)
      sampleUnderNewKeys(options.samples * draw / draws);

    NoiseMeasurement result{analysis.function.getName().str(), draws, rotations};
    for (const auto &[name, point] : points) {
      const Cluster &total = point.tally.total();
      if (total.count == 0)
        continue;
      Variance predicted = 1.0 / total.count * total.predicted;
      result.points.push_back(
          {.name = name.str(),
           .samples = point.tally.effectiveSamples(),
           .predicted = predicted,
           .measured = total.ratios / total.count * predicted,
           .allowed = 1.0 / total.count * total.allowed,
           .kurtosis = total.squaredRatios * total.count / std::pow(total.ratios, 2),
           .kurtosisBound = total.kurtosisBounds / total.count,
           .isWorstCase = name.isWorstCase});
    }
    return result;
  }

private:
  /// One row, which gives each open point a cluster.
  struct Trial {
    uint64_t seed = 0;
    std::vector<Cluster> clusters;
    size_t rotations = 0;
  };

  Entropy entropyFor(uint64_t seed) const {
    return options.seed ? Entropy::insecureForTests(seed) : Entropy();
  }

  void sampleUnderNewKeys(size_t goal) {
    Entropy entropy = entropyFor(seeds());
    SecretKeys secrets = generateSecretKeys(declarations.interface().keys, entropy);
    std::unique_ptr<LoadedKeys> keys =
        loadKeys(generateEvaluationKeys(secrets, entropy), options.device);
    std::vector<std::optional<Bench>> benches(threadCount());

    auto open = llvm::map_to_vector(points, [](auto &named) { return &named.second; });
    for (size_t count = minTrials; !open.empty();) {
      std::vector<Trial> trials(count);
      for (Trial &trial : trials)
        trial.seed = seeds();
      parallelFor(count, [&](size_t index, int worker) {
        std::optional<Bench> &bench = benches[worker];
        runTrial(trials[index], open, bench ? *bench : bench.emplace(secrets, *keys));
      });
      for (const Trial &trial : trials) {
        rotations += trial.rotations;
        for (auto [point, cluster] : llvm::zip(open, trial.clusters))
          point->tally.add(cluster);
      }

      count = maxTrials;
      llvm::erase_if(open, [&](const Point *point) {
        size_t have = point->tally.effectiveSamples();
        if (have == 0 || have >= goal)
          return true;
        // Half of what seems to be missing, since an early estimate is rough.
        size_t missing = (goal - have) * point->tally.clusters() / have;
        count = std::clamp(missing / 2, minTrials, count);
        return false;
      });
    }
  }

  void runTrial(Trial &trial, ArrayRef<Point *> open, Bench &bench) const {
    bench.entropy = entropyFor(trial.seed);
    bench.random.seed(trial.seed);
    trial.clusters.resize(open.size());
    SmallVector<Value> targets;
    SmallVector<Cluster *> destinations;
    for (auto [point, cluster] : llvm::zip(open, trial.clusters)) {
      if (point->probe)
        cluster = point->probe(bench);
      size_t size = point->values.size(), first = bench.random() >> 1;
      for (size_t i = 0; i < std::min(size, targetsPerTrial); ++i) {
        targets.push_back(point->values[(first + i) % size]);
        destinations.push_back(&cluster);
      }
    }
    if (targets.empty())
      return;

    NoiselessRow row(declarations, entry, publicFunction.get(), bench.random);
    Excerpt excerpt(declarations, entry, row, targets, bench);
    trial.rotations = excerpt.rotationCount();
    for (auto [target, cluster] : llvm::zip(targets, destinations))
      if (ProductNoise predicted = excerpt.predictionFor(target); predicted.variance.value > 0)
        for (Torus error : excerpt.errorsOf(target))
          cluster->add(error, predicted, analysis.noises.at(target).variance);
  }

  tfhe::Declarations declarations;
  size_t entry;
  const MeasurementOptions &options;
  EntryAnalysis analysis;
  std::map<PointName, Point> points;
  std::unique_ptr<LutInterpreter> publicFunction;
  std::mt19937_64 seeds;
  size_t rotations = 0;
};

} // namespace

Verdict NoisePoint::verdict() const {
  if (!(ratio() <= 1 + tolerance()))
    return Verdict::TooHigh;
  if (isWorstCase)
    return Verdict::WithinBound;
  // With very few samples, chance alone can halve a variance.
  return ratio() < std::min(0.5, 1 - tolerance()) ? Verdict::TooLow : Verdict::Agrees;
}

NoiseMeasurement measureNoise(ModuleOp module, size_t entry, const MeasurementOptions &options) {
  return Sampler(module, entry, options).run();
}

} // namespace lutc
