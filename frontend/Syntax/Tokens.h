// Runs the lexer, checks that brackets pair up, and settles what '<', '>', '{' and some words mean.
#pragma once

#include "frontend/Syntax/Parser.h"

#include <LutLexer.h>

namespace lutc::frontend {

using Tokens = std::vector<std::unique_ptr<antlr4::Token>>;

/// The text that the lexer should see: ASCII only, so that its offsets count bytes.
std::string maskNonAscii(std::string text);

/// Gives nothing after an error. Throws `Stop` at a limit.
std::optional<Tokens> readTokens(grammar::LutLexer &lexer, const SourceFile &file,
                                 const ParseContext &context);

Span spanOf(const antlr4::Token &token, const SourceFile &file);
std::string_view textOf(const antlr4::Token &token, const SourceFile &file);

inline bool isOneOf(size_t type, std::initializer_list<size_t> types) {
  return std::ranges::find(types, type) != types.end();
}

bool isName(size_t tokenType);

/// 1 for an opening bracket, -1 for a closing one, and otherwise 0.
int bracketEffect(size_t tokenType);

} // namespace lutc::frontend
