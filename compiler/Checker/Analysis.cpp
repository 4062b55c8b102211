// One forward pass over each entry, which gives every ciphertext its noise form.
#include "compiler/Checker/Checker.h"
#include "compiler/Checker/DiagramNoise.h"
#include "compiler/Checker/Identity.h"
#include "compiler/Checker/UnionBound.h"
#include "dialect/Tfhe/Visit.h"
#include "dialect/ValueMap.h"
#include "runtime/model/Ckks.h"
#include "runtime/model/FileSize.h"
#include "runtime/model/KeySize.h"
#include "runtime/model/Sharing.h"
#include "runtime/model/Shrinking.h"

using namespace mlir;

namespace lutc {
namespace {

/// The first word of a fingerprint.
enum Origin : uint64_t {
  Input,
  Public,
  Scale,
  Halve,
  KeySwitch,
  Table,
  Pack,
  Rotate,
  Extract,
  Ggsw,
  Diagram,
  Product,
  Outside
};

/// `added` is Gaussian, and independent of `noise`.
double log2FailureWithin(double margin, const NoiseForm &noise, Variance added = {}) {
  Variance total = noise.variance() + added;
  if (margin <= 0 || !std::isfinite(total.value))
    return 0;
  return total.value > 0 ? log2Failure(margin, added, {noise.variance(), noise.tail()})
                         : -std::numeric_limits<double>::infinity();
}

class Analyzer {
public:
  Analyzer(const tfhe::Declarations &declarations, size_t entry, KeepVariances keep)
      : declarations(declarations), keys(declarations.interface().keys),
        interface(declarations.interface().entries[entry]), keep(keep) {
    analysis.function = declarations.entries()[entry];
    mayHaveCopies = declarations.interface().anyLasts(interface.parameters) ||
                    llvm::any_of(analysis.function.front(), [](Operation &op) {
                      return isa<tfhe::PublicOp, tfhe::ScaleOp, tfhe::PublicBitOp>(op);
                    });
    for (const KeySwitchParameters &key : keys.keySwitches)
      keySwitchVariances.push_back(
          keySwitchNoise(keys.secrets[key.from], keys.secrets[key.to], key.gadget, key.kind)
              .total());
    for (const RotationParameters &key : keys.rotations) {
      rotationNoises.push_back(rotationNoise(keys.secrets[key.from], keys.secrets[key.to], key));
      limbFailures.push_back(log2LimbFailure(keys.secrets[key.from], keys.secrets[key.to], key));
    }
  }

  EntryAnalysis run() && {
    Block &body = analysis.function.front();
    for (Operation &op : body.without_terminator()) {
      State state = analyze(&op);
      Value result = op.getResult(0);
      for (Value operand : op.getOperands())
        if (auto found = live.find(operand); --found->second.usesLeft == 0)
          live.erase(found);
      state.usesLeft = result.getNumUses();
      if (state.usesLeft > 0)
        live[result] = std::move(state);
    }
    OperandRange digits = body.getTerminator()->getOperands();
    addExport(digits);
    for (const auto &[name, shape, encoding] : resultColumns(interface)) {
      size_t count = digitCount(shape, encoding);
      addResult(digits.take_front(count), encoding);
      digits = digits.drop_front(count);
    }
    analysis.log2Failure = failure.log2();
    return std::move(analysis);
  }

  llvm::DenseMap<Value, ProductNoise> runExcerpt(ArrayRef<Operation *> ops,
                                                 const RowOracle &oracle) && {
    row = &oracle;
    for (Operation *op : ops) {
      for (Value operand : op->getOperands())
        live.try_emplace(operand, State{{fingerprint({Outside, live.size()})}});
      State state = analyze(op);
      live[op->getResult(0)] = std::move(state);
    }
    return std::move(analysis.noises);
  }

private:
  struct State {
    Identity identity;
    /// For a table or a rotation: the error of the entry that one tap reads.
    NoiseForm noise;
    /// What a key switch or a packing adds to `noise`, independently of everything else.
    Variance added;
    /// The source of a packing's `added`.
    NoiseSource source = 0;
    /// For a rotation through a monomial: the source of that GGSW ciphertext's errors.
    NoiseSource monomial = 0;
    /// For a rotation that may be a copy of others on its selector: a source that they share.
    std::optional<NoiseSource> twins;
    size_t usesLeft = 0;
    /// For a GGSW bit.
    std::unique_ptr<BitNoise> bit;
  };

