// Nested values whose numbers are still text, so that none passes through a double. The caller adds
// the place to an `Error`.
#pragma once

#include "runtime/io/data/Text.h"

#include <vector>

namespace lutc {

struct Item {
  /// A word is anything unquoted, such as a number, `true` or `null`.
  enum class Kind { Word, String, List, Object };

  Kind kind = Kind::Word;
  std::string text;
  std::vector<Item> items;
  size_t line = 0;
  /// Of a member of an object.
  std::string key;
};

/// Skips space and lines of comment, and returns the next character, or 0 at the end.
char peekJson(TextStream &text);

/// Reads a JSON value of at most `maxLeaves` values. With `keeps`, more text may follow, and the
/// outermost object has only the members whose keys that accepts.
Item readJson(TextStream &text, size_t maxLeaves,
              const std::function<bool(const std::string &)> &keeps = {});

/// Reads a value as a program or Python would write it, like `[0xFF, (True, 'ab'), {day: 1}]`.
Item parseLiteral(std::string_view text);

} // namespace lutc
