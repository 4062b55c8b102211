#include "frontend/Syntax/Literals.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>

namespace lutc::frontend {

namespace {

/// Enough to write any allowed value in binary, and any double exactly.
constexpr unsigned mostDigits = 4096;

llvm::StringRef takeDigits(llvm::StringRef &text, unsigned base) {
  llvm::StringRef digits = text.take_while([&](char c) { return llvm::hexDigitValue(c) < base; });
  text = text.drop_front(digits.size());
  return digits;
}

unsigned takeBase(llvm::StringRef &text) {
  if (text.consume_front("0x"))
    return 16;
  if (text.consume_front("0o"))
    return 8;
  return text.consume_front("0b") ? 2 : 10;
}

/// Takes the `u8` of `12u8`, and gives the largest size of a literal of that type.
std::optional<BigInt> takeSuffix(llvm::StringRef &text) {
  constexpr unsigned sizeBits = 64, mostBits = 256;
  bool isSigned = text.starts_with("i");
  unsigned bits = sizeBits;
  if ((!isSigned && !text.starts_with("u")) ||
      (text.drop_front() != "size" && text.drop_front().getAsInteger(10, bits)) || bits < 1 ||
      bits > mostBits)
    return std::nullopt;
  text = {};
  // A '-' is no part of the literal, and `-128i8` is valid.
  return isSigned ? BigInt(BigInt(1) << (bits - 1)) : BigInt((BigInt(1) << bits) - 1);
}

/// Reads the escape after a backslash.
bool takeEscape(llvm::StringRef &text, std::string &bytes) {
  constexpr llvm::StringRef letters = "nrt0\\\"'", meanings("\n\r\t\0\\\"'", 7);
  unsigned code = 0;
  if (size_t found = letters.find(text.front()); found != llvm::StringRef::npos) {
    bytes += meanings[found];
    text = text.drop_front();
    return true;
  }
  if (text.consume_front("x")) {
    if (text.size() < 2 || text.take_front(2).getAsInteger(16, code))
      return false;
    bytes += static_cast<char>(code);
    text = text.drop_front(2);
    return true;
  }
  char buffer[UNI_MAX_UTF8_BYTES_PER_CODE_POINT], *end = buffer;
  if (!text.consume_front("u{") || takeDigits(text, 16).getAsInteger(16, code) ||
      !text.consume_front("}") || !llvm::ConvertCodePointToUTF8(code, end))
    return false;
  bytes.append(buffer, end);
  return true;
}

} // namespace

ast::Number readNumber(std::string_view text, Span span, Diagnostics &diagnostics) {
  std::string plain(text);
  std::erase(plain, '_');
  llvm::StringRef rest = plain;
  unsigned base = takeBase(rest);
  std::string digits = takeDigits(rest, base).str();
  llvm::StringRef fraction, exponent = "0";
  bool isDecimal = false, isSmall = false;
  if (base == 10 && rest.consume_front(".")) {
    isDecimal = true;
    fraction = takeDigits(rest, 10);
  }
  if (base == 10 && rest.consume_front_insensitive("e")) {
    isDecimal = true;
    isSmall = !rest.consume_front("+") && rest.consume_front("-");
    exponent = takeDigits(rest, 10);
  }
  std::optional<BigInt> largest = isDecimal ? std::nullopt : takeSuffix(rest);
  if (digits.empty() || exponent.empty() || !rest.empty()) {
    diagnostics.error(span, inQuotes(text) + " is not a number",
                      {rest.starts_with("f")
                           ? "there are no floats: a decimal is exact as it is"
                           : "numbers look like 42, 1_000, 0xFF, 0b101, 0.25 or 1e-3"});
    return {};
  }
  digits += fraction;
  unsigned size = 0;
  if (exponent.getAsInteger(10, size) || size > mostDigits || digits.size() > mostDigits) {
    diagnostics.error(span, pastLimit("this number", mostDigits, "digits"));
    return {};
  }
  int power = (isSmall ? -1 : 1) * static_cast<int>(size) - static_cast<int>(fraction.size());
  BigInt scale;
  mpz_ui_pow_ui(scale.get_mpz_t(), 10, std::abs(power));
  mpq_class value(BigInt(digits, base));
  if (largest && value > *largest)
    diagnostics.error(span, inQuotes(text) + " does not fit the type of its suffix",
                      {"leave the suffix out: a literal needs none"});
  if (power < 0)
    value /= scale;
  else if (power > 0)
    value *= scale;
  return {std::move(value), isDecimal};
}

std::string readString(std::string_view text, Span span, Diagnostics &diagnostics) {
  std::string bytes;
  llvm::StringRef rest = text.substr(1, text.size() - 2);
  while (!rest.empty()) {
    uint32_t offset = span.end - 1 - rest.size();
    char next = rest.front();
    rest = rest.drop_front();
    if (next != '\\') {
      bytes += next;
    } else if (!takeEscape(rest, bytes)) {
      diagnostics.error({offset, offset + 2}, "this escape is not valid",
                        {R"(the escapes are \n \r \t \0 \\ \" \' \x7F and \u{20AC})"});
      break;
    }
  }
  return bytes;
}

} // namespace lutc::frontend
