#include "runtime/io/data/Text.h"

#include "runtime/base/Error.h"

#include <boost/algorithm/string/case_conv.hpp>

namespace lutc {

static void checkHeldSize(const std::string &text, const std::string &subject) {
  if (text.size() > size_t(512) << 20)
    throw Error(subject + " is larger than the limit of 512 MiB");
}

void TextStream::decodeBlock() {
  std::string bytes = source(blocks++);
  hasEnded = bytes.size() < blockBytes;
  if (!decoder)
    decoder = decoderFor(bytes);
  std::u16string units = decoder(bytes, hasEnded), text;
  if (units.find(u'\0') != units.npos)
    throw Error(
        "this is not a text file: it holds a zero byte; if it is a workbook, save the sheet "
        "as CSV, and if it is text, save it as UTF-8");
  for (char16_t unit : units) {
    // Files that were joined end to end have a byte-order mark before each part, and Ctrl-Z after.
    bool isSeam = (previous == '\n' || previous == '\r') && (unit == 0xFEFF || unit == 0x1A);
    if (!isSeam && (std::exchange(previous, unit) != '\r' || unit != '\n'))
      text += unit == '\r' ? u'\n' : unit;
  }
  window += toUtf8(text);
  if (blocks == 1 && trim(window).starts_with("```"))
    throw Error("this starts with a Markdown fence; delete the lines of backticks");
}

std::string_view TextStream::ahead(size_t count) {
  while (window.size() - skipped < count && !hasEnded) {
    window.erase(0, std::exchange(skipped, 0));
    checkHeldSize(window, "a part of the text");
    decodeBlock();
  }
  return std::string_view(window).substr(skipped);
}

void TextStream::skip(size_t count) {
  for (char c : ahead(count).substr(0, count)) {
    ++skipped;
    line += c == '\n';
    lastLine = uint8_t(c) > ' ' ? line : lastLine;
  }
}

std::string TextStream::takeLine() {
  std::string taken;
  for (; !ahead().empty() && ahead().front() != '\n'; skip(1))
    taken += ahead().front();
  return taken;
}

std::string readBytes(const std::string &path) {
  ByteSource source = openBytes(path);
  std::string bytes;
  for (size_t i = 0; bytes.size() == i * blockBytes; ++i)
    checkHeldSize(bytes.append(source(i)), path);
  return bytes;
}

std::string decodeText(std::string bytes, const std::string &name) {
  try {
    return std::string(TextStream(bytesInMemory(std::move(bytes))).ahead(SIZE_MAX));
  } catch (const Error &error) {
    throw Error(name + ": " + error.what());
  }
}

void requireIntact(std::string_view text) {
  if (mendUtf8(text).find("\uFFFD") != text.npos)
    throw Error(quote(text) + " is not UTF-8 text; save the file as UTF-8");
}

std::string_view trim(std::string_view text) {
  for (size_t before = 0; std::exchange(before, text.size()) != text.size();)
    for (std::string_view space :
         {" ", "\t", "\n", "\r", "\u00A0", "\u202F", "\u2009", "\u200B", "\u3000"}) {
      text.remove_prefix(text.starts_with(space) ? space.size() : 0);
      text.remove_suffix(text.ends_with(space) ? space.size() : 0);
    }
  return text;
}

std::string lowerCase(std::string_view text) {
  return boost::to_lower_copy(std::string(text), std::locale::classic());
}

std::string quote(std::string_view text) {
  size_t length = std::min<size_t>(text.size(), 90);
  while (length > 0 && length < text.size() && (text[length] & 0xC0) == 0x80)
    --length;
  std::string shown = mendUtf8(text.substr(0, length));
  for (char &c : shown)
    if (uint8_t(c) < ' ' || c == 0x7F)
      c = c == '\t' || c == '\n' || c == '\r' ? ' ' : '?';
  return "'" + shown + (length < text.size() ? "...'" : "'");
}

std::string countOf(size_t count, const std::string &noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

} // namespace lutc
