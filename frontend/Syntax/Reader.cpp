#include "frontend/Syntax/Reader.h"

#include "frontend/Syntax/Parser.h"
#include "runtime/base/Error.h"

#include <cerrno>
#include <filesystem>
#include <fstream>

namespace lutc::frontend {

namespace {

namespace fs = std::filesystem;

class Reader {
public:
  Reader(Sources &sources, Diagnostics &diagnostics, const SourceLimits &limits)
      : sources(sources), diagnostics(diagnostics), limits(limits) {}

  void read(const std::string &name, std::string text) {
    const SourceFile &file = sources.add(name, std::move(text));
    checkText(file, bytes, diagnostics, limits);
    bytes += file.text.size();
    open.push_back(identityOf(name));
    seen.insert(open.back());
    for (ast::Item &item : parseFile(file, {diagnostics, limits, program, tokens})) {
      if (item.kind == ast::Item::Kind::Import)
        import(item);
      else
        program.items.push_back(std::move(item));
    }
    open.pop_back();
  }

  ast::Program program;

private:
  void lose(const ast::Item &import, const std::string &cause) {
    program.lacksFile = true;
    diagnostics.error(import.nameSpan, cause);
  }

  void import(const ast::Item &item) {
    if (++imports > limits.files)
      diagnostics.stop(item.nameSpan, pastLimit("this import", limits.files, "files"));
    if (open.size() > limits.nesting)
      diagnostics.stop(item.nameSpan,
                       pastLimit("this import", limits.nesting, "levels of nesting"));
    std::string path = sources.resolvePath(item.nameSpan, item.name);
    std::string identity = identityOf(path);
    if (std::ranges::find(open, identity) != open.end())
      return diagnostics.error(item.nameSpan,
                               "import cycle: " + inQuotes(item.name) + " leads back to this file",
                               {"move what the files share into one that imports neither"});
    if (seen.contains(identity))
      return;
    // A pipe or a device might never end.
    if (std::error_code ignored; fs::is_other(identity, ignored))
      return lose(item, inQuotes(path) + " is not a regular file");
    try {
      auto edited = sources.unsaved.find(identity);
      read(path,
           edited != sources.unsaved.end() ? edited->second : readSource(path, limits.sourceBytes));
    } catch (const Error &error) {
      lose(item, error.what());
    }
  }

  Sources &sources;
  Diagnostics &diagnostics;
  const SourceLimits &limits;
  std::vector<std::string> open;
  std::set<std::string> seen;
  uint64_t bytes = 0, tokens = 0, imports = 0;
};

} // namespace

std::string identityOf(const std::string &path) {
  std::error_code failure;
  fs::path identity = fs::canonical(path, failure);
  return failure ? fs::path(path).lexically_normal() : identity;
}

void checkText(const SourceFile &file, uint64_t bytesBefore, Diagnostics &diagnostics,
               const SourceLimits &limits) {
  std::string_view text = file.text;
  size_t allowed = std::min<size_t>(text.size(), limits.sourceBytes - bytesBefore);
  for (size_t i = 0; i < allowed;) {
    unsigned length = characterLength(text.substr(i));
    if (length == 0 || text[i] == '\0')
      diagnostics.stop(file.span(i, i + 1), "this file is not UTF-8 text",
                       {"if it is a program, save it with the UTF-8 encoding"});
    i += length;
  }
  if (allowed < text.size())
    diagnostics.stop(file.span(allowed, allowed),
                     pastLimit("the source", limits.sourceBytes, "bytes"),
                     {"keep large tables in a data file, and read them with 'load'"});
}

ast::Program readProgram(const std::string &name, std::string text, Sources &sources,
                         Diagnostics &diagnostics, const SourceLimits &limits) {
  Reader reader(sources, diagnostics, limits);
  reader.read(name, std::move(text));
  return std::move(reader.program);
}

std::string readSource(const std::string &path, uint64_t limit) {
  std::ifstream in(path, std::ios::binary);
  std::string text, chunk(1 << 16, '\0');
  // A whole chunk past the limit keeps a byte-order mark or a split character from mattering.
  while (in && text.size() < limit + chunk.size()) {
    in.read(chunk.data(), chunk.size());
    text.append(chunk, 0, in.gcount());
  }
  if (!in.is_open() || in.bad())
    throw Error("cannot read " + inQuotes(path) + ": " + std::generic_category().message(errno));
  return text;
}

} // namespace lutc::frontend
