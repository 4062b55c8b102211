// Compiled programs on real ciphertexts.
#include "compiler/Checker/Checker.h"
#include "compiler/Simulator/Simulator.h"
#include "runtime/app/Codec.h"
#include "runtime/app/Layout.h"
#include "runtime/base/Error.h"
#include "runtime/base/Parallel.h"
#include "runtime/exec/Devices.h"
#include "tests/compiler/Codegen/Compiled.h"
#include "tests/compiler/TfhePlan.h"

#include <random>
#include <set>

namespace lutc::test {
namespace {

using mlir::Value;
using Phases = std::vector<Torus>;

class Client {
public:
  Client(const Interface &interface, uint64_t seed, size_t entry = 0)
      : interface(interface), entry(interface.entries[entry]),
        entropy(Entropy::insecureForTests(seed)),
        secrets(generateSecretKeys(interface.keys, entropy)),
        prepared(loadKeys(generateEvaluationKeys(secrets, entropy))) {}

  const LoadedKeys &keys() const { return *prepared; }

  EncryptedRow encryptRow(const Row &row) {
    return lutc::encryptRow(interface, entry, row, secrets, entropy);
  }

  std::vector<Phases> run(Evaluator &evaluator, const std::vector<Row> &rows) {
    std::vector<EncryptedRow> encrypted;
    encrypted.reserve(rows.size());
    for (const Row &row : rows)
      encrypted.push_back(encryptRow(row));
    std::vector<Phases> results;
    for (const Ciphertexts &words : evaluator.evaluate(encrypted)) {
      Phases &phases = results.emplace_back();
      for (const EncryptedValue &value : storedRow(resultLayout(interface, entry), words))
        llvm::append_range(phases, phasesOf(value, secrets.secrets[value.encoding.secret]));
    }
    return results;
  }

private:
  Interface interface;
  EntryInterface entry;
  Entropy entropy;
  SecretKeys secrets;
  std::unique_ptr<LoadedKeys> prepared;
};

std::vector<int> messagesOf(const Phases &phases) {
  std::vector<int> messages;
  for (Torus phase : phases)
    messages.push_back((phase + unit / 2) / unit);
  return messages;
}

/// Two rings of different sizes and two small secrets, with a way from each to each.
KeyParameters mixedKeys() {
  KeyParameters keys = toyKeys();
  keys.secrets.push_back({.rank = 2, .degree = 512, .log2Sigma = -55});
  keys.secrets.push_back({.rank = 9, .log2Modulus = 32, .log2Sigma = -28});
  keys.keySwitches.push_back({.from = 2, .to = 3, .gadget = {4, 4}});
  for (auto [from, to] : {std::pair(1, 2), {3, 0}, {3, 2}})
    keys.rotations.push_back({.from = from, .to = to, .mask = {15, 2}, .body = {15, 2}});
  keys.packings.push_back({.secret = 2, .gadget = {12, 3}});
  return keys;
}

/// Every phase is a multiple of `unit`, so any sum is a valid selector.
class RandomPlan : public Plan {
public:
  explicit RandomPlan(uint64_t seed)
      : Plan(interfaceFor(mixedKeys(), {{"p", number(-2, 2), true}, {"x", digits(4)}}, digits(24))),
        random(seed) {
    passPublicParameter(0);
    for (unsigned digit = 0; digit < 4; ++digit)
      values[0].push_back(builder.input(at, 1, digit));
    values[1].push_back(builder.constant(at, 2, 5 * unit));
    for (int i = 0; i < 90; ++i)
      addOperation(below(2));
    // Recent values depend on the most, and earlier ones show what was overwritten too soon.
    std::vector<Value> results(values[0].end() - 10, values[0].end());
    while (results.size() < 24)
      results.push_back(any(0));
    finish(results);
  }

  Row anyRow() { return {{below(5) - 2}, {below(8), below(8), below(8), below(8)}}; }

private:
  int below(size_t limit) { return random() % limit; }
  Value any(int ring) { return values[ring][below(values[ring].size())]; }

  Value anySum(int ring) {
    return sum({any(ring), any(ring), any(ring)}, {1, -1, below(5) - 2}, below(16) * unit);
  }

  void addOperation(int ring) {
    switch (below(8)) {
    case 0:
      return values[ring].push_back(builder.publicValue(at, 2 * ring, 0, below(16) * unit));
    case 1:
      return values[ring].push_back(builder.scale(at, any(ring), 0, 2));
    case 2:
    case 3:
      return values[ring].push_back(anySum(ring));
    default:
      return addRotation(below(2), ring);
    }
  }

