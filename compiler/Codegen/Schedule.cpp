#include "compiler/Codegen/Schedule.h"

#include <set>

using namespace mlir;

namespace lutc {
namespace {

/// Hands out indexes, the most recently freed first, since that one is likeliest to be cached.
class Pool {
public:
  unsigned take() { return freed.empty() ? size++ : freed.pop_back_val(); }
  void giveBack(unsigned index) { freed.push_back(index); }
  unsigned alive() const { return size - freed.size(); }

  unsigned size = 0;

private:
  SmallVector<unsigned> freed;
};

bool isLinear(Operation *op) {
  return isa<tfhe::LinearOp, tfhe::PublicOp, tfhe::ScaleOp, tfhe::HalveOp>(op);
}

/// Only rotations are chosen by priority. Everything else is placed when a chosen rotation first
/// needs it, or sooner if that frees memory.
class Scheduler {
public:
  Scheduler(const tfhe::Declarations &declarations, size_t entry, const ScheduleOptions &options)
      : options(options) {
    func::FuncOp function = declarations.entries()[entry];
    results = function.front().getTerminator()->getOperands();
    for (Operation &op : function.front().without_terminator()) {
      indexes[op.getResult(0)] = nodes.size();
      nodes.push_back(
          {.op = &op, .waitingFor = op.getNumOperands(), .usesLeft = op.getResult(0).getNumUses()});
    }
    measureChains();
    placeInputs(declarations.interface().entries[entry]);
    for (auto [index, result] : llvm::enumerate(results))
      schedule.places.try_emplace(result, Place{Place::Kind::Result, unsigned(index)});
  }

  Schedule run() && {
    for (Node &node : nodes)
      if (node.op->getNumOperands() == 0)
        becomeReady(node);
    while (!readyInOrder.empty())
      finishBatch(chooseRotations());
    for (Value result : results)
      require(nodeOf(result));
    schedule.batches.push_back(std::move(batch));
    schedule.slotCount = slots.size;
    schedule.selectorCount = selectors.size;
    schedule.tableCount = tables.size;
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
    bool isPlaced = false;
  };

  Node &nodeOf(Value value) { return nodes[indexes.find(value)->second]; }
  unsigned indexOf(const Node &node) const { return &node - nodes.data(); }

  void measureChains() {
    for (Node &node : llvm::reverse(nodes)) {
      node.chain += isa<tfhe::RotateOp>(node.op);
      for (Value operand : node.op->getOperands()) {
        int &chain = nodeOf(operand).chain;
        chain = std::max(chain, node.chain);
      }
    }
  }

  void placeInputs(const EntryInterface &interface) {
    std::vector<unsigned> firstDigits;
    for (auto [parameter, encoding] :
         llvm::zip(interface.signature.parameters, interface.parameters)) {
      firstDigits.push_back(schedule.inputCount);
      if (!parameter.isPublic)
        schedule.inputCount += digitCount(parameter.shape, encoding);
    }
    for (Node &node : nodes) {
      node.isPlaced = isa<tfhe::InputOp, tfhe::TableOp>(node.op);
      if (auto input = dyn_cast<tfhe::InputOp>(node.op))
        schedule.places[input] = {Place::Kind::Input,
                                  firstDigits[input.getParameter()] + input.getDigit()};
    }
  }

  /// No rotation that `first` depends on is still to run. Passes that on to its users.
  void becomeReady(Node &first) {
    SmallVector<Node *> stack{&first};
    while (!stack.empty()) {
      Node &node = *stack.pop_back_val();
      if (isa<tfhe::RotateOp>(node.op) && !node.isPlaced) {
        readyInOrder.insert(indexOf(node));
        readyByUrgency.emplace(-node.chain, indexOf(node));
        continue;
      }
      if (freesMemory(node))
        require(node);
      for (Operation *user : node.op->getUsers())
        if (user->getNumResults() == 1)
          if (Node &next = nodeOf(user->getResult(0)); --next.waitingFor == 0)
            stack.push_back(&next);
    }
  }

  bool freesMemory(Node &node) {
    if (node.isPlaced || !isLinear(node.op) || isFused(node.op))
      return false;
    if (schedule.places.contains(node.op->getResult(0)))
      return true; // A result has its own memory.
    return llvm::any_of(node.op->getOperands(), [&](Value operand) {
      Node &source = nodeOf(operand);
      return source.isPlaced && source.usesLeft == 1 && !isa<tfhe::InputOp>(source.op);
    });
  }

  static bool isFused(Operation *op) {
    return isa<tfhe::LinearOp>(op) && op->hasOneUse() && isa<tfhe::KeySwitchOp>(*op->user_begin());
  }

  std::vector<unsigned> chooseRotations() {
    std::vector<unsigned> chosen;
    if (slots.alive() + selectors.alive() + tables.alive() <= options.slotBudget) {
      for (auto [urgency, index] : readyByUrgency) {
        if (chosen.size() == options.maxBatchRotations)
          break;
        chosen.push_back(index);
      }
    } else {
      // The first rotation that has not run is always ready. Work that lies far after it would only
      // add to what is alive.
      unsigned end = *readyInOrder.begin() + lookAhead * options.maxBatchRotations;
      for (unsigned index : readyInOrder) {
        if (chosen.size() == options.maxBatchRotations || index >= end)
          break;
        chosen.push_back(index);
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

  void place(Node &node) {
    node.isPlaced = true;
    Operation *op = node.op;
    if (auto keySwitch = dyn_cast<tfhe::KeySwitchOp>(op)) {
      batch.keySwitches.push_back(keySwitch);
      allocate(keySwitch, Place::Kind::Selector);
    } else if (auto pack = dyn_cast<tfhe::PackOp>(op)) {
      batch.packings.push_back(pack);
      allocate(pack, Place::Kind::Table);
    } else if (auto rotate = dyn_cast<tfhe::RotateOp>(op)) {
      batch.rotations.push_back(rotate);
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
    SmallVector<Value> unused;
    for (tfhe::RotateOp rotate : batch.rotations)
      for (Operation *extract : rotate->getUsers()) {
        Value value = extract->getResult(0);
        nodeOf(value).isPlaced = true;
        allocate(value, Place::Kind::Slot);
        if (value.use_empty())
          unused.push_back(value);
      }
    llvm::for_each(unused, [&](Value value) { release(value); });
    for (tfhe::RotateOp rotate : batch.rotations)
      releaseOperands(rotate);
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
    default:
      return nullptr;
    }
  }

  void allocate(Value value, Place::Kind kind) {
    if (auto [found, isNew] = schedule.places.try_emplace(value); isNew)
      found->second = {kind, poolOf(kind)->take()};
  }

  void release(Value value) {
    if (auto found = schedule.places.find(value); found != schedule.places.end())
      if (Pool *pool = poolOf(found->second.kind))
        pool->giveBack(found->second.index);
  }

  void releaseOperands(Operation *op) {
    for (Value operand : op->getOperands())
      if (--nodeOf(operand).usesLeft == 0)
        release(operand);
  }

  /// The operations to look through for each place in a batch: about four rotations' worth.
  static constexpr unsigned lookAhead = 16;

  ScheduleOptions options;
  std::vector<Node> nodes;
  llvm::DenseMap<Value, unsigned> indexes;
  ValueRange results;
  std::set<unsigned> readyInOrder;
  std::set<std::pair<int, unsigned>> readyByUrgency;
  Pool slots, selectors, tables;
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

} // namespace lutc
