// Inputs from CKKS, which lie anywhere between the values of their type.
#include "compiler/Interpreter/DigitInterpreter.h"
#include "compiler/Pipeline/Pipeline.h"
#include "compiler/Rules/Wide.h"
#include "compiler/Simulator/Simulator.h"
#include "frontend/Frontend.h"

#include <gtest/gtest.h>
#include <random>

using namespace lutc;

namespace {

constexpr int fineBits = 8;

/// Evaluates windows on a real number. Noise may move a selector by anything under half a box, so
/// one that lies between two boxes reads either.
class Evaluation {
public:
  Evaluation(const Circuit &circuit, const Zone &zone, uint64_t fine, std::mt19937 &random)
      : values(circuit.nodes.size()) {
    for (auto [id, node] : llvm::enumerate(circuit.nodes)) {
      int64_t &value = values[id];
      if (node.kind == Node::Kind::WideInput) {
        value = int64_t(fine);
      } else if (node.kind == Node::Kind::WideSum) {
        uint64_t sum = node.wideConstant() << fineBits;
        for (auto [i, operand] : llvm::enumerate(node.operands))
          sum += node.wideWeight(i) * values[operand.node];
        value = int64_t(sum);
      } else if (node.kind == Node::Kind::Window) {
        Torus phase = Torus(values[node.selector()]) << (64 - fineBits - node.windowBits());
        Torus box = Torus(1) << (63 - zone.selectorBits);
        value = int64_t((phase + random() % 2 * (box - 1)) / box);
      } else if (node.kind == Node::Kind::Sum) {
        value = node.constant();
        for (Digit term : node.operands)
          value += valueOf(term);
      } else {
        size_t position = values[node.selector()] - circuit.nodes[node.selector()].range.lo;
        EXPECT_LT(position, node.table().size());
        value = int64_t(node.table()[position % node.table().size()]) *
                (node.kind == Node::Kind::Lift ? 1 << fineBits : 1);
      }
    }
  }

  int64_t valueOf(Digit digit) const {
    return digit.offset + (digit.isConstant() ? 0 : digit.scale * values[digit.node]);
  }

private:
  std::vector<int64_t> values;
};

void expectRounded(unsigned bits, const Zone &zone, const Rule &window) {
  SCOPED_TRACE(llvm::formatv("{0} bits by {1}", bits, zone.selectorBits).str());
  Circuit circuit;
  SelectorFinder finder(zone.selectorSize());
  RuleLimits limits;
  RuleBuilder builder(circuit, zone, finder, limits);
  builder.recipe.set(window);
  Integer rounded = roundWide(builder, builder.wideInput({0, 0, int(bits), false}), 0, bits);

  std::mt19937 random(bits);
  double worst = 0;
  for (unsigned shift = 0; shift < bits; ++shift)
    for (int offset = -(1 << fineBits); offset <= 1 << fineBits; offset += 3) {
      uint64_t whole = std::clamp<uint64_t>(uint64_t(random()) << shift & ((1ULL << bits) - 1), 2,
                                            (1ULL << bits) - 3);
      uint64_t fine = (whole << fineBits) + offset;
      Evaluation evaluation(circuit, zone, fine, random);
      int64_t found = rounded.constant.get_si();
      for (const Term &term : rounded.terms)
        found += evaluation.valueOf(term.digit) * (int64_t(1) << term.shift);
      worst = std::max(worst, std::abs(double(found) - std::ldexp(double(fine), -fineBits)));
    }
  EXPECT_LE(worst, ckksRounding);
  EXPECT_GT(worst, 0.48);
}

TEST(Rounding, IsWithinItsBoundWhicheverBoxIsRead) {
  for (unsigned bits = 3; bits <= maxCkksInputBits; ++bits)
    for (int selectorBits = 2; selectorBits <= 6; ++selectorBits)
      for (const Rule *window : {&windowSlice, &windowSliceAligned, &windowFloor})
        expectRounded(bits,
                      {.selectorBits = selectorBits, .digitBits = 1 + int(bits) % selectorBits},
                      *window);
}

struct Case {
  std::string type, result, body;
  /// The modulus over the scale, as log2, and the error of the result.
  int inputTurn, resultTurn;
  double error;
};

TEST(Rounding, ValuesOfTheTypeAgreeWithTheInterpreterAtEveryLevel) {
  for (const auto &[type, result, body, inputTurn, resultTurn, error] : {
           Case{"bool", "bool", "!x", 2, 2, 0.1},
           {"i21", "bool", "x < 0", 22, 10, 1e-6},
           {"u8", "i10", "x - 300", 15, 12, 1e-4},
           {"fix<3, 4>", "fix<6, 8>", "x * x - 5", 5, 16, 1e-4},
           {"i30", "i30", "x", 33, 36, 0.1},
       }) {
    std::string source = llvm::formatv("fn main(x: {0}) -> {1} {{ {2} }", type, result, body);
    SCOPED_TRACE(source);
    mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
    auto module = compileText(context, source, "rounding.lut", llvm::errs());
    ASSERT_TRUE(module);
    optimizeLut(*module);
    PlanOptions options{.maxKeyBytes = uint64_t(4) << 30};
    options.ckks = {4096,
                    uint64_t(1) << 60,
                    {{"x", {std::exp2(60 - inputTurn), 0.001}}},
                    {{"main", {std::exp2(60 - resultTurn), error}}}};
    CheckedPlan checked = planAndCheck(*module, options);
    auto mainOf = [](mlir::ModuleOp each) { return each.lookupSymbol<mlir::func::FuncOp>("main"); };
    LutInterpreter clear(mainOf(*module));
    DigitInterpreter digits(mainOf(*checked.plan.digits));
    Simulator simulator(mainOf(*checked.tfhe), 1);
    Range range = checked.plan.interface.entries[0].signature.parameters[0].shape.range;
    for (unsigned shift = 0; shift < range.bits(); ++shift)
      for (const BigInt &from : {range.lo, range.hi, BigInt(0)})
        for (int offset = -3; offset <= 3; ++offset) {
          BigInt value = from + offset / 2 * powerOfTwo(shift) + offset % 2;
          if (!range.contains(value))
            continue;
          Row row{Leaves{value}};
          ASSERT_EQ(digits.run(row), clear.run(row)) << value;
          ASSERT_EQ(simulator.run(row).leaves, clear.run(row)) << value;
        }
  }
}

} // namespace
