#include "frontend/Syntax/Parser.h"

#include "frontend/Syntax/ParseTree.h"
#include "frontend/Syntax/Tokens.h"
#include "frontend/Syntax/TreeBuilder.h"

namespace lutc::frontend {

namespace {

using antlr4::Token;
using Grammar = grammar::LutParser;

/// Advice for words that other languages have.
const char *adviceFor(std::string_view word) {
  if (word == "while" || word == "loop")
    return "the only loop is 'for', with constant bounds; leave it early with 'break'";
  if (word == "trait")
    return "there are no traits: a function whose parameters have no types serves any arguments";
  if (word == "and" || word == "or" || word == "not")
    return "the logical operators are '&&', '||' and '!'";
  if (word == "use" || word == "mod")
    return "write 'import \"other.lut\";' to use another file, and a variant in full, as 'E::A'";
  return "";
}

/// Advice for slips that the expected token does not explain.
const char *adviceFor(const Token &previous, const Token &found, const std::string &expected,
                      size_t rule) {
  if (found.getType() == Grammar::ASSIGN && expected == "'{'")
    return "write '==' to compare";
  auto isReserved = [](const Token &token) {
    return token.getType() == Grammar::RETURN || token.getType() == Grammar::BREAK ||
           token.getType() == Grammar::CONTINUE;
  };
  if (isReserved(found) || (isReserved(previous) && found.getType() == Grammar::ASSIGN))
    return "'return', 'break' and 'continue' are reserved words, and cannot be names or operands";
  if (found.getType() == Grammar::FIELDS_OPEN)
    return "a name before '{' starts a struct, as in 'Date { year: 2001 }'";
  if (rule == Grammar::RuleDeclaration &&
      (found.getType() == Grammar::OPEN_PAREN || found.getType() == Grammar::ASSIGN))
    return "a struct's fields have names, and a variant has no data and no number but its position";
  if (found.getType() == Grammar::BAR)
    return "there are no closures: write '[for x in a { ... }]'";
  if (previous.getText() == "public" || (found.getType() == Grammar::PUB && expected == "a type"))
    return "a parameter in the clear is written 'name: public u8'";
  if (previous.getText() == "int")
    return "'int' needs its bounds, as in 'int<0, 99>'; or use a type such as 'i32'";
  if (found.getType() == Grammar::POWER)
    return "there is no '**': write 'pow(x, 2)', or '1 << n' for a power of two";
  if (previous.getType() == Grammar::AMPERSAND && found.getType() == Grammar::MUT)
    return "there is no '&mut': take 'mut self' or 'mut a', return it, and assign the result, as "
           "in 'a = a.next();'";
  if (rule == Grammar::RuleType && found.getType() == Grammar::CLOSE_BRACKET && expected == "';'")
    return "an array's type has its length, as in '[u8; 4]'; a parameter with no type takes any";
  if (rule == Grammar::RuleLet && found.getType() == Grammar::SEMICOLON && expected == "'='")
    return "give it a first value, as in 'let mut x = 0;' or 'let x = if c { a } else { b };'";
  if (found.getType() == Grammar::CONST && rule == Grammar::RuleBlock)
    return "in a function write 'let', which gives a constant if its value is one";
  if (previous.getType() == Grammar::PUB)
    return "'pub' marks an entry point; every item can be imported without it";
  return "";
}

/// Words errors for people, and resumes at the next statement or item.
class Recovery : public antlr4::DefaultErrorStrategy {
public:
  Recovery(const SourceFile &file, Diagnostics &diagnostics)
      : file(file), diagnostics(diagnostics) {}

  bool hasFailed = false;

  void sync(antlr4::Parser *) override {}

  Token *recoverInline(antlr4::Parser *parser) override {
    throw antlr4::InputMismatchException(parser);
  }

