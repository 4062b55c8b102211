// `lutc lsp`. The main thread reads messages and posts them to the worker, which alone touches the
// documents.
#include "frontend/Format/Format.h"
#include "frontend/Syntax/Reader.h"
#include "tools/lutc/Commands.h"
#include "tools/lutc/Lsp/Problems.h"
#include "tools/lutc/Lsp/Symbols.h"
#include "tools/lutc/Lsp/Times.h"
#include "tools/lutc/Lsp/Worker.h"

namespace lutc {
namespace lsp {
namespace {

using llvm::json::Array;
using llvm::json::Object;
using Reply = protocol::Callback<Json>;

class Server {
public:
  explicit Server(protocol::MessageHandler &handler)
      : publish(handler.outgoingNotification<protocol::PublishDiagnosticsParams>(
            "textDocument/publishDiagnostics")),
        tell(handler.outgoingNotification<Json>("window/showMessage")),
        refreshHints(handler.outgoingRequest<Json, RawParams>(
            "workspace/inlayHint/refresh", [](const Json &, llvm::Expected<RawParams> reply) {
              llvm::consumeError(reply.takeError());
            })) {
    handler.method("initialize", this, &Server::initialize);
    handler.method("shutdown", this, &Server::shutDown);
    handler.notification("textDocument/didOpen", this, &Server::open);
    handler.notification("textDocument/didChange", this, &Server::change);
    handler.notification("textDocument/didSave", this, &Server::save);
    handler.notification("textDocument/didClose", this, &Server::close);
    handler.method("textDocument/hover", this, &Server::atPosition<hoverAt>);
    handler.method("textDocument/definition", this, &Server::atPosition<definitionsAt>);
    handler.method("textDocument/completion", this, &Server::atPosition<completionsAt>);
    handler.method("textDocument/codeAction", this, &Server::quickFixes);
    handler.method("textDocument/formatting", this, &Server::format);
    handler.method("textDocument/inlayHint", this, &Server::hints);
  }

  ~Server() {
    worker.finish();
    planning.reset();
  }

  /// Whether the editor has said that it is about to end the server.
  bool isShutDown = false;

private:
  void initialize(const RawParams &params, Reply reply) {
    const Object *part = &params.fields;
    for (const char *key : {"capabilities", "workspace", "inlayHint"})
      part = part ? part->getObject(key) : nullptr;
    canRefreshHints = part && part->getBoolean("refreshSupport").value_or(false);
    reply(Object{
        {"serverInfo", Object{{"name", "lutc"}}},
        {"capabilities",
         Object{{"textDocumentSync", Object{{"openClose", true},
                                            {"change", int(protocol::TextDocumentSyncKind::Full)},
                                            {"save", true}}},
                {"hoverProvider", true},
                {"definitionProvider", true},
                {"completionProvider", Object{{"triggerCharacters", Array{".", ":"}}}},
                {"codeActionProvider", Object{{"codeActionKinds", Array{"quickfix"}}}},
                {"documentFormattingProvider", true},
                {"inlayHintProvider", true}}}});
  }

  void shutDown(const protocol::NoParams &, Reply reply) {
    isShutDown = true;
    worker.post([this, reply = std::move(reply)]() mutable {
      endPlanning();
      while (checkNext())
        continue;
      reply(nullptr);
    });
  }

  /// Work on the old text stops at once, and none starts until every edit has been made.
  void postEdit(const protocol::URIForFile &uri, Worker::Task edit) {
    std::lock_guard lock(editMutex);
    ++waitingEdits;
    documents.isCancelled = true;
    worker.post([this, path = uri.file().str(), edit = std::move(edit)]() mutable {
      edit();
      forgetResultsOf(path);
      std::lock_guard inner(editMutex);
      documents.isCancelled = --waitingEdits > 0;
    });
  }

  void forgetResultsOf(const std::string &path) {
    std::string identity = frontend::identityOf(path);
    lastEdited = path;
    for (auto &[other, document] : documents)
      document.isCurrent &=
          other != path && document.checked && !document.checked->program.lacksFile &&
          llvm::none_of(document.checked->sources.all(), [&](const frontend::SourceFile &file) {
            return frontend::identityOf(file.name) == identity;
          });
  }

  /// Times go by lines, which an edit may move.
  void forgetTimesOf(const protocol::URIForFile &uri) {
    bool hadHints = times.hints.erase(frontend::identityOf(uri.file().str()));
    endPlanning();
    if (hadHints)
      announceHints();
  }

  void open(const protocol::DidOpenTextDocumentParams &params) {
    postEdit(params.textDocument.uri, [this, item = params.textDocument] {
      documents[item.uri.file().str()] = {item.uri, item.version, Text(item.text)};
    });
  }

  void change(const protocol::DidChangeTextDocumentParams &params) {
    postEdit(params.textDocument.uri, [this, params] {
      Document *document = find(params.textDocument.uri);
      if (!document)
        return;
      document->version = params.textDocument.version;
      for (const protocol::TextDocumentContentChangeEvent &event : params.contentChanges) {
        std::string text = document->text.bytes();
        size_t begin = event.range ? document->text.offsetOf(event.range->start) : 0;
        size_t end = event.range ? document->text.offsetOf(event.range->end) : text.size();
        document->text = Text(text.replace(begin, std::max(begin, end) - begin, event.text));
      }
      forgetTimesOf(document->uri);
    });
  }

  void close(const DocumentParams &params) {
    postEdit(params.textDocument.uri, [this, uri = params.textDocument.uri] {
      if (Document *document = find(uri))
        publish({uri, document->version});
      documents.erase(uri.file().str());
      forgetTimesOf(uri);
    });
  }

