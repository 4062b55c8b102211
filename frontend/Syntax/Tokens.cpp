#include "frontend/Syntax/Tokens.h"

namespace lutc::frontend {

namespace {

using antlr4::Token;
using Lexer = grammar::LutLexer;

void retype(Token &token, size_t type) { static_cast<antlr4::CommonToken &>(token).setType(type); }

size_t closerOf(size_t opener) {
  if (opener == Lexer::OPEN_PAREN)
    return Lexer::CLOSE_PAREN;
  return opener == Lexer::OPEN_BRACKET ? Lexer::CLOSE_BRACKET : Lexer::CLOSE_BRACE;
}

/// Read as comparisons, `f<u8>(` and `f<fix<` would be chains, which are not allowed.
void markAngles(Tokens &tokens) {
  auto typeAt = [&](size_t i) { return tokens[std::min(i, tokens.size() - 1)]->getType(); };
  auto touchesNext = [&](size_t i) {
    return tokens[i]->getStopIndex() + 1 == tokens[i + 1]->getStartIndex();
  };
  for (size_t i = 1; i + 1 < tokens.size(); ++i) {
    size_t next = typeAt(i + 1);
    if (typeAt(i) == Lexer::GREATER) {
      if ((next == Lexer::GREATER || next == Lexer::ASSIGN) && touchesNext(i))
        retype(*tokens[i], Lexer::JOINED_GREATER);
    } else if (typeAt(i) == Lexer::LESS &&
               (typeAt(i - 1) == Lexer::IDENTIFIER || typeAt(i - 1) == Lexer::PATH)) {
      size_t close = i + 2 + (typeAt(i + 2) == Lexer::COMMA);
      bool isPlain = next == Lexer::IDENTIFIER && typeAt(close) == Lexer::GREATER &&
                     typeAt(close + 1) == Lexer::OPEN_PAREN;
      bool hasArguments = (next == Lexer::INT || next == Lexer::FIX || next == Lexer::UFIX) &&
                          typeAt(i + 2) == Lexer::LESS;
      if (isPlain || hasArguments)
        retype(*tokens[i], Lexer::TYPE_OPEN);
    }
  }
}

/// Elsewhere than at the start of an item, these words are names like any other.
void markItemWords(Tokens &tokens, const SourceFile &file) {
  constexpr std::pair<std::string_view, size_t> words[] = {{"type", Lexer::TYPE},
                                                           {"struct", Lexer::STRUCT},
                                                           {"enum", Lexer::ENUM},
                                                           {"impl", Lexer::IMPL}};
  for (size_t i = 0; i + 1 < tokens.size(); ++i)
    for (auto [word, type] : words)
      if (tokens[i]->getType() == Lexer::IDENTIFIER && isName(tokens[i + 1]->getType()) &&
          textOf(*tokens[i], file) == word)
        retype(*tokens[i], type);
}

/// A '{' after a name opens a struct's fields, unless an `if`, a `match`, a `for` or a function is
/// waiting for its body and what follows could start one.
void markFields(Tokens &tokens) {
  struct Level {
    unsigned waiting = 0;
    /// Whether a '>' would close a type, and so end an operand.
    bool isInType = false;
  };
  std::vector<Level> levels(1);
  auto typeAt = [&](size_t i) { return tokens[std::min(i, tokens.size() - 1)]->getType(); };
  for (size_t i = 0; i < tokens.size(); ++i) {
    size_t type = typeAt(i), previous = typeAt(i - 1);
    Level &level = levels.back();
    if (isOneOf(type, {Lexer::IF, Lexer::MATCH, Lexer::FOR, Lexer::FN, Lexer::IMPL, Lexer::STRUCT,
                       Lexer::ENUM})) {
      ++level.waiting;
    } else if (isOneOf(type, {Lexer::SEMICOLON, Lexer::FAT_ARROW})) {
      level = {};
    } else if (type == Lexer::LESS) {
      level.isInType = isOneOf(previous, {Lexer::INT, Lexer::FIX, Lexer::UFIX});
    } else if (type == Lexer::OPEN_BRACE) {
      bool isDeclared = isOneOf(typeAt(i - 2), {Lexer::IMPL, Lexer::STRUCT, Lexer::ENUM});
      bool startsNoBody = isName(typeAt(i + 1)) &&
                          (isOneOf(typeAt(i + 2), {Lexer::COLON, Lexer::COMMA}) ||
                           (typeAt(i + 2) == Lexer::CLOSE_BRACE && typeAt(i + 3) == Lexer::IN));
      bool endsOperand =
          isName(previous) || bracketEffect(previous) < 0 ||
          isOneOf(previous, {Lexer::NUMBER, Lexer::STRING, Lexer::TRUE, Lexer::FALSE}) ||
          (previous == Lexer::GREATER && level.isInType);
      if (isName(previous) && !isDeclared && (level.waiting == 0 || startsNoBody))
        retype(*tokens[i], Lexer::FIELDS_OPEN);
      else if (endsOperand && level.waiting > 0)
        level = {level.waiting - 1};
    }
    levels.resize(levels.size() + bracketEffect(type));
  }
}

class TokenReader {
public:
  TokenReader(const SourceFile &file, const ParseContext &context) : file(file), context(context) {}