  void reportError(antlr4::Parser *parser, const antlr4::RecognitionException &error) override {
    if (std::exchange(isUnwinding, true))
      return;
    hasFailed = true;
    const Token &found = *error.getOffendingToken();
    // Tokens.cpp has reported it.
    if (found.getType() == Grammar::STRAY)
      return;
    size_t index = found.getTokenIndex();
    const Token &previous = *parser->getTokenStream()->get(index ? index - 1 : 0);
    std::string foundText =
        found.getType() == Token::EOF ? "the end of the file" : inQuotes(textOf(found, file));
    // The error may have been met while looking ahead, past the tokens that were expected.
    std::string expected = &found == parser->getCurrentToken() ? describeExpected(*parser) : "";
    Span span = spanOf(found, file);
    if (expected.starts_with("';'") && previous.getLine() < found.getLine())
      span = {spanOf(previous, file).end, spanOf(previous, file).end};
    diagnostics.error(
        span,
        expected.empty() ? "unexpected " + foundText + " after " + inQuotes(textOf(previous, file))
                         : "expected " + expected + ", found " + foundText,
        {index ? adviceFor(textOf(previous, file)) : "", adviceFor(textOf(found, file)),
         adviceFor(previous, found, expected, parser->getContext()->getRuleIndex())});
  }

  void recover(antlr4::Parser *parser, std::exception_ptr error) override {
    antlr4::ParserRuleContext &rule = *parser->getContext();
    size_t kind = rule.getRuleIndex();
    bool isInBlock = kind == Grammar::RuleBlock && rule.start->getType() == Grammar::OPEN_BRACE;
    if (kind == Grammar::RuleStatements) {
      skip(*parser, [](size_t next, int depth) {
        return depth == 0 && (next == Grammar::SEMICOLON || next == Grammar::CLOSE_BRACE);
      });
    } else if (isInBlock) {
      skip(*parser, [](size_t next, int depth) { return depth == 0; });
    } else if (kind == Grammar::RuleItem) {
      skip(*parser, [&](size_t next, int depth) {
        return depth == 0 && parser->getCurrentToken() != rule.start &&
               startsItem(next, parser->getTokenStream()->LA(2));
      });
    } else {
      std::rethrow_exception(error);
    }
    isUnwinding = false;
  }

private:
  static bool startsItem(size_t first, size_t second) {
    if (first == Grammar::PUB || first == Grammar::LUT)
      return second == Grammar::FN || second == Grammar::CONST;
    return first == Grammar::FN || first == Grammar::CONST || first == Grammar::TYPE ||
           first == Grammar::STRUCT || first == Grammar::ENUM || first == Grammar::IMPL ||
           (first == Grammar::IMPORT && second == Grammar::STRING);
  }

  /// `isEnd` gets the next token and the number of brackets open since the current rule began.
  template <class IsEnd>
  static void skip(antlr4::Parser &parser, IsEnd isEnd) {
    antlr4::TokenStream &stream = *parser.getTokenStream();
    int depth = 0;
    for (size_t i = parser.getContext()->start->getTokenIndex(); i < stream.index(); ++i)
      depth += bracketEffect(stream.get(i)->getType());
    for (; stream.LA(1) != Token::EOF && !isEnd(stream.LA(1), depth); stream.consume())
      depth += bracketEffect(stream.LA(1));
  }

  static std::string describeExpected(antlr4::Parser &parser) {
    antlr4::misc::IntervalSet tokens = parser.getExpectedTokens();
    auto wants = [&](size_t type) { return tokens.contains(type); };
    size_t rule = parser.getContext()->getRuleIndex();
    if (rule == Grammar::RuleItem)
      return "'fn', 'const', 'type', 'struct', 'enum', 'impl' or 'import'";
    if (rule == Grammar::RuleImplementation && wants(Grammar::FN))
      return "'fn', 'const' or '}'";
    if (rule == Grammar::RuleSuffix && wants(Grammar::NUMBER) && !wants(Grammar::TRUE))
      return "a field, a method or the number of a tuple member";
    if (rule == Grammar::RuleType && wants(Grammar::IDENTIFIER))
      return "a type";
    if (rule == Grammar::RulePattern || rule == Grammar::RuleSelection)
      return wants(Grammar::OPEN_BRACE) && tokens.size() == 1 ? "'{'" : "a pattern";
    if (wants(Grammar::TRUE))
      return "an expression";
    if (wants(Grammar::IDENTIFIER))
      return "a name";
    if (wants(Grammar::STRING))
      return "a file name in double quotes";
    if (wants(Grammar::PLUS))
      return "";
    if (wants(Grammar::CLOSE_BRACE))
      return rule == Grammar::RuleBlock ? "';' or '}'" : "',' or '}'";
    if (rule == Grammar::RuleFunction && wants(Grammar::CLOSE_PAREN))
      tokens.add(Grammar::COLON);
    std::string list;
    if (wants(Grammar::CLOSE_PAREN) || (wants(Grammar::CLOSE_BRACKET) && rule == Grammar::RuleAtom))
      tokens.add(Grammar::COMMA);
    for (ssize_t type : tokens.toList())
      if (std::string name(parser.getVocabulary().getLiteralName(type)); !name.empty())
        list += (list.empty() ? "" : " or ") + name;
    return list;
  }