  void save(const DocumentParams &params) {
    worker.post([this, uri = params.textDocument.uri] {
      Document *document = find(uri);
      if (!document)
        return;
      // A data file may have changed on the disk.
      document->isCurrent = false;
      planning.reset();
      planning.emplace(uri.file().str(), document->text.bytes(),
                       [this, number = ++plans](Times found) {
                         worker.post([this, number, found = std::move(found)]() mutable {
                           if (number == plans && planning)
                             takeTimes(std::move(found));
                         });
                       });
    });
  }

  void takeTimes(Times found) {
    if (!found.fault.empty())
      tell(Object{{"type", 2}, {"message", asUtf8("lutc predicts no times: " + found.fault)}});
    for (auto &[path, lines] : found.hints)
      times.hints[path] = std::move(lines);
    endPlanning();
    announceHints();
  }

  void endPlanning() {
    planning.reset();
    for (Worker::Task &answer : std::exchange(awaitingTimes, {}))
      answer();
  }

  void announceHints() {
    if (canRefreshHints)
      refreshHints(nullptr, ++requests);
  }

  Document *find(const protocol::URIForFile &uri) {
    auto found = documents.find(uri.file().str());
    return found == documents.end() ? nullptr : &found->second;
  }

  /// Whether the document's check is current by the end.
  bool check(Document &document) {
    if (document.isCurrent)
      return true;
    std::shared_ptr<frontend::Session> session = documents.check(document, document.text.bytes());
    if (!session)
      return false;
    if (!session->program.items.empty() && session->program.lostNames.empty())
      document.lastParsed = session;
    document.checked = std::move(session);
    document.isCurrent = true;
    protocol::PublishDiagnosticsParams params(document.uri, document.version);
    params.diagnostics = diagnosticsOf(document);
    publish(params);
    return true;
  }

  bool checkNext() {
    if (auto edited = documents.find(lastEdited);
        edited != documents.end() && !edited->second.isCurrent)
      return check(edited->second);
    for (auto &[path, document] : documents)
      if (!document.isCurrent)
        return check(document);
    return false;
  }

  /// The answer is null if the document is not open.
  Worker::Task answering(const protocol::URIForFile &uri, Reply reply,
                         std::function<Json(Document &)> answer) {
    return [this, uri, reply = std::move(reply), answer = std::move(answer)]() mutable {
      Document *document = find(uri);
      reply(document ? answer(*document) : nullptr);
    };
  }

  template <Json (*Answer)(const Documents &, const Document &, size_t)>
  void atPosition(const protocol::TextDocumentPositionParams &params, Reply reply) {
    worker.post(
        answering(params.textDocument.uri, std::move(reply), [this, params](Document &document) {
          return Answer(documents, document, document.text.offsetOf(params.position));
        }));
  }

  void quickFixes(const RangeParams &params, Reply reply) {
    worker.post(
        answering(params.textDocument.uri, std::move(reply), [this, params](Document &document) {
          return check(document) ? ownedJson(quickFixesAt(document, params.range)) : Array();
        }));
  }

  void format(const DocumentParams &params, Reply reply) {
    worker.post(
        answering(params.textDocument.uri, std::move(reply), [](Document &document) -> Json {
          const std::string &text = document.text.bytes();
          std::optional<std::string> formatted =
              formatSource(document.uri.file().str(), text, llvm::nulls());
          if (!formatted || *formatted == text)
            return Array();
          return Array{protocol::TextEdit{document.text.rangeOf(0, text.size()), *formatted}};
        }));
  }

  void hints(const RangeParams &params, Reply reply) {
    Worker::Task answer =
        answering(params.textDocument.uri, std::move(reply), [this, params](Document &document) {
          Array all;
          for (const auto &[number, text] :
               times.hints[frontend::identityOf(document.uri.file().str())])
            if (int line = int(number) - 1;
                params.range.start.line <= line && line <= params.range.end.line)
              all.push_back(Object{{"position", document.text.positionOf(
                                                    document.text.offsetOf({line, INT_MAX - 2}))},
                                   {"label", text},
                                   {"paddingLeft", true}});
          return Json(std::move(all));
        });
    worker.post([this, answer = std::move(answer)]() mutable {
      // An editor that cannot be told to ask again gets its answer when there is one.
      if (planning && !canRefreshHints)
        awaitingTimes.push_back(std::move(answer));
      else
        answer();
    });
  }

  protocol::OutgoingNotification<protocol::PublishDiagnosticsParams> publish;
  protocol::OutgoingNotification<Json> tell;
  protocol::OutgoingRequest<Json> refreshHints;
  std::atomic<bool> canRefreshHints = false;
  std::mutex editMutex;
  size_t waitingEdits = 0;

  Documents documents;
  std::string lastEdited;
  Times times;
  std::optional<Planning> planning;
  std::vector<Worker::Task> awaitingTimes;
  int64_t plans = 0, requests = 0;
  Worker worker{[this] { return checkNext(); }};
};

} // namespace
} // namespace lsp

void lspCommand(const Request &request) {
  if (!request.program.empty())
    return lsp::printTimes(request.program);
  protocol::JSONTransport transport(stdin, llvm::outs());
  protocol::MessageHandler handler(transport);
  lsp::Server server(handler);
  // It ends with an error if the editor goes without a word, and the status says as much.
  llvm::consumeError(transport.run(handler));
  if (!server.isShutDown)
    throw Reported();
}

} // namespace lutc
