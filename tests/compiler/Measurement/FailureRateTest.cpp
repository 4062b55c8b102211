// A planned program under secure keys, with a budget so loose that its failures can be counted.
#include "compiler/Measurement/NoiselessRow.h"
#include "compiler/Pipeline/Pipeline.h"
#include "compiler/Simulator/Simulator.h"
#include "frontend/Frontend.h"
#include "runtime/exec/Evaluator.h"
#include "tests/compiler/Codegen/Compiled.h"

#include <gtest/gtest.h>

#include <iostream>

namespace lutc::test {
namespace {

constexpr const char *source = "fn main(a: u6, b: u6) -> u7 { a + b }";
constexpr size_t keyDraws = 4, simulatedRows = 100'000, expectedWrongRows = 150;

EncryptedRow encryptRow(const Row &row, const EntryInterface &entry, const SecretKeys &secrets,
                        Entropy &entropy) {
  EncryptedRow encrypted;
  for (auto [parameter, encoding, leaves] :
       llvm::zip(entry.signature.parameters, entry.parameters, row)) {
    const SecretKey &key = secrets.secrets[encoding.secret];
    std::vector<Torus> phases(digitCount(parameter.shape, encoding));
    encodePhases(phases, parameter, encoding, leaves);
    SeededLwes seeded = encrypt(phases, key, entropy);
    size_t size = lweWords(key.parameters);
    Ciphertexts &words = encrypted.parameters.emplace_back(phases.size() * size);
    for (auto [index, body] : llvm::enumerate(seeded.bodies))
      expand({&words[index * size], size}, key.parameters, seeded.seed, index, body);
  }
  return encrypted;
}

DecodedValue decrypt(const Ciphertexts &words, const EntryInterface &entry,
                     const SecretKeys &secrets) {
  const SecretKey &key = secrets.secrets[entry.result.secret];
  size_t size = lweWords(key.parameters);
  std::vector<Torus> phases;
  for (size_t start = 0; start < words.size(); start += size)
    phases.push_back(phase({&words[start], size}, key));
  return decodePhases(entry.signature.result, entry.result, phases);
}

bool isWrong(const Row &row, const DecodedValue &result) {
  return !result.inRange || result.leaves[0] != row[0][0] + row[1][0];
}

size_t countWrongRows(const lutc_program &program, const Interface &interface, size_t count,
                      uint64_t seed) {
  const EntryInterface &entry = interface.entries[0];
  std::mt19937_64 random(seed);
  Entropy entropy = Entropy::insecureForTests(seed);
  SecretKeys secrets = generateSecretKeys(interface.keys, entropy);
  PreparedKeys keys = prepareKeys(generateEvaluationKeys(secrets, entropy));
  std::vector<Row> rows(count);
  std::vector<EncryptedRow> encrypted(count);
  for (auto [row, ciphertexts] : llvm::zip(rows, encrypted)) {
    row = randomRow(entry.signature, random);
    ciphertexts = encryptRow(row, entry, secrets, entropy);
  }
  std::vector<Ciphertexts> results = Evaluator(program, 0, keys, count).evaluate(encrypted);
  size_t wrong = 0;
  for (auto [row, result] : llvm::zip(rows, results))
    wrong += isWrong(row, decrypt(result, entry, secrets));
  return wrong;
}

TEST(FailureRate, EncryptedRowsFailAsSimulatedOnesDo) {
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  mlir::OwningOpRef<mlir::ModuleOp> program = compileText(context, source, "add", llvm::errs());
  ASSERT_TRUE(program);
  optimizeLut(*program);
  PlanOptions options{.log2Failure = -0.05, .digitBits = 2};
  CheckedPlan checked = checkPlan(planProgram(*program, options), options);
  const Interface &interface = checked.analysis.interface;
  const EntryAnalysis &analysis = checked.analysis.entries[0];
  ASSERT_GT(analysis.rotations.size(), 1U);

  Simulator simulator(analysis.function, 1);
  std::mt19937_64 random(1);
  double rate = 0;
  for (size_t i = 0; i < simulatedRows; ++i) {
    Row row = randomRow(interface.entries[0].signature, random);
    rate += isWrong(row, simulator.run(row)) / double(simulatedRows);
  }
  ASSERT_GT(rate, 0.03) << "the plan is not loose enough for a quick test";
  size_t rowsPerDraw = std::ceil(expectedWrongRows / rate / keyDraws),
         rows = keyDraws * rowsPerDraw;

  JitProgram jit(*lower(*checked.tfhe));
  size_t wrong = 0;
  for (size_t seed = 0; seed < keyDraws; ++seed)
    wrong += countWrongRows(jit.program(), interface, rowsPerDraw, seed);

  // 99.9% of a binomial this large lies within 3.29 standard deviations.
  double reach = 3.29 * std::sqrt(rows * rate * (1 - rate));
  double bound = rows * std::exp2(analysis.log2Failure);
  std::cout << wrong << " of " << rows << " rows of " << analysis.rotations.size()
            << " rotations are wrong; simulated " << rate * rows << " +- " << reach << "; bound "
            << bound << "\n";
  EXPECT_NEAR(wrong, rate * rows, reach);
  EXPECT_LT(wrong, bound);
}

} // namespace
} // namespace lutc::test