  State analyze(Operation *op) {
    auto state = tfhe::visitOperation<State>(op, [&](auto typed) { return visit(typed); });
    if (keep == KeepVariances::Yes && isa<tfhe::LweType>(op->getResult(0).getType()))
      analysis.noises[op->getResult(0)] = {state.noise.variance() + state.added,
                                           state.noise.tail()};
    return state;
  }

  /// A result for CKKS also fails if it arrives there with more than its stated error.
  void addExport(OperandRange leaves) {
    std::optional<CkksValue> result =
        ckksResult(declarations.interface().ckks, interface.signature);
    if (!result)
      return;
    Variance added = exportNoise(declarations.interface());
    for (Value leaf : leaves)
      failure.add(log2FailureWithin(result->resultMargin(), stateOf(leaf).noise, added));
  }

  void addResult(OperandRange digits, const Encoding &encoding) {
    double margin = std::exp2(-encoding.phaseBits - 1) - isShared(keys, encoding) * mostFlooding;
    Variance shrinking = shrinkingNoise(keys, encoding);
    if (encoding.shrinking.isPacked) {
      const PackingParameters &key = resultPackingKey(keys, encoding);
      addTraceSteps(key.secret, key.gadget, key.limbs, 2 * digits.size());
    }
    for (Value digit : digits) {
      analysis.resultVariances.push_back(stateOf(digit).noise.variance());
      analysis.resultTails.push_back(stateOf(digit).noise.tail());
      failure.add(log2FailureWithin(margin, stateOf(digit).noise, shrinking));
    }
  }

  const State &stateOf(Value value) const { return live.find(value)->second; }

  NoiseSource sourceOf(uint64_t unknown) {
    // A fingerprint is odd, and without its lowest bit it is none of the map's own marks.
    return sources.try_emplace(unknown >> 1, sources.size()).first->second;
  }

  /// The digits of a public-key ciphertext are correlated. Their encoding has a variance so much
  /// larger that they may be taken for independent, as `findViolations` checks.
  NoiseForm inputNoise(uint64_t unknown, unsigned parameter) {
    const Encoding &encoding = interface.parameters[parameter];
    if (declarations.interface().lasts(encoding) || encoding.maxTail.value > 0)
      return NoiseForm::loose(std::sqrt(encoding.maxVariance.value), encoding.maxTail);
    return NoiseForm::independent(sourceOf(unknown), encoding.maxVariance);
  }

  State visit(tfhe::InputOp op) {
    uint64_t unknown = fingerprint({Input, op.getParameter(), op.getDigit()});
    return {{unknown}, inputNoise(unknown, op.getParameter())};
  }

  State visit(tfhe::InputGlweOp op) {
    uint64_t unknown = fingerprint({Input, Table, op.getParameter(), op.getPolynomial()});
    return {{unknown}, inputNoise(unknown, op.getParameter())};
  }

  State visit(tfhe::CoefficientsOp op) {
    return {{fingerprint({Table, llvm::hash_value(op.getValues())})}};
  }

  State visit(tfhe::PublicCoefficientsOp op) {
    return {{fingerprint({Public, Table, llvm::hash_combine(op.getSlots(), op.getDigits())})}};
  }

  State visit(tfhe::PublicBitOp op) {
    return {.identity = {fingerprint({Public, op.getSlot()})}, .bit = std::make_unique<BitNoise>()};
  }

