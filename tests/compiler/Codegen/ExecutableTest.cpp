#include "runtime/base/Error.h"
#include "tests/compiler/Codegen/Compiled.h"
#include "tests/compiler/TfhePlan.h"

#include <gmock/gmock.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Program.h>

#include <fstream>

namespace lutc::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Executable : public testing::Test {
protected:
  void SetUp() override {
    llvm::SmallString<128> name;
    ASSERT_FALSE(llvm::sys::fs::createUniqueDirectory("lutc-test", name));
    folder = name.c_str();
  }
  void TearDown() override { std::filesystem::remove_all(folder); }

  /// Builds the program for (x * x + p) mod 8.
  void build(RingBackend backend, const std::string &name = "program") {
    KeyParameters keys = secureKeys();
    keys.rotations[0].backend = backend;
    keys.packings.clear();
    Plan plan(interfaceFor(keys, {{"x", number(0, 7)}, {"p", number(0, 3), true}}, number(0, 7)));
    plan.passPublicParameter(1);
    mlir::Value square = plan.lookUp(plan.x(0), tabulate([](int i) { return i * i % 8; }));
    plan.finish({plan.sum({square, plan.builder.publicValue(plan.at, 0, 0, unit)}, {1, 1})});
    buildExecutable(*lower(*plan.module), folder / name);
  }

  std::string contents(const std::string &name) {
    std::ifstream file(folder / name, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
  }

  std::string run() {
    std::string program = folder / "program", output = folder / "output";
    std::optional<llvm::StringRef> redirects[] = {"", output, std::nullopt};
    EXPECT_EQ(llvm::sys::ExecuteAndWait(program, {program, "run", "x=6", "p=3"}, {}, redirects), 0);
    return contents("output");
  }

  std::vector<std::string> files() {
    std::vector<std::string> names;
    for (const auto &file : std::filesystem::directory_iterator(folder))
      names.push_back(file.path().filename());
    return names;
  }

  std::filesystem::path folder;
};

TEST_F(Executable, RunsWithoutLlvmOrFftw) {
  build(RingBackend::Fft);
  EXPECT_THAT(files(), ElementsAre("program"));
  EXPECT_EQ(run(), "7\n");
  std::string program = contents("program");
  for (const char *library : {"libLLVM", "libfftw3.so", "libcrypto.so", "libstdc++.so"})
    EXPECT_EQ(program.find(library), std::string::npos) << library;
}

TEST_F(Executable, LinksFftwWhenThePlanUsesIt) {
  build(RingBackend::Fftw);
  EXPECT_EQ(run(), "7\n");
}

TEST_F(Executable, KeepsTheOldFileIfLinkingFails) {
  std::ofstream(folder / "program") << "old";
  const char *before = std::getenv("CXX");
  std::string driver = before ? before : "";
  setenv("CXX", "false", 1);
  EXPECT_THAT([&] { build(RingBackend::Fft); },
              testing::ThrowsMessage<Error>(HasSubstr("linking with")));
  setenv("CXX", driver.c_str(), 1);
  EXPECT_THAT(files(), ElementsAre("program"));
  EXPECT_EQ(contents("program"), "old");
}

TEST_F(Executable, SaysWhereItCannotWrite) {
  for (const char *name : {"missing/program", "."})
    EXPECT_THAT([&] { build(RingBackend::Fft, name); },
                testing::ThrowsMessage<Error>(HasSubstr("cannot write")));
}

TEST(LlvmIr, IsAWholeProgramForAnyProcessor) {
  NoisyPlan plan;
  std::string text;
  llvm::raw_string_ostream stream(text);
  printLlvmIr(*lower(*plan.module), stream);
  EXPECT_THAT(text, HasSubstr("call i32 @lutc_main(ptr @lutc_compiled_program"));
  EXPECT_THAT(text, HasSubstr("call void @lutc_run_batch("));
  EXPECT_THAT(text, Not(HasSubstr("target-cpu")));
}

} // namespace
} // namespace lutc::test
