// The compiled public slots against the interpreter.
#include "compiler/Interpreter/LutInterpreter.h"
#include "runtime/exec/Evaluator.h"
#include "tests/compiler/Codegen/Compiled.h"
#include "tests/compiler/TfhePlan.h"

#include <mlir/Dialect/LLVMIR/LLVMDialect.h>

namespace lutc::test {
namespace {

using mlir::Value;

/// Every value of a small range; otherwise its ends, those around zero and some at random.
std::vector<BigInt> samplesOf(const Range &range) {
  std::vector<BigInt> values;
  for (BigInt value = -9; value <= 9; value += abs(value) < 3 || range.size() < 20 ? 1 : 3)
    if (range.contains(value))
      values.push_back(value);
  if (range.size() < 20)
    return values;
  values.insert(values.end(), {range.lo, range.lo + 1, range.hi, range.hi >> (range.bits() / 2)});
  gmp_randclass random(gmp_randinit_default);
  for (int i = 0; i < 4; ++i)
    values.emplace_back(range.lo + random.get_z_range(range.size()));
  return values;
}

/// Cuts each value into 31-bit slots, so that all of it is compared.
std::vector<Value> toSlots(lut::Builder &lut, mlir::Location at, llvm::ArrayRef<Value> values) {
  std::vector<Value> slots;
  for (Value value : values)
    for (unsigned shift = 0; shift <= lut::rangeOf(value).bits(); shift += 31)
      slots.push_back(
          lut.wrap(at, lut.shr(at, value, lut.constant(at, shift)), {0, powerOfTwo(31) - 1}));
  return slots;
}

void expectAgreement(Plan &plan, mlir::func::FuncOp slots, const std::vector<Row> &rows) {
  plan.finish({plan.builder.input(plan.at, 1, 0)});
  JitProgram jit(*lower(*plan.module));
  LutInterpreter interpreter(slots);
  for (const Row &row : rows) {
    std::vector<int32_t> found =
        computePublicSlots(jit.program().entries[0], plan.interface.entries[0].signature, row);
    ASSERT_EQ(Leaves(found.begin(), found.end()), interpreter.run(row))
        << row[0][0].get_str() << ", " << row[2][0].get_str();
  }
}

void expectEveryOperation(const Range &left, const Range &right) {
  SCOPED_TRACE(left.str() + " and " + right.str());
  Plan plan(interfaceFor(
      toyKeys(), {{"a", {.range = left}, true}, {"x", digits(1)}, {"b", {.range = right}, true}},
      digits(1)));
  mlir::Location at = plan.at;
  mlir::func::FuncOp slots = plan.definePublicSlots([&](lut::Builder &lut) {
    using enum lut::Binary;
    Value a = lut.input(at, 0, 0, left, true), b = lut.input(at, 2, 0, right, true);
    Value zero = lut.constant(at, 0), size = lut.max(at, b, zero), small = lut.wrap(at, b, {0, 2});
    std::vector<Value> values;
    for (lut::Binary kind : {Mul, Div, FloorDiv, Rem, And, Or, Xor, Less, Equal, Min, Max})
      values.push_back(lut.binary(at, kind, a, b));
    lut::TableOp table = lut.table(at, {-5, left.hi, left.lo});
    values.insert(values.end(),
                  {lut.shr(at, a, size), lut.shl(at, a, lut.wrap(at, b, {0, 70})),
                   lut.sum(at, {{a, -3}, {b, powerOfTwo(65) + 1}}, -7), lut.popcount(at, size),
                   lut.select(at, lut.less(at, a, zero), a, b), lut.wrap(at, a, {-4, 3}),
                   lut.wrap(at, a, {right.lo + 1, right.hi}), lut.narrow(at, a, {-2, 5}),
                   lut.lookup(at, table, small), lut.pick(at, small, {a, size, zero})});
    return toSlots(lut, at, values);
  });
  std::vector<Row> rows;
  for (const BigInt &a : samplesOf(left))
    for (const BigInt &b : samplesOf(right))
      rows.push_back({{a}, {}, {b}});
  expectAgreement(plan, slots, rows);
}

Range signedBits(unsigned bits) { return {-powerOfTwo(bits - 1), powerOfTwo(bits - 1) - 1}; }
Range unsignedBits(unsigned bits) { return {0, powerOfTwo(bits) - 1}; }

TEST(PublicSlots, AreExactOnEverySmallInput) {
  expectEveryOperation(signedBits(4), signedBits(4));
  expectEveryOperation(unsignedBits(3), signedBits(3));
}

TEST(PublicSlots, AreExactAroundTheWordSize) {
  expectEveryOperation(signedBits(63), signedBits(63));
  expectEveryOperation(signedBits(64), signedBits(64));
  expectEveryOperation(unsignedBits(63), unsignedBits(64));
  expectEveryOperation(signedBits(8), unsignedBits(128));
}

TEST(PublicSlots, AreExactWhenWide) {
  expectEveryOperation(signedBits(256), signedBits(7));
  expectEveryOperation(signedBits(512), signedBits(512));
}

TEST(PublicSlots, PassValuesBetweenFunctionsOfBoundedSize) {
  constexpr int count = 1500;
  Range byte = signedBits(8), index{0, count - 1};
  Plan plan(interfaceFor(toyKeys(),
                         {{"a", arrayOf(count, {.range = byte}), true},
                          {"x", digits(1)},
                          {"i", {.range = index}, true}},
                         digits(1)));
  mlir::Location at = plan.at;
  mlir::func::FuncOp slots = plan.definePublicSlots([&](lut::Builder &lut) {
    Value i = lut.input(at, 2, 0, index, true);
    std::vector<Value> mixed;
    std::vector<lut::Term> terms;
    for (int leaf = 0; leaf < count; ++leaf) {
      mixed.push_back(lut.bitXor(at, lut.input(at, 0, leaf, byte, true), i));
      terms.push_back({mixed.back(), leaf});
    }
    return toSlots(lut, at, {lut.sum(at, terms), lut.pick(at, i, mixed)});
  });
  Leaves bytes;
  for (int leaf = 0; leaf < count; ++leaf)
    bytes.emplace_back(leaf * 37 % 256 - 128);
  expectAgreement(plan, slots, {{bytes, {}, {0}}, {bytes, {}, {700}}, {bytes, {}, {count - 1}}});

  mlir::OwningOpRef<mlir::ModuleOp> lowered = lower(*plan.module);
  for (auto function : lowered->getOps<mlir::LLVM::LLVMFuncOp>())
    EXPECT_LT(llvm::range_size(function.getOps()), 3000U);
}

} // namespace
} // namespace lutc::test