  /// A trace of one entry has log N steps, and each further entry adds at most one.
  void addTraceSteps(int secret, Gadget gadget, Limbs limbs, size_t entries) {
    const SecretParameters &ring = keys.secrets[secret];
    failure.add(log2LimbFailure(ring, gadget, limbs, double(entries) * std::log2(ring.degree)));
  }

  void addTraces(const GgswParameters &key, size_t entries) {
    if (entries > 0)
      addTraceSteps(key.secret, key.conversion, key.limbs, entries);
  }

  /// Each error meets a Gaussian, and at worst they all meet the same one.
  State visit(tfhe::ProductOp op) {
    const GgswParameters &key = keys.ggsws[declarations.indexOf(op.getKeyAttr())];
    addTraces(key, op.getFactors().size());
    // The product proper has at most the rows of a trace's step with digits of one more bit.
    addTraceSteps(key.secret, {key.gadget.baseLog + 1, key.gadget.levels}, key.limbs, 2);
    TensorNoise tensor =
        tensorNoise(keys.secrets[key.secret], key, int(op.pairs()), int(op.getBits()));
    auto errors = llvm::map_to_vector(op.getFactors(), [&](Value factor) {
      return stateOf(factor).noise.scaledByAtMost(std::sqrt(tensor.gain));
    });
    NoiseForm met = NoiseForm::sum(llvm::map_to_vector(
        errors, [](const NoiseForm &error) { return NoiseForm::Scaled{1, &error}; }));
    // Operands with a source in common, such as x and -x, may have one error from packing too.
    Variance apart;
    for (const NoiseForm &error : errors)
      apart += error.variance();
    bool areRelated = met.variance() > (1 + 1e-9) * apart;
    Variance total = met.variance() + tensor.added() + 2 * areRelated * tensor.packing;
    // Nothing here bounds the tails of a product of three Gaussians.
    if (met.tail().value > 0)
      failure.add(0);
    uint64_t unknown = fingerprintOf(op, fingerprint({Product, op.getBits()}));
    NoiseForm own = NoiseForm::independent(sourceOf(unknown), {1});
    return {{unknown},
            NoiseForm::productsOf(std::array<const NoiseForm *, 2>{&met, &own}, {total, total})};
  }

  State makeBit(uint64_t unknown, FlatSymbolRefAttr symbol, ArrayRef<const NoiseForm *> levels) {
    const GgswParameters &key = keys.ggsws[declarations.indexOf(symbol)];
    addTraces(key, levels.size());
    return {.identity = {unknown},
            .bit = std::make_unique<BitNoise>(
                bitNoise(keys.secrets[key.secret], key, levels, sourceOf(unknown)))};
  }

  State visit(tfhe::InputGgswOp op) {
    return makeBit(fingerprint({Input, op.getParameter(), op.getDigit()}), op.getKeyAttr(), {});
  }

  /// Of an operation whose result depends on all that is unknown about its operands.
  uint64_t fingerprintOf(Operation *op, uint64_t unknown) const {
    for (Value operand : op->getOperands()) {
      Identity identity = stateOf(operand).identity;
      unknown = fingerprint({unknown, identity.unknown, identity.constant});
    }
    return unknown;
  }

  State visit(tfhe::GgswOp op) {
    return makeBit(
        fingerprintOf(op, Ggsw), op.getKeyAttr(),
        llvm::map_to_vector(op.getLevels(), [&](Value level) { return &stateOf(level).noise; }));
  }

  /// The result is loose over the sources of its bits. That covers any other diagram on those bits,
  /// whose products have the same errors as their factors.
  State visit(tfhe::DiagramOp op) {
    uint64_t unknown =
        fingerprintOf(op, fingerprint({Diagram, llvm::hash_value(op.getNodes()),
                                       llvm::hash_combine(op.getDistances(), op.nodeTurns())}));
    auto ofBit = [&](Value bit) -> const BitNoise & { return *stateOf(bit).bit; };
    auto ofLeaf = [&](Value leaf) -> const NoiseForm & { return stateOf(leaf).noise; };
    if (!row)
      return {{unknown}, diagramNoise(op, ofBit, ofLeaf)};
    tfhe::Path path(op, [&](Value bit) { return row->isSet(bit); });
    return {{unknown}, pathNoise(path, ofBit, ofLeaf)};
  }

