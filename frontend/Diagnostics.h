// Prints errors and warnings with the line that they are about.
#pragma once

#include "frontend/Sources.h"

#include <optional>
#include <set>

namespace llvm {
class raw_ostream;
} // namespace llvm

namespace lutc::frontend {

/// Text to put in the place of a span, which an editor can offer.
struct Fix {
  std::string title;
  Span span;
  std::string text;
};

struct Note {
  Note(std::string text, std::optional<Span> span = {}) : text(std::move(text)), span(span) {}
  Note(const char *text, std::optional<Span> span = {}) : text(text), span(span) {}

  Note withFix(std::string title, Span place, std::string replacement) && {
    fixes.push_back({std::move(title), place, std::move(replacement)});
    return std::move(*this);
  }

  /// An empty note is left out.
  std::string text;
  std::optional<Span> span;
  /// The remedies that it describes.
  std::vector<Fix> fixes;
};

using Notes = std::vector<Note>;

struct Diagnostic {
  bool isError;
  Span span;
  std::string message;
  Notes notes;
};

/// Thrown after an error has been printed, to give up on the whole program.
struct Stop {};

class Diagnostics {
public:
  Diagnostics(const Sources &sources, llvm::raw_ostream &out) : sources(sources), out(out) {}

  /// Prints only the first error at each span, so that loops and calls do not repeat one. Throws
  /// `Stop` once there are too many to read.
  void error(Span span, const std::string &message, const Notes &notes = {});
  [[noreturn]] void stop(Span span, const std::string &message, const Notes &notes = {}) {
    error(span, message, notes);
    throw Stop();
  }
  void warning(Span span, const std::string &message, const Notes &notes = {});
  bool hasErrors() const { return !errors.empty(); }
  size_t errorCount() const { return errors.size(); }
  /// All that has been printed.
  const std::vector<Diagnostic> &all() const { return printed; }

  /// While this is set, an error is given as a warning.
  bool makesWarnings = false;

private:
  void print(Span span, std::string_view severity, const std::string &message, const Notes &notes);
  void printHeading(Span span, std::string_view severity, const std::string &message);
  void printLine(Span span);

  const Sources &sources;
  llvm::raw_ostream &out;
  std::set<std::pair<uint32_t, uint32_t>> errors, warnings;
  std::vector<Diagnostic> printed;
};

std::string inQuotes(std::string_view text);

/// "`subject` exceeds the limit of 1,024 `unit`".
std::string pastLimit(const std::string &subject, uint64_t limit, const std::string &unit);

/// "did you mean ...?" for the candidate nearest to `name`, or an empty note if none is near.
Note suggestName(std::string_view name, Span span, const std::vector<std::string_view> &candidates);

} // namespace lutc::frontend
