// ANTLR's tree of a file, for those who need every token.
#pragma once

#include "frontend/Syntax/Parser.h"

#include <LutParser.h>

namespace lutc::frontend {

/// Gets an item's tree, which is null after a syntax error, and its tokens.
using ItemVisitor =
    std::function<void(grammar::LutParser::ItemContext *, const std::vector<antlr4::Token *> &)>;

/// False if the file cannot be cut into items. Throws `Stop` at a limit.
bool parseItems(const SourceFile &file, const ParseContext &context, const ItemVisitor &visit);

} // namespace lutc::frontend
