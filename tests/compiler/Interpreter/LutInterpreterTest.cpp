#include "compiler/Interpreter/LutInterpreter.h"

#include "runtime/base/Error.h"

#include <gmock/gmock.h>
#include <mlir/Parser/Parser.h>

using namespace mlir;

namespace lutc {
namespace {

// The product's range is false for a = 3, b = 3.
constexpr const char *source = R"(
  !u2 = !lut.int<0..3>
  !product = !lut.int<0..6>
  lut.table @t = [7, -1, 4]
  func.func @main() -> (!product, !lut.int<-1..7>) {
    %a = lut.input 0[1] : !u2
    %b = lut.input 1[0] : !u2
    %p = lut.mul %a, %b : (!u2, !u2) -> !product
    %i = lut.narrow %p : (!product) -> !lut.int<0..2>
    %l = lut.lookup @t[%i] : (!lut.int<0..2>) -> !lut.int<-1..7>
    return %p, %l : !product, !lut.int<-1..7>
  })";

Leaves run(const Row &row) {
  MLIRContext context(MLIRContext::Threading::DISABLED);
  context.loadDialect<lut::LutDialect>();
  OwningOpRef<ModuleOp> module = parseSourceString<ModuleOp>(source, &context);
  return LutInterpreter(module->lookupSymbol<func::FuncOp>("main")).run(row);
}

auto failsWith(const char *message) {
  return testing::ThrowsMessage<Error>(testing::HasSubstr(message));
}

TEST(LutInterpreter, ReadsLeavesAndClampsNarrows) {
  EXPECT_TRUE(run({{0, 1}, {1}}) == Leaves({1, -1}));
  EXPECT_TRUE(run({{0, 3}, {2}}) == Leaves({6, 4}));
}

TEST(LutInterpreter, CatchesAFalseRange) {
  EXPECT_THAT([] { run({{0, 3}, {3}}); }, failsWith("gave 9, outside its range 0..6"));
}

TEST(LutInterpreter, CatchesAMissingLeaf) {
  EXPECT_THAT([] { run({{0, 3}, {}}); }, failsWith("no leaf 0 of parameter 1"));
}

} // namespace
} // namespace lutc