  State visit(tfhe::LinearOp op) {
    Identity identity{.constant = op.getConstant()};
    SmallVector<NoiseForm::Scaled> parts;
    for (auto [input, weight] : llvm::zip(op.getInputs(), op.getWeights())) {
      const State &state = stateOf(input);
      identity.unknown += weight * state.identity.unknown;
      identity.constant += weight * state.identity.constant;
      parts.push_back({static_cast<double>(weight), &state.noise});
    }
    return {identity, NoiseForm::sum(parts)};
  }

  State visit(tfhe::PublicOp op) { return {{fingerprint({Public, op.getSlot(), op.getStep()})}}; }

  State visit(tfhe::ScaleOp op) {
    const State &input = stateOf(op.getInput());
    return {{fingerprint({Scale, op.getSlot(), input.identity.unknown, input.identity.constant})},
            input.noise.scaledByAtMost(op.getBound())};
  }

  State visit(tfhe::HalveOp op) {
    const State &input = stateOf(op.getInput());
    uint64_t unknown = fingerprint({Halve, input.identity.unknown, input.identity.constant});
    // At worst every word loses half of its last unit.
    double rounding = (keys.secrets[declarations.secretOf(op)].dimension() + 1) * 0x1p-65;
    NoiseForm noise = NoiseForm::independent(sourceOf(unknown), {rounding * rounding});
    noise.add(0.5, input.noise);
    return {{unknown}, std::move(noise)};
  }

  State visit(tfhe::KeySwitchOp op) {
    ++analysis.keySwitches;
    const State &input = stateOf(op.getInput());
    uint64_t key = declarations.indexOf(op.getKeyAttr());
    // Its salt makes it unlike any other, even of the same ciphertext.
    return {{fingerprint({KeySwitch, analysis.keySwitches})},
            input.noise.scaledByAtMost(1),
            keySwitchVariances[key]};
  }

  State visit(tfhe::TableOp op) {
    uint64_t unknown = fingerprint({Table, uint64_t(declarations.strideOf(op))});
    for (Torus box : declarations.boxesOf(op))
      unknown = fingerprint({unknown, box});
    return {{unknown}};
  }

  State visit(tfhe::PackOp op) {
    ++analysis.packings;
    uint64_t key = declarations.indexOf(op.getKeyAttr());
    uint64_t unknown = fingerprintOf(op, fingerprint({Pack, key, op.getBoxes()}));
    auto entries =
        llvm::map_to_vector(op.getEntries(), [&](Value entry) { return &stateOf(entry).noise; });
    const PackingParameters &packing = keys.packings[key];
    Variance added = packingNoise(keys.secrets[packing.secret], packing, op.getBoxes());
    addTraceSteps(packing.secret, packing.gadget, packing.limbs, op.getBoxes());
    NoiseSource source = sourceOf(unknown);
    State state{{unknown}, NoiseForm::anyOf(entries), added, source};
    // Nothing is assumed of how the packing's errors in two coefficients are related. A base-aware
    // packing also gives an entry the same rounding error in every table that it is part of.
    if (mayHaveCopies || !isReadOnce(op) || packing.kind == PackingKind::BaseAware) {
      state.noise.add(1, NoiseForm::independent(source, std::exchange(state.added, {})));
      state.noise = state.noise.scaledByAtMost(1);
    }
    return state;
  }

