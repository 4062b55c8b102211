// Parses one file. Nothing of ANTLR shows through this header.
#pragma once

#include "frontend/Diagnostics.h"
#include "frontend/Limits.h"
#include "frontend/Syntax/Tree.h"

namespace lutc::frontend {

struct ParseContext {
  Diagnostics &diagnostics;
  const SourceLimits &limits;
  ast::Program &program;
  /// In all files so far.
  uint64_t &tokens;

  [[noreturn]] void stopAtNesting(Span span) const {
    diagnostics.stop(span, pastLimit("this code", limits.nesting, "levels of nesting"),
                     {"name the inner parts with 'let'"});
  }
};

/// Leaves out the items that have a syntax error, and notes that in the program. Throws `Stop` at a
/// limit.
std::vector<ast::Item> parseFile(const SourceFile &file, const ParseContext &context);

} // namespace lutc::frontend
