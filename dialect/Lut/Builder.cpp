#include "dialect/Lut/Builder.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/TypeSwitch.h>

using namespace mlir;

namespace lutc::lut {
namespace {

bool isCommutative(Binary kind) {
  return llvm::is_contained(
      {Binary::Mul, Binary::And, Binary::Or, Binary::Xor, Binary::Equal, Binary::Min, Binary::Max},
      kind);
}

/// The operand that the result always equals, if the ranges alone show it.
Value decidedOperand(Binary kind, Value a, Value b) {
  const Range &left = rangeOf(a), &right = rangeOf(b);
  if (kind == Binary::Rem && absRange(left).hi < absRange(right).lo)
    return a;
  if (kind != Binary::Min && kind != Binary::Max)
    return {};
  if (left.hi <= right.lo)
    return kind == Binary::Min ? a : b;
  if (right.hi <= left.lo)
    return kind == Binary::Min ? b : a;
  return {};
}

Value createBinary(OpBuilder &builder, Location loc, Binary kind, Type type, Value a, Value b) {
  switch (kind) {
  case Binary::Mul:
    return MulOp::create(builder, loc, type, a, b);
  case Binary::Div:
  case Binary::FloorDiv:
    return DivOp::create(builder, loc, type, a, b, kind == Binary::FloorDiv);
  case Binary::Rem:
    return RemOp::create(builder, loc, type, a, b);
  case Binary::Shl:
    return ShlOp::create(builder, loc, type, a, b);
  case Binary::Shr:
    return ShrOp::create(builder, loc, type, a, b);
  case Binary::And:
    return AndOp::create(builder, loc, type, a, b);
  case Binary::Or:
    return OrOp::create(builder, loc, type, a, b);
  case Binary::Xor:
    return XorOp::create(builder, loc, type, a, b);
  case Binary::Less:
    return LessOp::create(builder, loc, type, a, b);
  case Binary::Equal:
    return EqualOp::create(builder, loc, type, a, b);
  case Binary::Min:
    return MinOp::create(builder, loc, type, a, b);
  case Binary::Max:
    return MaxOp::create(builder, loc, type, a, b);
  }
  llvm_unreachable("every kind is handled");
}

} // namespace

Builder::Builder(OpBuilder &builder, ModuleOp module)
    : builder(builder), module(module), symbols(module) {
  module.getContext()->getOrLoadDialect<LutDialect>();
  for (TableOp table : module.getOps<TableOp>()) {
    tables.try_emplace(table.getEntries(), table);
    lastTable = table;
  }
}

IntType Builder::resultType(const Range &range, ValueRange operands) {
  return IntType::get(builder.getContext(), range, llvm::all_of(operands, isPublic));
}

Value Builder::constant(Location loc, const BigInt &value) {
  Block *block = builder.getInsertionBlock();
  IntType type = resultType({value, value}, {});
  Value &known = constants[{block, type}];
  if (!known) {
    OpBuilder atStart = OpBuilder::atBlockBegin(block);
    known = ConstantOp::create(atStart, loc, type);
  }
  return known;
}

Value Builder::input(Location loc, size_t parameter, size_t leaf, const Range &range,
                     bool isPublic) {
  if (range.isSingle())
    return constant(loc, range.lo);
  return InputOp::create(builder, loc, IntType::get(builder.getContext(), range, isPublic),
                         parameter, leaf);
}

Value Builder::sum(Location loc, ArrayRef<Term> terms, const BigInt &constant) {
  BigInt offset = constant;
  llvm::SmallMapVector<Value, BigInt, 4> weights;
  for (const Term &term : terms) {
    if (const Range &range = rangeOf(term.value); range.isSingle())
      offset += term.weight * range.lo;
    else
      weights[term.value] += term.weight;
  }

  SmallVector<Value> operands;
  SmallVector<BigInt> coefficients;
  Range total{offset, offset};
  for (auto &[value, weight] : weights) {
    if (weight == 0)
      continue;
    const Range &range = rangeOf(value);
    total.lo += weight * (weight > 0 ? range.lo : range.hi);
    total.hi += weight * (weight > 0 ? range.hi : range.lo);
    operands.push_back(value);
    coefficients.push_back(std::move(weight));
  }
  if (operands.empty())
    return this->constant(loc, offset);
  if (operands.size() == 1 && coefficients[0] == 1 && offset == 0)
    return operands[0];
  coefficients.push_back(std::move(offset));
  return SumOp::create(builder, loc, resultType(total, operands), operands,
                       IntegersAttr::get(builder.getContext(), coefficients));
}

Value Builder::foldSameOperands(Location loc, Binary kind, Value a) {
  switch (kind) {
  case Binary::And:
  case Binary::Or:
  case Binary::Min:
  case Binary::Max:
    return a;
  case Binary::Rem:
  case Binary::Xor:
  case Binary::Less:
    return constant(loc, 0);
  case Binary::Equal:
    return constant(loc, 1);
  default:
    return {};
  }
}

Value Builder::foldConstantRight(Location loc, Binary kind, Value a, const BigInt &b) {
  switch (kind) {
  case Binary::Mul:
    return affine(loc, a, b, 0);
  case Binary::Shl:
    return affine(loc, a, evaluate(kind, 1, b), 0);
  case Binary::Div:
  case Binary::FloorDiv:
    return abs(b) == 1 ? affine(loc, a, b, 0) : Value();
  case Binary::Rem:
  case Binary::Shr:
  case Binary::Or:
    return b == 0 ? a : Value();
  case Binary::And:
    return b == -1 ? a : Value();
  case Binary::Xor:
    return b == 0 ? a : b == -1 ? affine(loc, a, -1, -1) : Value();
  default:
    return {};
  }
}

Value Builder::binary(Location loc, Binary kind, Value a, Value b) {
  if (isCommutative(kind) && rangeOf(a).isSingle())
    std::swap(a, b);
  Range range = kind == Binary::Mul && a == b ? squareRange(rangeOf(a))
                                              : binaryRange(kind, rangeOf(a), rangeOf(b));
  if (range.isSingle())
    return constant(loc, range.lo);

  Value folded = a == b ? foldSameOperands(loc, kind, a) : decidedOperand(kind, a, b);
  if (!folded && rangeOf(b).isSingle())
    folded = foldConstantRight(loc, kind, a, rangeOf(b).lo);
  return folded ? folded : createBinary(builder, loc, kind, resultType(range, {a, b}), a, b);
}

Value Builder::select(Location loc, Value condition, Value ifTrue, Value ifFalse) {
  if (std::optional<BigInt> known = constantOf(condition))
    return *known != 0 ? ifTrue : ifFalse;
  if (ifTrue == ifFalse)
    return ifTrue;
  const Range &first = rangeOf(ifTrue), &second = rangeOf(ifFalse);
  if (first.isSingle() && second.isSingle())
    return affine(loc, condition, first.lo - second.lo, second.lo);
  IntType type = resultType(hull(first, second), {condition, ifTrue, ifFalse});
  return SelectOp::create(builder, loc, type, condition, ifTrue, ifFalse);
}

Value Builder::popcount(Location loc, Value a) {
  Range range = popcountRange(rangeOf(a));
  if (range.isSingle())
    return constant(loc, range.lo);
  if (rangeOf(a).hi == 1)
    return a;
  return PopcountOp::create(builder, loc, resultType(range, a), a);
}

Value Builder::wrap(Location loc, Value a, const Range &target) {
  if (target.isSingle())
    return constant(loc, target.lo);
  const Range &from = rangeOf(a);
  BigInt shift = lut::wrap(from.lo, target) - from.lo;
  if (from.hi + shift <= target.hi)
    return affine(loc, a, 1, shift);
  return WrapOp::create(builder, loc, resultType(target, a), a,
                        IntegersAttr::get(builder.getContext(), {target.lo, target.hi}));
}

Value Builder::narrow(Location loc, Value a, const Range &range) {
  if (range.contains(rangeOf(a)))
    return a;
  std::optional<Range> common = intersect(range, rangeOf(a));
  if (!common || common->isSingle())
    return constant(loc, clamp(rangeOf(a).lo, range));
  return NarrowOp::create(builder, loc, resultType(*common, a), a);
}

TableOp Builder::table(Location loc, ArrayRef<BigInt> entries) {
  auto packed = IntegersAttr::get(builder.getContext(), entries);
  TableOp &known = tables[packed];
  if (known)
    return known;
  std::string name;
  do
    name = "table." + std::to_string(nextTableNumber++);
  while (symbols.lookup(name));

  OpBuilder amongTables = OpBuilder::atBlockBegin(module.getBody());
  if (lastTable)
    amongTables.setInsertionPointAfter(lastTable);
  known = lastTable = TableOp::create(amongTables, loc, name, packed);
  symbols.insert(known);
  return known;
}

Value Builder::lookup(Location loc, TableOp table, Value index) {
  const Range &indexes = rangeOf(index);
  assert(indexes.lo >= 0 && indexes.hi < table.size());
  if (indexes.isSingle())
    return constant(loc, table.entry(indexes.lo.get_ui()));
  IntegersAttr entries = table.getEntries();
  auto [known, isNew] = lookupRanges.try_emplace({entries, index.getType()});
  Range &range = known->second;
  if (isNew) {
    range.lo = range.hi = entries[indexes.lo.get_ui()];
    for (size_t i : llvm::seq_inclusive(indexes.lo.get_ui(), indexes.hi.get_ui())) {
      BigInt entry = entries[i];
      if (!range.contains(entry))
        (entry < range.lo ? range.lo : range.hi) = entry;
    }
  }
  if (range.isSingle())
    return constant(loc, range.lo);
  return LookupOp::create(builder, loc, resultType(range, index), table.getSymName(), index);
}

Value Builder::pick(Location loc, Value index, ArrayRef<Value> entries) {
  const Range &indexes = rangeOf(index);
  assert(indexes.lo >= 0 && indexes.hi < entries.size());
  entries = entries.take_front(indexes.hi.get_ui() + 1);
  ArrayRef<Value> reachable = entries.drop_front(indexes.lo.get_ui());
  if (llvm::all_equal(reachable))
    return reachable.front();
  if (reachable.size() == 2)
    return select(loc, affine(loc, index, 1, -indexes.lo), reachable[1], reachable[0]);

  if (llvm::all_of(reachable, [](Value entry) { return rangeOf(entry).isSingle(); })) {
    std::vector<BigInt> values(indexes.lo.get_ui(), rangeOf(reachable.front()).lo);
    for (Value entry : reachable)
      values.push_back(rangeOf(entry).lo);
    return lookup(loc, table(loc, values), index);
  }

  // Entries below the index's range keep their places, but need not be computed.
  SmallVector<Value> kept(indexes.lo.get_ui(), reachable.front());
  llvm::append_range(kept, reachable);
  Range range = rangeOf(reachable.front());
  for (Value entry : reachable)
    if (!range.contains(rangeOf(entry)))
      range = hull(range, rangeOf(entry));
  auto type =
      IntType::get(builder.getContext(), range, isPublic(index) && llvm::all_of(kept, isPublic));
  return PickOp::create(builder, loc, type, index, kept);
}

Value Builder::read(Location loc, ArrayRef<Subscript> subscripts, size_t parameter, size_t leaf,
                    const Range &range) {
  SmallVector<Value> indexes;
  SmallVector<int64_t> strides, lengths;
  for (auto [index, stride, length] : subscripts) {
    if (rangeOf(index).isSingle() || range.isSingle()) {
      leaf += stride * rangeOf(index).lo.get_ui();
      continue;
    }
    indexes.push_back(index);
    strides.push_back(stride);
    lengths.push_back(length);
  }
  if (indexes.empty())
    return input(loc, parameter, leaf, range, false);
  return ReadOp::create(builder, loc, IntType::get(builder.getContext(), range, false), indexes,
                        parameter, leaf, strides, lengths);
}

Value Builder::assume(Value value, const Range &range) {
  if (range.contains(rangeOf(value)))
    return value;
  std::optional<Range> common = intersect(rangeOf(value), range);
  assert(common && "two true ranges of one value overlap");
  if (common->isSingle())
    return constant(value.getLoc(), common->lo);
  value.setType(IntType::get(builder.getContext(), *common, isPublic(value)));
  return value;
}

Value Builder::rebuild(Operation *op, ArrayRef<Value> operands) {
  Location loc = op->getLoc();
  return TypeSwitch<Operation *, Value>(op)
      .Case([&](ConstantOp old) { return constant(loc, old.getValue()); })
      .Case([&](InputOp old) {
        return input(loc, old.getParameter(), old.getLeaf(), rangeOf(old), isPublic(old));
      })
      .Case([&](ReadOp old) {
        SmallVector<Subscript> subscripts;
        for (auto [index, stride, length] : llvm::zip(operands, old.getStrides(), old.getLengths()))
          subscripts.push_back({index, stride, length});
        return read(loc, subscripts, old.getParameter(), old.getLeaf(), rangeOf(old));
      })
      .Case([&](SumOp old) {
        SmallVector<Term> terms;
        for (auto [index, operand] : llvm::enumerate(operands))
          terms.push_back({operand, old.getWeight(index)});
        return sum(loc, terms, old.getConstantValue());
      })
      .Case([&](SelectOp) { return select(loc, operands[0], operands[1], operands[2]); })
      .Case([&](PopcountOp) { return popcount(loc, operands[0]); })
      .Case([&](WrapOp old) { return wrap(loc, operands[0], old.getTargetRange()); })
      .Case([&](NarrowOp old) { return narrow(loc, operands[0], rangeOf(old)); })
      .Case([&](LookupOp old) {
        return lookup(loc, tables.lookup(tableOf(old, symbols).getEntries()), operands[0]);
      })
      .Case([&](PickOp) { return pick(loc, operands[0], operands.drop_front()); })
      .Default(
          [&](Operation *) { return binary(loc, *binaryKindOf(op), operands[0], operands[1]); });
}

void eraseUnusedTables(ModuleOp module) {
  DenseSet<StringAttr> used;
  for (auto function : module.getOps<func::FuncOp>())
    function.walk([&](LookupOp lookup) { used.insert(lookup.getTableAttr().getAttr()); });
  for (TableOp table : llvm::make_early_inc_range(module.getOps<TableOp>()))
    if (!used.contains(table.getSymNameAttr()))
      table.erase();
}

} // namespace lutc::lut
