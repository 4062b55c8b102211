#include "runtime/app/App.h"
#include "runtime/app/Client.h"
#include "runtime/app/Codec.h"
#include "runtime/app/Progress.h"
#include "runtime/model/Json.h"
#include "tests/runtime/io/Shapes.h"
#include "tests/runtime/io/Support.h"

#include <malloc.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>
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

/// Called before each chunk of rows.
std::function<void()> onChunk;

void evaluateMain(lutc_context *context) {
  if (onChunk)
    onChunk();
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

  void TearDown() override {
    onChunk = nullptr;
    InScratchFolder::TearDown();
  }

  /// A line that starts with `client` is for `lutc-client`, and any other for the program.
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
    int count = int(arguments.size());
    int status = line.starts_with("client ") ? runCommandLine(clientTool, count - 1, &arguments[1])
                                             : lutc_main(&program, count, arguments.data());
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

  /// Each file comes with a command that reads it under the name `bad`.
  void expectDamageIsNamed(const std::vector<std::pair<std::string, std::string>> &files) const {
    for (const auto &[path, command] : files) {
      std::string whole = readFile(path);
      for (size_t at = 0; at < whole.size();
           at += at < 12 || at + 40 > whole.size() ? 3 : 37 + at / 8) {
        std::string flipped = whole;
        flipped[at] ^= char(0xFF);
        for (const std::string &line : {command, std::string("client inspect bad")}) {
          writeFile("bad", whole.substr(0, at));
          expectFailure(line, "bad is truncated");
          writeFile("bad", flipped);
          expectFailure(line, "is damaged");
        }
      }
    }
  }

  /// Writes `rows.csv`, and returns the lines that `main` gives for it.
  static std::string writeRows(int count) {
    std::ostringstream rows, wanted;
    rows << "a,step,b\n";
    for (int i = 0; i < count; ++i) {
      rows << i % 16 - 8 << ',' << i % 3 << ',' << i / 7 % 2 << '\n';
      wanted << '[' << i % 16 - 8 << ", " << i % 3 + i / 7 % 2 << "]\n";
    }
    writeFile("rows.csv", rows.str());
    return wanted.str();
  }

  Interface interface = sampleInterface();
};

