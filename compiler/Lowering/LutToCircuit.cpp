// Walks a lut function, handing each operation to the lowering of its family.
#include "compiler/Lowering/LutToCircuit.h"

#include "compiler/Lowering/Parameters.h"
#include "compiler/Lowering/Table.h"
#include "compiler/Lowering/Wide.h"
#include "dialect/Lut/Ranges.h"
#include "runtime/model/Interface.h"

namespace lutc {

using Choice = Configuration::Choice;
using lut::Binary;
using mlir::Operation;
using mlir::Value;

/// How many low bits of an operand decide the low `bits` of its user's result.
static unsigned bitsNeededOf(mlir::OpOperand &operand, unsigned bits) {
  Operation *user = operand.getOwner();
  if (auto wrap = llvm::dyn_cast<lut::WrapOp>(user)) {
    std::optional<unsigned> width = lut::exactLog2(wrap.getTargetRange().size());
    return width ? std::clamp(*width, 1U, bits) : allBits;
  }
  if (llvm::isa<lut::SumOp, lut::MulOp, lut::AndOp, lut::OrOp, lut::XorOp>(user))
    return bits;
  if (llvm::isa<lut::SelectOp, lut::PickOp>(user))
    return operand.getOperandNumber() > 0 ? bits : allBits;
  if (llvm::isa<lut::ShrOp>(user) && operand.getOperandNumber() == 0 && bits != allBits)
    if (auto amount = lut::constantOf(user->getOperand(1)); amount && *amount < 1 << 16)
      return bits + amount->get_ui();
  return allBits;
}

FunctionLowering::FunctionLowering(mlir::func::FuncOp function, const mlir::SymbolTable &symbols)
    : function(function), signature(lut::signatureOf(function)), symbols(symbols) {
  for (Operation &op : llvm::reverse(function.front().without_terminator())) {
    Value value = op.getResult(0);
    unsigned bits = 1;
    for (mlir::OpOperand &use : value.getUses()) {
      Operation *user = use.getOwner();
      bits = std::max(bits,
                      user->getNumResults() == 0
                          ? allBits
                          : bitsNeededOf(use, neededBits.lookup_or(user->getResult(0), allBits)));
    }
    if (bits != allBits)
      neededBits[value] = bits;
    if (auto read = llvm::dyn_cast<lut::ReadOp>(op))
      tables.insert(read.getParameter());
    if (auto input = llvm::dyn_cast<lut::InputOp>(op);
        input && llvm::any_of(op.getUsers(), llvm::IsaPred<lut::SumOp, lut::MulOp>))
      summed.insert(input.getParameter());
  }
}

Encoding FunctionLowering::encodingOf(size_t parameter, const Configuration &configuration) const {
  bool isTable = tables.contains(parameter);
  Encoding encoding = digitsOfParameter(configuration, isTable);
  if (signature.parameters[parameter].isPublic)
    encoding.form = Form::Lwe;
  else if (!isTable && (summed.contains(parameter) || configuration.wideSums == Choice::Always))
    return digitsOfSummedParameter(configuration, signature.parameters[parameter].shape);
  return encoding;
}

/// The lower bound, if this is a maximum with a constant whose only user is a minimum with another.
static std::optional<BigInt> floorOfClamp(Operation *op) {
  if (!llvm::isa_and_present<lut::MaxOp>(op) || !op->hasOneUse() || lut::isPublic(op->getResult(0)))
    return std::nullopt;
  auto minimum = llvm::dyn_cast<lut::MinOp>(*op->user_begin());
  if (!minimum)
    return std::nullopt;
  auto floor = lut::constantOf(op->getOperand(1)), top = lut::constantOf(minimum->getOperand(1));
  return floor && top && *floor < *top ? floor : std::nullopt;
}

class FunctionLowering::Run {
public:
  Run(const FunctionLowering &lowering, CircuitBuilder &builder)
      : lowering(lowering), builder(builder), configuration(builder.configuration) {}

