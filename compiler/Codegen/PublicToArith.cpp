#include "compiler/Codegen/PublicToArith.h"

#include "dialect/Lut/Lut.h"

#include <llvm/ADT/TypeSwitch.h>
#include <mlir/Dialect/Arith/IR/Arith.h>

using namespace mlir;

namespace lutc {
namespace {

using Predicate = arith::CmpIPredicate;

/// Every value is signed, in whole words, with a bit to spare so that it can be negated. A result's
/// range is true, so ring operations are exact in the result's width even if their operands wrap.
unsigned widthOf(const Range &range) { return llvm::alignTo(range.bits() + 1, 64); }
unsigned widthOf(Value value) {
  if (auto type = dyn_cast<IntegerType>(value.getType()))
    return type.getWidth();
  return widthOf(lut::rangeOf(value));
}

class PublicLowering {
public:
  PublicLowering(LlvmBuilder &builder, const SymbolTable &symbols, std::string prefix)
      : builder(builder), symbols(symbols), prefix(std::move(prefix)) {}

  PublicCode run(func::FuncOp function) && {
    layOutLeaves(lut::signatureOf(function));
    beginPart();
    for (Operation &op : function.front().without_terminator()) {
      if (isa<lut::ConstantOp, lut::InputOp>(op))
        continue;
      splitIfFull();
      Value result = resize(lower(&op), widthOf(op.getResult(0)));
      lowered[op.getResult(0)] = result;
    }
    for (Value result : function.front().getTerminator()->getOperands()) {
      splitIfFull();
      Value slot = builder.offset(part().getArgument(1), builder.getI32Type(), code.slotCount++);
      emit<LLVM::StoreOp>(read(result, 32), slot);
    }
    emit<LLVM::ReturnOp>(ValueRange());
    code.function = builder.defineSequence(prefix, parts.front().getArgumentTypes(), parts);
    return code;
  }

private:
  void layOutLeaves(const Signature &signature) {
    size_t leaves = 0;
    for (const Parameter &parameter : signature.parameters) {
      firstLeaves.push_back(leaves);
      if (parameter.isPublic)
        parameter.shape.forEachLeaf([&](const Shape &leaf) {
          code.leafWords = std::max<size_t>(code.leafWords, widthOf(leaf.range) / 64);
          ++leaves;
        });
    }
    code.workWords = leaves * code.leafWords;
  }

  // The code is cut into parts of bounded size, which pass values through the work area.

  template <class Op, class... Arguments>
  Op emit(Arguments &&...arguments) {
    ++partSize;
    return Op::create(builder, std::forward<Arguments>(arguments)...);
  }

  Block &part() { return parts.back().front(); }

  void beginPart() {
    Type pointer = builder.pointerType();
    parts.push_back(builder.beginFunction(prefix + "." + Twine(parts.size()), {pointer, pointer}));
    partSize = 0;
    partConstants.clear();
  }

  /// Values made before this call must go through `fetch` after it.
  void splitIfFull() {
    if (partSize < LlvmBuilder::functionSize)
      return;
    emit<LLVM::ReturnOp>(ValueRange());
    beginPart();
  }

  Value workAddress(size_t word) {
    return builder.offset(builder.getBlock()->getArgument(0), builder.getI64Type(), word);
  }

  Value load(size_t word, unsigned width) {
    return emit<LLVM::LoadOp>(builder.getIntegerType(width), workAddress(word), 8);
  }

  Value fetch(Value value) {
    if (value.getParentBlock() == &part())
      return value;
    auto [spill, isNew] = spills.try_emplace(value, code.workWords);
    if (isNew) {
      OpBuilder::InsertionGuard guard(builder);
      builder.setInsertionPointAfterValue(value);
      LLVM::StoreOp::create(builder, value, workAddress(spill->second), 8);
      code.workWords += widthOf(value) / 64;
    }
    return load(spill->second, widthOf(value));
  }

  /// A lut value, cut or extended to `width`.
  Value read(Value value, unsigned width) {
    if (auto constantOp = value.getDefiningOp<lut::ConstantOp>())
      return constant(constantOp.getValue(), width);
    if (auto input = value.getDefiningOp<lut::InputOp>()) {
      size_t leaf = firstLeaves[input.getParameter()] + input.getLeaf();
      return resize(load(leaf * code.leafWords, std::min<size_t>(width, 64 * code.leafWords)),
                    width);
    }
    return resize(fetch(lowered.at(value)), width);
  }

  Value constant(const BigInt &value, unsigned width) {
    SmallVector<uint64_t> words(llvm::divideCeil(width, 64));
    BigInt wrapped = floorMod(value, powerOfTwo(width));
    mpz_export(words.data(), nullptr, -1, sizeof(uint64_t), 0, 0, wrapped.get_mpz_t());
    APInt bits(width, words);
    Value &known = partConstants[bits];
    if (!known)
      known = emit<arith::ConstantOp>(builder.getIntegerAttr(builder.getIntegerType(width), bits));
    return known;
  }

