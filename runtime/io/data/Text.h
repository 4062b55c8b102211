// Reading files as text, whatever encoding and line breaks they were saved with.
#pragma once

#include "runtime/io/data/ByteSource.h"
#include "runtime/io/data/Unicode.h"

namespace lutc {

/// A window that moves over a source's text, as UTF-8 with LF line breaks. What cannot be decoded
/// becomes U+FFFD, since it is harmless in a title or an unused column.
class TextStream {
public:
  /// The source must outlive the stream. The caller adds its name to an `Error`.
  explicit TextStream(const ByteSource &source) : source(source) {}

  /// What comes next: `count` bytes or more, unless the text ends first. Valid until the next call.
  std::string_view ahead(size_t count = 1);
  void skip(size_t count);
  /// Skips to the end of the line, and returns what it skipped.
  std::string takeLine();

  /// The line of what comes next, and that of the last character skipped that was not a space.
  size_t line = 1, lastLine = 1;

private:
  void decodeBlock();

  const ByteSource &source;
  Decoder decoder;
  std::string window;
  size_t skipped = 0, blocks = 0;
  char16_t previous = '\n';
  bool hasEnded = false;
};

/// The whole of a file, or of standard input for `-`.
std::string readBytes(const std::string &path);

/// All that a `TextStream` gives for these bytes. `name` is for messages.
std::string decodeText(std::string bytes, const std::string &name);

/// Throws unless it is UTF-8 that has lost nothing in decoding, and so has no U+FFFD.
void requireIntact(std::string_view text);

/// Removes white space, no-break and zero-width spaces too, from the ends.
std::string_view trim(std::string_view text);

std::string lowerCase(std::string_view text);

/// In quotes, cut short and without control characters, for a message.
std::string quote(std::string_view text);

/// "1 row", "2 rows".
std::string countOf(size_t count, const std::string &noun);

} // namespace lutc
