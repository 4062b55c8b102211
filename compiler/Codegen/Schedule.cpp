#include "compiler/Codegen/Schedule.h"

#include "compiler/Codegen/OpenGroups.h"

#include <set>

using namespace mlir;

namespace lutc {
namespace {

/// Hands out indexes, the most recently freed first, since that one is likeliest to be cached.
class Pool {
public:
  unsigned take() {
    unsigned index = freed.empty() ? size++ : freed.pop_back_val();
    idle = std::min(idle, freed.size());
    return index;
  }
  /// One that nothing has used since `settle`.
  unsigned takeIdle() {
    if (idle == 0)
      return size++;
    std::swap(freed[--idle], freed.back());
    return freed.pop_back_val();
  }
  void giveBack(unsigned index) { freed.push_back(index); }
  void settle() { idle = freed.size(); }
  unsigned alive() const { return size - freed.size(); }

  unsigned size = 0;

private:
  SmallVector<unsigned> freed;
  /// How many at the start of `freed` are idle.
  size_t idle = 0;
};

bool isHeavy(Operation *op) { return isa<tfhe::RotateOp, tfhe::DiagramOp, tfhe::ProductOp>(op); }

bool isLinear(Operation *op) {
  return isa<tfhe::LinearOp, tfhe::PublicOp, tfhe::ScaleOp, tfhe::HalveOp>(op);
}

/// Only rotations are chosen by priority. Everything else is placed when a chosen rotation first
/// needs it, or sooner if that frees memory.
class Scheduler {
public:
  Scheduler(const tfhe::Declarations &declarations, size_t entry, const ScheduleOptions &options)
      : options(options),
        groups(declarations.interface().entries[entry], declarations.interface().keys) {
    func::FuncOp function = declarations.entries()[entry];
    results = function.front().getTerminator()->getOperands();
    size_t count = function.front().getOperations().size() - 1;
    schedule.places.positions.reserve(count);
    nodes.reserve(count);
    for (Operation &op : function.front().without_terminator()) {
      schedule.places.positions[op.getResult(0)] = nodes.size();
      if (op.getNumOperands() == 0)
        sources.push_back(nodes.size());
      nodes.push_back(
          {.op = &op,
           .waitingFor = op.getNumOperands(),
           .usesLeft = op.getResult(0).getNumUses(),
           .isPlaced = isa<tfhe::TableOp, tfhe::CoefficientsOp, tfhe::PublicCoefficientsOp,
                           tfhe::PublicBitOp, tfhe::InputGlweOp>(op)});
      measureDepth(nodes.back());
    }
    measureChains();
    countIdleThreads();
    schedule.places.inOrder.resize(nodes.size());
    // A group that is closed early cannot hold a value that something else reads.
    for (auto [index, result] : llvm::enumerate(results))
      if (!schedule.places.contains(result) && (!groups.closesEarly(index) || result.hasOneUse()))
        placeOf(result) = {Place::Kind::Result, unsigned(index)};
  }

  Schedule run() && {
    for (unsigned index : sources)
      becomeReady(nodes[index]);
    for (closeReadyGroups(); !readyInOrder.empty(); closeReadyGroups())
      finishBatch(chooseRotations());
    for (unsigned digit = 0; digit < results.size(); ++digit)
      if (!groups.closesEarly(digit))
        requireResult(digit);
    schedule.batches.push_back(std::move(batch));
    schedule.slotCount = slots.size;
    schedule.selectorCount = selectors.size;
    schedule.tableCount = tables.size;
    schedule.bitCount = bits.size;
    schedule.resultWords = groups.mostWords();
    return std::move(schedule);
  }

private:
  struct Node {
    Operation *op;
    /// Operands that depend on a rotation that has not run.
    unsigned waitingFor;
    unsigned usesLeft;
    /// The rotations on the longest path from here to a result, this one included.
    int chain = 0;
    /// The same from the inputs to here.
    int depth = 0;
    bool isPlaced = false;
  };

  unsigned positionOf(Value value) const { return schedule.places.positions.at(value); }
  Node &nodeOf(Value value) { return nodes[positionOf(value)]; }
  Place &placeOf(Value value) { return schedule.places.inOrder[positionOf(value)]; }
  unsigned indexOf(const Node &node) const { return &node - nodes.data(); }