  std::optional<Tokens> read(Lexer &lexer) {
    while (tokens.empty() || tokens.back()->getType() != Token::EOF) {
      std::unique_ptr<Token> token = lexer.nextToken();
      Span span = spanOf(*token, file);
      if (++context.tokens > context.limits.tokens) {
        error(span, pastLimit("the source", context.limits.tokens, "tokens"),
              {"keep large tables in a data file, and read them with 'load'"});
        throw Stop();
      }
      size_t type = token->getType();
      if (type == Lexer::COMMENT_OPEN) {
        comment = span;
      } else if (type == Lexer::STRAY || type == Lexer::SINGLE_QUOTED) {
        reportStray(token->getStartIndex());
        retype(*token, Lexer::STRAY);
        tokens.push_back(std::move(token));
      } else if (type == Lexer::UNCLOSED_STRING) {
        error(span, "this string is not closed on its line");
        return std::nullopt;
      } else {
        if (!pairBrackets(*token))
          return std::nullopt;
        tokens.push_back(std::move(token));
      }
    }
    if (!lexer.modeStack.empty())
      error(comment, "this comment is never closed", {"comments nest: each '/*' needs a '*/'"});
    else if (!open.empty())
      error(spanOf(*open.back().token, file),
            "this " + inQuotes(textOf(*open.back().token, file)) + " is never closed");
    if (hasFailed)
      return std::nullopt;
    markAngles(tokens);
    markItemWords(tokens, file);
    markFields(tokens);
    return std::move(tokens);
  }

private:
  struct Bracket {
    const Token *token;
    bool holdsArms = false;
  };

  void error(Span span, const std::string &message, const Notes &notes = {}) {
    hasFailed = true;
    context.diagnostics.error(span, message, notes);
  }

  void reportStray(size_t offset) {
    std::string_view rest = std::string_view(file.text).substr(offset);
    // The later bytes of a character are stray tokens too, and have no length.
    if (unsigned length = characterLength(rest))
      context.diagnostics.error(
          file.span(offset, offset + length),
          "unexpected character " + inQuotes(rest.substr(0, length)),
          {length > 1               ? "only strings and comments may hold characters outside ASCII"
           : rest[0] == '\''        ? "text goes in double quotes, and \"a\"[0] is one byte of it"
           : rest[0] == '?'         ? "a choice is written 'if c { a } else { b }'"
           : rest.starts_with("#[") ? "the only attribute is '#[derive(...)]'"
           : rest[0] == '#'         ? "a comment starts with '//'"
                                    : ""});
  }

  bool pairBrackets(const Token &token) {
    Span span = spanOf(token, file);
    int effect = bracketEffect(token.getType());
    if (effect > 0) {
      if (open.size() >= context.limits.nesting)
        context.stopAtNesting(span);
      open.push_back({&token});
    } else if (effect < 0) {
      if (open.empty()) {
        error(span, "this " + inQuotes(textOf(token, file)) + " closes nothing");
        return false;
      }
      const Token &opener = *open.back().token;
      if (closerOf(opener.getType()) != token.getType()) {
        error(spanOf(opener, file), "this " + inQuotes(textOf(opener, file)) + " is never closed",
              {{"the " + inQuotes(textOf(token, file)) + " here does not match it", span}});
        return false;
      }
      if (open.back().holdsArms && tokens.back()->getType() != Lexer::COMMA)
        addCommaAt(token);
      open.pop_back();
    } else if (token.getType() == Lexer::FAT_ARROW && !open.empty()) {
      open.back().holdsArms = true;
    }
    return true;
  }

  void addCommaAt(const Token &place) {
    auto comma = std::make_unique<antlr4::CommonToken>(Lexer::COMMA);
    comma->setStartIndex(place.getStartIndex());
    comma->setStopIndex(place.getStopIndex());
    tokens.push_back(std::move(comma));
  }

  const SourceFile &file;
  const ParseContext &context;
  Tokens tokens;
  std::vector<Bracket> open;
  Span comment;
  bool hasFailed = false;
};

} // namespace

std::string maskNonAscii(std::string text) {
  std::ranges::replace_if(text, [](unsigned char byte) { return byte >= 0x80; }, '?');
  return text;
}

std::optional<Tokens> readTokens(Lexer &lexer, const SourceFile &file,
                                 const ParseContext &context) {
  return TokenReader(file, context).read(lexer);
}

Span spanOf(const Token &token, const SourceFile &file) {
  if (token.getType() == Token::EOF)
    return file.span(file.text.size(), file.text.size());
  return file.span(token.getStartIndex(), token.getStopIndex() + 1);
}

std::string_view textOf(const Token &token, const SourceFile &file) {
  return file.textOf(spanOf(token, file));
}

bool isName(size_t type) {
  return isOneOf(type, {Lexer::IDENTIFIER, Lexer::FIX, Lexer::IMPORT, Lexer::INT, Lexer::LASTING,
                        Lexer::LUT, Lexer::PUBLIC, Lexer::UFIX});
}

int bracketEffect(size_t type) {
  if (isOneOf(type,
              {Lexer::OPEN_PAREN, Lexer::OPEN_BRACKET, Lexer::OPEN_BRACE, Lexer::FIELDS_OPEN}))
    return 1;
  return -(type == Lexer::CLOSE_PAREN || type == Lexer::CLOSE_BRACKET ||
           type == Lexer::CLOSE_BRACE);
}

} // namespace lutc::frontend
