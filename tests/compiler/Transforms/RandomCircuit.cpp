#include "tests/compiler/Transforms/RandomCircuit.h"

#include "dialect/Lut/Builder.h"

#include <random>

using namespace mlir;

namespace lutc {
namespace {

using namespace lut;

class CircuitMaker {
public:
  CircuitMaker(func::FuncOp function, uint64_t seed)
      : function(function), ops(OpBuilder::atBlockEnd(function.addEntryBlock())),
        builder(ops, function->getParentOfType<ModuleOp>()), loc(function.getLoc()), random(seed) {}

  std::vector<Row> make() {
    std::vector<Row> rows(1);
    int inputs = between(1, 4);
    for (int parameter = 0; parameter < inputs; ++parameter) {
      int size = between(2, std::array{200, 16, 6, 4}[inputs - 1]);
      int lo = between(0, 1) ? 0 : between(-size, 3);
      values.push_back(builder.input(loc, parameter, 0, {lo, lo + size - 1}, between(0, 7) == 0));
      std::vector<Row> longer;
      for (const Row &row : rows)
        for (int value = lo; value < lo + size; ++value)
          longer.emplace_back(row).push_back({value});
      rows = std::move(longer);
    }
    grow(between(3, 16));
    SmallVector<Value> results{values.back()};
    for (int extra = between(0, 2); extra > 0; --extra)
      results.push_back(any());
    func::ReturnOp::create(ops, loc, results);
    function.setType(ops.getFunctionType({}, ValueRange(results).getTypes()));
    return rows;
  }

private:
  int between(int lo, int hi) { return lo + int(random() % (hi - lo + 1)); }

  BigInt number() {
    if (between(0, 2) == 0)
      return between(-20, 20);
    return (powerOfTwo(between(0, 15) ? between(0, 5) : 70) - between(0, 1)) *
           (between(0, 3) ? 1 : -1);
  }

  Value constant(const BigInt &value) { return builder.constant(loc, value); }
  /// Mostly the newest value, so that chains are long and few operations are dead.
  Value any() { return between(0, 1) ? values.back() : values[between(0, values.size() - 1)]; }
  Value operand() { return between(0, 2) ? any() : constant(number()); }

  Value below(int limit) {
    Value value = any();
    const Range &range = rangeOf(value);
    if (range.lo >= 0 && range.hi < limit)
      return value;
    if (range.size() <= limit)
      return builder.affine(loc, value, 1, -range.lo);
    return builder.wrap(loc, value, {0, between(1, limit - 1)});
  }

  void grow(int count) {
    for (; count > 0; --count) {
      Value value = operation();
      if (rangeOf(value).bits() < 200 && !constantOf(value))
        values.push_back(value);
    }
  }

  Value operation() {
    switch (between(0, 15)) {
    case 0:
    case 1:
    case 2: {
      SmallVector<Term> terms;
      for (int count = between(1, 3); count > 0; --count)
        terms.push_back({any(), number()});
      return builder.sum(loc, terms, number());
    }
    case 3:
    case 4:
      return wrap();
    case 5: {
      Value amount = between(0, 3) ? constant(between(1, 4)) : below(8);
      return builder.binary(loc, between(0, 4) ? Binary::Shr : Binary::Shl, any(), amount);
    }
    case 6: {
      Value condition = below(2), ifTrue = operand();
      return builder.select(loc, condition, ifTrue, operand());
    }
    case 7:
    case 8:
      return lookup();
    case 9: {
      Value index = below(6);
      SmallVector<Value> entries;
      while (entries.size() <= rangeOf(index).hi)
        entries.push_back(operand());
      return builder.pick(loc, index, entries);
    }
    case 10: {
      Value subject = any();
      return depth < 3 ? branch(subject, rangeOf(subject)) : subject;
    }
    case 11:
      return between(0, 2) ? builder.mul(loc, any(), values.front())
                           : builder.popcount(loc, below(256));
    default: {
      constexpr Binary kinds[] = {Binary::Mul,   Binary::Div, Binary::FloorDiv, Binary::Rem,
                                  Binary::And,   Binary::Or,  Binary::Xor,      Binary::Less,
                                  Binary::Equal, Binary::Min, Binary::Max};
      Value a = any(), b = operand();
      if (between(0, 3) == 0)
        std::swap(a, b);
      return builder.binary(loc, kinds[random() % std::size(kinds)], a, b);
    }
    }
  }