  /// Whether all that is read of the table is one coefficient after one rotation.
  static bool isReadOnce(tfhe::PackOp op) {
    if (!op->hasOneUse())
      return false;
    std::optional<int32_t> only;
    for (Operation *user : op->user_begin()->getUsers())
      for (int32_t position : cast<tfhe::ExtractOp>(user).getPositions())
        if (std::exchange(only, position).value_or(position) != position)
          return false;
    return true;
  }

  /// The distance from the middle of a box to the nearest phase at which some tap reads another.
  double marginOf(tfhe::RotateOp op, int degree) const {
    int boxes = declarations.boxCount(op.getTable());
    int width = degree / boxes, stride = declarations.strideOf(op.getTable()), furthest = 0;
    for (Operation *user : op->getUsers())
      for (int32_t position : cast<tfhe::ExtractOp>(user).getPositions()) {
        int offset = (position & -stride) % width;
        furthest = std::max(furthest, std::min(offset, width - offset));
      }
    return 0.25 / boxes - 0.5 * furthest / degree;
  }

  State visit(tfhe::RotateOp op) {
    uint64_t key = declarations.indexOf(op.getKeyAttr());
    const SecretParameters &from = keys.secrets[keys.rotations[key].from];
    int degree = keys.secrets[keys.rotations[key].to].degree;
    const State &selector = stateOf(op.getSelector()), &table = stateOf(op.getTable());

    RotationAnalysis &rotation = analysis.rotations.emplace_back();
    rotation.op = op;
    rotation.input = selector.noise.variance();
    int stride = declarations.strideOf(op.getTable());
    Variance added = selector.added +
                     modulusSwitchNoise(from, switchedDegree(keys.rotations[key], degree, stride));
    if (keys.rotations[key].usesAutomorphisms() && stride > maxAutomorphismStride)
      failure.add(0);
    rotation.total = rotation.input + added;
    rotation.margin = marginOf(op, degree);
    rotation.log2Failure = log2FailureWithin(rotation.margin, selector.noise, added);
    failure.add(rotation.log2Failure);
    failure.add(limbFailures[key]);

    uint64_t unknown =
        fingerprint({Rotate, key, selector.identity.unknown, table.identity.unknown});
    // Sources are numbered in program order, so this one does not wait for its first extraction.
    sourceOf(unknown);
    State state{{unknown}, table.noise, table.added, table.source};
    auto isPick = [](Operation *user) {
      return cast<tfhe::RotateOp>(user).getTable().getDefiningOp<tfhe::PackOp>() != nullptr;
    };
    if (mayHaveCopies && isPick(op) &&
        llvm::hasNItemsOrMore(op.getSelector().user_begin(), op.getSelector().user_end(), 2,
                              isPick))
      state.twins = sourceOf(fingerprint({Rotate, selector.identity.unknown}));
    if (keys.rotations[key].monomial.levels > 0)
      state.monomial = sourceOf(fingerprint({Ggsw, key, selector.identity.unknown}));
    return state;
  }

  /// `box` is below 2P.
  NoiseForm noiseOfBox(tfhe::PackOp op, unsigned box) {
    const PackingParameters &key = keys.packings[declarations.indexOf(op.getKeyAttr())];
    unsigned index = box % op.getBoxes();
    double sign = index == box ? 1 : -1;
    NoiseForm noise;
    noise.add(sign, NoiseForm::independent(
                        sourceOf(fingerprint({Pack, stateOf(op).identity.unknown, index})),
                        packingNoise(keys.secrets[key.secret], key, op.getBoxes())));
    if (index < op.getEntries().size())
      noise.add(sign, stateOf(op.getEntries()[index]).noise);
    return noise;
  }

  /// From a diagram or a product, whose coefficients may be related in any way.
  State extractLoosely(tfhe::ExtractOp op) {
    const State &source = stateOf(op.getSource());
    Identity identity;
    double weightSizes = 0;
    for (auto [position, weight] : llvm::zip(op.getPositions(), op.getWeights())) {
      identity.unknown += weight * fingerprint({Extract, source.identity.unknown, Torus(position)});
      weightSizes += std::abs(double(weight));
    }
    return {identity, source.noise.scaledByAtMost(weightSizes)};
  }