  void addRotation(int from, int to) {
    if (!selectors[from] || below(3) != 0)
      selectors[from] = builder.keySwitch(at, below(2) ? anySum(from) : any(from), from);
    if (!tables[to] || below(2))
      tables[to] = builder.table(at, 2 * to, tabulate([&](int) { return below(16); }));
    else if (below(2))
      tables[to] = builder.pack(at, {any(to), anySum(to), any(to), any(to), any(to)}, 8, to);
    Value rotation = builder.rotate(at, selectors[from], tables[to], 2 * from + to);
    int width = interface.keys.secrets[2 * to].degree / 8;
    values[to].push_back(extract(rotation));
    for (int more = below(3); more > 0; --more)
      values[to].push_back(extract(rotation, {below(8) * width, below(8) * width}, {1, -2}));
  }

  std::mt19937_64 random;
  /// For each ring.
  std::array<std::vector<Value>, 2> values;
  std::array<Value, 2> selectors, tables;
};

TEST(Encrypted, RandomPlansAgreeWithTheSimulator) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    RandomPlan plan(seed);
    EntryAnalysis analysis = analyzePlan(*plan.module).entries[0];
    ASSERT_LT(analysis.log2Failure, -30);
    ScheduleOptions options;
    if (seed % 2)
      options = {.threads = seed % 3 + 1, .maxBatchRotations = 4, .slotBudget = seed};
    JitProgram jit(*lower(*plan.module, options));

    setThreadCount(seed % 3 + 1);
    Client client(plan.interface, seed);
    std::vector<Row> rows;
    while (rows.size() <= seed % 5)
      rows.push_back(plan.anyRow());
    Evaluator evaluator(jit.program(), 0, client.keys(), 3);
    Simulator simulator(plan.function, seed);
    for (auto [row, phases] : llvm::zip_equal(rows, client.run(evaluator, rows)))
      EXPECT_EQ(messagesOf(phases), messagesOf(simulator.runToPhases(row)));
    EXPECT_EQ(evaluator.rotations(), rows.size() * analysis.rotations.size());
    EXPECT_EQ(jit.program().entries[0].rotation_count, analysis.rotations.size());
  }
  setThreadCount(0);
}

TEST(Encrypted, RunsEachEntryOnEitherBackEnd) {
  for (RingBackend backend : {RingBackend::Fft, RingBackend::Fftw}) {
    Interface interface = interfaceFor(toyKeys(), {{"x", digits(1)}}, digits(1));
    interface.keys.rotations[0].backend = backend;
    interface.entries.push_back(interface.entries[0]);
    interface.entries[1].signature.name = "same";
    Plan plan(interface);
    plan.builder.finishEntry(plan.lookUp(plan.x(0), tabulate([](int i) { return i * i % 8; })));
    plan.builder.beginEntry(plan.at, 1);
    plan.finish({plan.x(0)});
    JitProgram jit(*lower(*plan.module));
    EXPECT_EQ(interfaceOf(jit.program()), interface);

    Client client(interface, 1);
    Evaluator square(jit.program(), 0, client.keys(), 1), same(jit.program(), 1, client.keys(), 1);
    for (int x = 0; x < 8; ++x) {
      EXPECT_EQ(messagesOf(client.run(square, {{{x}}})[0]), std::vector{x * x % 8});
      EXPECT_EQ(messagesOf(client.run(same, {{{x}}})[0]), std::vector{x});
    }
  }
}

TEST(Encrypted, ShrinksEachMemberOfALargeResultInGroups) {
  // Packed under each ring, only rounded, and left whole. All but the last have several groups.
  const std::array<size_t, 4> counts{600, 1100, 1030, 3};
  Interface interface = interfaceFor(mixedKeys(), {{"x", digits(700)}}, tupleOf({}));
  EntryInterface &entry = interface.entries[0];
  entry.results.resize(4, entry.parameters[0]);
  entry.results[0].shrinking = {20, /*isPacked=*/true};
  entry.results[1].shrinking = {23, /*isPacked=*/true};
  entry.results[1].secret = 2;
  entry.results[2].shrinking = {17};
  llvm::transform(counts, std::back_inserter(entry.signature.result.members), digits);

  Plan plan(interface);
  std::mt19937_64 random(1);
  // Some digits are returned twice, or are read again after their group has been shrunk.
  std::vector<Value> inputs, results;
  for (unsigned i = 0; i < 700; ++i)
    inputs.push_back(plan.x(i));
  Value late = plan.lookUp(plan.lookUp(inputs[0], identityTable()), identityTable());
  Value table = plan.builder.table(plan.at, 2, identityTable());
  Value crossed = plan.extract(
      plan.builder.rotate(plan.at, plan.builder.keySwitch(plan.at, late, 0), table, 1));
  for (auto [member, count] : llvm::enumerate(counts))
    for (size_t i = 0; i < count; ++i)
      results.push_back(member == 1   ? plan.sum({crossed}, {1}, random() % 8 * unit)
                        : member == 0 ? inputs[i]
                        : i % 2       ? plan.sum({late, inputs[random() % 300]}, {1, 1})
                                      : results[random() % 300]);
  plan.finish(results);
  JitProgram jit(*lower(*plan.module));

  Client client(interface, 1);
  Simulator simulator(plan.function, 1);
  for (int threads : {1, 3}) {
    ScopedThreadCount scope(threads);
    std::vector<Row> rows(2, Row(1, Leaves(700)));
    for (Row &row : rows)
      std::ranges::generate(row[0], [&] { return random() % 8; });
    Evaluator evaluator(jit.program(), 0, client.keys(), rows.size());
    for (auto [row, phases] : llvm::zip_equal(rows, client.run(evaluator, rows)))
      EXPECT_EQ(messagesOf(phases), messagesOf(simulator.runToPhases(row)));
  }
}