  std::vector<Digit> lower(mlir::Block &block) {
    for (Operation &op : block.without_terminator()) {
      Value result = op.getResult(0);
      if (lut::isPublic(result) || result.use_empty())
        continue;
      builder.origin = &op;
      builder.spend(60);
      Lowered lowered = lowerOperation(&op);
      // A value with one user hands on its pending carries. Otherwise they are paid for once.
      if (!result.hasOneUse() && !lowered.value.isWide())
        lowered.value = normalize(builder, lowered.value);
      lowered.usesLeft = lowered.uses = result.getNumUses();
      values[result] = std::move(lowered);
      for (Value operand : op.getOperands())
        if (auto place = values.find(operand);
            place != values.end() && --place->second.usesLeft == 0)
          values.erase(place);
    }

    std::vector<Digit> results;
    auto operands = block.getTerminator()->getOperands();
    size_t next = 0;
    lowering.signature.result.forEachLeaf([&](const Shape &leaf) {
      builder.origin = operands[next].getDefiningOp();
      appendResult(results, valueOf(operands[next++]), leaf.range);
    });
    return results;
  }

private:
  struct Lowered {
    Integer value;
    /// Whether `value` agrees with the real one only in the bits that its users need.
    bool isTruncated = false;
    size_t usesLeft = 0, uses = 0;
    /// The same value, once a user has wanted it wide.
    std::unique_ptr<Integer> wide;
  };

  Integer valueOf(Value value) {
    if (auto constant = lut::constantOf(value))
      return Integer::fromConstant(*constant);
    if (!lut::isPublic(value))
      return values.at(value).value;
    const Range &range = lut::rangeOf(value);
    llvm::SmallVector<Term, 4> bits;
    for (unsigned bit = 0; bit < range.bits(); ++bit) {
      int sign = range.lo < 0 && bit + 1 == range.bits() ? -1 : 1;
      bits.push_back({sign * builder.publicBit({value.getDefiningOp(), bit}), bit});
    }
    // Kept whole, since a narrower top digit would no longer be known to be public.
    return {bits, 0, range, allBits, true};
  }

  ParameterDigits &parameter(size_t number) {
    return parameters
        .try_emplace(number, builder, number, lowering.signature.parameters[number].shape,
                     lowering.encodingOf(number, configuration))
        .first->second;
  }

  void appendResult(std::vector<Digit> &results, Integer value, const Range &declared) {
    unsigned width = configuration.digitBits;
    DigitLayout layout = digitLayout(declared, width);
    unsigned topShift = (layout.count - 1) * width;
    if (declared.bits() > topShift + 16)
      value = weightedSum(builder, {Weighted{value, 1}}, -std::exchange(layout.offset, 0));
    value = normalize(builder, value);
    for (unsigned shift = 0; shift < topShift; shift += width)
      results.push_back(field(builder, value, shift, shift + width));
    results.push_back(upper(builder, value, topShift) - BigInt(layout.offset >> topShift).get_si());
  }

  Lowered lowerOperation(Operation *op) {
    const Range &range = lut::rangeOf(op->getResult(0));
    if (range.isSingle())
      return {Integer::fromConstant(range.lo)};
    // Its user applies both bounds at once.
    if (floorOfClamp(op))
      return {valueOf(op->getOperand(0))};
    unsigned needed = lowering.neededBits.lookup_or(op->getResult(0), allBits);
    bool truncates = needed < range.bits() && powerOfTwo(needed) < range.size();
    bool hasTruncatedOperand = false;
    llvm::SmallVector<Integer, 3> operands;
    for (Value operand : op->getOperands()) {
      operands.push_back(valueOf(operand));
      auto place = values.find(operand);
      hasTruncatedOperand |= place != values.end() && place->second.isTruncated;
    }

    if (auto wrap = llvm::dyn_cast<lut::WrapOp>(op); wrap && hasTruncatedOperand && !truncates)
      needed = bitsNeededOf(op->getOpOperand(0), needed);
    // Where the range already bounds the result, exact operands give a cheaper top digit.
    bool isModular = truncates || hasTruncatedOperand;
    Integer result = compute(op, operands, isModular ? needed : allBits, !isModular);
    if (truncates)
      return {lowBits(builder, std::move(result), needed, lut::unsignedRange(needed)), true};
    if (isModular)
      return {lowBits(builder, std::move(result), needed, range)};
    return {assume(std::move(result), range)};
  }

