#include "frontend/Syntax/Lexemes.h"

#include "frontend/Syntax/ParseTree.h"
#include "frontend/Syntax/Tokens.h"

namespace lutc::frontend {

namespace {

using antlr4::ParserRuleContext;
using Grammar = grammar::LutParser;

class LexemeReader {
public:
  explicit LexemeReader(const SourceFile &file) : file(file) {}

  /// `owner` is the first token of the rule around this one.
  void visit(ParserRuleContext &rule, size_t owner) {
    size_t kind = rule.getRuleIndex(), first = lexemes.size();
    auto *parent = static_cast<ParserRuleContext *>(rule.parent);
    size_t outer = parent ? parent->getRuleIndex() : size_t(Grammar::RuleFile);
    startsPart |=
        isOneOf(outer, {Grammar::RuleFile, Grammar::RuleStatements, Grammar::RuleImplementation}) ||
        kind == Grammar::RuleArm;
    std::vector<size_t> blocks;
    for (antlr4::tree::ParseTree *child : rule.children) {
      auto *inner = dynamic_cast<ParserRuleContext *>(child);
      if (!inner) {
        add(*static_cast<antlr4::tree::TerminalNode *>(child)->getSymbol(), rule,
            kind == Grammar::RuleBlock ? owner : first);
        continue;
      }
      if (inner->getRuleIndex() == Grammar::RuleBlock && kind != Grammar::RuleControl) {
        blocks.push_back(lexemes.size());
        clingsNext = true;
      }
      visit(*inner, first);
    }
    for (size_t block : blocks) {
      lexemes[block].firstOpener = blocks.front();
      lexemes[block].lastCloser = lexemes.size() - 1;
    }
  }

  std::vector<Lexeme> finish() {
    lexemes.push_back({.gap = std::string_view(file.text).substr(end), .startsPart = true});
    return std::move(lexemes);
  }

private:
  static size_t statementsIn(const ParserRuleContext &block) {
    size_t count = 0;
    for (const antlr4::tree::ParseTree *run : block.children)
      count += run->children.size();
    return count;
  }

  bool touchesPrevious(size_t type, size_t rule, bool isFirst) const {
    bool isRange = type == Grammar::UNTIL || type == Grammar::THROUGH;
    if (isRange)
      return !isOneOf(previous,
                      {Grammar::COMMA, Grammar::BAR, Grammar::OPEN_BRACE, Grammar::FIELDS_OPEN}) &&
             !startsPart;
    if (type == Grammar::OPEN_PAREN || type == Grammar::OPEN_BRACKET)
      return isOneOf(rule, {Grammar::RuleCall, Grammar::RuleFunction, Grammar::RuleSuffix});
    if (type == Grammar::CLOSE_BRACE)
      return bracketEffect(previous) > 0;
    return isOneOf(type,
                   {Grammar::COMMA, Grammar::SEMICOLON, Grammar::COLON, Grammar::DOT, Grammar::PATH,
                    Grammar::CLOSE_PAREN, Grammar::CLOSE_BRACKET, Grammar::TYPE_OPEN}) ||
           rule == Grammar::RuleClose || (type == Grammar::LESS && rule == Grammar::RuleType) ||
           (type == Grammar::BANG && rule == Grammar::RuleCall) ||
           (!isFirst && isOneOf(rule, {Grammar::RuleBinaryOperator, Grammar::RuleAssignOperator}));
  }

  static bool touchesNext(const antlr4::Token &token, const ParserRuleContext &rule) {
    size_t type = token.getType(), kind = rule.getRuleIndex();
    if (type == Grammar::UNTIL || type == Grammar::THROUGH)
      return &token != rule.stop;
    return isOneOf(type, {Grammar::OPEN_PAREN, Grammar::OPEN_BRACKET, Grammar::DOT, Grammar::PATH,
                          Grammar::TYPE_OPEN}) ||
           (type == Grammar::AMPERSAND && kind != Grammar::RuleBinaryOperator) ||
           kind == Grammar::RulePrefix || (type == Grammar::LESS && kind == Grammar::RuleType);
  }

  void add(const antlr4::Token &token, const ParserRuleContext &rule, size_t owner) {
    size_t type = token.getType(), kind = rule.getRuleIndex(), index = lexemes.size();
    std::string_view text = textOf(token, file);
    // The comma that Tokens.cpp supplies after a last arm is not in the text.
    if (type == Grammar::COMMA && text != ",")
      return;
    Lexeme lexeme{text, std::string_view(file.text).substr(end, token.getStartIndex() - end)};
    end = token.getStopIndex() + 1;
    lexeme.isTight = std::exchange(isNextTight, touchesNext(token, rule)) ||
                     touchesPrevious(type, kind, &token == rule.start);
    // Closed up, `t.0 .1` would have other tokens.
    if (type == Grammar::NUMBER && previous == Grammar::DOT && lexemes[index - 2].text[0] <= '9' &&
        lexemes[index - 2].text[0] >= '0')
      lexemes.back().isTight = false;
    bool isBrace = type == Grammar::OPEN_BRACE || type == Grammar::FIELDS_OPEN;
    lexeme.clings = std::exchange(clingsNext, false) || (isBrace && kind != Grammar::RuleBlock) ||
                    isOneOf(type, {Grammar::COMMA, Grammar::SEMICOLON, Grammar::ELSE}) ||
                    (&token != rule.start &&
                     isOneOf(kind, {Grammar::RuleBinaryOperator, Grammar::RuleAssignOperator}));
    bool isInAngles = (kind == Grammar::RuleType && isName(rule.start->getType()));
    lexeme.startsPart =
        std::exchange(startsPart, bracketEffect(type) > 0 || type == Grammar::DERIVE ||
                                      (type == Grammar::COMMA && !isInAngles));
    if (bracketEffect(type) > 0) {
      lexeme.bracket = isBrace ? Lexeme::Bracket::Brace : Lexeme::Bracket::List;
      lexeme.owner = isBrace ? owner : index;
      lexeme.firstOpener = index;
      lexeme.mustBreak = kind == Grammar::RuleBlock
                             ? statementsIn(rule) > 1
                             : kind == Grammar::RuleImplementation && rule.children.size() > 4;
      open.push_back(index);
    } else if (bracketEffect(type) < 0) {
      lexeme.bracket = Lexeme::Bracket::Close;
      Lexeme &opener = lexemes[open.back()];
      const Lexeme &inner = lexemes[std::min(open.back() + 1, index - 1)];
      opener.closer = opener.lastCloser = index;
      opener.hugs = opener.bracket == Lexeme::Bracket::List &&
                    (inner.closer == index - 1 || inner.text == "for");
      open.pop_back();
    }
    previous = type;
    lexemes.push_back(lexeme);
  }

  const SourceFile &file;
  std::vector<Lexeme> lexemes;
  std::vector<size_t> open;
  size_t end = 0, previous = 0;
  bool startsPart = false, isNextTight = false, clingsNext = false;
};

} // namespace

std::optional<std::vector<Lexeme>> readLexemes(const SourceFile &file,
                                               const ParseContext &context) {
  LexemeReader reader(file);
  bool isSound = true;
  auto visit = [&](Grammar::ItemContext *item, const std::vector<antlr4::Token *> &) {
    isSound &= item != nullptr;
    if (isSound)
      reader.visit(*item, 0);
  };
  if (!parseItems(file, context, visit) || !isSound)
    return std::nullopt;
  return reader.finish();
}

} // namespace lutc::frontend
