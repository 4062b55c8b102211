// The body of each pass, run on one function at a time. Each has a file of its name.
#pragma once

#include "compiler/Transforms/Rewriter.h"

namespace lutc::lut {

void balanceChains(Rewriter &rewriter);
void dropHighBits(Rewriter &rewriter);
void dropLowBits(Rewriter &rewriter);
void fuseTables(Rewriter &rewriter);
void gatherUpdates(Rewriter &rewriter);
void invertDivisors(Rewriter &rewriter);
void mergeSums(Rewriter &rewriter);
void reduceStrength(Rewriter &rewriter);
void relaxNarrows(Rewriter &rewriter);
void simplify(Rewriter &rewriter);
void simplifyTables(Rewriter &rewriter);
void tabulatePublic(Rewriter &rewriter);
void tightenRanges(Rewriter &rewriter);

} // namespace lutc::lut