  Value addConstant(Value value, const BigInt &amount) {
    return amount == 0 ? value : emit<arith::AddIOp>(value, constant(amount, widthOf(value)));
  }

  Value resize(Value value, unsigned width) {
    if (widthOf(value) == width)
      return value;
    if (widthOf(value) > width)
      return emit<arith::TruncIOp>(builder.getIntegerType(width), value);
    return emit<arith::ExtSIOp>(builder.getIntegerType(width), value);
  }

  Value compare(Predicate predicate, Value a, const BigInt &b) {
    return emit<arith::CmpIOp>(predicate, a, constant(b, widthOf(a)));
  }

  /// A wide product or quotient expands to a lot of code, so each width gets one function for it.
  template <class Op>
  Value outlined(Value a, Value b) {
    if (widthOf(a) == 64)
      return emit<Op>(a, b);
    Type type = a.getType();
    LLVM::LLVMFuncOp &helper = helpers[{Op::getOperationName(), widthOf(a)}];
    if (!helper) {
      OpBuilder::InsertionGuard guard(builder);
      helper = builder.beginFunction(Twine(prefix) + "." + Op::getOperationName() + "." +
                                         Twine(widthOf(a)),
                                     {type, type}, type);
      Value result = Op::create(builder, helper.getArgument(0), helper.getArgument(1));
      LLVM::ReturnOp::create(builder, result);
    }
    return emit<LLVM::CallOp>(helper, ValueRange{a, b}).getResult();
  }

  Value multiply(Value a, Value b) { return outlined<arith::MulIOp>(a, b); }

  struct Division {
    Value quotient, remainder;
  };

  /// Truncating. a / 0 is 0, which leaves a remainder of a.
  Division divide(Value a, Value b) {
    unsigned width = widthOf(a);
    Value byZero = compare(Predicate::eq, b, 0);
    Value divisor = emit<arith::SelectOp>(byZero, constant(1, width), b);
    // LLVM divides 128 bits by calling a support library, and anything wider by itself.
    unsigned wide = width == 128 ? 192 : width;
    Value dividend = resize(a, wide);
    Value quotient = resize(outlined<arith::DivSIOp>(dividend, resize(divisor, wide)), width);
    quotient = emit<arith::SelectOp>(byZero, constant(0, width), quotient);
    return {quotient, emit<arith::SubIOp>(a, multiply(quotient, b))};
  }

  Value divideDown(Value a, Value b) {
    auto [quotient, remainder] = divide(a, b);
    Value isInexact = compare(Predicate::ne, remainder, 0);
    Value isNegative = compare(Predicate::slt, emit<arith::XOrIOp>(a, b), 0);
    Value isDefined = compare(Predicate::ne, b, 0);
    Value roundedUp = emit<arith::AndIOp>(emit<arith::AndIOp>(isInexact, isNegative), isDefined);
    return emit<arith::SubIOp>(quotient, emit<arith::ExtUIOp>(a.getType(), roundedUp));
  }

  /// A larger amount changes nothing: to the right only the sign is left by then, and to the left
  /// only 0 can be shifted so far and stay in the result's range.
  Value shiftAmount(Value amount, unsigned width) {
    if (lut::rangeOf(amount).hi < width)
      return read(amount, width);
    Value whole = read(amount, widthOf(amount));
    return resize(emit<arith::MinSIOp>(whole, constant(width - 1, widthOf(amount))), width);
  }

  Value lowerBinary(lut::Binary kind, Value left, Value right, unsigned resultWidth) {
    using enum lut::Binary;
    unsigned width = std::max(widthOf(left), widthOf(right));
    if (llvm::is_contained({Mul, Shl, And, Or, Xor}, kind))
      width = resultWidth;
    Value a = read(left, width);
    Value b = kind == Shl || kind == Shr ? shiftAmount(right, width) : read(right, width);
    switch (kind) {
    case Mul:
      return multiply(a, b);
    case Div:
      return divide(a, b).quotient;
    case FloorDiv:
      return divideDown(a, b);
    case Rem:
      return divide(a, b).remainder;
    case Shl:
      return emit<arith::ShLIOp>(a, b);
    case Shr:
      return emit<arith::ShRSIOp>(a, b);
    case And:
      return emit<arith::AndIOp>(a, b);
    case Or:
      return emit<arith::OrIOp>(a, b);
    case Xor:
      return emit<arith::XOrIOp>(a, b);
    case Less:
      return emit<arith::ExtUIOp>(builder.getI64Type(), emit<arith::CmpIOp>(Predicate::slt, a, b));
    case Equal:
      return emit<arith::ExtUIOp>(builder.getI64Type(), emit<arith::CmpIOp>(Predicate::eq, a, b));
    case Min:
      return emit<arith::MinSIOp>(a, b);
    case Max:
      return emit<arith::MaxSIOp>(a, b);
    }
    llvm_unreachable("unknown binary operation");
  }

