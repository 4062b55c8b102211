// A small program, and a fixture that calls its command line and lutc-client's.
#pragma once

#include "runtime/app/App.h"
#include "runtime/app/Client.h"
#include "runtime/model/Json.h"
#include "tests/runtime/Stages.h"
#include "tests/runtime/io/Shapes.h"
#include "tests/runtime/io/Support.h"

#include <iostream>

namespace lutc::sample {

using namespace shapes;
using test::runStage;
using testing::AllOf;
using testing::HasSubstr;
using testing::UnorderedElementsAre;

// A program written by hand, which needs no bootstrap:
//   main(a: i4, step: public u2, b: u2) = (a, b + step), which overflows its digit past 3
//   same(x: u2) = x
inline const Encoding twoBits{.digitBits = 2, .phaseBits = 3, .maxVariance = {1e-9}};

inline Interface sampleInterface() {
  Signature add{"main",
                {{"a", signedBits(4)}, {"step", unsignedBits(2), true}, {"b", unsignedBits(2)}},
                tuple({signedBits(4), unsignedBits(2)})};
  Signature same{"same", {{"x", unsignedBits(2)}}, unsignedBits(2)};
  return {{.secrets = {{.rank = 1, .degree = 256, .log2Sigma = -40}}},
          {{add, {twoBits, {}, twoBits}, {twoBits}}, {same, {twoBits}, {twoBits}}},
          /*composable=*/true};
}

enum List : uint32_t { Add = 0, DigitStep = 4 };
inline constexpr uint64_t constants[]{3, 0, 1, 1, 1, uint64_t(1) << 61};

/// Called before each chunk of rows.
inline std::function<void()> onChunk;
/// A command first goes through the batches to see which keys they need.
inline bool hasLoadedKeys = false;

inline void evaluateMain(lutc_context *context) {
  if (std::exchange(hasLoadedKeys, true) && onChunk)
    onChunk();
  runStage(context, LUTC_STAGE_INPUT, {{0, 0, 0}, {1, 0, 1}, {3, 2, 0}});
  runStage(context, LUTC_STAGE_LINEAR,
           {{LUTC_LINEAR_PUBLIC, 0, 4, 0, DigitStep}, {LUTC_LINEAR_SUM, 0, 2, Add, 3, 4}});
}

inline void evaluateSame(lutc_context *context) {
  runStage(context, LUTC_STAGE_INPUT, {{0, 0, 0}});
}

inline constexpr lutc_entry entries[]{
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
    hasLoadedKeys = false;
    std::vector<std::string> words{"program"};
    std::istringstream stream(line);
    for (std::string word; stream >> word;)
      words.push_back(word);
    std::vector<char *> arguments(words.size());
    std::ranges::transform(words, arguments.begin(), [](std::string &word) { return word.data(); });

    std::string json = toJson(interface);
    lutc_program program{LUTC_ABI_VERSION, 0, json.c_str(), std::size(entries), entries};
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

  /// A job of 70 rows that is cut short goes on to the same bytes.
  void expectJobToResume(const std::string &keyOption) {
    std::string wanted = writeRows(70);
    succeed("encrypt " + keyOption + " --input rows.csv -o many");
    std::string job = "eval --threads 1 --eval-key ek many --input rows.csv -o ";
    succeed(job + "whole");
    std::string bytes = readFile("whole");
    writeFile("out.partial", bytes.substr(0, bytes.size() * 2 / 3));
    EXPECT_THAT(call(job + "out --resume").err, testing::HasSubstr("going on after row 32 of 70"));
    EXPECT_TRUE(readFile("out") == bytes);
    EXPECT_EQ(succeed("decrypt --secret-key sk out"), wanted);
  }

  Interface interface = sampleInterface();
};

} // namespace lutc::sample
