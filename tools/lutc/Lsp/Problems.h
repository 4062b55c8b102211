// Errors and warnings, and their remedies, as the protocol has them.
#pragma once

#include "tools/lutc/Lsp/Document.h"

namespace lutc::lsp {

/// Both are for a document whose check is current.
std::vector<protocol::Diagnostic> diagnosticsOf(const Document &document);
std::vector<protocol::CodeAction> quickFixesAt(const Document &document, protocol::Range range);

} // namespace lutc::lsp
