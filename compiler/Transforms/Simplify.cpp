// Builds each operation again, which folds it and infers its range from its operands' present
// ones, and then shares operations that compute the same thing.
#include "compiler/Transforms/Sweeps.h"

using namespace mlir;

namespace lutc::lut {
namespace {

/// What an operation computes. The result's range is only a fact about it, except for a narrow.
class Meaning {
public:
  explicit Meaning(Operation *op) : op(op) {
    auto sum = dyn_cast<SumOp>(op);
    for (auto [index, operand] : llvm::enumerate(op->getOperands()))
      terms.push_back({operand, sum ? sum.getWeight(index) : BigInt()});
    if (sum || op->hasTrait<OpTrait::IsCommutative>())
      std::ranges::sort(terms, {}, [](const Term &term) { return term.value.getImpl(); });
    if (sum)
      constant = sum.getConstantValue();
    if (isa<NarrowOp, ConstantOp, InputOp>(op))
      type = op->getResult(0).getType();
  }

  size_t hash() const {
    llvm::hash_code code = llvm::hash_combine(op->getName(), type, constant.get_si());
    for (const Term &term : terms)
      code = llvm::hash_combine(code, term.value, term.weight.get_si());
    return isa<SumOp>(op) ? code : llvm::hash_combine(code, op->hashProperties());
  }

  bool operator==(const Meaning &other) const {
    auto sameTerm = [](const Term &a, const Term &b) {
      return a.value == b.value && a.weight == b.weight;
    };
    return op->getName() == other.op->getName() && type == other.type &&
           constant == other.constant && std::ranges::equal(terms, other.terms, sameTerm) &&
           (isa<SumOp>(op) || op->getName().compareOpProperties(op->getPropertiesStorage(),
                                                                other.op->getPropertiesStorage()));
  }

private:
  Operation *op;
  SmallVector<Term, 3> terms;
  BigInt constant;
  Type type;
};

} // namespace

void simplify(Rewriter &rewriter) {
  DenseMap<size_t, SmallVector<Operation *, 1>> known;
  rewriter.sweepForward([&](Operation *old) {
    Value built = rewriter.getBuilder().rebuild(old, SmallVector<Value>(old->getOperands()));
    Operation *op = rewriter.replace(old, built).getDefiningOp();
    Meaning meaning(op);
    // The top bit is cleared because the map reserves the two largest keys.
    SmallVector<Operation *, 1> &similar = known[meaning.hash() >> 1];
    auto *same = llvm::find_if(similar, [&](Operation *other) {
      return other == op || (!Rewriter::isRemoved(other) && Meaning(other) == meaning);
    });
    if (same == similar.end())
      similar.push_back(op);
    else if (*same != op)
      rewriter.replace(op, (*same)->getResult(0));
    return Value();
  });
}

} // namespace lutc::lut
