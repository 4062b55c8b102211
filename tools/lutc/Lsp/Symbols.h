// The names that may stand at some place: for completion, and to find what one of them means.
#pragma once

#include "tools/lutc/Lsp/Document.h"

namespace lutc::lsp {

Json completionsAt(const Documents &documents, const Document &document, size_t offset);
/// Several, if it is a field or a method and the type that it belongs to is not known.
Json definitionsAt(const Documents &documents, const Document &document, size_t offset);
/// The declaration of the name there, and what is proved of the expression there.
Json hoverAt(const Documents &documents, const Document &document, size_t offset);

} // namespace lutc::lsp
