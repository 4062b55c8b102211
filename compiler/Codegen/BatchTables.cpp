#include "compiler/Codegen/BatchTables.h"

#include "runtime/abi/lutc.h"

#include <llvm/Support/Allocator.h>

using namespace mlir;

namespace lutc {
namespace {

class Encoder {
public:
  Encoder(const tfhe::Declarations &declarations, size_t entry, const Schedule &schedule)
      : declarations(declarations), schedule(schedule) {
    func::FuncOp function = declarations.entries()[entry];
    results = function.front().getTerminator()->getOperands();
  }

  BatchTables run() && {
    for (const Batch &batch : schedule.batches) {
      tables.starts.push_back(tables.words.size());
      tables.words.push_back(0);
      addStages(LUTC_STAGE_INPUT, batch.inputs);
      addStages(LUTC_STAGE_INPUT_GGSW, batch.inputBits);
      for (Operation *op : batch.linear)
        addLinear(op);
      for (unsigned digit : batch.copies)
        copyResult(digit);
      finishStage(LUTC_STAGE_LINEAR, 0);
      if (batch.closedGroup)
        beginJob({*batch.closedGroup});
      finishStage(LUTC_STAGE_CLOSE, 0);
      addStages(LUTC_STAGE_KEY_SWITCH, batch.keySwitches);
      addStages(LUTC_STAGE_PACK, batch.packings);
      addStages(LUTC_STAGE_GGSW, batch.ggsws);
      addStages(LUTC_STAGE_PRODUCT, batch.products);
      addStages(LUTC_STAGE_DIAGRAM, batch.diagrams);
      addStages(LUTC_STAGE_ROTATE, batch.rotations);
      tables.rotations += batch.rotations.size();
    }
    return std::move(tables);
  }

private:
  uint32_t intern(ArrayRef<uint64_t> list) {
    if (auto found = lists.find(list); found != lists.end())
      return found->second;
    uint32_t position = tables.constants.size();
    tables.constants.push_back(list.size());
    llvm::append_range(tables.constants, list);
    return lists[list.copy(allocator)] = position;
  }

  uint32_t numberOf(Place place) const {
    return place.index + (place.kind == Place::Kind::Slot ? results.size() : 0);
  }
  uint32_t numberOf(Value value) const { return numberOf(schedule.places.at(value)); }

  void beginJob(std::initializer_list<uint32_t> words) {
    jobStarts.push_back(jobs.size());
    add(words);
  }
  void add(std::initializer_list<uint32_t> words) { llvm::append_range(jobs, words); }
  void addOperands(ValueRange operands) {
    for (Value operand : operands)
      jobs.push_back(numberOf(operand));
  }

  void addTerms(tfhe::LinearOp sum) {
    SmallVector<uint64_t> numbers{sum.getConstant()};
    llvm::append_range(numbers, sum.getWeights());
    add({intern(numbers)});
    addOperands(sum.getInputs());
  }
  void addOneTerm(Value value) { add({intern({0, 1}), numberOf(value)}); }

  void addLinear(Operation *op) {
    uint32_t secret = declarations.secretOf(op->getResult(0)), output = numberOf(op->getResult(0));
    if (auto sum = dyn_cast<tfhe::LinearOp>(op)) {
      beginJob({LUTC_LINEAR_SUM, secret, output});
      addTerms(sum);
    } else if (auto value = dyn_cast<tfhe::PublicOp>(op)) {
      beginJob({LUTC_LINEAR_PUBLIC, secret, output, value.getSlot(), intern(value.getStep())});
    } else if (auto halve = dyn_cast<tfhe::HalveOp>(op)) {
      beginJob({LUTC_LINEAR_HALVE, secret, output, numberOf(halve.getInput())});
    } else {
      auto scale = cast<tfhe::ScaleOp>(op);
      beginJob({LUTC_LINEAR_SCALE, secret, output, scale.getSlot(), numberOf(scale.getInput())});
    }
  }

  void copyResult(unsigned digit) {
    beginJob({LUTC_LINEAR_SUM, uint32_t(declarations.secretOf(results[digit])),
              numberOf(Place{Place::Kind::Result, digit})});
    addOneTerm(results[digit]);
  }

  void addJob(tfhe::KeySwitchOp op) {
    beginJob({numberOf(op)});
    if (schedule.places.contains(op.getInput()))
      addOneTerm(op.getInput());
    else
      addTerms(op.getInput().getDefiningOp<tfhe::LinearOp>());
  }

  void addJob(tfhe::PackOp op) {
    beginJob({numberOf(op), op.getBoxes(), op->getNumOperands()});
    addOperands(op.getEntries());
  }

  void addJob(tfhe::RotateOp op) {
    auto clear = op.getTable().getDefiningOp<tfhe::TableOp>();
    uint32_t table = clear ? intern(declarations.boxesOf(clear)) : numberOf(op.getTable());
    beginJob(
        {numberOf(op.getSelector()), clear ? uint32_t(declarations.strideOf(clear)) : 0, table});
    addExtractions(op);
  }

