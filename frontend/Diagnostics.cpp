#include "frontend/Diagnostics.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Format.h>
#include <llvm/Support/Locale.h>
#include <llvm/Support/raw_ostream.h>

#include <algorithm>

namespace lutc::frontend {

namespace {

constexpr size_t mostMessages = 50;

/// Text that is safe to send to a terminal, and the columns that it takes there.
struct Printable {
  std::string text;
  size_t width = 0;
};

Printable printable(std::string_view text) {
  Printable result;
  while (!text.empty()) {
    unsigned length = characterLength(text);
    std::string_view character = text.substr(0, std::max(length, 1U));
    text.remove_prefix(character.size());
    int width = length ? llvm::sys::locale::columnWidth(character) : -1;
    if (width < 0) {
      character = character == "\t" ? "    " : "?";
      width = character.size();
    }
    result.text += character;
    result.width += width;
  }
  return result;
}

} // namespace

void Diagnostics::error(Span span, const std::string &message, const Notes &notes) {
  if (makesWarnings && !errors.contains({span.begin, span.end}))
    return warning(span, message, notes);
  if (!errors.emplace(span.begin, span.end).second)
    return;
  print(span, "error", message, notes);
  if (errors.size() == mostMessages) {
    out << "note: stopping after " << mostMessages << " errors\n";
    throw Stop();
  }
}

void Diagnostics::warning(Span span, const std::string &message, const Notes &notes) {
  if (warnings.size() < mostMessages && warnings.emplace(span.begin, span.end).second)
    print(span, "warning", message, notes);
}

void Diagnostics::print(Span span, std::string_view severity, const std::string &message,
                        const Notes &notes) {
  printed.push_back({severity == "error", span, message, notes});
  printHeading(span, severity, message);
  printLine(span);
  for (const Note &note : notes) {
    if (note.span)
      printHeading(*note.span, "note", note.text);
    else if (!note.text.empty())
      out << "note: " << printable(note.text).text << '\n';
  }
}

void Diagnostics::printHeading(Span span, std::string_view severity, const std::string &message) {
  out << sources.placeOf(span) << ": " << severity << ": " << printable(message).text << '\n';
}

void Diagnostics::printLine(Span span) {
  constexpr size_t longestLine = 160, lead = 60;
  Position position = sources.positionOf(span);
  std::string_view line = position.lineText;
  size_t caret = std::min<size_t>(position.bytesBefore, line.size());
  size_t first = line.size() > longestLine && caret > lead ? caret - lead : 0;
  size_t last = std::min(line.size(), first + longestLine);
  size_t markEnd = std::min<size_t>(last, caret + span.end - span.begin);

  std::string opening = first > 0 ? "..." : "";
  out << llvm::format_decimal(position.line, 5) << " | " << opening
      << printable(line.substr(first, last - first)).text << (last < line.size() ? "..." : "")
      << '\n';
  out.indent(std::max<size_t>(5, std::to_string(position.line).size())) << " | ";
  out.indent(opening.size() + printable(line.substr(first, caret - first)).width);
  size_t width = printable(line.substr(caret, markEnd - caret)).width;
  out << '^' << std::string(width ? width - 1 : 0, '~') << '\n';
}

std::string inQuotes(std::string_view text) {
  constexpr size_t longest = 200;
  return "'" + std::string(text.substr(0, longest)) + (text.size() > longest ? "...'" : "'");
}

std::string pastLimit(const std::string &subject, uint64_t limit, const std::string &unit) {
  std::string digits = std::to_string(limit);
  for (size_t end = digits.size(); end > 3; end -= 3)
    digits.insert(end - 3, ",");
  return subject + " exceeds the limit of " + digits + " " + unit;
}

Note suggestName(std::string_view name, Span span,
                 const std::vector<std::string_view> &candidates) {
  constexpr size_t longestName = 64;
  if (name.size() > longestName)
    return "";
  // Two swapped letters count as two edits, which even a name of four letters should be allowed.
  unsigned nearest = name.size() < 4 ? name.size() / 2 : std::max<size_t>(2, name.size() / 3);
  std::optional<std::string_view> best;
  for (std::string_view candidate : candidates) {
    if (candidate.size() > 2 * longestName)
      continue;
    unsigned distance = llvm::StringRef(name).edit_distance_insensitive(candidate, true, nearest);
    if (distance < nearest || (distance == nearest && !best)) {
      best = candidate;
      nearest = distance;
    }
  }
  if (!best)
    return "";
  return Note("did you mean " + inQuotes(*best) + "?")
      .withFix("Write " + inQuotes(*best), span, std::string(*best));
}

} // namespace lutc::frontend
