#include "runtime/exec/EvaluatorPool.h"
#include "runtime/base/Error.h"
#include "runtime/model/Json.h"

#include <gtest/gtest.h>

#include <atomic>
#include <thread>

namespace lutc {
namespace {

/// A device with room for so many back ends, each of up to 8 rows.
class Crowded final : public LoadedKeys {
public:
  Crowded(const KeyParameters &parameters, int room) : LoadedKeys(parameters), room(room) {}

  std::unique_ptr<Backend> makeBackend(const lutc_entry &, std::span<const Column>,
                                       size_t rows) const override {
    if (room == 0)
      throw DeviceFull("full");
    ++made;
    return std::make_unique<Idle>(room, std::min<size_t>(rows, 8));
  }
  std::unique_ptr<Primitives> makePrimitives() const override { return nullptr; }

  mutable std::atomic<int> room, made = 0;

private:
  struct Idle final : Backend {
    Idle(std::atomic<int> &room, size_t rows) : room(room), rows(rows) { --room; }
    ~Idle() override { ++room; }
    size_t rowsAtOnce() const override { return rows; }
    void begin(std::span<Ciphertexts>, std::span<const RowInputs>) override {}
    void runBatch(abi::Batch) override {}
    void finish() override {}

    std::atomic<int> &room;
    size_t rows;
  };
};

class Pool : public testing::Test {
protected:
  size_t rowsLent(EvaluatorPool &pool, size_t entry, size_t rows) {
    size_t lent = 0;
    pool.lend(entry, rows, [&](Evaluator &evaluator) { lent = evaluator.rowsAtOnce(); });
    return lent;
  }

  static EntryInterface entryNamed(const std::string &name) {
    return {{name, {}, {.range = {0, 1}}}, {}, {{.digitBits = 1, .phaseBits = 2}}};
  }

  Interface interface{{.secrets = {{.rank = 1, .degree = 256, .log2Sigma = -40}}},
                      {entryNamed("first"), entryNamed("second")}};
  std::string json = toJson(interface);
  lutc_entry entries[2]{};
  lutc_program program{LUTC_ABI_VERSION, 0, json.c_str(), 2, entries};
};

TEST_F(Pool, MakesAnEvaluatorOnlyWhereAnIdleOneWouldTakeFewerRows) {
  Crowded device(interface.keys, 1);
  EvaluatorPool pool(program, device, true);
  std::vector<size_t> lent;
  for (size_t rows : {2, 1, 2, 100, 3, 1000})
    lent.push_back(rowsLent(pool, 0, rows));
  EXPECT_EQ(lent, (std::vector<size_t>{2, 2, 2, 8, 8, 8}));
  EXPECT_EQ(device.made, 2);
  EXPECT_EQ(rowsLent(pool, 1, 3), 3U);
}

TEST_F(Pool, LetsCallsWaitForRoomEvenIfOthersFail) {
  Crowded device(interface.keys, 2);
  EvaluatorPool pool(program, device, true);
  std::atomic<int> served = 0, failed = 0;
  auto call = [&](size_t index) {
    try {
      pool.lend(index % 2, 1, [&](Evaluator &) {
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
        if (index % 3 == 0)
          throw UsageError("bad");
        ++served;
      });
    } catch (const UsageError &) {
      ++failed;
    }
  };
  {
    std::vector<std::jthread> threads(12);
    for (size_t index = 0; index < threads.size(); ++index)
      threads[index] = std::jthread(call, index);
  }
  EXPECT_EQ(served, 8);
  EXPECT_EQ(failed, 4);
}

TEST_F(Pool, FailsIfThereIsNoRoomForOne) {
  Crowded device(interface.keys, 0);
  EvaluatorPool pool(program, device, true);
  EXPECT_THROW(rowsLent(pool, 0, 1), DeviceFull);
}

} // namespace
} // namespace lutc
