// HTML under construction. Only a literal pattern can add tags: every other string is escaped.
#pragma once

#include <llvm/Support/FormatVariadic.h>

#include <string>

namespace lutc::html {

/// Safe as text and inside a quoted attribute. Bytes that are not UTF-8, control characters and
/// characters that reorder their neighbours become U+FFFD.
std::string escape(std::string_view text);

class Markup {
public:
  /// The pattern is `llvm::formatv`'s. An argument is a number, a string or more `Markup`.
  template <size_t Size, class... Arguments>
  Markup &add(const char (&pattern)[Size], const Arguments &...arguments) {
    text += llvm::formatv(pattern, quoted(arguments)...).str();
    return *this;
  }

  const std::string &str() const { return text; }

private:
  template <class T>
  static auto quoted(const T &argument) {
    if constexpr (std::is_arithmetic_v<T>)
      return argument;
    else if constexpr (std::is_same_v<T, Markup>)
      return argument.text;
    else
      return escape(argument);
  }

  std::string text;
};

template <size_t Size, class... Arguments>
Markup markup(const char (&pattern)[Size], const Arguments &...arguments) {
  return std::move(Markup().add(pattern, arguments...));
}

/// Like `1 rotation` and `19,968 rotations`.
std::string counted(size_t count, std::string_view noun);
/// Like `36%` and `<1%`.
std::string percent(double share);
/// Sets the report's plain notation in type: `2^-64`, `d_g`, `->` and `sigma`.
Markup typeset(std::string_view text);

} // namespace lutc::html
