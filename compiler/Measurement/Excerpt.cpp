#include "compiler/Measurement/Excerpt.h"

#include "runtime/bootstrap/Extraction.h"
#include "runtime/bootstrap/Forms.h"

using namespace mlir;

namespace lutc {

/// Half of a rotation's noise may lie in a few low frequencies, so more lanes would add little.
constexpr size_t maxLanes = 16;
/// A large excerpt makes do with fewer lanes.
constexpr size_t maxLanesTimesValues = 8192;
/// Keeps the lanes off one another's taps, which lie at or beside multiples of N/P.
constexpr int laneSkew = 5;

Excerpt::Excerpt(const tfhe::Declarations &declarations, size_t entry, const NoiselessRow &row,
                 ArrayRef<Value> targets, Bench &bench)
    : declarations(declarations), keys(declarations.interface().keys),
      interface(declarations.interface().entries[entry]), row(row), bench(bench) {
  func::FuncOp function = declarations.entries()[entry];
  std::vector<Operation *> ops = choose(function.front(), targets);
  laneCount = std::clamp<size_t>(maxLanesTimesValues / ops.size(), 1, maxLanes);
  for (Operation *op : ops) {
    slots.find(op->getResult(0))->second.lanes = run(op);
    if (isStandIn(op))
      continue;
    for (Value operand : op->getOperands())
      if (Slot &slot = slots.find(operand)->second; --slot.usesLeft == 0)
        slot = {.need = slot.need};
  }
  llvm::erase_if(ops, [&](Operation *op) { return isStandIn(op); });
  predictions = analyzeExcerpt(declarations, entry, ops, row);
}

SmallVector<Torus, 16> Excerpt::errorsOf(Value target) const {
  return llvm::map_to_vector<16>(lanesOf(target), [&](const Ciphertext &lane) {
    return bench.phaseOf(lane, declarations.secretOf(target)) - row.phaseOf(target);
  });
}

std::vector<Operation *> Excerpt::choose(Block &body, ArrayRef<Value> targets) {
  for (Value target : targets)
    slots[target] = {.need = Need::Noise, .usesLeft = 1};
  std::vector<Operation *> ops;
  for (Operation &op : llvm::reverse(body.without_terminator())) {
    auto found = slots.find(op.getResult(0));
    if (found == slots.end())
      continue;
    ops.push_back(&op);
    if (isStandIn(&op))
      continue;
    bool isSum = isa<tfhe::LinearOp, tfhe::ScaleOp, tfhe::HalveOp>(op);
    Need need = isSum                                    ? found->second.need
                : isa<tfhe::GgswOp, tfhe::ProductOp>(op) ? Need::Noise
                                                         : Need::Phase;
    for (Value operand : op.getOperands()) {
      Slot &slot = slots[operand];
      slot.need = std::max(slot.need, need);
      ++slot.usesLeft;
    }
    auto extract = dyn_cast<tfhe::ExtractOp>(op);
    if (!extract || extract.getSource().getDefiningOp<tfhe::ProductOp>())
      continue;
    if (auto diagram = extract.getSource().getDefiningOp<tfhe::DiagramOp>()) {
      slots[row.pathOf(diagram).leaf].need = Need::Noise;
      continue;
    }
    auto rotate = extract.getSource().getDefiningOp<tfhe::RotateOp>();
    if (auto pack = rotate.getTable().getDefiningOp<tfhe::PackOp>())
      for (int32_t position : extract.getPositions())
        if (size_t box = row.boxRead(rotate, position) % pack.getBoxes();
            box < pack.getEntries().size())
          slots[pack.getEntries()[box]].need = Need::Noise;
  }
  std::ranges::reverse(ops);
  return ops;
}

bool Excerpt::isStandIn(Operation *op) const {
  return isa<tfhe::ExtractOp>(op) && slots.at(op->getResult(0)).need == Need::Phase;
}

size_t Excerpt::laneCountOf(Operation *op) const {
  size_t count = slots.at(op->getResult(0)).need == Need::Noise ? laneCount : 1;
  if (!isa<tfhe::ExtractOp>(op))
    for (Value operand : op->getOperands())
      count = std::min(count, lanesOf(operand).size());
  return count;
}

Excerpt::Lanes Excerpt::run(Operation *op) {
  if (isa<tfhe::InputOp>(op) || isStandIn(op))
    return encrypt(op);
  return TypeSwitch<Operation *, Lanes>(op)
      .Case(
          [&](tfhe::LinearOp linear) { return sum(op, linear.getWeights(), linear.getConstant()); })
      .Case([&](tfhe::PublicOp value) { return sum(op, {}, row.phaseOf(value)); })
      .Case([&](tfhe::ScaleOp scale) { return sum(op, int64_t(row.slot(scale.getSlot())), 0); })
      .Case<tfhe::TableOp, tfhe::PublicBitOp>([](auto) { return Lanes(); })
      .Case<tfhe::HalveOp, tfhe::KeySwitchOp, tfhe::PackOp, tfhe::RotateOp, tfhe::ExtractOp,
            tfhe::InputGlweOp, tfhe::CoefficientsOp, tfhe::PublicCoefficientsOp, tfhe::InputGgswOp,
            tfhe::GgswOp, tfhe::DiagramOp, tfhe::ProductOp>([&](auto typed) { return run(typed); });
}

Excerpt::Lanes Excerpt::encrypt(Operation *op) {
  Value value = op->getResult(0);
  Lanes lanes(laneCountOf(op));
  for (Ciphertext &lane : lanes)
    lane = bench.encrypt(row.phaseOf(value), declarations.secretOf(value));
  return lanes;
}

Excerpt::Lanes Excerpt::sum(Operation *op, ArrayRef<int64_t> weights, Torus constant) {
  size_t words = lweWords(keys.secrets[declarations.secretOf(op->getResult(0))]);
  Lanes lanes(laneCountOf(op), Ciphertext(words));
  for (auto [index, lane] : llvm::enumerate(lanes)) {
    lane.back() = constant;
    for (auto [operand, weight] : llvm::zip(op->getOperands(), weights)) {
      const Ciphertext &term = lanesOf(operand)[index];
      std::ranges::transform(lane, term, lane.begin(),
                             [weight](Torus word, Torus other) { return word + weight * other; });
    }
  }
  return lanes;
}

Excerpt::Lanes Excerpt::run(tfhe::HalveOp op) {
  Lanes lanes = lanesOf(op.getInput());
  lanes.resize(laneCountOf(op));
  for (Ciphertext &lane : lanes) {
    for (Torus &word : lane)
      word >>= 1;
    // The top bit is random, so it may as well be the one that the noiseless row drew.
    Torus error = bench.phaseOf(lane, declarations.secretOf(op)) - row.phaseOf(op);
    lane.back() += (error + (Torus(1) << 62)) & Torus(1) << 63;
  }
  return lanes;
}

Excerpt::Lanes Excerpt::run(tfhe::KeySwitchOp op) {
  int key = declarations.indexOf(op.getKeyAttr());
  Lanes out(1, Ciphertext(lweWords(keys.secrets[keys.keySwitches[key].to])));
  Ciphertext input = lanesOf(op.getInput())[0];
  KeySwitchSalt(bench.random(), keys.keySwitches[key].gadget)
      .addTo(input, keys.secrets[keys.keySwitches[key].from]);
  KeySwitchJob job{out[0], input};
  bench.device->keySwitch(key, {&job, 1});
  return out;
}

Excerpt::Lanes Excerpt::run(tfhe::PackOp op) {
  int key = declarations.indexOf(op.getKeyAttr());
  const SecretParameters &ring = keys.secrets[keys.packings[key].secret];
  auto entries =
      llvm::map_to_vector(op.getEntries(), [&](Value entry) { return LweView(lanesOf(entry)[0]); });
  Lanes out(1, Ciphertext(glweWords(ring)));
  bench.device->pack(key, out[0], entries, op.getBoxes());
  return out;
}

Excerpt::Lanes Excerpt::run(tfhe::RotateOp op) {
  int key = declarations.indexOf(op.getKeyAttr());
  const SecretParameters &ring = keys.secrets[keys.rotations[key].to];
  Ciphertext selector = lanesOf(op.getSelector())[0];
  int stride = declarations.strideOf(op.getTable());
  int turn = bench.turnOf(selector, key, stride), intended = row.turnOf(op);
  auto misreads = [&](Operation *user) {
    return llvm::any_of(cast<tfhe::ExtractOp>(user).getPositions(), [&](int32_t position) {
      return row.boxAt(op, turn, position) != row.boxAt(op, intended, position);
    });
  };
  // Under a loose failure budget selectors do miss their boxes. That is a failure and not noise.
  if (llvm::any_of(op->getUsers(), misreads)) {
    selector.back() += (intended - turn) * ((Torus(1) << 63) / ring.degree);
    turn = intended;
  }
  turns[op] = turn;

  Lanes out(1, Ciphertext(glweWords(ring)));
  RotationJob job{.out = out[0], .selector = selector, .stride = size_t(stride)};
  if (auto table = op.getTable().getDefiningOp<tfhe::TableOp>())
    job.boxes = declarations.boxesOf(table);
  else
    job.encryptedTable = lanesOf(op.getTable())[0];
  bench.device->blindRotate(key, {&job, 1});
  return out;
}

Excerpt::Lanes Excerpt::run(tfhe::ExtractOp op) {
  auto rotate = op.getSource().getDefiningOp<tfhe::RotateOp>();
  const SecretParameters &ring = keys.secrets[declarations.secretOf(op)];
  // Other coefficients of a packed table or a diagram hold the same entry again, or one with other
  // noise.
  bool isUniform = rotate && isa<tfhe::TableOp>(rotate.getTable().getDefiningOp());
  Lanes lanes(isUniform ? laneCountOf(op) : 1, Ciphertext(lweWords(ring)));
  for (auto [index, lane] : llvm::enumerate(lanes)) {
    int shift = index * (ring.degree / laneCount + laneSkew);
    SmallVector<Tap> taps;
    for (auto [position, weight] : llvm::zip(op.getPositions(), op.getWeights())) {
      int moved = (position + shift) % (2 * ring.degree);
      taps.push_back({moved % ring.degree, moved < ring.degree ? weight : -weight});
    }
    extract(lane, lanesOf(op.getSource())[0], taps);
    // The moved taps read other boxes; a constant gives this lane the program's value again.
    if (index > 0)
      lane.back() += row.phaseOf(op) -
                     row.read(rotate, turns.at(rotate) + shift, op.getPositions(), op.getWeights());
  }
  return lanes;
}

/// Encrypts in a parameter's own form.
static EncryptedValue encryptAs(const Encoding &encoding, std::span<const Torus> phases,
                                Bench &bench) {
  auto seeded = std::make_shared<SeededCiphertexts>(
      encryptPhases(phases, encoding, bench.secrets.secrets[encoding.secret], bench.entropy));
  return {encoding, seeded->bodies, seeded->seed, 0, seeded};
}

Excerpt::Lanes Excerpt::run(tfhe::InputGlweOp op) {
  const SecretParameters &ring = keys.secrets[declarations.secretOf(op)];
  std::vector<Torus> phases = row.input(op.getParameter())
                                  .drop_front(size_t(op.getPolynomial()) * ring.degree)
                                  .take_front(ring.degree);
  phases.resize(ring.degree);
  Lanes out(1, Ciphertext(glweWords(ring)));
  readGlwe(out[0], encryptAs(interface.parameters[op.getParameter()], phases, bench), 0, ring);
  return out;
}

Excerpt::Lanes Excerpt::run(tfhe::CoefficientsOp op) {
  const SecretParameters &ring = keys.secrets[declarations.secretOf(op)];
  Lanes out(1, Ciphertext(glweWords(ring)));
  llvm::transform(op.getValues(), &out[0][ring.dimension()],
                  [](int8_t top) { return Torus(uint8_t(top)) << 56; });
  return out;
}

Excerpt::Lanes Excerpt::run(tfhe::PublicCoefficientsOp op) {
  const SecretParameters &ring = keys.secrets[declarations.secretOf(op)];
  Lanes out(1, Ciphertext(glweWords(ring)));
  for (size_t i = 0; i < op.getSlots().size(); ++i)
    out[0][ring.dimension() + i] = op.at(i).phaseOf(int32_t(row.slot(op.at(i).slot)));
  return out;
}

std::byte *Excerpt::makeBit(Value bit, int key) {
  Buffer &memory = slots.find(bit)->second.bit;
  memory = Buffer(bench.device->ggswBytes(key));
  return memory.data();
}

Excerpt::Lanes Excerpt::run(tfhe::InputGgswOp op) {
  int key = declarations.indexOf(op.getKeyAttr());
  bench.device->readGgsw(
      key, makeBit(op, key),
      encryptAs(interface.parameters[op.getParameter()], std::array{row.phaseOf(op)}, bench), 0);
  return {};
}

Excerpt::Lanes Excerpt::run(tfhe::GgswOp op) {
  int key = declarations.indexOf(op.getKeyAttr());
  auto levels =
      llvm::map_to_vector(op.getLevels(), [&](Value level) { return LweView(lanesOf(level)[0]); });
  bench.device->makeGgsw(key, makeBit(op, key), levels);
  return {};
}

Excerpt::Lanes Excerpt::run(tfhe::DiagramOp op) {
  int key = declarations.indexOf(op.getKeyAttr());
  auto bits = llvm::map_to_vector(op.getBits(), [&](Value bit) {
    return DiagramBit{slots.at(bit).bit.data(), row.isSet(bit)};
  });
  auto leafAt = [&](size_t position, GlweRef spare) -> GlweView {
    Value leaf = op.getLeaves()[position];
    if (isa<tfhe::GlweType>(leaf.getType()))
      return lanesOf(leaf)[0];
    embed(spare, lanesOf(leaf)[0]);
    return spare;
  };
  Lanes out(1, Ciphertext(glweWords(keys.secrets[keys.ggsws[key].secret])));
  bench.device->runDiagram(key, out[0],
                           {op.view(), bits, op.getDistances(), leafAt, uint32_t(bench.random())});
  return out;
}

Excerpt::Lanes Excerpt::run(tfhe::ProductOp op) {
  int key = declarations.indexOf(op.getKeyAttr());
  auto lanes = [&](ValueRange side) {
    return llvm::map_to_vector(side, [&](Value factor) { return LweView(lanesOf(factor)[0]); });
  };
  Lanes out(1, Ciphertext(glweWords(keys.secrets[keys.ggsws[key].secret])));
  bench.device->tensorProduct(key, out[0], lanes(op.getLeft()), lanes(op.getRight()),
                              int(op.getBits()));
  return out;
}

} // namespace lutc
