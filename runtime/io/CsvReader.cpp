#include "runtime/io/CsvReader.h"

#include "runtime/base/Error.h"
#include "runtime/io/Text.h"

namespace lutc {

static constexpr size_t maxCells = size_t(1) << 24;

void CsvReader::skipPadding() {
  while (rest.starts_with(' ') || (rest.starts_with('\t') && delimiter != '\t'))
    rest.remove_prefix(1);
}

std::string CsvReader::quotedCell() {
  std::string value;
  while (rest.starts_with('"')) {
    size_t end = rest.find('"', 1);
    if (end == rest.npos)
      throw Error("a quoted cell is never closed");
    value += rest.substr(1, end - 1);
    rest.remove_prefix(end + 1);
    if (rest.starts_with('"'))
      value += '"';
  }
  for (char c : value)
    nextLine += c == '\n';
  return value;
}

std::string CsvReader::cell() {
  skipPadding();
  std::string_view whole = rest;
  bool isQuoted = rest.starts_with('"');
  std::string value = isQuoted ? quotedCell() : "";
  size_t end = 0;
  while (end < rest.size() && rest[end] != '\n' && rest[end] != delimiter &&
         (rest[end] != '\t' || delimiter != ' '))
    ++end;
  bool hasTail = !trim(rest.substr(0, end)).empty();
  rest.remove_prefix(end);
  // Quotes count only if they enclose the whole cell, so `"1"2` is not taken for 12.
  return hasTail ? std::string(trim(whole.substr(0, whole.size() - rest.size()))) : value;
}

bool CsvReader::next() {
  current.clear();
  while (current.empty() && !rest.empty()) {
    firstLine = nextLine++;
    start = rest;
    for (bool isLast = false; !isLast;) {
      if (current.size() == maxCells)
        throw Error("a row has more than the limit of " + countOf(maxCells, "cell"));
      current.push_back(cell());
      isLast = rest.empty() || rest.front() == '\n';
      rest.remove_prefix(!rest.empty());
    }
    while (!current.empty() && current.back().empty())
      current.pop_back();
  }
  return !current.empty();
}

bool CsvReader::isComment() const { return start.starts_with("# ") || start.starts_with("#\n"); }

} // namespace lutc