  State visit(tfhe::ExtractOp op) {
    auto rotate = op.getSource().getDefiningOp<tfhe::RotateOp>();
    if (!rotate)
      return extractLoosely(op);
    int key = declarations.indexOf(rotate.getKeyAttr());
    int degree = keys.secrets[keys.rotations[key].to].degree;
    const State &rotation = stateOf(rotate);

    Identity identity;
    SmallVector<NoiseTap> taps;
    double weightSizes = 0, weightSum = 0;
    for (auto [position, weight] : llvm::zip(op.getPositions(), op.getWeights())) {
      identity.unknown +=
          weight * fingerprint({Extract, rotation.identity.unknown, Torus(position)});
      taps.push_back({double(position) / degree, double(weight)});
      weightSizes += std::abs(double(weight));
      weightSum += weight;
    }
    NoiseForm noise =
        NoiseForm::extracted(sourceOf(rotation.identity.unknown), taps, rotationNoises[key]);
    if (Variance tail = rotationNoises[key].tail; tail.value > 0) {
      NoiseForm factors = NoiseForm::independent(rotation.monomial, {1});
      noise = NoiseForm::productsOf(std::array<const NoiseForm *, 1>{&factors},
                                    {noise.variance(), weightSizes * weightSizes * tail});
    }
    auto pack = rotate.getTable().getDefiningOp<tfhe::PackOp>();
    if (rotation.twins && !row) {
      NoiseForm shared = NoiseForm::independent(*rotation.twins, {1});
      noise = NoiseForm::productsOf(std::array<const NoiseForm *, 2>{&noise, &shared},
                                    {noise.variance(), noise.tail()});
    }
    if (pack && row) {
      for (auto [position, weight] : llvm::zip(op.getPositions(), op.getWeights()))
        noise.add(weight, noiseOfBox(pack, row->boxRead(rotate, position)));
    } else if (pack) {
      NoiseForm packing = NoiseForm::independent(rotation.source, rotation.added);
      noise = NoiseForm::sum(std::array<NoiseForm::Scaled, 3>{
          {{1, &noise}, {weightSizes, &rotation.noise}, {weightSum, &packing}}});
    }
    return {identity, std::move(noise)};
  }

  const tfhe::Declarations &declarations;
  const KeyParameters &keys;
  const EntryInterface &interface;
  KeepVariances keep;
  /// Whether public values, or copies among the inputs, can make two tables equal.
  bool mayHaveCopies = false;
  /// Null unless the row is known.
  const RowOracle *row = nullptr;
  std::vector<Variance> keySwitchVariances;
  std::vector<RotationNoise> rotationNoises;
  std::vector<double> limbFailures;

  /// Only values with uses to come, so that memory follows the circuit's width.
  ValueMap<State> live;
  llvm::DenseMap<uint64_t, NoiseSource> sources;
  UnionBound failure;
  EntryAnalysis analysis;
};

} // namespace

PlanAnalysis analyzePlan(ModuleOp module, KeepVariances keep) {
  tfhe::Declarations declarations(module);
  PlanAnalysis analysis{.interface = declarations.interface()};
  for (size_t entry = 0; entry < declarations.entries().size(); ++entry)
    analysis.entries.push_back(Analyzer(declarations, entry, keep).run());
  analysis.evalKeyBytes = evalKeyFileBytes(analysis.interface.keys);
  return analysis;
}

llvm::DenseMap<Value, ProductNoise> analyzeExcerpt(const tfhe::Declarations &declarations,
                                                   size_t entry, ArrayRef<Operation *> ops,
                                                   const RowOracle &row) {
  return Analyzer(declarations, entry, KeepVariances::Yes).runExcerpt(ops, row);
}

} // namespace lutc
