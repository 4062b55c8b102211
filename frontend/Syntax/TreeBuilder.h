// Turns ANTLR's parse tree into the syntax tree.
#pragma once

#include "frontend/Syntax/Parser.h"

#include <LutParser.h>

namespace lutc::frontend {

/// `tree` must be free of syntax errors.
std::vector<ast::Item> buildItems(grammar::LutParser::FileContext &tree, const SourceFile &file,
                                  const ParseContext &context);

} // namespace lutc::frontend
