#include "frontend/Format/Layout.h"

#include "frontend/Format/Gap.h"

namespace lutc::frontend {

namespace {

using Bracket = Lexeme::Bracket;

constexpr size_t lineWidth = 100, indentWidth = 4;
/// A shorter list is not worth three lines.
constexpr size_t shortestBrokenList = 24;

/// A second run must decide as the first did, so each decision looks only as far ahead as the next
/// place where the first could have added a line break.
class Layout {
public:
  explicit Layout(const std::vector<Lexeme> &lexemes)
      : lexemes(lexemes), ends(lexemes.size()), breaksUpTo(lexemes.size()), indents(lexemes.size()),
        isBroken(lexemes.size()) {
    size_t end = 0, breaks = 0;
    for (size_t i = 0; i < lexemes.size(); ++i) {
      const Lexeme &lexeme = lexemes[i];
      Gap gap(lexeme.gap);
      bool hasBreak = gap.comments.empty() ? gap.breaks > 0 && !isJoined(i)
                                           : lexeme.gap.find('\n') != std::string_view::npos;
      breaksUpTo[i] = breaks += hasBreak || (i > 0 && lexemes[i - 1].mustBreak);
      for (const Gap::Comment &comment : gap.comments)
        end += 1 + characterCount(comment.text);
      ends[i] = end += (!lexeme.isTight || !gap.comments.empty()) + characterCount(lexeme.text);
    }
  }

  std::string write() {
    for (size_t i = 0; i < lexemes.size(); ++i) {
      writeGap(i);
      append(lexemes[i].text);
      indents[i] = lineIndent;
      if (lexemes[i].bracket == Bracket::Close)
        open.pop_back();
      else if (lexemes[i].bracket != Bracket::None)
        enter(i);
    }
    return std::move(text);
  }

private:
  /// Whether a line break before it is dropped, if no comment is in the way.
  bool isJoined(size_t i) const {
    return lexemes[i].clings || (i > 0 && lexemes[i - 1].closer == i);
  }

  bool hasBreakIn(size_t first, size_t last) const { return breaksUpTo[last] > breaksUpTo[first]; }

  /// The last token that must share a line with `last`.
  size_t tailOf(size_t last) const {
    for (;
         last + 1 < lexemes.size() && !hasBreakIn(last, last + 1) && !lexemes[last + 1].startsPart;
         ++last)
      if (lexemes[last + 1].bracket == Bracket::Close)
        break;
    return last;
  }

  void enter(size_t i) {
    const Lexeme &opener = lexemes[i];
    open.push_back(i);
    if (i < flatUntil || opener.closer == i + 1) {
      isBroken[i] = i >= flatUntil && hasBreakIn(i, i + 1);
      return;
    }
    bool isList = opener.bracket == Bracket::List;
    if (opener.firstOpener != i) {
      isBroken[i] = true;
    } else if (hasBreakIn(i, opener.lastCloser)) {
      isBroken[i] = !isList || hasBreakIn(i, i + 1);
    } else if (!opener.hugs) {
      bool fits = column + ends[tailOf(opener.lastCloser)] - ends[i] <= lineWidth;
      isBroken[i] = !fits && !(isList && ends[opener.closer] - ends[i] < shortestBrokenList);
      flatUntil = isBroken[i] ? flatUntil : opener.lastCloser;
    }
  }

  /// Whether the element that starts here fits on the line, or else spans lines anyway.
  bool elementFits(size_t i) const {
    size_t last = i;
    while (lexemes[last].text != "," && last + 1 < lexemes[open.back()].closer)
      last = lexemes[last].closer ? lexemes[last].closer : last + 1;
    return hasBreakIn(i, last) || column + ends[last] - ends[i - 1] <= lineWidth;
  }

  bool needsBreak(size_t i) const {
    const Lexeme &lexeme = lexemes[i];
    if (open.empty())
      return lexeme.startsPart;
    size_t opener = open.back();
    if (lexeme.bracket == Bracket::Close || i == opener + 1)
      return isBroken[opener];
    if (!lexeme.startsPart || i < flatUntil)
      return false;
    return lexemes[opener].bracket == Bracket::Brace ? bool(isBroken[opener]) : !elementFits(i);
  }

  void writeGap(size_t i) {
    const Lexeme &lexeme = lexemes[i];
    bool isClose = lexeme.bracket == Bracket::Close;
    size_t outer = open.empty() ? 0 : indents[lexemes[open.back()].owner];
    size_t inner = open.empty() ? 0 : outer + indentWidth;
    if (!lexeme.startsPart && !isClose && !lexeme.clings && (open.empty() || isBroken[open.back()]))
      inner += indentWidth;
    Gap gap(lexeme.gap);
    bool mayBeBlank = open.empty() || i > open.back() + 1;
    for (const auto &[breaks, comment] : gap.comments) {
      if (breaks > 0)
        startLine(inner, breaks > 1 && mayBeBlank);
      else if (column > 0)
        append(" ");
      append(comment);
      mayBeBlank = true;
    }
    bool isLast = i + 1 == lexemes.size();
    size_t breaks = isJoined(i) && gap.comments.empty() ? 0 : gap.breaks;
    bool followsOwnComment = !gap.comments.empty() && (gap.comments.back().breaks > 0 || i == 0);
    if (breaks > 0 || isLast || (needsBreak(i) && (!followsOwnComment || isClose)))
      startLine(isClose ? outer : inner, breaks > 1 && mayBeBlank && !isClose && !isLast);
    else if (column > 0 && (!lexeme.isTight || !gap.comments.empty()))
      append(" ");
  }

  void startLine(size_t indent, bool afterBlank) {
    if (!text.empty())
      text.append(afterBlank ? 2 : 1, '\n');
    text.append(column = lineIndent = indent, ' ');
  }

  void append(std::string_view part) {
    text += part;
    size_t lastBreak = part.rfind('\n');
    column = (lastBreak == std::string_view::npos ? column : 0) +
             characterCount(part.substr(lastBreak + 1));
  }

  const std::vector<Lexeme> &lexemes;
  /// For each token: where it would end if all were on one line, how many gaps up to it must hold a
  /// line break, and the indentation of its line.
  std::vector<size_t> ends, breaksUpTo, indents;
  /// For each opening bracket: whether it ends a line, and its closer starts one.
  std::vector<bool> isBroken;
  std::vector<size_t> open;
  /// The tokens before this one have been found to fit on the current line.
  size_t flatUntil = 0;
  std::string text;
  size_t column = 0, lineIndent = 0;
};

} // namespace

std::string layOut(const std::vector<Lexeme> &lexemes) { return Layout(lexemes).write(); }

} // namespace lutc::frontend
