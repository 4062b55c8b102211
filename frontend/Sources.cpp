#include "frontend/Sources.h"

#include <llvm/Support/ConvertUTF.h>

#include <algorithm>
#include <filesystem>

namespace lutc::frontend {

const SourceFile &Sources::add(std::string name, std::string text) {
  if (text.starts_with(byteOrderMark))
    text.erase(0, byteOrderMark.size());
  // The gap of one byte gives the end of each file an offset of its own.
  uint32_t base = files.empty() ? 0 : files.back().base + files.back().text.size() + 1;
  SourceFile &file = files.emplace_back(SourceFile{std::move(name), std::move(text), base, {0}});
  for (size_t i = 0; i < file.text.size(); ++i)
    if (file.text[i] == '\n')
      file.lineStarts.push_back(i + 1);
  return file;
}

const SourceFile &Sources::fileOf(Span span) const {
  return *std::prev(std::ranges::upper_bound(files, span.begin, {}, &SourceFile::base));
}

Position Sources::positionOf(Span span) const {
  const SourceFile &file = fileOf(span);
  uint32_t offset = span.begin - file.base;
  auto next = std::ranges::upper_bound(file.lineStarts, offset);
  uint32_t start = *std::prev(next);
  size_t end = next == file.lineStarts.end() ? file.text.size() : *next - 1;
  std::string_view line = std::string_view(file.text).substr(start, end - start);
  if (line.ends_with('\r'))
    line.remove_suffix(1);
  return {&file, static_cast<unsigned>(next - file.lineStarts.begin()), line, offset - start};
}

std::string Sources::placeOf(Span span) const {
  Position position = positionOf(span);
  std::string_view before = position.lineText.substr(0, position.bytesBefore);
  size_t column = 1 + characterCount(before);
  return position.file->name + ':' + std::to_string(position.line) + ':' + std::to_string(column);
}

std::string Sources::excerpt(Span span, size_t longest) const {
  std::string result;
  for (char c : textOf(span)) {
    if (result.size() >= longest && !continuesCharacter(c))
      return result + "...";
    if (static_cast<unsigned char>(c) > ' ')
      result += c;
    else if (!result.ends_with(' '))
      result += ' ';
  }
  return result;
}

std::string Sources::resolvePath(Span span, const std::string &path) const {
  return (std::filesystem::path(fileOf(span).name).parent_path() / path).string();
}

unsigned characterLength(std::string_view text) {
  const auto *begin = reinterpret_cast<const llvm::UTF8 *>(text.data());
  return text.empty() ? 0 : llvm::getUTF8SequenceSize(begin, begin + text.size());
}

} // namespace lutc::frontend
