// Runs the examples of docs/language.md. A `rust` block is the program example.lut, unless the line
// before it is a file's name in backquotes and a colon. A `console` block holds commands on that
// program, each followed by all that it prints.
#include "tests/frontend/Compile.h"

#include <llvm/Support/MemoryBuffer.h>

namespace lutc::test {
namespace {

using llvm::StringRef;

std::string outputOf(StringRef command, const std::string &source, const Folder &folder) {
  Compiled program(source, {}, folder.pathOf("example.lut"));
  std::string output = program.diagnostics, prefix = folder.pathOf("");
  for (size_t at; (at = output.find(prefix)) != std::string::npos;)
    output.erase(at, prefix.size());
  if (command == "lutc check example.lut")
    return output;
  EXPECT_TRUE(command.consume_front("lutc run example.lut")) << command.str();
  std::string arguments = command.str();
  std::erase(arguments, '\'');
  return program.module ? output + program.run(arguments) + "\n" : output;
}

TEST(Documentation, ExamplesPrintWhatThePageShows) {
  auto page = llvm::MemoryBuffer::getFile(LUTC_SOURCE_DIR "/docs/language.md");
  ASSERT_TRUE(page);
  llvm::SmallVector<StringRef> parts;
  (*page)->getBuffer().split(parts, "```");
  Folder folder;
  std::optional<std::string> program;
  size_t commands = 0;
  for (size_t i = 1; i < parts.size(); i += 2) {
    auto [language, text] = parts[i].split('\n');
    StringRef caption = parts[i - 1].rtrim().rsplit('\n').second;
    if (caption.consume_front("`") && caption.consume_back("`:")) {
      folder.write(caption.str(), text.str());
    } else if (language == "rust") {
      EXPECT_FALSE(program) << "never run:\n" << *program;
      program = text.str();
    } else {
      ASSERT_TRUE(language == "console" && program && text.consume_front("$ ")) << text.str();
      for (StringRef transcript : llvm::split(text, "\n$ ")) {
        auto [command, expected] = transcript.split('\n');
        EXPECT_EQ(outputOf(command, *program, folder), expected.rtrim().str() + "\n") << *program;
        ++commands;
      }
      program.reset();
    }
  }
  EXPECT_FALSE(program);
  EXPECT_GE(commands, 10U);
}

TEST(Documentation, EveryLimitIsListed) {
  auto page = llvm::MemoryBuffer::getFile(LUTC_SOURCE_DIR "/docs/language.md");
  ASSERT_TRUE(page);
  StringRef table = (*page)->getBuffer().split("## Limits").second;
  for (uint64_t limit :
       std::bit_cast<std::array<uint64_t, sizeof(SourceLimits) / 8>>(SourceLimits())) {
    std::string cell = llvm::formatv("| {0:N} |", limit);
    size_t at = table.find(cell);
    ASSERT_NE(at, StringRef::npos) << cell;
    table = table.drop_front(at + cell.size());
  }
}

} // namespace
} // namespace lutc::test
