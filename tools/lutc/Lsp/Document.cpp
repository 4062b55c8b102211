#include "tools/lutc/Lsp/Document.h"

#include "frontend/Syntax/Reader.h"

namespace lutc::lsp {

using frontend::Session;

static int unitsOf(char byte) {
  return frontend::continuesCharacter(byte) ? 0 : static_cast<unsigned char>(byte) >= 0xF0 ? 2 : 1;
}

Text::Text(std::string bytes) : text(std::move(bytes)), lineStarts{0} {
  for (size_t i = 0; i < text.size(); ++i)
    if (text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n'))
      lineStarts.push_back(i + 1);
}

size_t Text::offsetOf(protocol::Position position) const {
  if (position.line >= std::ssize(lineStarts))
    return text.size();
  size_t offset = lineStarts[std::max(position.line, 0)];
  for (int units = 0; offset < text.size() && text[offset] != '\n' && text[offset] != '\r';
       ++offset)
    if (units += unitsOf(text[offset]); units > position.character)
      break;
  return offset;
}

protocol::Position Text::positionOf(size_t offset) const {
  offset = std::min(offset, text.size());
  auto start = std::prev(std::ranges::upper_bound(lineStarts, offset));
  int units = 0;
  for (size_t i = *start; i < offset; ++i)
    units += unitsOf(text[i]);
  return {int(start - lineStarts.begin()), units};
}

/// The front end drops a byte-order mark, which would move every offset.
static std::string withoutMark(std::string text) {
  if (text.starts_with(frontend::byteOrderMark))
    text.replace(0, frontend::byteOrderMark.size(), frontend::byteOrderMark.size(), ' ');
  return text;
}

std::shared_ptr<Session> Documents::newSession() const {
  auto session = std::make_shared<Session>(llvm::nulls(), SourceLimits());
  session->isCancelled = &isCancelled;
  for (const auto &[path, document] : *this)
    session->sources.unsaved[frontend::identityOf(path)] = document.text.bytes();
  return session;
}

std::shared_ptr<Session> Documents::read(const Document &document, const std::string &text) const {
  std::shared_ptr<Session> session = newSession();
  session->read(document.uri.file().str(), withoutMark(text));
  return session;
}

std::shared_ptr<Session> Documents::check(const Document &document, const std::string &text,
                                          std::optional<frontend::Span> focus) const {
  std::shared_ptr<Session> session = newSession();
  session->focus = focus;
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  session->run(context, document.uri.file().str(), withoutMark(text),
               {.triesUncalled = true, .mathMemo = &mathMemo});
  return isCancelled ? nullptr : session;
}

std::optional<protocol::Location> locate(const Session &session, const Document &document,
                                         frontend::Span span) {
  const frontend::SourceFile &file = session.sources.fileOf(span);
  if (file.base == 0)
    return protocol::Location(document.uri, document.text.rangeOf(span.begin, span.end));
  llvm::Expected<protocol::URIForFile> uri =
      protocol::URIForFile::fromFile(std::filesystem::path(file.name).lexically_normal().string());
  if (!uri) {
    llvm::consumeError(uri.takeError());
    return std::nullopt;
  }
  return protocol::Location(*uri,
                            Text(file.text).rangeOf(span.begin - file.base, span.end - file.base));
}

} // namespace lutc::lsp
