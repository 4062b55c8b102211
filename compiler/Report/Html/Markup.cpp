#include "compiler/Report/Html/Markup.h"

#include <llvm/Support/ConvertUTF.h>

namespace lutc::html {

static bool isShown(llvm::UTF32 c) {
  bool isControl = (c < ' ' && c != '\t' && c != '\n') || (c >= 0x7F && c < 0xA0);
  bool reorders = (c >= 0x202A && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
  return !isControl && !reorders;
}

std::string escape(std::string_view text) {
  std::string escaped;
  const auto *next = reinterpret_cast<const llvm::UTF8 *>(text.data());
  for (const llvm::UTF8 *end = next + text.size(); next < end;) {
    const llvm::UTF8 *start = next;
    llvm::UTF32 c = 0;
    if (llvm::convertUTF8Sequence(&next, end, &c, llvm::strictConversion) != llvm::conversionOK) {
      next = start + 1;
      c = 0;
    }
    if (!isShown(c))
      escaped += "\uFFFD";
    else if (c == '&' || c == '<' || c == '>' || c == '"' || c == '\'')
      escaped += "&#" + std::to_string(c) + ";";
    else
      escaped.append(start, next);
  }
  return escaped;
}

std::string counted(size_t count, std::string_view noun) {
  return llvm::formatv("{0:N} {1}{2}", count, noun, count == 1 ? "" : "s");
}

std::string percent(double share) {
  return share > 0 && share < 0.005 ? "<1%" : llvm::formatv("{0:f0}%", 100 * share).str();
}

Markup typeset(std::string_view text) {
  Markup set;
  for (llvm::StringRef rest = text; !rest.empty();) {
    if (rest.consume_front("2^")) {
      std::string_view sign = rest.consume_front("-") ? "−" : "";
      llvm::StringRef power = rest.substr(0, rest.find_first_not_of("0123456789.")).rtrim('.');
      set.add("2<sup>{0}{1}</sup>", sign, power);
      rest = rest.drop_front(power.size());
    } else if (rest.consume_front("d_g")) {
      set.add("d<sub>g</sub>");
    } else if (rest.consume_front("->")) {
      set.add("→");
    } else if (rest.consume_front("sigma")) {
      set.add("σ");
    } else {
      // Each of the above starts with an ASCII character, so this splits no other.
      llvm::StringRef plain = rest.substr(0, rest.find_first_of("2d-s", 1));
      set.add("{0}", plain);
      rest = rest.drop_front(plain.size());
    }
  }
  return set;
}

} // namespace lutc::html
