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

enum List : uint32_t { Add = 0, DigitStep = 4 };
constexpr uint64_t constants[]{3, 0, 1, 1, 1, uint64_t(1) << 61};

void runStage(lutc_context *context, lutc_stage_kind kind,
              const std::vector<std::vector<uint32_t>> &jobs) {
  std::vector<uint32_t> stage{kind, 0, uint32_t(jobs.size()), 0};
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
  runStage(context, LUTC_STAGE_INPUT, {{0, 0, 0}, {1, 0, 1}, {3, 2, 0}});
  runStage(context, LUTC_STAGE_LINEAR,
           {{LUTC_LINEAR_PUBLIC, 0, 4, 0, DigitStep}, {LUTC_LINEAR_SUM, 0, 2, Add, 3, 4}});
}

void evaluateSame(lutc_context *context) { runStage(context, LUTC_STAGE_INPUT, {{0, 0, 0}}); }

constexpr lutc_entry entries[]{
    {.slot_count = 2,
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

TEST_F(App, ParametersComeFromSeveralFiles) {
  writeFile("a.csv", "a\n-8\n0\n7\n");
  Outcome partial = call("encrypt --secret-key sk --input a.csv -o a");
  EXPECT_EQ(partial.status, 0);
  EXPECT_THAT(partial.err, HasSubstr("note: 'b' has no value here"));
  call("encrypt --secret-key sk b=1 -o b");
  EXPECT_EQ(succeed("decrypt --secret-key sk b"), "{\"b\": 1}\n");
  succeed("eval --eval-key ek b step=1 a -o out");
  EXPECT_EQ(succeed("decrypt --secret-key sk out"), "[-8, 2]\n[0, 2]\n[7, 2]\n");

  // A result stands for what the other files leave, and one encrypted row serves many public ones.
  succeed("encrypt --entry same --secret-key sk x=2 -o x");
  succeed("eval --entry same --eval-key ek x -o x");
  succeed("eval --eval-key ek x a step=0 -o out");
  EXPECT_EQ(succeed("decrypt --secret-key sk out"), "[-8, 2]\n[0, 2]\n[7, 2]\n");
  writeFile("steps.csv", "step\n0\n2\n");
  succeed("eval --eval-key ek in --input steps.csv -o out");
  EXPECT_EQ(succeed("decrypt --secret-key sk out"), "[-7, 1]\n[-7, 3]\n");
}

TEST_F(App, FilesMustGiveEachParameterOnce) {
  writeFile("a.csv", "a\n-8\n0\n7\n");
  writeFile("b.csv", "b\n0\n1\n");
  writeFile("late.jsonl", "{\"a\": 1}\n{\"a\": 2, \"b\": 3}\n");
  writeFile("early.jsonl", "{\"a\": 2, \"b\": 3}\n{\"a\": 1}\n");
  call("encrypt --secret-key sk --input a.csv -o a");
  call("encrypt --secret-key sk --input b.csv -o b");
  succeed("keygen --secret-key sk2 --eval-key ek2");
  call("encrypt --secret-key sk2 b=0 -o foreign");
  expectFailure("eval --eval-key ek a step=0 -o out", "no file holds 'b' (u2)");
  expectFailure("eval --eval-key ek a in step=0 -o out", "both a and in hold 'a'");
  expectFailure("eval --eval-key ek a b step=0 -o out", "b has 2 rows, but a has 3");
  expectFailure("eval --eval-key ek a foreign step=0 -o out", "wrong key");
  call("encrypt --secret-key sk b=0 -o one");
  expectFailure("eval --eval-key ek a one step=0 -o one", "named for two different files", 2);
  expectFailure("eval --eval-key ek step=0 -o out", "a file of ciphertexts is required", 2);
  expectFailure("encrypt --secret-key sk -o out", "'a' (i4) is missing");
  expectFailure("encrypt --secret-key sk --input late.jsonl -o out", "missing from the first row");
  expectFailure("encrypt --secret-key sk --input early.jsonl -o out", "'b' (u2) is missing");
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
  writeFile("three.csv", "a,b\n0,0\n1,1\n2,2\n");
  succeed("encrypt --secret-key sk --input three.csv -o three");
  expectFailure("eval --eval-key ek three --input steps.csv -o out", "has 2 rows, but three has 3");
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

void expectRoundTrip(const Shape &shape, const Encoding &encoding, const std::vector<Row> &rows) {
  Entropy entropy = Entropy::insecureForTests(1);
  SecretKeys keys = generateSecretKeys(sampleInterface().keys, entropy);
  CiphertextLayout layout{keys.parameters.secrets, {{"x", shape, encoding}}};
  auto seeded =
      std::make_shared<SeededRows>(encryptRows(layout, {"f", {{"x", shape}}}, rows, keys, entropy));
  EXPECT_EQ(seeded->columns[0].bodies.size(),
            rows.size() * seededWords(layout.columns[0], layout.secrets));
  for (size_t i = 0; i < rows.size(); ++i)
    ASSERT_TRUE(decryptValue(shape, rowOf(layout, seeded, i)[0], keys) == rows[i][0]);
}

TEST(Codec, EveryValueSurvivesInDigitsOfEveryWidth) {
  BigInt huge = powerOfTwo(255);
  for (int bits : {1, 2, 3, 7})
    for (const Range &range : std::vector<Range>{{-37, 90}, {5, 5}, {-huge, -huge + 20}}) {
      std::vector<Row> rows;
      for (BigInt value = range.lo; value <= range.hi; ++value)
        rows.push_back({{value, ~value}});
      expectRoundTrip(tuple({integer(range.lo, range.hi), signedBits(256)}),
                      {.digitBits = bits, .phaseBits = bits + 1}, rows);
    }
}

TEST(Codec, ValuesSurviveInEveryForm) {
  Shape shape = tuple({boolean(), array(tuple({signedBits(5), unsignedBits(3)}), 37)});
  std::vector<Row> rows(3, Row{{1}});
  for (int row = 0; row < 3; ++row)
    for (int i = 0; i < 37; ++i)
      rows[row][0].insert(rows[row][0].end(), {(7 * i + row) % 32 - 16, (i + row) % 8});
  expectRoundTrip(shape, {.digitBits = 2, .phaseBits = 3, .form = Form::GlwePacked}, rows);
  for (Form form : {Form::Ggsw, Form::GgswPacked})
    expectRoundTrip(shape, {.digitBits = 1, .phaseBits = 3, .form = form, .gadget = {7, 3}}, rows);
}

} // namespace
} // namespace lutc
