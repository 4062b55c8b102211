// A file's tokens, each with the part that it plays, which is all that layout needs to know.
#pragma once

#include "frontend/Syntax/Parser.h"

namespace lutc::frontend {

struct Lexeme {
  enum class Bracket { None, Brace, List, Close };

  std::string_view text;
  /// The space and the comments before it.
  std::string_view gap;
  /// Whether it touches the token before it when the two share a line.
  bool isTight = false;
  /// Whether it belongs on the line of the token before it, like a comma or an `else`.
  bool clings = false;
  /// Whether it starts a statement, an item, an arm, a field or an element of a list.
  bool startsPart = false;
  Bracket bracket = Bracket::None;

  // The rest is for an opening bracket.
  size_t closer = 0;
  /// The first token of what it belongs to, whose line its contents are indented from.
  size_t owner = 0;
  /// The blocks of one `if` are laid out alike. These are its first opener and its last closer.
  size_t firstOpener = 0, lastCloser = 0;
  /// Whether its parts need lines of their own, however short they are.
  bool mustBreak = false;
  /// Whether it only wraps another bracket, which should break in its place.
  bool hugs = false;
};

/// The last has no text, and the gap at the file's end. Nothing after a syntax error. May throw
/// `Stop`.
std::optional<std::vector<Lexeme>> readLexemes(const SourceFile &file, const ParseContext &context);

} // namespace lutc::frontend
