// What every back end must do, on batches written by hand.
#include "runtime/base/Error.h"
#include "runtime/base/Parallel.h"
#include "runtime/exec/Devices.h"
#include "tests/runtime/Crypto.h"
#include "tests/runtime/Stages.h"

#include <random>

namespace lutc::test {
namespace {

using Jobs = std::vector<std::vector<uint32_t>>;

constexpr uint32_t digits = 6, cells = digits + 4;
const SecretParameters ring = ringSecret(1, 256, -40);
const size_t words = lweWords(ring);

/// The lists of sums of two operands, with a constant and two weights.
constexpr uint64_t sumLists[]{3, 0, 1, 1, 3, 7, 3, Torus(-2), 3, Torus(1) << 63, Torus(-1), 5};

std::vector<std::pair<uint32_t, Jobs>> stages;

class Backends : public testing::TestWithParam<Device> {
protected:
  Backends() {
    Jobs inputs;
    for (uint32_t i = 0; i < cells; ++i)
      inputs.push_back({i, 0, i});
    stages = {{LUTC_STAGE_INPUT, inputs}};
  }

  std::unique_ptr<Backend> makeBackend(size_t rows) const {
    Column result{"",
                  {.kind = Shape::Kind::Array, .length = digits, .members = {{.range = {0, 1}}}},
                  {.digitBits = 1, .phaseBits = 2}};
    return keys->makeBackend(entry, {&result, 1}, rows);
  }

  /// Each row's words are its inputs, and each row's public slot is its position less 1.
  std::vector<Ciphertexts> run(Backend &backend, const std::vector<Words> &rows) const {
    std::vector<EncryptedValue> values(rows.size());
    std::vector<RowInputs> inputs;
    for (size_t i = 0; i < rows.size(); ++i) {
      values[i].words = rows[i];
      inputs.push_back({{&values[i], 1}, {int32_t(i) - 1}});
    }
    std::vector<Ciphertexts> results(rows.size());
    backend.begin(results, inputs);
    forEachBatch(entry, [&](abi::Batch batch) { backend.runBatch(batch); });
    backend.finish();
    return results;
  }

  ScopedThreadCount threads{3};
  Entropy entropy = Entropy::insecureForTests(1);
  std::unique_ptr<LoadedKeys> keys = loadKeys({.parameters = {.secrets = {ring}}}, GetParam());
  lutc_entry entry{.slot_count = cells - digits,
                   .public_slot_count = 1,
                   .constants = sumLists,
                   .evaluate = [](lutc_context *context) {
                     for (const auto &[kind, jobs] : stages)
                       runStage(context, kind, jobs);
                   }};
};

void runPlainly(Words &row, const std::vector<uint32_t> &job, Torus publicValue) {
  for (size_t j = 0; j < words; ++j) {
    auto in = [&](size_t field) { return row[job[field] * words + j]; };
    const uint64_t *list = &sumLists[job[3]];
    row[job[2] * words + j] = job[0] == LUTC_LINEAR_HALVE ? in(3) >> 1
                              : job[0] == LUTC_LINEAR_SCALE
                                  ? publicValue * in(4)
                                  : (j + 1 == words) * list[1] + list[2] * in(4) + list[3] * in(5);
  }
}

TEST_P(Backends, RunSumsInOrderThoughCellsAndTheBackEndAreUsedAgain) {
  std::mt19937 random(1);
  for (int stage = 0; stage < 3; ++stage) {
    Jobs &jobs = stages.emplace_back(LUTC_STAGE_LINEAR, Jobs()).second;
    for (int i = 0; i < 30; ++i) {
      auto out = uint32_t(random() % cells);
      auto other = [&] { return uint32_t((out + 1 + random() % (cells - 1)) % cells); };
      if (i % 10 == 3)
        jobs.push_back({LUTC_LINEAR_HALVE, 0, out, other()});
      else if (i % 10 == 7)
        jobs.push_back({LUTC_LINEAR_SCALE, 0, out, 0, other()});
      else
        jobs.push_back({LUTC_LINEAR_SUM, 0, out, uint32_t(4 * (random() % 3)), other(), other()});
    }
  }
  std::unique_ptr<Backend> backend = makeBackend(4);
  ASSERT_EQ(backend->rowsAtOnce(), 4U);
  for (size_t count : {4, 1, 3}) {
    std::vector<Words> rows(count);
    std::ranges::generate(rows, [&] { return randomWords(cells * words, entropy); });
    std::vector<Ciphertexts> results = run(*backend, rows);
    for (size_t i = 0; i < count; ++i) {
      for (const auto &[kind, jobs] : std::span(stages).subspan(1))
        for (const std::vector<uint32_t> &job : jobs)
          runPlainly(rows[i], job, i - 1);
      rows[i].resize(digits * words);
      EXPECT_EQ(results[i], rows[i]) << "row " << i << " of " << count;
    }
  }
}

TEST_P(Backends, RefuseAStageThatTheyDoNotKnow) {
  stages.push_back({99, {{0}}});
  EXPECT_THROW(run(*makeBackend(1), {Words(cells * words)}), Error);
}

TEST_P(Backends, GoOnAfterARunThatWasAbandoned) {
  std::unique_ptr<Backend> backend = makeBackend(2);
  Words first = randomWords(cells * words, entropy), second = randomWords(cells * words, entropy);
  EncryptedValue value{.words = first};
  RowInputs inputs{{&value, 1}, {0}};
  Ciphertexts result;
  backend->begin({&result, 1}, {&inputs, 1});
  stages.push_back(stages.front());
  int batches = 0;
  auto failAfterOne = [&](abi::Batch batch) {
    ++batches;
    backend->runBatch(batch);
    throw Error("stop");
  };
  EXPECT_THROW(forEachBatch(entry, failAfterOne), Error);
  EXPECT_EQ(batches, 1);
  stages.pop_back();
  EXPECT_EQ(run(*backend, {second})[0], Words(second.begin(), second.begin() + digits * words));
}

INSTANTIATE_TEST_SUITE_P(On, Backends, testing::Values(Device::Cpu, Device::Cuda),
                         [](const auto &info) { return std::string(nameOf(info.param)); });

} // namespace
} // namespace lutc::test
