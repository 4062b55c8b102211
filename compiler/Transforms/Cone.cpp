#include "compiler/Transforms/Cone.h"

using namespace mlir;

namespace lutc::lut {
namespace {

constexpr size_t maxOps = 32;
constexpr size_t maxOperands = 17;
/// Beyond this many operands with cones, only all of them or none are taken in.
constexpr size_t maxFreeChoices = 3;

bool canBeInside(Operation *op) {
  return !readsParameter(op) && !isa<NarrowOp, ConstantOp>(op) &&
         op->getNumOperands() <= maxOperands;
}

void addLeaf(SmallVectorImpl<Value> &leaves, Value leaf) {
  if (!llvm::is_contained(leaves, leaf))
    leaves.push_back(leaf);
}

bool addOperation(Cone &cone, Operation *op, ArrayRef<Value> cut, size_t &opsLeft) {
  if (opsLeft == 0)
    return false;
  --opsLeft;
  for (Value operand : op->getOperands()) {
    Operation *source = operand.getDefiningOp();
    if (rangeOf(operand).isSingle() || llvm::is_contained(cone.ops, source))
      continue;
    if (llvm::is_contained(cut, operand) || !canBeInside(source))
      addLeaf(cone.leaves, operand);
    else if (!addOperation(cone, source, cut, opsLeft))
      return false;
  }
  cone.ops.push_back(op);
  return true;
}

} // namespace

std::vector<std::optional<BigInt>> tabulate(const Cone &cone, const SymbolTable &symbols) {
  SmallVector<Value, 4> names = cone.leaves;
  for (Operation *op : cone.ops)
    names.push_back(op->getResult(0));
  std::vector<BigInt> values;
  for (Value name : names)
    values.push_back(rangeOf(name).lo);

  SmallVector<SmallVector<const BigInt *, 3>> operands;
  for (Operation *op : cone.ops)
    operands.push_back(llvm::map_to_vector<3>(op->getOperands(), [&](Value operand) {
      size_t place = llvm::find(names, operand) - names.begin();
      return place < names.size() ? &values[place] : &rangeOf(operand).lo;
    }));

  std::vector<std::optional<BigInt>> table(cone.combinations);
  for (std::optional<BigInt> &entry : table) {
    bool possible = llvm::all_of(llvm::seq(cone.ops.size()), [&](size_t step) {
      size_t place = cone.leaves.size() + step;
      values[place] = evaluate(cone.ops[step], operands[step], symbols);
      return rangeOf(names[place]).contains(values[place]);
    });
    if (possible)
      entry = values.back();
    for (auto [leaf, value] : llvm::zip_first(cone.leaves, values)) {
      if (++value <= rangeOf(leaf).hi)
        break;
      value = rangeOf(leaf).lo;
    }
  }
  return table;
}

std::optional<size_t> ConeFinder::countCombinations(ArrayRef<Value> leaves) const {
  size_t limit = leaves.size() == 1 ? limits.combinationsOfOneLeaf : limits.combinations;
  size_t count = 1;
  for (Value leaf : leaves) {
    BigInt size = rangeOf(leaf).size();
    if (size > limit / count)
      return std::nullopt;
    count *= size.get_ui();
  }
  return count;
}

void ConeFinder::dropDecidedLeaves(Cut &cut) const {
  Cut all = cut;
  llvm::erase_if(cut, [&](Value leaf) {
    auto found = kept.find(leaf.getDefiningOp());
    return found != kept.end() &&
           llvm::all_of(found->second, [&](Value other) { return llvm::is_contained(all, other); });
  });
}

std::optional<Cone> ConeFinder::collect(Operation *root, ArrayRef<Value> cut) const {
  Cone cone;
  size_t opsLeft = maxOps;
  if (!addOperation(cone, root, cut, opsLeft))
    return std::nullopt;
  std::optional<size_t> count = countCombinations(cone.leaves);
  if (!count)
    return std::nullopt;
  cone.combinations = *count;
  return cone;
}

SmallVector<Cone, 2> ConeFinder::candidates(Operation *root) const {
  if (!canBeInside(root))
    return {};
  Cut fixed;
  SmallVector<std::pair<Value, const Cut *>, 4> choices;
  for (Value operand : root->getOperands()) {
    if (rangeOf(operand).isSingle())
      continue;
    if (auto found = kept.find(operand.getDefiningOp()); found != kept.end())
      choices.emplace_back(operand, &found->second);
    else
      addLeaf(fixed, operand);
  }

  SmallVector<Cone, 2> cones;
  size_t all = (size_t(1) << choices.size()) - 1;
  for (size_t takenIn = 0; takenIn <= all; takenIn += choices.size() > maxFreeChoices ? all : 1) {
    Cut cut = fixed;
    for (auto [index, choice] : llvm::enumerate(choices))
      for (Value leaf : takenIn >> index & 1 ? ArrayRef(*choice.second) : ArrayRef(choice.first))
        addLeaf(cut, leaf);
    dropDecidedLeaves(cut);
    if (!countCombinations(cut))
      continue;
    if (std::optional<Cone> cone = collect(root, cut))
      cones.push_back(std::move(*cone));
  }
  return cones;
}

std::optional<Cone> ConeFinder::keptFor(Operation *root) const {
  auto found = kept.find(root);
  return found == kept.end() ? std::nullopt : collect(root, found->second);
}

} // namespace lutc::lut
