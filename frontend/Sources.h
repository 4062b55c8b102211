// The text of a program's files, and places in it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace lutc::frontend {

/// A run of bytes. All files share one space of offsets, so a span also names its file.
struct Span {
  uint32_t begin = 0, end = 0;

  Span to(Span last) const { return {begin, last.end}; }
};

inline constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";

struct SourceFile {
  std::string name, text;
  uint32_t base = 0;
  /// Offsets into `text`.
  std::vector<uint32_t> lineStarts;

  Span span(size_t begin, size_t end) const {
    return {static_cast<uint32_t>(base + begin), static_cast<uint32_t>(base + end)};
  }
  std::string_view textOf(Span part) const {
    return std::string_view(text).substr(part.begin - base, part.end - part.begin);
  }
};

struct Position {
  const SourceFile *file;
  /// Counted from 1.
  unsigned line;
  /// The line, without its line break, and how many of its bytes precede the position.
  std::string_view lineText;
  unsigned bytesBefore;
};

class Sources {
public:
  /// Drops a byte-order mark.
  const SourceFile &add(std::string name, std::string text);

  const std::deque<SourceFile> &all() const { return files; }
  const SourceFile &fileOf(Span span) const;
  Position positionOf(Span span) const;
  std::string_view textOf(Span span) const { return fileOf(span).textOf(span); }
  /// The text on one line, cut short if it is long.
  std::string excerpt(Span span, size_t longest = 48) const;
  /// Like `main.lut:3:14`, with the column counted in characters.
  std::string placeOf(Span span) const;
  /// Resolves a path written at `span` against the folder of its file.
  std::string resolvePath(Span span, const std::string &path) const;

  /// Text to read in the place of some files, by their canonical paths.
  std::map<std::string, std::string> unsaved;

private:
  std::deque<SourceFile> files;
};

/// The length of the well-formed UTF-8 character that `text` starts with, or 0 if there is none.
unsigned characterLength(std::string_view text);

inline bool continuesCharacter(char c) { return (static_cast<unsigned char>(c) & 0xC0) == 0x80; }

inline size_t characterCount(std::string_view text) {
  return text.size() - std::ranges::count_if(text, continuesCharacter);
}

} // namespace lutc::frontend
