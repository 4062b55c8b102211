// `lutc fmt`.
#include "frontend/Format/Format.h"
#include "frontend/Limits.h"
#include "frontend/Syntax/Reader.h"
#include "runtime/base/Error.h"
#include "tools/lutc/Commands.h"

#include <unistd.h>

namespace lutc {

/// Whether the file is formatted by the end.
static bool formatFile(const Request &request, const std::string &path) {
  bool isPiped = path == "-";
  if (std::error_code ignored; !isPiped && std::filesystem::is_other(path, ignored))
    throw Error("'" + path + "' is not a regular file\nnote: pass - to format standard input");
  std::string name = isPiped ? "<stdin>" : path;
  std::string text =
      frontend::readSource(isPiped ? "/dev/stdin" : path, SourceLimits().sourceBytes);
  std::optional<std::string> formatted = formatSource(name, text, llvm::errs());
  if (!formatted)
    return false;
  if (*formatted == text && (request.onlyChecks || !isPiped))
    return true;
  if (request.onlyChecks) {
    auto change = std::ranges::mismatch(text, *formatted).in1;
    llvm::errs() << name << ':' << 1 + std::count(text.begin(), change, '\n')
                 << ": error: this line is the first that 'lutc fmt' would change\n";
    return false;
  }
  if (!isPiped && access(path.c_str(), W_OK) != 0)
    throw Error("cannot write '" + path + "': " + std::generic_category().message(errno));
  OutputFile file(path, request.writing);
  file.write(*formatted);
  file.commit();
  return true;
}

void fmtCommand(const Request &request) {
  bool isDone = true;
  for (const std::string &path : request.files) {
    try {
      isDone &= formatFile(request, path);
    } catch (const Error &error) {
      llvm::errs() << "error: " << error.what() << '\n';
      isDone = false;
    }
  }
  if (!isDone)
    throw Reported();
}

} // namespace lutc