TEST(Encrypted, HalvingLeavesTheTopBitToChance) {
  Plan plan(interfaceFor(toyKeys(), {{"x", digits(1)}}, digits(1)));
  plan.finish({plan.builder.halve(plan.at, plan.x(0))});
  JitProgram jit(*lower(*plan.module));
  Client client(plan.interface, 1);
  Evaluator evaluator(jit.program(), 0, client.keys(), 1);
  Simulator simulator(plan.function, 1);
  std::set<int> encrypted, simulated;
  for (int i = 0; i < 40; ++i) {
    encrypted.insert(messagesOf(client.run(evaluator, {{{6}}})[0])[0]);
    simulated.insert(messagesOf(simulator.runToPhases({{6}}))[0]);
  }
  EXPECT_EQ(encrypted, (std::set{3, 11}));
  EXPECT_EQ(simulated, encrypted);
}

TEST(Encrypted, MeasuredNoiseIsWhatTheCheckerPredicts) {
  NoisyPlan plan;
  JitProgram jit(*lower(*plan.module));
  // A toy key's noise depends much on its few bits, so the samples come from many keys.
  constexpr int keySets = 100, rowsEach = 20, samples = keySets * rowsEach;
  std::array<double, NoisyPlan::resultCount> squares{};
  for (int seed = 0; seed < keySets; ++seed) {
    Client client(plan.interface, seed);
    Evaluator evaluator(jit.program(), 0, client.keys(), rowsEach);
    for (const Phases &phases : client.run(evaluator, std::vector(rowsEach, plan.zeros)))
      for (auto [square, phase] : llvm::zip(squares, phases))
        square += turns(phase) * turns(phase);
  }
  PlanAnalysis analysis = analyzePlan(*plan.module);
  for (auto [index, predicted] : llvm::enumerate(analysis.entries[0].resultVariances))
    EXPECT_NEAR(squares[index] / samples / predicted.value, 1, 5 * std::sqrt(2.0 / samples))
        << "result " << index;
}

TEST(Encrypted, RefusesWhatDoesNotFitTheProgram) {
  RandomPlan plan(0);
  JitProgram jit(*lower(*plan.module));
  Client client(plan.interface, 1), stranger(NoisyPlan().interface, 1);
  EXPECT_THROW(Evaluator(jit.program(), 0, stranger.keys(), 1), Error);
  EXPECT_THROW(Evaluator(jit.program(), 1, client.keys(), 1), Error);
  lutc_program future = jit.program();
  ++future.abi_version;
  EXPECT_THROW(Evaluator(future, 0, client.keys(), 1), Error);

  Evaluator evaluator(jit.program(), 0, client.keys(), 1);
  std::vector<EncryptedRow> rows(5, client.encryptRow(plan.anyRow()));
  rows[4].parameters[1].encoding.phaseBits += 1;
  rows[0].parameters[1].words = rows[0].parameters[1].words.subspan(1);
  rows[1].parameters.pop_back();
  rows[2].publicValues.clear();
  rows[3].publicValues[0][0] = 3;
  for (const EncryptedRow &row : rows)
    EXPECT_THROW(evaluator.evaluate({&row, 1}), Error);
  EXPECT_EQ(evaluator.rotations(), 0U);
}

TEST(Encrypted, CarriesAnExceptionAroundCompiledCode) {
  RandomPlan plan(0);
  JitProgram jit(*lower(*plan.module));
  Client client(plan.interface, 1);
  Evaluator evaluator(jit.program(), 0, client.keys(), 1);
  Row row = plan.anyRow();
  evaluator.progress = [](uint64_t) { throw Error("stop"); };
  EXPECT_THROW(client.run(evaluator, {row}), Error);
  EXPECT_LT(evaluator.rotations(), jit.program().entries[0].rotation_count);
  evaluator.progress = nullptr;
  EXPECT_EQ(messagesOf(client.run(evaluator, {row})[0]),
            messagesOf(Simulator(plan.function, 1).runToPhases(row)));
}

} // namespace
} // namespace lutc::test