  void measureChains() {
    for (Node &node : llvm::reverse(nodes)) {
      node.chain += isHeavy(node.op);
      for (Value operand : node.op->getOperands()) {
        int &chain = nodeOf(operand).chain;
        chain = std::max(chain, node.chain);
      }
    }
  }

  void measureDepth(Node &node) {
    for (Value operand : node.op->getOperands())
      node.depth = std::max(node.depth, nodeOf(operand).depth);
    if (isHeavy(node.op)) {
      widths.resize(std::max<size_t>(widths.size(), ++node.depth));
      ++widths[node.depth - 1];
    }
  }

  void countIdleThreads() {
    for (unsigned width : llvm::reverse(widths))
      idleInLast.push_back(idleInLast.back() + options.threads - std::min(width, options.threads));
  }

  /// Leaves work that is not urgent for threads that a narrow path will leave idle later.
  void keepForIdleThreads(std::vector<unsigned> &mostUrgentFirst) const {
    int longest = nodes[mostUrgentFirst.front()].chain;
    size_t count = mostUrgentFirst.size();
    for (unsigned idle = idleInLast[longest - 1];
         idle > 0 && nodes[mostUrgentFirst[count - 1]].chain < longest; --idle)
      --count;
    mostUrgentFirst.resize(
        std::min<size_t>(mostUrgentFirst.size(), llvm::alignTo(count, options.threads)));
  }

  /// No rotation that `first` depends on is still to run. Passes that on to its users.
  void becomeReady(Node &first) {
    SmallVector<Node *> stack{&first};
    while (!stack.empty()) {
      Node &node = *stack.pop_back_val();
      if (isHeavy(node.op) && !node.isPlaced) {
        readyInOrder.insert(indexOf(node));
        readyByUrgency.emplace(-node.chain, indexOf(node));
        continue;
      }
      if (freesMemory(node))
        require(node);
      for (OpOperand &use : node.op->getUses()) {
        if (use.getOwner()->getNumResults() == 0)
          groups.noteReady(use.getOperandNumber());
        else if (Node &next = nodeOf(use.getOwner()->getResult(0)); --next.waitingFor == 0)
          stack.push_back(&next);
      }
    }
  }

  bool freesMemory(Node &node) {
    if (node.isPlaced || !isLinear(node.op) || isFused(node.op))
      return false;
    // A result has its own memory, unless its group takes some only when it is first written.
    if (Place place = schedule.places.inOrder[indexOf(node)];
        place.kind == Place::Kind::Result && !groups.closesEarly(place.index))
      return true;
    return llvm::any_of(node.op->getOperands(), [&](Value operand) {
      Node &source = nodeOf(operand);
      return source.isPlaced && source.usesLeft == 1;
    });
  }

  static bool isFused(Operation *op) {
    return isa<tfhe::LinearOp>(op) && op->hasOneUse() && isa<tfhe::KeySwitchOp>(*op->user_begin());
  }

  /// A GGSW bit that a diagram still needs takes about the time of a rotation, and more memory.
  unsigned loadOf(unsigned index) {
    auto diagram = dyn_cast<tfhe::DiagramOp>(nodes[index].op);
    if (!diagram)
      return 1;
    return 1 + llvm::count_if(diagram.getBits(), [&](Value bit) {
             return !nodeOf(bit).isPlaced && awaited.insert(bit).second;
           });
  }

  std::vector<unsigned> chooseRotations() {
    std::vector<unsigned> chosen;
    unsigned load = 0;
    awaited.clear();
    auto choose = [&](unsigned index) {
      chosen.push_back(index);
      load += loadOf(index);
    };
    if (slots.alive() + selectors.alive() + tables.alive() + bitWeight * bits.alive() <=
        options.slotBudget) {
      for (auto [urgency, index] : readyByUrgency) {
        if (load >= options.maxBatchRotations)
          break;
        choose(index);
      }
      keepForIdleThreads(chosen);
    } else {
      // The first rotation that has not run is always ready. Work that lies far after it would only
      // add to what is alive.
      unsigned end = *readyInOrder.begin() + lookAhead * options.maxBatchRotations;
      for (unsigned index : readyInOrder) {
        if (load >= options.maxBatchRotations || index >= end)
          break;
        choose(index);
      }
    }
    if (chosen.size() > options.threads)
      chosen.resize(chosen.size() - chosen.size() % options.threads);
    llvm::sort(chosen);
    return chosen;
  }

