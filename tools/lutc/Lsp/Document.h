// A file's text, with places in it as the protocol counts them: in lines and UTF-16 units.
#pragma once

#include "frontend/Session.h"
#include "tools/lutc/Lsp/Protocol.h"

namespace lutc::lsp {

class Text {
public:
  explicit Text(std::string bytes = "");

  const std::string &bytes() const { return text; }
  /// A place past the end of its line, or of the text, means that end.
  size_t offsetOf(protocol::Position position) const;
  protocol::Position positionOf(size_t offset) const;
  protocol::Range rangeOf(size_t begin, size_t end) const {
    return {positionOf(begin), positionOf(end)};
  }

private:
  std::string text;
  std::vector<size_t> lineStarts;
};

/// A file that is open in the editor.
struct Document {
  protocol::URIForFile uri;
  int64_t version = 0;
  Text text;
  /// The last check that ran to its end, and whether it is of the present text.
  std::shared_ptr<frontend::Session> checked;
  bool isCurrent = false;
  /// The last check that found any items, for when a bracket is open and none can be read.
  std::shared_ptr<frontend::Session> lastParsed;
};

/// The open documents, by their paths.
class Documents : public std::map<std::string, Document> {
public:
  /// Parses `text` in the place of the document's, which it differs from by a patch at most.
  std::shared_ptr<frontend::Session> read(const Document &document, const std::string &text) const;
  /// Checks it as well. Null if that was cancelled.
  std::shared_ptr<frontend::Session> check(const Document &document, const std::string &text,
                                           std::optional<frontend::Span> focus = {}) const;

  std::atomic<bool> isCancelled = false;

private:
  /// The session's sources see the editor's text for every open file.
  std::shared_ptr<frontend::Session> newSession() const;

  mutable frontend::MathMemo mathMemo;
};

/// For a span of a session that read `document` first. Nothing for a place in no file.
std::optional<protocol::Location> locate(const frontend::Session &session, const Document &document,
                                         frontend::Span span);

} // namespace lutc::lsp
