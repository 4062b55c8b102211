// LLVM's transport and protocol types for a language server, which were MLIR's until LLVM 22.
#pragma once

#if __has_include(<llvm/Support/LSP/Transport.h>)
#include <llvm/Support/LSP/Transport.h>
namespace lutc {
namespace protocol = llvm::lsp;
} // namespace lutc
#else
#include <mlir/Tools/lsp-server-support/Transport.h>
namespace lutc {
namespace protocol = mlir::lsp;
} // namespace lutc
#endif

namespace lutc::lsp {

using Json = llvm::json::Value;

/// The parameters of a message for which LLVM has no type, or one that lacks fields.
struct RawParams {
  llvm::json::Object fields;
};

inline bool fromJSON(const Json &json, RawParams &params, llvm::json::Path) { // NOLINT(*-naming)
  if (const llvm::json::Object *object = json.getAsObject())
    params.fields = *object;
  return true;
}

/// The parameters of a message that says no more than which document it is about.
struct DocumentParams {
  protocol::TextDocumentIdentifier textDocument;
};

inline bool fromJSON(const Json &json, DocumentParams &params, // NOLINT(*-naming)
                     llvm::json::Path path) {
  llvm::json::ObjectMapper mapper(json, path);
  return mapper && mapper.map("textDocument", params.textDocument);
}

/// Those of a request about part of a document.
struct RangeParams : DocumentParams {
  protocol::Range range;
};

inline bool fromJSON(const Json &json, RangeParams &params, // NOLINT(*-naming)
                     llvm::json::Path path) {
  llvm::json::ObjectMapper mapper(json, path);
  return mapper && mapper.map("textDocument", params.textDocument) &&
         mapper.map("range", params.range);
}

/// LLVM's JSON for a URI only points into it, so this is for a value that is about to go.
template <class Value>
Json ownedJson(const Value &value) {
  return llvm::cantFail(llvm::json::parse(llvm::formatv("{0}", Json(value)).str()));
}

/// JSON holds only UTF-8, and a message may quote any bytes.
inline std::string asUtf8(const std::string &text) {
  return llvm::json::isUTF8(text) ? text : llvm::json::fixUTF8(text);
}

} // namespace lutc::lsp
