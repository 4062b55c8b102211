#include "frontend/Format/Format.h"

#include "frontend/Format/Gap.h"
#include "frontend/Format/Layout.h"
#include "frontend/Session.h"
#include "frontend/Syntax/Reader.h"

#include <llvm/ADT/StringExtras.h>

namespace lutc {

using namespace frontend;

static std::string withLineEnds(llvm::StringRef text, llvm::StringRef lineEnd) {
  std::string result;
  for (size_t end; (end = text.find('\n')) != llvm::StringRef::npos;
       text = text.drop_front(end + 1))
    result.append(text.take_front(end).rtrim('\r')).append(lineEnd);
  return result.append(text);
}

static bool haveSameContent(const Lexeme &a, const Lexeme &b) {
  return a.text == b.text && std::ranges::equal(Gap(a.gap).comments, Gap(b.gap).comments, {},
                                                &Gap::Comment::text, &Gap::Comment::text);
}

std::optional<std::string> formatSource(const std::string &name, const std::string &text,
                                        llvm::raw_ostream &out) {
  Sources sources;
  Diagnostics diagnostics(sources, out);
  auto read = [&](std::string source) -> std::optional<std::vector<Lexeme>> {
    SourceLimits limits;
    ast::Program program;
    uint64_t tokens = 0;
    try {
      const SourceFile &file = sources.add(name, std::move(source));
      checkText(file, 0, diagnostics, limits);
      return readLexemes(file, {diagnostics, limits, program, tokens});
    } catch (const Stop &) {
      return std::nullopt;
    }
  };

  std::optional<std::string> result;
  withLargeStack([&] {
    // Text past the limit may have been cut short, and must not get under it by losing its CRs.
    bool isTooLong = text.size() > SourceLimits().sourceBytes;
    std::optional<std::vector<Lexeme>> before = read(isTooLong ? text : withLineEnds(text, "\n"));
    if (!before)
      return;
    size_t firstEnd = text.find('\n');
    bool hasCrLf = firstEnd != std::string::npos && firstEnd > 0 && text[firstEnd - 1] == '\r';
    std::string formatted = layOut(*before);
    std::string whole = (text.starts_with(byteOrderMark) ? std::string(byteOrderMark) : "") +
                        withLineEnds(formatted, hasCrLf ? "\r\n" : "\n");
    if (whole.size() > SourceLimits().sourceBytes) {
      diagnostics.error(
          {}, pastLimit("once formatted, the source", SourceLimits().sourceBytes, "bytes"),
          {"keep large tables in a data file, and read them with 'load'"});
      return;
    }
    std::optional<std::vector<Lexeme>> after = whole == text ? before : read(std::move(formatted));
    if (after && std::ranges::equal(*before, *after, haveSameContent))
      result = std::move(whole);
    else
      diagnostics.error(
          {}, "internal error: formatting would change this program, so it stays as it is");
  });
  return result;
}

} // namespace lutc
