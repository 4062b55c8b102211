// Sets the spaces, the indentation and the line breaks between tokens.
#pragma once

#include "frontend/Syntax/Lexemes.h"

namespace lutc::frontend {

/// It keeps the line breaks that the author chose, and adds those that a block or a long line
/// needs. Lines end in LF.
std::string layOut(const std::vector<Lexeme> &lexemes);

} // namespace lutc::frontend