  /// Adds `root` to the batch, after whatever it needs that has not run.
  void require(Node &root) {
    SmallVector<std::pair<Node *, unsigned>> stack;
    if (!root.isPlaced)
      stack.emplace_back(&root, 0);
    while (!stack.empty()) {
      auto &[node, next] = stack.back();
      if (next == node->op->getNumOperands())
        place(*stack.pop_back_val().first);
      else if (Node &operand = nodeOf(node->op->getOperand(next++)); !operand.isPlaced)
        stack.emplace_back(&operand, 0);
    }
  }

  void requireResult(unsigned digit) {
    require(nodeOf(results[digit]));
    groups.noteWritten(digit);
    if (Place place = schedule.places.at(results[digit]);
        place.kind != Place::Kind::Result || place.index != digit)
      batch.copies.push_back(digit);
  }

  /// Each ends a batch, so that the next can use its memory.
  void closeReadyGroups() {
    for (unsigned number : groups.takeReady()) {
      for (size_t i = 0; i < groups[number].count; ++i)
        requireResult(groups[number].first + i);
      for (unsigned digit : batch.copies)
        releaseUse(results[digit]);
      slots.settle();
      groups.noteClosed(number);
      batch.closedGroup = number;
      schedule.batches.push_back(std::exchange(batch, {}));
    }
  }

  void place(Node &node) {
    node.isPlaced = true;
    Operation *op = node.op;
    if (auto input = dyn_cast<tfhe::InputOp>(op)) {
      batch.inputs.push_back(input);
      // Inputs are read first, before the sums that free slots in this batch have run.
      allocate(input, Place::Kind::Slot, &Pool::takeIdle);
    } else if (auto given = dyn_cast<tfhe::InputGgswOp>(op)) {
      batch.inputBits.push_back(given);
      allocate(given, Place::Kind::Bit);
    } else if (auto ggsw = dyn_cast<tfhe::GgswOp>(op)) {
      batch.ggsws.push_back(ggsw);
      allocate(ggsw, Place::Kind::Bit);
    } else if (auto diagram = dyn_cast<tfhe::DiagramOp>(op)) {
      batch.diagrams.push_back(diagram);
      if (llvm::any_of(op->getUsers(), llvm::IsaPred<tfhe::DiagramOp>))
        allocate(diagram, Place::Kind::Table);
    } else if (auto keySwitch = dyn_cast<tfhe::KeySwitchOp>(op)) {
      batch.keySwitches.push_back(keySwitch);
      allocate(keySwitch, Place::Kind::Selector);
    } else if (auto pack = dyn_cast<tfhe::PackOp>(op)) {
      batch.packings.push_back(pack);
      allocate(pack, Place::Kind::Table);
    } else if (auto rotate = dyn_cast<tfhe::RotateOp>(op)) {
      batch.rotations.push_back(rotate);
    } else if (auto product = dyn_cast<tfhe::ProductOp>(op)) {
      batch.products.push_back(product);
    } else if (!isFused(op)) {
      batch.linear.push_back(op);
      allocate(op->getResult(0), Place::Kind::Slot);
      releaseOperands(op);
    }
  }

