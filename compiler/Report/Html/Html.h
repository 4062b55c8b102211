// The report as one page, with no scripts and no references to other files.
#pragma once

#include "compiler/Report/Report.h"
#include "frontend/SourceText.h"

namespace lutc {

/// `program` is the lut module that `checked` was planned from. It is planned again under other
/// limits, so this takes longer than the other formats.
std::string formatHtml(mlir::ModuleOp program, llvm::ArrayRef<SourceText> sources,
                       const CheckedPlan &checked, const PlanOptions &options, size_t entry);

} // namespace lutc
