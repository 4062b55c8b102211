#include "frontend/Format/Gap.h"

#include <llvm/ADT/StringRef.h>

namespace lutc::frontend {

static size_t blockCommentLength(llvm::StringRef text) {
  size_t length = 0;
  int depth = 0;
  do {
    llvm::StringRef next = text.substr(length, 2);
    int effect = (next == "/*") - (next == "*/");
    depth += effect;
    length += effect ? 2 : 1;
  } while (depth > 0 && length < text.size());
  return length;
}

Gap::Gap(std::string_view text) {
  for (llvm::StringRef rest = text; !rest.empty();) {
    if (rest.front() != '/') {
      breaks += rest.front() == '\n';
      rest = rest.drop_front();
      continue;
    }
    llvm::StringRef comment =
        rest.take_front(rest.starts_with("//") ? rest.find('\n') : blockCommentLength(rest));
    rest = rest.drop_front(comment.size());
    comments.push_back({std::exchange(breaks, 0), comment.rtrim(" \t\r")});
  }
}

} // namespace lutc::frontend