  /// Memory is reused only once the list that last reads it has run.
  void finishBatch(const std::vector<unsigned> &chosen) {
    for (unsigned index : chosen) {
      readyInOrder.erase(index);
      readyByUrgency.erase({-nodes[index].chain, index});
      require(nodes[index]);
    }
    for (tfhe::KeySwitchOp keySwitch : batch.keySwitches) {
      Operation *input = keySwitch.getInput().getDefiningOp();
      releaseOperands(isFused(input) ? input : keySwitch.getOperation());
    }
    for (tfhe::PackOp pack : batch.packings)
      releaseOperands(pack);
    for (tfhe::GgswOp ggsw : batch.ggsws)
      releaseOperands(ggsw);
    SmallVector<Value> unused;
    for (unsigned index : chosen)
      for (Operation *user : nodes[index].op->getUsers())
        if (auto extract = dyn_cast<tfhe::ExtractOp>(user)) {
          nodeOf(extract).isPlaced = true;
          allocate(extract, Place::Kind::Slot);
          releaseOperands(extract);
          if (extract->use_empty())
            unused.push_back(extract);
        }
    llvm::for_each(unused, [&](Value value) { release(value); });
    for (unsigned index : chosen)
      releaseOperands(nodes[index].op);
    slots.settle();
    // Under some keys, neighbours with one selector share work.
    llvm::stable_sort(batch.rotations, [&](tfhe::RotateOp a, tfhe::RotateOp b) {
      return positionOf(a.getSelector()) < positionOf(b.getSelector());
    });
    schedule.batches.push_back(std::exchange(batch, {}));
    for (unsigned index : chosen)
      becomeReady(nodes[index]);
  }

  Pool *poolOf(Place::Kind kind) {
    switch (kind) {
    case Place::Kind::Slot:
      return &slots;
    case Place::Kind::Selector:
      return &selectors;
    case Place::Kind::Table:
      return &tables;
    case Place::Kind::Bit:
      return &bits;
    default:
      return nullptr;
    }
  }

  void allocate(Value value, Place::Kind kind, unsigned (Pool::*take)() = &Pool::take) {
    if (Place &place = placeOf(value); place.kind == Place::Kind::None)
      place = {kind, (poolOf(kind)->*take)()};
    else
      groups.noteWritten(place.index);
  }

  void release(Value value) {
    Place place = placeOf(value);
    if (Pool *pool = poolOf(place.kind))
      pool->giveBack(place.index);
  }

  void releaseUse(Value value) {
    if (--nodeOf(value).usesLeft == 0)
      release(value);
  }

  void releaseOperands(Operation *op) {
    for (Value operand : op->getOperands())
      releaseUse(operand);
  }

  /// The operations to look through for each place in a batch: about four rotations' worth.
  static constexpr unsigned lookAhead = 16;
  /// About how many LWE ciphertexts take the memory of a GGSW bit.
  static constexpr unsigned bitWeight = 8;

  ScheduleOptions options;
  OpenGroups groups;
  std::vector<Node> nodes;
  /// The nodes with no operands.
  std::vector<unsigned> sources;
  ValueRange results;
  std::set<unsigned> readyInOrder;
  std::set<std::pair<int, unsigned>> readyByUrgency;
  /// The rotations at each depth.
  std::vector<unsigned> widths;
  /// Entry i: the threads that the last i batches would leave idle, if nothing ever waited.
  std::vector<unsigned> idleInLast{0};
  Pool slots, selectors, tables, bits;
  /// The bits that the diagrams chosen for this batch still need.
  llvm::DenseSet<Value> awaited;
  Batch batch;
  Schedule schedule;
};

} // namespace

Schedule scheduleEntry(const tfhe::Declarations &declarations, size_t entry,
                       const ScheduleOptions &options) {
  ScheduleOptions valid = options;
  valid.threads = std::max(options.threads, 1U);
  valid.maxBatchRotations = std::max(options.maxBatchRotations, valid.threads);
  return Scheduler(declarations, entry, valid).run();
}

uint64_t workingBytes(const Schedule &schedule, const KeyParameters &keys) {
  // Every cell has room for the largest of its kind.
  uint64_t lwe = 0, glwe = 0, ggsw = 0;
  for (const SecretParameters &secret : keys.secrets) {
    lwe = std::max<uint64_t>(lwe, secret.dimension() + 1);
    glwe = std::max<uint64_t>(glwe, secret.dimension() + secret.degree);
  }
  for (const GgswParameters &key : keys.ggsws) {
    uint64_t polynomials = keys.secrets[key.secret].rank + 1;
    ggsw = std::max(ggsw, polynomials * key.gadget.levels * polynomials *
                              keys.secrets[key.secret].degree);
  }
  return sizeof(Torus) *
         (lwe * (schedule.slotCount + schedule.selectorCount) + glwe * schedule.tableCount +
          ggsw * schedule.bitCount + schedule.resultWords);
}

} // namespace lutc
