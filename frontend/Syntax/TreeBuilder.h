// Turns ANTLR's parse tree into the syntax tree.
#pragma once

#include "frontend/Syntax/Parser.h"

#include <LutParser.h>

namespace lutc::frontend {

/// Adds one item, or those of an `impl`. `rule` must be free of syntax errors.
void buildItems(std::vector<ast::Item> &items, grammar::LutParser::ItemContext &rule,
                const SourceFile &file, const ParseContext &context);

} // namespace lutc::frontend
