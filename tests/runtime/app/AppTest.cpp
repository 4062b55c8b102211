#include "runtime/app/App.h"
#include "runtime/app/Codec.h"
#include "runtime/model/Json.h"
#include "tests/runtime/io/Shapes.h"
#include "tests/runtime/io/Support.h"

#include <iostream>

namespace lutc {
namespace {

using namespace shapes;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::UnorderedElementsAre;

// A program written by hand, which needs no bootstrap:
//   main(a: i4, step: public u2, b: u2) = (a, b + step), which overflows its digit past 3
//   same(x: u2) = x
const Encoding twoBits{.digitBits = 2, .phaseBits = 3, .maxVariance = {1e-9}};

Interface sampleInterface() {
  Signature add{"main",
                {{"a", signedBits(4)}, {"step", unsignedBits(2), true}, {"b", unsignedBits(2)}},
                tuple({signedBits(4), unsignedBits(2)})};
  Signature same{"same", {{"x", unsignedBits(2)}}, unsignedBits(2)};
  return {{.secrets = {{.rank = 1, .degree = 256, .log2Sigma = -40}}},
          {{add, {twoBits, {}, twoBits}, twoBits}, {same, {twoBits}, twoBits}},
          /*composable=*/true};
}

enum List : uint32_t { Copy = 0, Add = 3, DigitStep = 7 };
constexpr uint64_t constants[]{2, 0, 1, 3, 0, 1, 1, 1, uint64_t(1) << 61};

void runLinear(lutc_context *context, const std::vector<std::vector<uint32_t>> &jobs) {
  std::vector<uint32_t> stage{LUTC_STAGE_LINEAR, 0, uint32_t(jobs.size()), 0};
  stage.resize(4 + jobs.size());
  for (size_t i = 0; i < jobs.size(); ++i) {
    stage[4 + i] = stage.size();
    stage.insert(stage.end(), jobs[i].begin(), jobs[i].end());
  }
  stage[3] = stage.size();
  stage.insert(stage.begin(), 1);
  lutc_run_batch(context, stage.data());
}

void evaluateMain(lutc_context *context) {
  runLinear(context, {{LUTC_LINEAR_SUM, 0, 3, Copy, 0},
                      {LUTC_LINEAR_SUM, 0, 4, Copy, 1},
                      {LUTC_LINEAR_PUBLIC, 0, 6, 0, DigitStep},
                      {LUTC_LINEAR_SUM, 0, 5, Add, 2, 6}});
}

void evaluateSame(lutc_context *context) { runLinear(context, {{LUTC_LINEAR_SUM, 0, 1, Copy, 0}}); }

constexpr lutc_entry entries[]{
    {.slot_count = 1,
     .public_slot_count = 1,
     .public_leaf_words = 1,
     .public_work_words = 1,
     .constants = constants,
     .compute_public = [](uint64_t *work, int32_t *slots) { slots[0] = int32_t(work[0]); },
     .evaluate = evaluateMain},
    {.constants = constants, .evaluate = evaluateSame}};

struct Outcome {
  int status = 0;
  std::string out, err;
};

class App : public InScratchFolder {
protected:
  void SetUp() override {
    InScratchFolder::SetUp();
    succeed("keygen --secret-key sk --eval-key ek");
    succeed("encrypt --secret-key sk a=-7 b=1 -o in");
  }

  Outcome call(const std::string &line, std::streambuf *output = nullptr) const {
    std::vector<std::string> words{"program"};
    std::istringstream stream(line);
    for (std::string word; stream >> word;)
      words.push_back(word);
    std::vector<char *> arguments(words.size());
    std::ranges::transform(words, arguments.begin(), [](std::string &word) { return word.data(); });

    std::string json = toJson(interface);
    lutc_program program{LUTC_ABI_VERSION, json.c_str(), std::size(entries), entries};
    std::stringbuf out, err;
    std::streambuf *realOut = std::cout.rdbuf(output ? output : &out);
    std::streambuf *realErr = std::cerr.rdbuf(&err);
    int status = lutc_main(&program, int(arguments.size()), arguments.data());
    std::cout.rdbuf(realOut);
    std::cerr.rdbuf(realErr);
    return {status, out.str(), err.str()};
  }

  std::string succeed(const std::string &line) const {
    Outcome outcome = call(line);
    EXPECT_EQ(outcome.status, 0) << line;
    EXPECT_EQ(outcome.err, "") << line;
    return outcome.out;
  }