  Value wrap() {
    int size = between(0, 3) ? 1 << between(1, 5) : between(2, 24);
    int lo = std::array{0, 0, -size / 2, between(-5, 5)}[between(0, 3)];
    return builder.wrap(loc, any(), {lo, lo + size - 1});
  }

  Value lookup() {
    Value index = below(between(0, 1) ? 16 : 200);
    bool isAffine = between(0, 4) == 0;
    BigInt slope = number();
    std::vector<BigInt> entries(rangeOf(index).hi.get_ui() + between(1, 3));
    for (auto [place, entry] : llvm::enumerate(entries))
      entry = isAffine ? BigInt(slope * place + 3) : BigInt(between(-3, 40));
    return builder.lookup(loc, builder.table(loc, entries), index);
  }

  struct Test {
    Value condition;
    /// Where the subject lies if the condition holds, and if it does not.
    Range ifTrue, ifFalse;
  };

  Test compare(Value subject, const Range &all) {
    BigInt cut = all.lo + 1 + (all.size() - 2) * between(0, 8) / 8;
    Test test{{}, {all.lo, cut - 1}, {cut, all.hi}};
    if (cut == all.lo + 1 && between(0, 1)) {
      test.condition = builder.equal(loc, subject, constant(all.lo));
    } else {
      int scale = between(1, 3);
      test.condition = builder.less(loc, builder.affine(loc, subject, scale, 1),
                                    constant(cut * scale + 1 - between(0, scale - 1)));
    }
    if (between(0, 1))
      return test;
    return {builder.logicalNot(loc, test.condition), test.ifFalse, test.ifTrue};
  }

  /// An `if`, whose arms see the subject narrowed. `seen` is what outer conditions say of it.
  Value branch(Value subject, const Range &seen) {
    if (seen.isSingle())
      return subject;
    Test test = compare(subject, seen);
    if (!test.ifTrue.isSingle() && between(0, 2) == 0) {
      test.condition = conjunction(subject, test);
      test.ifFalse = seen;
    }
    auto side = [&](const Range &range) {
      return between(0, 3) ? arm(subject, range) : branch(subject, range);
    };
    Value ifTrue = side(test.ifTrue), ifFalse = side(test.ifFalse);
    return builder.select(loc, test.condition, ifTrue, ifFalse);
  }

  /// `test && ...`, which may say more about the subject.
  Value conjunction(Value subject, Test &test) {
    Value second;
    if (between(0, 1)) {
      Test inner =
          compare(between(0, 1) ? subject : builder.narrow(loc, subject, test.ifTrue), test.ifTrue);
      second = inner.condition;
      test.ifTrue = inner.ifTrue;
    } else {
      second = builder.wrap(loc, arm(subject, test.ifTrue), {0, 1});
    }
    if (between(0, 1))
      return builder.bitAnd(loc, test.condition, second);
    if (between(0, 1))
      return builder.select(loc, test.condition, second, constant(0));
    Value firstFails = builder.logicalNot(loc, test.condition);
    return builder.logicalNot(loc, builder.bitOr(loc, firstFails, builder.logicalNot(loc, second)));
  }

  Value arm(Value subject, const Range &range) {
    size_t outside = values.size();
    values.push_back(builder.narrow(loc, subject, range));
    ++depth;
    grow(between(0, 3));
    --depth;
    Value result = values.back();
    values.resize(outside);
    return result;
  }

  func::FuncOp function;
  OpBuilder ops;
  Builder builder;
  Location loc;
  std::mt19937_64 random;
  SmallVector<Value> values;
  unsigned depth = 0;
};

} // namespace

RandomCircuit makeRandomCircuit(MLIRContext &context, uint64_t seed) {
  context.loadDialect<LutDialect>();
  Location loc = UnknownLoc::get(&context);
  OwningOpRef<ModuleOp> module = ModuleOp::create(loc);
  auto function = func::FuncOp::create(loc, "main", FunctionType::get(&context, {}, {}));
  module->push_back(function);
  std::vector<Row> rows = CircuitMaker(function, seed).make();
  return {std::move(module), std::move(rows)};
}

} // namespace lutc