  std::optional<Integer> tabulate(Operation *op, llvm::ArrayRef<Integer> operands) {
    // One value used twice is one argument.
    bool isRepeated = op->getNumOperands() == 2 && op->getOperand(0) == op->getOperand(1);
    return tryTabulate(builder, operands.drop_back(isRepeated), lut::rangeOf(op->getResult(0)),
                       [&](llvm::ArrayRef<BigInt> arguments) {
                         return lut::evaluate(
                             op,
                             llvm::ArrayRef({&arguments.front(), &arguments.back()})
                                 .take_front(op->getNumOperands()),
                             lowering.symbols);
                       });
  }

  /// Whether small operands are better served by one table than by the operation's own lowering.
  bool prefersTable(Operation *op) const {
    if (llvm::isa<lut::LookupOp>(op))
      return configuration.verticalPacking != Choice::Always;
    if (auto wrap = llvm::dyn_cast<lut::WrapOp>(op))
      return !lut::exactLog2(wrap.getTargetRange().size());
    if (llvm::isa<lut::ShrOp, lut::MulOp>(op))
      return llvm::none_of(op->getOperands(), lut::isPublic);
    return llvm::isa<lut::DivOp, lut::RemOp, lut::ShlOp, lut::MinOp, lut::MaxOp, lut::NarrowOp>(op);
  }

  void widen(Operation *op, llvm::MutableArrayRef<Integer> x) {
    for (auto [operand, value] : llvm::zip(op->getOperands(), x)) {
      auto place = values.find(operand);
      if (place == values.end()) {
        value = toWide(builder, value);
        continue;
      }
      std::unique_ptr<Integer> &wide = place->second.wide;
      if (!wide)
        wide = std::make_unique<Integer>(toWide(builder, value));
      value = *wide;
    }
  }

  Integer computeSum(lut::SumOp sum, llvm::MutableArrayRef<Integer> x, unsigned needed) {
    std::vector<Weighted> terms;
    terms.reserve(x.size());
    for (auto [i, operand] : llvm::enumerate(x))
      terms.push_back({operand, sum.getWeight(i)});
    auto usesOf = [&](Value operand) {
      auto place = values.find(operand);
      return place == values.end() ? 1 : place->second.uses;
    };
    if (configuration.wideSums == Choice::Always ||
        (configuration.wideSums == Choice::IfCheaper &&
         isCheaperWide(builder, terms, llvm::map_to_vector(sum->getOperands(), usesOf),
                       std::min(needed, spanBits(lut::rangeOf(sum))))))
      widen(sum, x);
    return weightedSum(builder, terms, sum.getConstantValue(), needed);
  }

  /// A product that one table gives, or that only selects, pays only as a term of a sum.
  bool prefersTensorProduct(Operation *op, llvm::ArrayRef<Integer> x) const {
    if (!configuration.tensorProducts || !llvm::isa<lut::MulOp>(op) ||
        llvm::any_of(op->getOperands(), lut::isPublic))
      return false;
    return configuration.wideSums == Choice::Always ||
           llvm::all_of(op->getUsers(), llvm::IsaPred<lut::SumOp>) ||
           (x[0].range.size() * x[1].range.size() > configuration.selectorSize() &&
            std::min(x[0].range.size(), x[1].range.size()) > 2);
  }

