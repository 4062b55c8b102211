#include "runtime/io/Text.h"

#include "runtime/base/Error.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

namespace lutc {
namespace {

using namespace std::string_view_literals;

constexpr size_t maxFileBytes = size_t(512) << 20;
constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";
constexpr std::array wideSpaces{"\u00A0"sv, "\u202F"sv, "\u2009"sv, "\u200B"sv, "\u3000"sv};

bool isSpace(char c) { return c == ' ' || c == '\t' || c == '\n' || c == '\r'; }

/// Decodes UTF-16 or UTF-32, in units of `width` bytes.
std::string decodeWide(std::string_view bytes, size_t width, bool isBigEndian,
                       const std::string &name) {
  auto fail = [&] {
    return Error(name + " is not valid UTF-" + std::to_string(8 * width) + "; save it as UTF-8");
  };
  auto next = [&] {
    if (bytes.size() < width)
      throw fail();
    char32_t unit = 0;
    for (size_t i = 0; i < width; ++i)
      unit = unit << 8 | static_cast<unsigned char>(bytes[isBigEndian ? i : width - 1 - i]);
    bytes.remove_prefix(width);
    return unit;
  };
  std::string text;
  while (!bytes.empty()) {
    char32_t code = next();
    if (code >> 10 == 0xD800 >> 10) {
      char32_t low = next();
      if (low >> 10 != 0xDC00 >> 10)
        throw fail();
      code = 0x10000 + ((code & 0x3FF) << 10) + (low & 0x3FF);
    } else if (code > 0x10FFFF || code >> 10 == 0xDC00 >> 10) {
      throw fail();
    }
    appendUtf8(text, code);
  }
  return text;
}

std::string toUtf8(std::string bytes, const std::string &name) {
  if (bytes.starts_with("\xFF\xFE\0\0"sv) || bytes.starts_with("\0\0\xFE\xFF"sv))
    return decodeWide(bytes, 4, bytes[0] == 0, name);
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF"))
    return decodeWide(bytes, 2, bytes[0] == '\xFE', name);
  // UTF-16 with no mark shows itself by a zero in every other byte.
  if (bytes.size() >= 4 && !bytes[0] == !bytes[2] && !bytes[1] == !bytes[3] &&
      !bytes[0] != !bytes[1])
    return decodeWide(bytes, 2, bytes[0] == 0, name);
  return bytes;
}

/// Blanks the lines of backticks around text that was pasted from Markdown.
void removeFence(std::string &text) {
  std::string_view body = trim(text);
  if (!body.starts_with("```") || !body.ends_with("\n```"))
    return;
  size_t start = body.data() - text.data(), fenceLength = body.find('\n');
  text.erase(start + body.size() - 3);
  text.erase(start, fenceLength);
}

} // namespace

std::string readBytes(const std::string &path) {
  auto fail = [&] { return Error("cannot read " + path + ": " + std::strerror(errno)); };
  std::unique_ptr<FILE, int (*)(FILE *)> owned(nullptr, std::fclose);
  if (path != "-")
    owned.reset(std::fopen(path.c_str(), "rb"));
  FILE *file = path == "-" ? stdin : owned.get();
  if (!file)
    throw fail();
  std::string bytes;
  std::array<char, 1 << 16> buffer;
  while (size_t count = std::fread(buffer.data(), 1, buffer.size(), file)) {
    if (bytes.size() + count > maxFileBytes)
      throw Error(path + " is larger than the limit of " + std::to_string(maxFileBytes >> 20) +
                  " MiB; split it");
    bytes.append(buffer.data(), count);
  }
  if (std::ferror(file))
    throw fail();
  return bytes;
}

std::string decodeText(std::string bytes, const std::string &name) {
  if (bytes.starts_with("PK\x03\x04") || bytes.starts_with("\xD0\xCF\x11\xE0"))
    throw Error(name + " is a workbook or an archive; save the sheet as CSV");
  std::string text = toUtf8(std::move(bytes), name);
  if (text.find('\0') != std::string::npos)
    throw Error(name + " is not a text file: it holds a zero byte");
  // Some DOS tools end a file with Ctrl-Z.
  if (text.ends_with('\x1A'))
    text.pop_back();
  size_t kept = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    // Files that were joined end to end have a mark at the start of each part.
    if ((kept == 0 || text[kept - 1] == '\n') &&
        std::string_view(text).substr(i).starts_with(byteOrderMark))
      i += byteOrderMark.size() - 1;
    else if (text[i] != '\r')
      text[kept++] = text[i];
    else if (text[i + 1] != '\n')
      text[kept++] = '\n';
  }
  text.resize(kept);
  removeFence(text);
  return text;
}

bool isUtf8(std::string_view text) {
  for (size_t i = 0; i < text.size();) {
    auto lead = static_cast<unsigned char>(text[i++]);
    if (lead < 0x80)
      continue;
    if (lead < 0xC2 || lead > 0xF4)
      return false;
    for (int rest = 1 + (lead >= 0xE0) + (lead >= 0xF0); rest > 0; --rest, ++i)
      if (i == text.size() || (text[i] & 0xC0) != 0x80)
        return false;
  }
  return true;
}

void appendUtf8(std::string &text, char32_t code) {
  int rest = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  constexpr std::array<char32_t, 4> leads{0, 0xC0, 0xE0, 0xF0};
  text += char(leads[rest] | code >> 6 * rest);
  while (rest-- > 0)
    text += char(0x80 | (code >> 6 * rest & 0x3F));
}

std::string_view trimFront(std::string_view text) {
  for (size_t before = 0; before != text.size() && !text.empty();) {
    before = text.size();
    if (isSpace(text.front()))
      text.remove_prefix(1);
    else if (text.front() & 0x80)
      for (std::string_view space : wideSpaces)
        if (text.starts_with(space))
          text.remove_prefix(space.size());
  }
  return text;
}

std::string_view trim(std::string_view text) {
  text = trimFront(text);
  for (size_t before = 0; before != text.size() && !text.empty();) {
    before = text.size();
    if (isSpace(text.back()))
      text.remove_suffix(1);
    else if (text.back() & 0x80)
      for (std::string_view space : wideSpaces)
        if (text.ends_with(space))
          text.remove_suffix(space.size());
  }
  return text;
}

std::string lowerCase(std::string_view text) {
  std::string lower(text);
  for (char &c : lower)
    if ('A' <= c && c <= 'Z')
      c += 'a' - 'A';
  return lower;
}

std::string quote(std::string_view text) {
  size_t length = std::min<size_t>(text.size(), 90);
  while (length > 0 && length < text.size() && (text[length] & 0xC0) == 0x80)
    --length;
  std::string shown(text.substr(0, length));
  bool isReadable = isUtf8(shown);
  for (char &c : shown)
    if (c & 0x80 ? !isReadable : c < ' ' || c == 0x7F)
      c = isSpace(c) ? ' ' : '?';
  return "'" + shown + (length < text.size() ? "...'" : "'");
}

std::string countOf(size_t count, const std::string &noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

} // namespace lutc
