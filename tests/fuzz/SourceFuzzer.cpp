// Any text must give either a valid module or an error.
#include "frontend/Frontend.h"

#include <mlir/IR/Verifier.h>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  // The totals are low so that a slow but legal program does not count as a hang, and no files are
  // allowed so that the input cannot name one. The limits that guard the stack stay as they are.
  constexpr lutc::SourceLimits limits{.sourceBytes = 1 << 16,
                                      .files = 0,
                                      .arrayValues = 1 << 12,
                                      .valueBytes = 1 << 26,
                                      .tableEntries = 1 << 8,
                                      .allTableEntries = 1 << 10,
                                      .tableSteps = 1 << 13,
                                      .iterations = 1 << 12,
                                      .calls = 1 << 12,
                                      .operations = 1 << 12,
                                      .operands = 1 << 14,
                                      .steps = 1 << 16};
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  std::string messages;
  llvm::raw_string_ostream diagnostics(messages);
  auto module =
      lutc::compileText(context, std::string(data, data + size), "input.lut", diagnostics, limits);
  if (module ? mlir::failed(mlir::verify(*module))
             : messages.find(": error: ") == std::string::npos)
    __builtin_trap();
  return 0;
}
