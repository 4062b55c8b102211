// Reads a program and its imports into a syntax tree.
#pragma once

#include "frontend/Diagnostics.h"
#include "frontend/Limits.h"
#include "frontend/Syntax/Tree.h"

namespace lutc::frontend {

/// The tree lacks the items that have errors. May throw `Stop`.
ast::Program readProgram(const std::string &name, std::string text, Sources &sources,
                         Diagnostics &diagnostics, const SourceLimits &limits);

/// The same for every path to one file.
std::string identityOf(const std::string &path);

/// Throws `Stop` unless it is UTF-8, and within the limit together with the files before it.
void checkText(const SourceFile &file, uint64_t bytesBefore, Diagnostics &diagnostics,
               const SourceLimits &limits);

/// Reads a file, but stops soon after `limit` bytes. Throws an `Error` that gives the cause.
std::string readSource(const std::string &path, uint64_t limit);

} // namespace lutc::frontend