  const SourceFile &file;
  Diagnostics &diagnostics;
  bool isUnwinding = false;
};

/// Bounds the recursion that needs no brackets, as in `if if if ...` or `int<0, 1 as int<...`.
class DepthGuard : public antlr4::tree::ParseTreeListener {
public:
  DepthGuard(const SourceFile &file, const ParseContext &context) : file(file), context(context) {}

  void enterEveryRule(antlr4::ParserRuleContext *rule) override {
    if (nests(*rule) && ++depth > context.limits.nesting)
      context.stopAtNesting(spanOf(*rule->start, file));
  }
  void exitEveryRule(antlr4::ParserRuleContext *rule) override { depth -= nests(*rule); }
  void visitTerminal(antlr4::tree::TerminalNode *) override {}
  void visitErrorNode(antlr4::tree::ErrorNode *) override {}

private:
  static bool nests(const antlr4::ParserRuleContext &rule) {
    size_t kind = rule.getRuleIndex();
    return kind == Grammar::RuleConditional || kind == Grammar::RuleSelection ||
           kind == Grammar::RuleLoop || kind == Grammar::RuleType;
  }

  const SourceFile &file;
  const ParseContext &context;
  uint64_t depth = 0;
};

} // namespace

bool parseItems(const SourceFile &file, const ParseContext &context, const ItemVisitor &visit) {
  antlr4::ANTLRInputStream characters(maskNonAscii(file.text));
  grammar::LutLexer lexer(&characters);
  lexer.removeErrorListeners();
  std::optional<Tokens> tokens = readTokens(lexer, file, context);
  if (!tokens)
    return false;

  antlr4::ListTokenSource source(std::move(*tokens));
  antlr4::CommonTokenStream stream(&source);
  DepthGuard guard(file, context);
  Grammar parser(&stream);
  parser.addParseListener(&guard);
  auto recovery = std::make_shared<Recovery>(file, context.diagnostics);
  parser.removeErrorListeners();
  parser.setErrorHandler(recovery);
  parser.getInterpreter<antlr4::atn::ParserATNSimulator>()->setPredictionMode(
      antlr4::atn::PredictionMode::SLL);
  while (stream.LA(1) != Token::EOF) {
    size_t first = stream.index();
    Grammar::ItemContext *item = parser.item();
    visit(std::exchange(recovery->hasFailed, false) ? nullptr : item,
          stream.getTokens(first, stream.index() - 1));
  }
  return true;
}

std::vector<ast::Item> parseFile(const SourceFile &file, const ParseContext &context) {
  std::vector<ast::Item> items;
  auto build = [&](Grammar::ItemContext *rule, const std::vector<Token *> &tokens) {
    size_t errors = context.diagnostics.errorCount(), count = items.size();
    if (rule)
      buildItems(items, *rule, file, context);
    if (rule && errors == context.diagnostics.errorCount())
      return;
    items.resize(count);
    context.program.lacksFile |= tokens.front()->getType() == Grammar::IMPORT ||
                                 tokens.front()->getText() == "use" ||
                                 tokens.front()->getText() == "mod";
    int depth = 0;
    size_t previous = 0;
    for (const Token *token : tokens) {
      if (depth == 0 || previous == Grammar::FN || previous == Grammar::CONST)
        context.program.lostNames.insert(textOf(*token, file));
      previous = token->getType();
      depth += bracketEffect(previous);
    }
  };
  context.program.lacksFile |= !parseItems(file, context, build);
  return items;
}

} // namespace lutc::frontend
