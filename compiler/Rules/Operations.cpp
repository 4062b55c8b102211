#include "compiler/Rules/Operations.h"

namespace lutc {

using lut::Binary;
using mlir::Operation;

unsigned bitsNeededOf(mlir::OpOperand &operand, unsigned bits) {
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

std::optional<BigInt> floorOfClamp(Operation *op) {
  if (!llvm::isa_and_present<lut::MaxOp>(op) || !op->hasOneUse() || lut::isPublic(op->getResult(0)))
    return std::nullopt;
  auto minimum = llvm::dyn_cast<lut::MinOp>(*op->user_begin());
  if (!minimum)
    return std::nullopt;
  auto floor = lut::constantOf(op->getOperand(1)), top = lut::constantOf(minimum->getOperand(1));
  return floor && top && *floor < *top ? floor : std::nullopt;
}

bool leavesWorkPending(Operation *op) {
  return llvm::isa<lut::SumOp, lut::MulOp, lut::WrapOp, lut::PopcountOp>(op) || floorOfClamp(op);
}

bool isPublicPick(Operation *op) {
  return llvm::isa<lut::PickOp>(op) && llvm::all_of(op->getOperands().drop_front(), lut::isPublic);
}

std::optional<lut::Binary> kindOfFactors(Operation *op) {
  auto userOf = [](Operation *each) { return each->hasOneUse() ? *each->user_begin() : nullptr; };
  Operation *user = userOf(op);
  bool isBitwise = llvm::isa<lut::AndOp, lut::OrOp, lut::XorOp>(op);
  Range allowed{0, 1};
  if (isBitwise && llvm::isa_and_present<lut::PopcountOp>(user)) {
    user = userOf(user);
    allowed = lut::unsignedRange(lut::rangeOf(op->getResult(0)).bits());
  }
  if (!llvm::isa_and_present<lut::SumOp>(user))
    return std::nullopt;
  auto isAllowed = [&](mlir::Value operand) { return allowed.contains(lut::rangeOf(operand)); };
  if (std::optional<Binary> kind = lut::binaryKindOf(op);
      kind && (kind == Binary::Mul || (isBitwise && llvm::all_of(op->getOperands(), isAllowed))))
    return kind;
  if (auto select = llvm::dyn_cast<lut::SelectOp>(op);
      select && lut::constantOf(select.getIfFalse()) == 0)
    return Binary::Mul;
  return std::nullopt;
}

/// Whether small operands are better served by one lookup than by the operation's own jobs.
static bool prefersLookup(RuleBuilder &builder, Operation *op) {
  if (llvm::isa<lut::LookupOp>(op))
    return builder.ruleFor(Job::Table).form == ValueForm::Digits;
  if (auto wrap = llvm::dyn_cast<lut::WrapOp>(op))
    return !lut::exactLog2(wrap.getTargetRange().size());
  if (llvm::isa<lut::ShrOp, lut::MulOp>(op))
    return llvm::none_of(op->getOperands(), lut::isPublic) &&
           (llvm::isa<lut::ShrOp>(op) || builder.ruleFor(Job::Multiply).form != ValueForm::Wide);
  return llvm::isa<lut::DivOp, lut::RemOp, lut::ShlOp, lut::MinOp, lut::MaxOp, lut::NarrowOp>(op);
}

static bool repeatsItsOperand(Operation *op) {
  return op->getNumOperands() == 2 && op->getOperand(0) == op->getOperand(1);
}

static std::optional<Integer> tabulate(RuleBuilder &builder, Operation *op,
                                       llvm::ArrayRef<Integer> operands,
                                       const mlir::SymbolTable &symbols) {
  return tryTabulate(builder, operands.drop_back(repeatsItsOperand(op)),
                     lut::rangeOf(op->getResult(0)), [&](llvm::ArrayRef<BigInt> arguments) {
                       std::array<const BigInt *, 2> both{&arguments.front(), &arguments.back()};
                       return lut::evaluate(
                           op, llvm::ArrayRef(both).take_front(op->getNumOperands()), symbols);
                     });
}

/// Whether the operation only takes some of its operand's bits, which costs nothing.
static bool takesBits(Operation *op) {
  auto wrap = llvm::dyn_cast<lut::WrapOp>(op);
  return wrap ? lut::exactLog2(wrap.getTargetRange().size()).has_value()
              : llvm::isa<lut::ShrOp>(op) && lut::constantOf(op->getOperand(1));
}

static std::optional<Integer> readOverTally(RuleBuilder &builder, Operation *op,
                                            llvm::ArrayRef<Integer> operands,
                                            const mlir::SymbolTable &symbols) {
  if (takesBits(op) || isPublicPick(op))
    return std::nullopt;
  return tryOverTally(
      builder, operands, lut::rangeOf(op->getResult(0)), [&](llvm::ArrayRef<BigInt> x) {
        return lut::evaluate(op, llvm::to_vector(llvm::make_pointer_range(x)), symbols);
      });
}

bool ignoresClamp(Operation *op, mlir::Value operand) {
  if (!llvm::isa<lut::LessOp, lut::EqualOp>(op))
    return false;
  bool isLeft = op->getOperand(0) == operand, isLess = llvm::isa<lut::LessOp>(op);
  const Range &own = lut::rangeOf(operand), &other = lut::rangeOf(op->getOperand(isLeft));
  return other.isSingle() && own.contains(other.lo) && (other.lo > own.lo || (isLess && !isLeft)) &&
         (other.lo < own.hi || (isLess && isLeft));
}

Integer lowerClamp(RuleBuilder &builder, const Integer &value, const Range &bounds,
                   const Range &range) {
  auto clamp = [&](llvm::ArrayRef<BigInt> x) { return std::clamp(x[0], bounds.lo, bounds.hi); };
  for (auto *method : {tryOverTally, tryTabulate})
    if (auto result = method(builder, value, range, clamp))
      return *result;
  return builder.run<Job::Clamp>(value, bounds);
}

static Integer lowerBinary(RuleBuilder &builder, Binary kind, const Integer &a, const Integer &b,
                           unsigned neededBits) {
  switch (kind) {
  case Binary::Mul:
    return multiply(builder, a, b, neededBits);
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
    return builder.run<Job::Bitwise>(kind, a, b);
  case Binary::Less:
    return fromDigit(builder, less(builder, a, b));
  case Binary::Equal:
    return fromDigit(builder, equal(builder, a, b));
  case Binary::Min:
  case Binary::Max:
    return extreme(builder, kind, a, b);
  }
  llvm_unreachable("every kind is handled");
}

Integer lowerOperation(RuleBuilder &builder, Operation *op, llvm::ArrayRef<Integer> x,
                       unsigned neededBits, const mlir::SymbolTable &symbols) {
  const Range &range = lut::rangeOf(op->getResult(0));
  if (llvm::isa<lut::MinOp>(op) && !lut::rangeOf(op->getOperand(0)).isSingle())
    if (auto floor = floorOfClamp(op->getOperand(0).getDefiningOp()))
      return lowerClamp(builder, x[0], {*floor, x[1].range.lo}, range);
  if (neededBits == allBits)
    if (auto result = readOverTally(builder, op, x, symbols))
      return *result;
  if (neededBits == allBits && prefersLookup(builder, op))
    if (auto result = tabulate(builder, op, x, symbols))
      return *result;
  if (auto kind = lut::binaryKindOf(op))
    return lowerBinary(builder, *kind, x[0], x[repeatsItsOperand(op) ? 0 : 1], neededBits);
  return llvm::TypeSwitch<Operation *, Integer>(op)
      .Case([&](lut::SelectOp) {
        return select(builder, upper(builder, normalize(builder, x[0]), 0), x[1], x[2]);
      })
      .Case([&](lut::PopcountOp) { return popcount(builder, x[0]); })
      .Case([&](lut::WrapOp op) { return wrap(builder, x[0], op.getTargetRange()); })
      .Case([&](lut::NarrowOp) { return builder.run<Job::Clamp>(x[0], range); })
      .Case([&](lut::LookupOp lookup) {
        return builder.run<Job::Table>(TableBits(lut::tableOf(lookup, symbols)), x[0], range);
      })
      .Case([&](lut::PickOp read) {
        return isPublicPick(op) ? builder.run<Job::PublicPick>(x[0], read.getEntries(), range)
                                : pick(builder, x[0], x.drop_front());
      })
      .Default([](Operation *op) -> Integer {
        throw Unfit("no lowering for " + op->getName().getStringRef().str());
      });
}

} // namespace lutc
