// The body of each pass, run on one function at a time. Each has a file of its name.
#pragma once

#include "compiler/Transforms/Rewriter.h"

namespace lutc::lut {

void dropHighBits(Rewriter &rewriter);
void dropLowBits(Rewriter &rewriter);
void fuseTables(Rewriter &rewriter);
void mergeSums(Rewriter &rewriter);
void reduceStrength(Rewriter &rewriter);
void relaxNarrows(Rewriter &rewriter);
void simplify(Rewriter &rewriter);
void simplifyTables(Rewriter &rewriter);
void tightenRanges(Rewriter &rewriter);

} // namespace lutc::lut