  Integer computeClamp(const Integer &value, const Range &bounds, const Range &range) {
    if (auto result = tryTabulate(builder, value, range, [&](llvm::ArrayRef<BigInt> x) {
          return std::clamp(x[0], bounds.lo, bounds.hi);
        }))
      return *result;
    return clamp(builder, value, bounds);
  }

  Integer compute(Operation *op, llvm::MutableArrayRef<Integer> x, unsigned needed, bool isExact) {
    const Range &range = lut::rangeOf(op->getResult(0));
    if (llvm::isa<lut::MinOp>(op) && !lut::rangeOf(op->getOperand(0)).isSingle())
      if (auto floor = floorOfClamp(op->getOperand(0).getDefiningOp()))
        return computeClamp(x[0], {*floor, x[1].range.lo}, range);
    if (prefersTensorProduct(op, x))
      if (auto result = tryMultiplyWide(builder, x[0], x[1], needed))
        return *result;
    if (isExact && prefersTable(op))
      if (auto result = tabulate(op, x))
        return *result;
    if (configuration.wideSums == Choice::Always && llvm::isa<lut::LessOp>(op))
      widen(op, x);
    if (auto kind = lut::binaryKindOf(op)) {
      if (*kind == Binary::Mul && op->getOperand(0) == op->getOperand(1))
        return square(builder, x[0], needed);
      return computeBinary(*kind, x[0], x[1], needed);
    }
    return llvm::TypeSwitch<Operation *, Integer>(op)
        .Case([&](lut::InputOp input) {
          return parameter(input.getParameter()).leaf(input.getLeaf());
        })
        .Case([&](lut::ReadOp read) { return parameter(read.getParameter()).read(read, x[0]); })
        .Case([&](lut::SumOp sum) { return computeSum(sum, x, needed); })
        .Case([&](lut::SelectOp) {
          return select(builder, upper(builder, normalize(builder, x[0]), 0), x[1], x[2]);
        })
        .Case([&](lut::PopcountOp) { return popcount(builder, x[0]); })
        .Case([&](lut::WrapOp op) { return wrap(builder, x[0], op.getTargetRange()); })
        .Case([&](lut::NarrowOp) { return clamp(builder, x[0], range); })
        .Case([&](lut::LookupOp lookup) {
          return lookUp(builder, TableBits(lut::tableOf(lookup, lowering.symbols)), x[0], range);
        })
        .Case([&](lut::PickOp) { return pick(builder, x[0], x.drop_front()); })
        .Default([](Operation *op) -> Integer {
          throw Unfit("no lowering for " + op->getName().getStringRef().str());
        });
  }

  Integer computeBinary(Binary kind, const Integer &a, const Integer &b, unsigned needed) {
    switch (kind) {
    case Binary::Mul:
      return multiply(builder, a, b, needed);
    case Binary::Div:
    case Binary::FloorDiv:
    case Binary::Rem:
      return divide(builder, kind, a, b);
    case Binary::Shl:
    case Binary::Shr:
      return shift(builder, kind, a, b);
    case Binary::And:
    case Binary::Or:
    case Binary::Xor:
      return bitwise(builder, kind, a, b);
    case Binary::Less:
      return fromDigit(builder, less(builder, a, b));
    case Binary::Equal:
      return fromDigit(builder, equal(builder, a, b));
    case Binary::Min:
      return minimum(builder, a, b);
    case Binary::Max:
      return maximum(builder, a, b);
    }
    llvm_unreachable("every kind is handled");
  }

  const FunctionLowering &lowering;
  CircuitBuilder &builder;
  const Configuration &configuration;
  llvm::DenseMap<Value, Lowered> values;
  std::map<size_t, ParameterDigits> parameters;
};

void FunctionLowering::lower(CircuitBuilder &builder, Circuit &circuit) const {
  mlir::func::FuncOp handle = function;
  circuit.results = Run(*this, builder).lower(handle.front());
}

} // namespace lutc