  void addJob(tfhe::InputOp op) { beginJob({numberOf(op), op.getParameter(), op.getDigit()}); }
  void addJob(tfhe::InputGgswOp op) { beginJob({numberOf(op), op.getParameter(), op.getDigit()}); }

  void addJob(tfhe::GgswOp op) {
    beginJob({numberOf(op)});
    addOperands(op.getLevels());
  }

  void addJob(tfhe::DiagramOp op) {
    beginJob({uint32_t(op.getBits().size()), uint32_t(op.getDistances().size()),
              uint32_t(op.view().size()), uint32_t(op.nodeTurns().size()),
              uint32_t(op.getLeaves().size()), diagrams++});
    for (Value bit : op.getBits()) {
      auto known = bit.getDefiningOp<tfhe::PublicBitOp>();
      add({known ? ~known.getSlot() : numberOf(bit)});
    }
    llvm::append_range(jobs, op.getDistances());
    llvm::append_range(jobs, op.getNodes());
    llvm::append_range(jobs, op.nodeTurns());
    for (Value leaf : op.getLeaves())
      addLeaf(leaf);
    add({schedule.places.contains(op) ? numberOf(op) + 1 : 0});
    addExtractions(op);
  }

  void addJob(tfhe::ProductOp op) {
    beginJob({op.getBits(), uint32_t(op.pairs())});
    addOperands(op.getFactors());
    addExtractions(op);
  }

  void addLeaf(Value leaf) {
    if (auto clear = leaf.getDefiningOp<tfhe::CoefficientsOp>()) {
      ArrayRef<int8_t> bytes = clear.getValues();
      SmallVector<uint64_t> words(llvm::divideCeil(bytes.size(), sizeof(uint64_t)), 0);
      llvm::copy(bytes, reinterpret_cast<int8_t *>(words.data()));
      add({LUTC_LEAF_CLEAR, intern(words), 0});
    } else if (auto table = leaf.getDefiningOp<tfhe::PublicCoefficientsOp>()) {
      auto words = llvm::map_to_vector(llvm::seq(table.getSlots().size()), [&](size_t position) {
        return std::bit_cast<uint64_t>(table.at(position));
      });
      add({LUTC_LEAF_PUBLIC, intern(words), 0});
    } else if (auto input = leaf.getDefiningOp<tfhe::InputGlweOp>()) {
      add({LUTC_LEAF_INPUT, input.getParameter(), input.getPolynomial()});
    } else {
      add({isa<tfhe::LweType>(leaf.getType()) ? LUTC_LEAF_LWE : LUTC_LEAF_TABLE, numberOf(leaf),
           0});
    }
  }

  void addExtractions(Operation *op) {
    auto users = llvm::make_filter_range(op->getUsers(), llvm::IsaPred<tfhe::ExtractOp>);
    add({uint32_t(std::distance(users.begin(), users.end()))});
    for (Operation *user : users) {
      auto extract = cast<tfhe::ExtractOp>(user);
      SmallVector<uint64_t> pairs;
      for (auto [position, weight] : llvm::zip(extract.getPositions(), extract.getWeights()))
        pairs.append({uint64_t(position), uint64_t(weight)});
      add({numberOf(extract), intern(pairs)});
    }
  }

  int keyOf(tfhe::InputOp op) const { return declarations.secretOf(op); }
  int keyOf(auto op) const { return declarations.indexOf(op.getKeyAttr()); }

  /// One stage for each key in use.
  template <class Op>
  void addStages(lutc_stage_kind kind, const std::vector<Op> &ops) {
    std::map<int, SmallVector<Op>> byKey;
    for (Op op : ops)
      byKey[keyOf(op)].push_back(op);
    for (const auto &[key, group] : byKey) {
      for (Op op : group)
        addJob(op);
      finishStage(kind, key);
    }
  }

  void finishStage(lutc_stage_kind kind, uint32_t key) {
    if (jobStarts.empty())
      return;
    ++tables.words[tables.starts.back()];
    uint32_t count = jobStarts.size(), header = 4 + count;
    tables.words.insert(tables.words.end(), {kind, key, count, uint32_t(header + jobs.size())});
    for (uint32_t start : jobStarts)
      tables.words.push_back(header + start);
    llvm::append_range(tables.words, jobs);
    jobStarts.clear();
    jobs.clear();
  }

  const tfhe::Declarations &declarations;
  const Schedule &schedule;
  ValueRange results;
  BatchTables tables;
  uint32_t diagrams = 0;
  llvm::BumpPtrAllocator allocator;
  llvm::DenseMap<ArrayRef<uint64_t>, uint32_t> lists;
  /// The stage being written.
  std::vector<uint32_t> jobs, jobStarts;
};

} // namespace

BatchTables encodeBatches(const tfhe::Declarations &declarations, size_t entry,
                          const Schedule &schedule) {
  return Encoder(declarations, entry, schedule).run();
}

} // namespace lutc
