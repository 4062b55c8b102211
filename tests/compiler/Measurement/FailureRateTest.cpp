// A planned program under secure keys, with a budget so loose that its failures can be counted.
#include "compiler/Emit/DigitToTfhe.h"
#include "compiler/Measurement/NoiselessRow.h"
#include "compiler/Pipeline/Pipeline.h"
#include "compiler/Simulator/Simulator.h"
#include "frontend/Frontend.h"
#include "runtime/app/Codec.h"
#include "runtime/exec/Devices.h"
#include "runtime/model/Columns.h"
#include "runtime/model/Digits.h"
#include "tests/compiler/Codegen/Compiled.h"

#include <gtest/gtest.h>

#include <iostream>

namespace lutc::test {
namespace {

constexpr size_t keyDraws = 8, simulatedRows = 100'000, expectedWrongRows = 150;

/// The words are shrunk, as in a file: the simulator adds the noise of that too.
DecodedValue decrypt(const std::vector<Torus> &words, const EntryInterface &entry,
                     const SecretKeys &secrets) {
  CiphertextLayout layout{secrets.parameters.secrets, resultColumns(entry), /*isResult=*/true};
  std::vector<Torus> phases;
  for (const EncryptedValue &value : storedRow(layout, words))
    llvm::append_range(phases, phasesOf(value, secrets.secrets[value.encoding.secret]));
  return decodeResult(entry, phases);
}

bool isWrong(const LutInterpreter &clear, const Row &row, const DecodedValue &result) {
  return !result.inRange || result.leaves != clear.run(row);
}

size_t countWrongRows(const LutInterpreter &clear, const lutc_program &program,
                      const Interface &interface, size_t count, uint64_t seed) {
  const EntryInterface &entry = interface.entries[0];
  std::mt19937_64 random(seed);
  Entropy entropy = Entropy::insecureForTests(seed);
  SecretKeys secrets = generateSecretKeys(interface.keys, entropy);
  auto keys = loadKeys(generateEvaluationKeys(secrets, entropy));
  std::vector<Row> rows(count);
  std::vector<EncryptedRow> encrypted(count);
  for (auto [row, ciphertexts] : llvm::zip(rows, encrypted)) {
    row = randomRow(entry.signature, random);
    ciphertexts = encryptRow(interface, entry, row, secrets, entropy);
  }
  std::vector<std::vector<Torus>> results = Evaluator(program, 0, *keys, count).evaluate(encrypted);
  size_t wrong = 0;
  for (auto [row, result] : llvm::zip(rows, results))
    wrong += isWrong(clear, row, decrypt(result, entry, secrets));
  return wrong;
}

class FailureRate : public testing::Test {
protected:
  Plan plan(const char *source, const PlanOptions &options) {
    program = compileText(context, source, "loose", llvm::errs());
    optimizeLut(*program);
    return planProgram(*program, options);
  }

  LutInterpreter interpreter() {
    return LutInterpreter(program->lookupSymbol<mlir::func::FuncOp>("main"));
  }

  double simulatedRate(const PlanAnalysis &analysis, size_t rows) {
    LutInterpreter clear = interpreter();
    Simulator simulator(analysis.entries[0].function, 1);
    std::mt19937_64 random(1);
    double rate = 0;
    for (size_t i = 0; i < rows; ++i) {
      Row row = randomRow(analysis.interface.entries[0].signature, random);
      rate += isWrong(clear, row, simulator.run(row)) / double(rows);
    }
    return rate;
  }

  /// `keySpread` is the standard deviation of the rate from key to key, over the rate.
  void expectToFailAsSimulated(mlir::ModuleOp tfhe, double keySpread = 0);

  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
  mlir::OwningOpRef<mlir::ModuleOp> program;
};

void FailureRate::expectToFailAsSimulated(mlir::ModuleOp tfhe, double keySpread) {
  PlanAnalysis whole = analyzePlan(tfhe);
  const Interface &interface = whole.interface;
  const EntryAnalysis &analysis = whole.entries[0];
  LutInterpreter clear = interpreter();
  double rate = simulatedRate(whole, simulatedRows);
  ASSERT_GT(rate, 0.03) << "the plan is not loose enough for a quick test";
  size_t rowsPerDraw = std::ceil(expectedWrongRows / rate / keyDraws),
         rows = keyDraws * rowsPerDraw;

  JitProgram jit(*lower(tfhe));
  size_t wrong = 0;
  for (size_t seed = 0; seed < keyDraws; ++seed)
    wrong += countWrongRows(clear, jit.program(), interface, rowsPerDraw, seed);

  // 99.9% of a count this large lies within 3.29 standard deviations.
  double ofKeys = std::pow(keySpread * rate * rows, 2) / keyDraws;
  double reach = 3.29 * std::sqrt(rows * rate * (1 - rate) + ofKeys);
  double bound = rows * std::exp2(analysis.log2Failure);
  std::cout << wrong << " of " << rows << " rows of " << analysis.rotations.size()
            << " rotations are wrong; simulated " << rate * rows << " +- " << reach << "; bound "
            << bound << "\n";
  EXPECT_NEAR(wrong, rate * rows, reach);
  EXPECT_LT(wrong, bound);
}

TEST_F(FailureRate, OfLookups) {
  PlanOptions options{.log2Failure = -0.05, .digitBits = 2};
  CheckedPlan checked = checkPlan(plan("fn main(a: u6, b: u6) -> u7 { a + b }", options), options);
  ASSERT_GT(checked.analysis.entries[0].rotations.size(), 1U);
  expectToFailAsSimulated(*checked.tfhe);
}

/// The rotations keep their margins, and a coarser and coarser gadget makes the CMUXes fail.
TEST_F(FailureRate, OfCmuxes) {
  // Measured over 24 keys of 424 rows each. Lookups show none.
  constexpr double keySpread = 0.17;
  PlanOptions options{.digitBits = 2};
  options.use.insert(Technique::VerticalPacking);
  Plan loose = plan("const T = [2, 0, 3, 1, 1, 3, 0, 2, 3, 3, 1, 0, 2, 1, 0, 2];"
                    "fn main(x: u4) -> u2 { T[x] }",
                    options);
  for (int &baseLog = loose.interface.keys.ggsws.at(0).gadget.baseLog; baseLog < 24; ++baseLog) {
    digit::setInterface(*loose.digits, loose.interface);
    mlir::OwningOpRef<mlir::ModuleOp> tfhe = lowerDigitToTfhe(*loose.digits);
    if (simulatedRate(analyzePlan(*tfhe), 2000) > 0.1)
      return expectToFailAsSimulated(*tfhe, keySpread);
  }
  FAIL() << "no gadget is coarse enough";
}

} // namespace
} // namespace lutc::test