TEST_F(App, FourStepsAndRunAgreeOnManyRows) {
  // Enough for several blocks of fresh rows, and many of results.
  std::string wanted = writeRows(17000);
  succeed("encrypt --secret-key sk --input rows.csv -o many");
  succeed("eval --eval-key ek many --input rows.csv -o out --stats stats --threads 1");
  EXPECT_TRUE(succeed("decrypt --secret-key sk out") == wanted);
  EXPECT_THAT(readFile("stats"),
              AllOf(HasSubstr("\"rows\": 17000,"), HasSubstr("\"threads\": 1,"),
                    HasSubstr("\"keygen_seconds\": 0,"), HasSubstr("\"eval_seconds\": "),
                    HasSubstr("\"blind_rotations\": 0}")));
  EXPECT_TRUE(succeed("--threads 2 run --input rows.csv --stats stats") == wanted);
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
  interface.composable = false;
  Outcome partial = call("encrypt --secret-key sk --input a.csv -o a");
  EXPECT_EQ(partial.status, 0);
  EXPECT_THAT(partial.err, HasSubstr("note: 'b' has no value here"));
  interface.composable = true;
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

TEST_F(App, ParametersAreBoundToMembersOfResults) {
  succeed("eval --eval-key ek in step=1 -o pair");
  succeed("eval --entry same --eval-key ek x=@pair:1 -o x");
  EXPECT_EQ(succeed("decrypt --secret-key sk x"), "2\n");
  succeed("eval --eval-key ek a=@pair:0 b=@x step=1 -o pair");
  EXPECT_EQ(succeed("decrypt --secret-key sk pair"), "[-7, 3]\n");
  succeed("encrypt --secret-key sk b=0 -o fresh");
  succeed("eval --eval-key ek a=@pair:0 fresh step=1 -o out");
  EXPECT_EQ(succeed("decrypt --secret-key sk out"), "[-7, 1]\n");
  succeed("eval --entry same --eval-key ek x=@in:b -o out");
  EXPECT_EQ(succeed("decrypt --secret-key sk out"), "1\n");

  // Members of a fresh value, in a row that is not the first under its seed.
  interface.entries[1].signature.parameters[0].shape =
      array(tuple({signedBits(4), unsignedBits(2)}), 2);
  writeFile("nested.jsonl", "{x: [[1, 0], [2, 1]]}\n{x: [[3, 2], [-4, 3]]}");
  succeed("encrypt --entry same --secret-key sk --input nested.jsonl -o nested");
  succeed("eval --eval-key ek a=@nested:x.1.0 b=@nested:x.0.1 step=1 -o out");
  EXPECT_EQ(succeed("decrypt --secret-key sk out"), "[2, 1]\n[-4, 3]\n");
}

TEST_F(App, ABindingSaysWhyItDoesNotFit) {
  succeed("eval --eval-key ek in step=1 -o pair");
  succeed("eval --eval-key ek in step=2 -o other");
  std::string same = "eval --entry same --eval-key ek -o out ";
  expectFailure(same + "pair", "to take a member of a result, write NAME=@pair:0");
  expectFailure(same + "x=@pair", "pair gives (i4, u2), but 'x' is u2");
  expectFailure(same + "x=@pair:2", "pair has no member '2' in (i4, u2)");
  expectFailure(same + "x=@pair:1.0", "pair has no member '0' in u2");
  expectFailure(same + "x=@pair:", "pair has no member ''");
  expectFailure(same + "x=@in", "in holds no 'x', but a: i4, b: u2");
  expectFailure(same + "y=@pair:1", "no parameter is named 'y'");
  expectFailure(same + "x=@pair:1 x=@other:1", "both pair and other hold 'x'");
  expectFailure(same + "x=@", "names no file", 2);
  expectFailure("eval --eval-key ek pair other step=0 -o out", "say which parameter each is for");
  interface.composable = false;
  expectFailure(same + "x=@in:b", "--composable");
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
  expectFailure("keygen --secret-key new --eval-key ek", "ek exists");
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
  expectFailure("launch", "'launch' is not one of the commands: interface, keygen", 2);
  expectFailure("keygen --secret-key new", "--eval-key", 2);
  expectFailure("eval --eval-key ek --input in -o out", "name it without --input", 2);
  expectFailure("eval --eval-key ek --secret-key sk in -o out", "--secret-key", 2);
  expectFailure("run --threads 0", "--threads", 2);
  expectFailure("run --entry other", "one of: main, same", 2);
  expectFailure("run rows.csv", "expected NAME=VALUE", 2);
  EXPECT_THAT(succeed("--help"), HasSubstr("main(a: i4, step: public u2, b: u2) -> (i4, u2)"));
}

/// Its interface is the smallest that is secure, since `lutc-client` takes no other.
class Client : public App {
protected:
  void SetUp() override {
    interface.keys.secrets = {{.rank = 512, .log2Sigma = -10}};
    App::SetUp();
    succeed("interface -o face");
    succeed("client keygen --interface face --secret-key sk --eval-key ek --force");
    succeed("client encrypt --interface face --secret-key sk a=-7 b=1 -o in");
    succeed("eval --eval-key ek in step=2 -o result");
  }
};

TEST_F(Client, ItNeedsOnlyTheInterface) {
  EXPECT_EQ(succeed("interface"), readFile("face"));
  EXPECT_EQ(succeed("client decrypt --interface face --secret-key sk result"), "[-7, 3]\n");
  EXPECT_EQ(succeed("client decrypt --secret-key sk result"), "[-7, 3]\n");
  EXPECT_EQ(succeed("decrypt --secret-key sk result"), "[-7, 3]\n");
  expectFailure("client encrypt --secret-key sk a=0 -o out", "--interface is required", 2);
  expectFailure("client encrypt --interface face --secret-key sk a=0 -o face", "two different", 2);
  expectFailure("client eval --eval-key ek in -o out", "eval", 2);
}

TEST_F(Client, ItRefusesWeakKeys) {
  interface.keys.secrets[0].log2Sigma = -11;
  succeed("interface -o weak");
  expectFailure("client keygen --interface weak --secret-key sk2 --eval-key ek2", "128 bits");
  expectFailure("client encrypt --interface weak --secret-key sk a=0 -o out", "128 bits");
  EXPECT_THAT(succeed("client inspect weak"), HasSubstr("LESS THAN 128 bits"));
}

TEST_F(Client, InspectShowsNothingOfASecret) {
  succeed("client keygen --interface face --secret-key sk2 --eval-key ek2");
  auto withoutId = [&](const std::string &path) {
    std::string text = succeed("client inspect " + path);
    return text.substr(text.find("key parameters"));
  };
  EXPECT_EQ(withoutId("sk"), withoutId("ek2"));
}

TEST_F(Client, FilesOfOtherKeysAndInterfacesAreNamed) {
  succeed("client keygen --interface face --secret-key sk2 --eval-key ek2");
  expectFailure("client decrypt --secret-key sk2 result", "wrong key");
  expectFailure("eval --eval-key ek2 result step=0 -o out", "wrong key");
  interface.keys.secrets[0].rank = 520;
  succeed("interface -o face3");
  succeed("client keygen --interface face3 --secret-key sk3 --eval-key ek3");
  expectFailure("client encrypt --interface face3 --secret-key sk a=0 -o out", "wrong interface");
  expectFailure("client decrypt --interface face3 --secret-key sk result", "wrong interface");
  expectFailure("client decrypt --secret-key sk3 result", "wrong interface");
  expectFailure("client decrypt --secret-key sk3 in", "wrong interface");
  interface.keys.secrets[0].rank = 512;
  expectFailure("eval --eval-key ek3 in step=0 -o out", "wrong interface");
  expectFailure("client keygen --interface in --secret-key a --eval-key b", "wrong kind of file");
  expectFailure("client decrypt --secret-key face result", "face is not a lutc file");
}

/// The tests of the readers try every byte. This one sees that each command reports what they find.
TEST_F(Client, EveryKindOfFileCutOrFlippedGivesStatusOne) {
  expectDamageIsNamed({{"face", "client encrypt --interface bad --secret-key sk a=0 -o out"},
                       {"sk", "client decrypt --secret-key bad result"},
                       {"ek", "eval --eval-key bad in step=0 -o out"},
                       {"in", "eval --eval-key ek bad step=0 -o out"},
                       {"result", "client decrypt --secret-key sk bad"}});
}

TEST_F(Client, FilesOfVersionOneStillServe) {
  for (const char *name : {"json", "secret", "eval", "inputs", "results"})
    std::filesystem::copy(
        LUTC_SOURCE_DIR "/tests/runtime/io/samples/version1-client." + std::string(name), name);
  EXPECT_THAT(succeed("client inspect json secret eval inputs results"),
              HasSubstr("entry main(a: u2, b: u2) -> int<0, 6>"));
  std::string files = "--interface json --secret-key secret ";
  EXPECT_EQ(succeed("client decrypt " + files + "inputs"), "{\"a\": 3, \"b\": 2}\n");
  EXPECT_EQ(succeed("client decrypt " + files + "results"), "5\n");
  succeed("client encrypt " + files + "a=1 b=0 -o new");
  EXPECT_EQ(succeed("client decrypt " + files + "new"), "{\"a\": 1, \"b\": 0}\n");
}

/// Under the smallest ring that is secure, with a public key and a key to pack results.
class Ring : public App {
protected:
  void SetUp() override {
    App::SetUp();
    interface.keys = {.secrets = {{.rank = 1, .degree = 1024, .log2Sigma = -23.4}},
                      .packings = {{.gadget = {4, 5}}},
                      .hasPublicKey = true};
    interface.composable = false;
    for (EntryInterface &entry : interface.entries)
      entry.result.shrinking = {14, entry.signature.name == "main"};
    succeed("interface -o face");
    succeed("client keygen --interface face --secret-key sk --eval-key ek --public-key pk --force");
    succeed("client encrypt --interface face --public-key pk a=-7 b=1 -o in");
    succeed("eval --eval-key ek in step=2 -o result");
  }
};

TEST_F(Ring, RowsShareAPublicCiphertextAndResultsAreShrunk) {
  std::string wanted = writeRows(300);
  succeed("encrypt --public-key pk --input rows.csv -o many");
  succeed("eval --eval-key ek many --input rows.csv -o out");
  EXPECT_EQ(succeed("client decrypt --secret-key sk out"), wanted);
  EXPECT_LT(std::filesystem::file_size("many"), 300U * 140);
  EXPECT_LT(std::filesystem::file_size("out"), 300U * 1820);
  EXPECT_EQ(succeed("decrypt --secret-key sk in"), "{\"a\": -7, \"b\": 1}\n");
  EXPECT_THAT(succeed("client inspect pk in result"),
              AllOf(HasSubstr("pk: public key"), HasSubstr("in: public-key inputs, 1 row"),
                    HasSubstr("packed, shrunk to 14 bits")));

  succeed("encrypt --entry same --secret-key sk x=2 -o x");
  succeed("eval --entry same --eval-key ek x -o out");
  EXPECT_EQ(succeed("decrypt --secret-key sk out"), "2\n");
}

TEST_F(Ring, AShrunkJobGoesOnAfterAKill) {
  std::string wanted = writeRows(70);
  succeed("encrypt --public-key pk --input rows.csv -o many");
  std::string job = "eval --threads 1 --eval-key ek many --input rows.csv -o ";
  succeed(job + "whole");
  std::string bytes = readFile("whole");
  writeFile("out.partial", bytes.substr(0, bytes.size() * 2 / 3));
  EXPECT_THAT(call(job + "out --resume").err, HasSubstr("going on after row 32 of 70"));
  EXPECT_TRUE(readFile("out") == bytes);
  EXPECT_EQ(succeed("decrypt --secret-key sk out"), wanted);
}

TEST_F(Ring, MembersOfAPublicValueAreBound) {
  interface.composable = true;
  for (EntryInterface &entry : interface.entries)
    entry.result.shrinking = {};
  interface.entries[1].signature.parameters[0].shape = tuple({unsignedBits(2), signedBits(4)});
  writeFile("pairs.jsonl", "{x: [0, 5]}\n{x: [2, -3]}");
  succeed("encrypt --entry same --public-key pk --input pairs.jsonl -o pairs");
  succeed("eval --eval-key ek a=@pairs:x.1 b=@pairs:x.0 step=1 -o out");
  EXPECT_EQ(succeed("decrypt --secret-key sk out"), "[5, 1]\n[-3, 3]\n");
}

TEST_F(Ring, MistakesWithAPublicKeyAreNamed) {
  expectFailure("decrypt --secret-key pk in", "pk is a public key, but a secret key is needed");
  expectFailure("encrypt --public-key sk a=0 b=0 -o out", "but a public key is needed");
  expectFailure("encrypt --public-key pk --secret-key sk a=0 b=0 -o out", "excludes", 2);
  expectFailure("encrypt --public-key pk a=0 b=0 -o pk", "two different files", 2);
  expectFailure("keygen --secret-key a --eval-key b --public-key a", "two different files", 2);
  expectFailure("keygen --secret-key a --eval-key b --public-key sk", "sk is a secret key");
  succeed("keygen --secret-key sk2 --eval-key ek2 --public-key pk2");
  expectFailure("eval --eval-key ek2 in step=0 -o out", "wrong key");
  interface.entries[0].parameters[0].maxVariance = interface.keys.secrets[0].variance();
  expectFailure("eval --eval-key ek in step=0 -o out", "more noise");
  interface.keys.hasPublicKey = false;
  expectFailure("encrypt --public-key pk a=0 b=0 -o out", "wrong interface");
  expectFailure("keygen --secret-key a --eval-key b --public-key c", "build it with --public-key");
}

TEST_F(Ring, EachNewKindOfFileCutOrFlippedGivesStatusOne) {
  expectDamageIsNamed({{"pk", "client encrypt --interface face --public-key bad a=0 b=0 -o out"},
                       {"in", "eval --eval-key ek bad step=0 -o out"},
                       {"result", "client decrypt --secret-key sk bad"}});
}

TEST_F(Ring, FilesOfVersionOneStillServe) {
  for (const char *name : {"json", "secret", "public", "inputs", "packed", "rounded"})
    std::filesystem::copy(
        LUTC_SOURCE_DIR "/tests/runtime/io/samples/version1-public." + std::string(name), name);
  std::string decrypt = "client decrypt --interface json --secret-key secret ";
  EXPECT_EQ(succeed(decrypt + "inputs"), "{\"a\": 6}\n");
  EXPECT_EQ(succeed(decrypt + "packed"), "[6, 6, 6]\n");
  EXPECT_EQ(succeed(decrypt + "rounded"), "true\n");
  succeed("client encrypt --interface json --public-key public a=3 -o new");
  EXPECT_EQ(succeed(decrypt + "new"), "{\"a\": 3}\n");
}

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
