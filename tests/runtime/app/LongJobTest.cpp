#include "runtime/app/Progress.h"
#include "tests/runtime/app/Fixture.h"

#include <malloc.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>

namespace lutc::sample {
namespace {

class LongJob : public App {
protected:
  void SetUp() override {
    App::SetUp();
    wanted = writeRows(200);
    succeed("encrypt --secret-key sk --input rows.csv -o many");
  }

  /// Runs the job in a process that gets the signal before its chunk number `chunk`, from 0.
  void stopJob(int signal, int chunk, const std::string &options = "") {
    pid_t child = fork();
    if (child == 0) {
      onChunk = [&] { chunk-- == 0 ? std::raise(signal) : 0; };
      _exit(call(job + options).status);
    }
    int status = 0;
    ASSERT_EQ(waitpid(child, &status, 0), child);
    EXPECT_TRUE(testing::KilledBySignal(signal)(status));
  }

  void expectResumes(int done) {
    Outcome outcome = call(job + " --resume");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(readFile("stats"), HasSubstr("\"rows\": " + std::to_string(200 - done) + ","));
    EXPECT_EQ(succeed("decrypt --secret-key sk out"), wanted);
    EXPECT_THAT(filesHere(),
                UnorderedElementsAre("sk", "ek", "in", "rows.csv", "many", "out", "stats"));
  }

  /// One thread takes 32 rows at a time.
  std::string job = "eval --eval-key ek many --input rows.csv -o out --stats stats --threads 1";
  std::string wanted;
};

TEST_F(LongJob, ItGoesOnAfterEachKill) {
  writeFile("out", "earlier");
  stopJob(SIGTERM, 0);
  EXPECT_THAT(filesHere(), UnorderedElementsAre("sk", "ek", "in", "rows.csv", "many", "out"));
  stopJob(SIGTERM, 2);
  EXPECT_THAT(filesHere(),
              UnorderedElementsAre("sk", "ek", "in", "rows.csv", "many", "out", "out.partial"));
  stopJob(SIGKILL, 1, " --resume");
  // Only a file system that needs a name for each file keeps one after a kill.
  for (const std::string &name : filesHere())
    if (name.ends_with(".tmp"))
      std::filesystem::remove(name);
  EXPECT_EQ(readFile("out"), "earlier");
  EXPECT_THAT(succeed("client inspect out.partial"),
              HasSubstr("unfinished composable results, 96"));
  expectFailure("decrypt --secret-key sk out.partial", "is truncated");
  expectResumes(96);
}

TEST_F(LongJob, OnlyWholeBlocksAreKept) {
  expectResumes(0);
  std::string whole = readFile("out"), flipped = whole;
  flipped[whole.size() / 2] ^= 1;
  for (const auto &[bytes, done] :
       std::vector<std::pair<std::string, int>>{{whole.substr(0, 2000), 0},
                                                {whole.substr(0, whole.size() - 49), 192},
                                                {whole, 200},
                                                {flipped, 96}}) {
    writeFile("out.partial", bytes);
    expectResumes(done);
  }
}

TEST_F(LongJob, AFullDiskKeepsTheRowsThatFit) {
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  rlimit small{500'000, before.rlim_max};
  setrlimit(RLIMIT_FSIZE, &small);
  Outcome outcome = call(job);
  setrlimit(RLIMIT_FSIZE, &before);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("cannot write out"), HasSubstr("the first 64 rows")));
  EXPECT_FALSE(std::filesystem::exists("out"));
  expectResumes(64);
}

TEST_F(LongJob, NoOtherJobTakesItsRowsOrDiscardsThem) {
  stopJob(SIGTERM, 1);
  std::string kept = readFile("out.partial");
  expectFailure(job, "out.partial holds 32 of these 200 rows; pass --resume");
  expectFailure("eval --eval-key ek many step=0 -o out --resume", "wrong job");
  succeed("encrypt --secret-key sk --input rows.csv -o again");
  expectFailure("eval --eval-key ek again --input rows.csv -o out --resume", "wrong job");
  interface.entries[1].signature.name = "changed";
  expectFailure(job + " --resume", "wrong job");
  expectFailure("eval --eval-key ek many step=0 -o - --resume", "a regular file", 2);
  EXPECT_EQ(readFile("out.partial"), kept);
  writeFile("out.partial", "notes");
  expectFailure(job + " --resume", "out.partial is in the way");
  EXPECT_EQ(readFile("out.partial"), "notes");
}

TEST_F(LongJob, MemoryDoesNotGrowWithTheRows) {
  auto heapFor = [&](int count) {
    auto heap = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
    writeRows(count);
    succeed("encrypt --secret-key sk --input rows.csv -o many");
    size_t before = heap(), most = before;
    onChunk = [&] { most = std::max(most, heap()); };
    succeed("eval --eval-key ek many --input rows.csv -o /dev/null --threads 1");
    return most - before;
  };
  size_t few = heapFor(3000);
  EXPECT_LE(heapFor(12000), few * 6 / 5);
}

TEST(Progress, TimeLeftFollowsThisRunsPace) {
  EXPECT_EQ(describeProgress({"evaluating", 1}, 0.25, 10), "evaluating: 25%, about 30 s left");
  EXPECT_EQ(describeProgress({"evaluating", 1000, 500}, 100, 60),
            "evaluating: 600 of 1000 rows, 60%, about 4 min left");
  EXPECT_EQ(describeProgress({"encrypting", 100}, 1, 40),
            "encrypting: 1 of 100 rows, 1%, about 1 h 6 min left");
}

} // namespace
} // namespace lutc::sample