  Value lower(Operation *op) {
    unsigned width = widthOf(op->getResult(0));
    if (std::optional<lut::Binary> kind = lut::binaryKindOf(op))
      return lowerBinary(*kind, op->getOperand(0), op->getOperand(1), width);
    return TypeSwitch<Operation *, Value>(op)
        .Case<lut::SumOp, lut::SelectOp, lut::PopcountOp, lut::WrapOp, lut::NarrowOp, lut::LookupOp,
              lut::PickOp>([&](auto typed) { return lower(typed, width); });
  }

  Value lower(lut::SumOp op, unsigned width) {
    Value total = constant(op.getConstantValue(), width);
    for (auto [index, term] : llvm::enumerate(op.getTerms())) {
      splitIfFull();
      Value value = read(term, width);
      if (BigInt weight = op.getWeight(index); weight != 1)
        value = multiply(value, constant(weight, width));
      total = emit<arith::AddIOp>(fetch(total), value);
    }
    return total;
  }

  Value lower(lut::SelectOp op, unsigned width) {
    Value condition = compare(Predicate::ne, read(op.getCondition(), 64), 0);
    Value ifTrue = read(op.getIfTrue(), width);
    return emit<arith::SelectOp>(condition, ifTrue, read(op.getIfFalse(), width));
  }

  Value lower(lut::PopcountOp op, unsigned) {
    return emit<LLVM::CtPopOp>(read(op.getInput(), widthOf(op.getInput())));
  }

  Value lower(lut::WrapOp op, unsigned) {
    Range target = op.getTargetRange();
    const Range &input = lut::rangeOf(op.getInput());
    BigInt size = target.size();
    unsigned width = std::max({widthOf(Range{input.lo - target.lo, input.hi - target.lo}),
                               widthOf(Range{0, size}), widthOf(target)});
    Value distance = addConstant(read(op.getInput(), width), -target.lo);
    if (lut::exactLog2(size))
      return addConstant(emit<arith::AndIOp>(distance, constant(size - 1, width)), target.lo);
    Value modulus = constant(size, width);
    Value whole = multiply(divideDown(distance, modulus), modulus);
    return addConstant(emit<arith::SubIOp>(distance, whole), target.lo);
  }

  Value lower(lut::NarrowOp op, unsigned width) {
    width = std::max(width, widthOf(op.getInput()));
    const Range &range = lut::rangeOf(op);
    Value value = read(op.getInput(), width);
    value = emit<arith::MaxSIOp>(value, constant(range.lo, width));
    return emit<arith::MinSIOp>(value, constant(range.hi, width));
  }

  Value lower(lut::LookupOp op, unsigned) {
    lut::IntegersAttr entries = lut::tableOf(op, symbols).getEntries();
    LLVM::GlobalOp &table = tables[entries];
    if (!table)
      table = builder.defineBytes(prefix + ".table." + Twine(tables.size()), entries.getBytes());
    Type bytes = LLVM::LLVMArrayType::get(builder.getI8Type(), entries.getBytesEach());
    Value index = read(op.getIndex(), 64);
    Value address =
        emit<LLVM::GEPOp>(builder.pointerType(), bytes, builder.addressOf(table), index);
    return emit<LLVM::LoadOp>(builder.getIntegerType(8 * entries.getBytesEach()), address, 1);
  }

  Value lower(lut::PickOp op, unsigned width) {
    Value chosen = read(op.getEntries().front(), width);
    for (auto [index, entry] : llvm::drop_begin(llvm::enumerate(op.getEntries()))) {
      splitIfFull();
      Value isThis = compare(Predicate::eq, read(op.getIndex(), 64), index);
      Value value = read(entry, width);
      chosen = emit<arith::SelectOp>(isThis, value, fetch(chosen));
    }
    return chosen;
  }

  LlvmBuilder &builder;
  const SymbolTable &symbols;
  std::string prefix;
  PublicCode code;
  std::vector<size_t> firstLeaves;

  SmallVector<LLVM::LLVMFuncOp> parts;
  size_t partSize = 0;
  llvm::DenseMap<APInt, Value> partConstants;
  llvm::DenseMap<Value, Value> lowered;
  /// The word of the work area at which a value waits for later parts.
  llvm::DenseMap<Value, size_t> spills;
  llvm::DenseMap<Attribute, LLVM::GlobalOp> tables;
  std::map<std::pair<StringRef, unsigned>, LLVM::LLVMFuncOp> helpers;
};

} // namespace

PublicCode lowerPublicFunction(LlvmBuilder &builder, func::FuncOp function,
                               const SymbolTable &symbols, const std::string &prefix) {
  return PublicLowering(builder, symbols, prefix).run(function);
}

} // namespace lutc