  void expectFailure(const std::string &line, const std::string &message, int status = 1) const {
    std::vector<std::string> before = filesHere();
    Outcome outcome = call(line);
    EXPECT_EQ(outcome.status, status) << line;
    EXPECT_EQ(outcome.out, "") << line;
    EXPECT_THAT(outcome.err, HasSubstr(message)) << line;
    EXPECT_THAT(filesHere(), testing::UnorderedElementsAreArray(before)) << line;
  }

  Interface interface = sampleInterface();
};

TEST_F(App, FourStepsAndRunAgreeOnManyRows) {
  // Enough for several blocks of fresh rows, and many of results.
  std::ostringstream rows, wanted;
  rows << "a,step,b\n";
  constexpr int count = 17000;
  for (int i = 0; i < count; ++i) {
    rows << i % 16 - 8 << ',' << i % 3 << ',' << i / 7 % 2 << '\n';
    wanted << '[' << i % 16 - 8 << ", " << i % 3 + i / 7 % 2 << "]\n";
  }
  writeFile("rows.csv", rows.str());
  succeed("encrypt --secret-key sk --input rows.csv -o many");
  succeed("eval --eval-key ek many --input rows.csv -o out --stats stats --threads 1");
  EXPECT_TRUE(succeed("decrypt --secret-key sk out") == wanted.str());
  EXPECT_THAT(readFile("stats"),
              AllOf(HasSubstr("\"rows\": 17000,"), HasSubstr("\"threads\": 1,"),
                    HasSubstr("\"keygen_seconds\": 0,"), HasSubstr("\"eval_seconds\": "),
                    HasSubstr("\"blind_rotations\": 0}")));
  EXPECT_TRUE(succeed("--threads 2 run --input rows.csv --stats stats") == wanted.str());
  EXPECT_THAT(readFile("stats"),
              AllOf(HasSubstr("\"threads\": 2,"), Not(HasSubstr("\"keygen_seconds\": 0,"))));
}

TEST_F(App, InputsDecryptAsRowsAndNeverRepeat) {
  EXPECT_EQ(succeed("decrypt --secret-key sk in"), "{\"a\": -7, \"b\": 1}\n");
  succeed("encrypt --secret-key sk a=-7 b=1 -o again");
  EXPECT_NE(readFile("in"), readFile("again"));
}

TEST_F(App, ComposableResultsAreInputs) {
  succeed("eval --eval-key ek in step=1 -o state");
  succeed("eval --eval-key ek state public step=1 -o state");
  EXPECT_EQ(succeed("decrypt --secret-key sk state"), "[-7, 3]\n");
  succeed("encrypt --entry same --secret-key sk x=2 -o x");
  succeed("eval --entry same --eval-key ek x -o x");
  succeed("eval --entry same --eval-key ek x -o x");
  EXPECT_EQ(succeed("decrypt --secret-key sk x"), "2\n");

  expectFailure("eval --eval-key ek x step=0 -o out", "x holds u2, but main takes a: i4, b: u2");
  interface.entries[1].parameters[0].maxVariance = {1e-10};
  expectFailure("eval --entry same --eval-key ek x -o out", "more noise");
  interface.composable = false;
  expectFailure("eval --eval-key ek state step=0 -o out", "--composable");
}

TEST_F(App, EachWrongFileHasItsOwnMessage) {
  succeed("keygen --secret-key sk2 --eval-key ek2");
  expectFailure("decrypt --secret-key sk2 in", "wrong key");
  expectFailure("eval --eval-key ek2 in step=0 -o out", "wrong key");
  expectFailure("eval --eval-key sk in step=0 -o out", "wrong kind of file");
  expectFailure("eval --entry same --eval-key ek in -o out", "wrong interface");
  std::string whole = readFile("in");
  writeFile("cut", whole.substr(0, whole.size() - 1));
  expectFailure("decrypt --secret-key sk cut", "cut is truncated");
  whole[whole.size() - 90] ^= 1;
  writeFile("flipped", whole);
  expectFailure("eval --eval-key ek flipped step=0 -o out", "flipped is damaged");

  std::swap(interface.entries[0].signature.parameters[0].name,
            interface.entries[0].signature.parameters[2].name);
  expectFailure("eval --eval-key ek in step=0 -o out", "takes b: i4, a: u2");
  interface = sampleInterface();
  interface.entries[0].parameters[2].phaseBits = 4;
  expectFailure("eval --eval-key ek in step=0 -o out", "encodes 'b' in other digits");
  interface.keys.secrets[0].rank = 2;
  expectFailure("decrypt --secret-key sk in", "wrong interface");
  expectFailure("eval --eval-key ek in step=0 -o out", "wrong interface");
}

TEST_F(App, BadInputsLeaveNoFile) {
  expectFailure("encrypt --secret-key sk a=8 b=0 -o out", "outside the range of i4, -8 to 7");
  expectFailure("run a=0 b=0 --stats stats", "'step' (u2) is missing");
  expectFailure("eval --eval-key ek in -o out", "'step' (u2) is missing");
  writeFile("steps.csv", "step\n0\n1\n");
  expectFailure("eval --eval-key ek in --input steps.csv -o out", "has 2 rows, but in has 1");
}

TEST_F(App, AValueOutsideItsRangeIsNeverPrinted) {
  succeed("eval --eval-key ek in step=3 -o out");
  expectFailure("decrypt --secret-key sk out", "row 1: decryption gave no value of type (i4, u2)");
}

TEST_F(App, ASecretKeySurvivesMistakes) {
  std::string secret = readFile("sk"), evalKey = readFile("ek");
  expectFailure("keygen --secret-key sk --eval-key ek", "--force");
  expectFailure("keygen --secret-key ek2 --eval-key sk", "sk is a secret key");
  expectFailure("encrypt --secret-key sk a=0 b=0 -o sk", "sk is a secret key");
  expectFailure("keygen --secret-key sk --eval-key no/ek --force", "cannot write no/ek");
  expectFailure("keygen --secret-key new --eval-key ./new", "two different files", 2);
  expectFailure("eval --eval-key ek in step=0 -o ek", "two different files", 2);
  EXPECT_EQ(readFile("sk"), secret);
  EXPECT_EQ(readFile("ek"), evalKey);
  succeed("keygen --secret-key sk --eval-key ek --force");
  EXPECT_NE(readFile("sk"), secret);
  EXPECT_THAT(filesHere(), UnorderedElementsAre("sk", "ek", "in"));
}

TEST_F(App, FailuresToWriteAreReported) {
  expectFailure("eval --eval-key ek in step=0 -o /dev/full", "No space left");
  expectFailure("run a=0 step=0 b=0 --stats no/stats", "cannot write no/stats");
  std::ofstream full("/dev/full");
  Outcome outcome = call("decrypt --secret-key sk in", full.rdbuf());
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("cannot write the results: No space left"));
}

TEST_F(App, BadUsageHasStatusTwo) {
  expectFailure("", "a command is needed", 2);
  expectFailure("launch", "launch", 2);
  expectFailure("keygen --secret-key new", "--eval-key", 2);
  expectFailure("eval --eval-key ek --secret-key sk in -o out", "--secret-key", 2);
  expectFailure("run --threads 0", "--threads", 2);
  expectFailure("run --entry other", "one of: main, same", 2);
  expectFailure("run rows.csv", "expected NAME=VALUE", 2);
  EXPECT_THAT(succeed("--help"), HasSubstr("main(a: i4, step: public u2, b: u2) -> (i4, u2)"));
}

TEST(Codec, EveryValueSurvivesInDigitsOfEveryWidth) {
  Entropy entropy = Entropy::insecureForTests(1);
  SecretKeys keys = generateSecretKeys(sampleInterface().keys, entropy);
  BigInt huge = powerOfTwo(255);
  for (int bits : {1, 2, 3, 7})
    for (const Range &range : std::vector<Range>{{-37, 90}, {5, 5}, {-huge, -huge + 20}}) {
      Shape shape = tuple({integer(range.lo, range.hi), signedBits(256)});
      Encoding encoding{.digitBits = bits, .phaseBits = bits + 1};
      std::vector<Row> rows;
      for (BigInt value = range.lo; value <= range.hi; ++value)
        rows.push_back({{value, ~value}});
      SeededRows seeded = encryptRows({{"f", {{"x", shape}}}, {encoding}}, rows, keys, entropy);
      CiphertextLayout layout{keys.parameters.secrets, {{"x", shape, encoding}}};
      for (size_t i = 0; i < rows.size(); ++i)
        ASSERT_TRUE(decryptValue(layout.columns[0], expandRow(layout, seeded, i)[0], keys) ==
                    rows[i][0]);
    }
}

} // namespace
} // namespace lutc
