#include "tools/lutc/Compilation.h"

#include "compiler/Keys/Quantities.h"
#include "runtime/base/Error.h"

#include <llvm/ADT/StringExtras.h>

namespace lutc {

using mlir::func::FuncOp;

static void refuseAsOutput(const Request &request, const std::string &input) {
  for (const std::string &path : {request.output, request.stats})
    if (std::error_code ignored; std::filesystem::equivalent(input, path, ignored))
      throw UsageError("'" + path + "' is an input of this command, so it cannot be the output");
}

Compilation::Compilation(const Request &request) : request(request) {
  for (const std::string &input : {request.program, request.costsFile, request.ckksFile,
                                   request.interfaceFile, request.rows.file.value_or("")})
    refuseAsOutput(request, input);
  context.printOpOnDiagnostic(false);
  clearRun.function = request.entry;
  module = compileFile(context, request.program, llvm::errs(), {}, &texts,
                       request.mode == "clear" ? &clearRun : nullptr);
  if (!module)
    throw Reported();
  for (const SourceText &import : llvm::drop_begin(texts))
    refuseAsOutput(request, import.name);
  for (const std::string &path : texts.front().dataFiles)
    refuseAsOutput(request, path);
}

size_t Compilation::entryIndex() const {
  auto names = llvm::map_to_vector(lut().getOps<FuncOp>(), [](FuncOp f) { return f.getName(); });
  if (request.entry.empty() && names.size() == 1)
    return 0;
  std::string wanted = request.entry.empty() ? "main" : request.entry;
  const auto *found = llvm::find(names, wanted);
  if (found == names.end())
    throw UsageError("the program has no entry point '" + wanted +
                     "'\nnote: name one of these with --entry: " + llvm::join(names, ", ") +
                     "\nnote: 'run --mode clear' also takes any other function whose types are "
                     "declared, and a method as Type::name");
  return found - names.begin();
}

FuncOp Compilation::entry() const {
  return *std::next(lut().getOps<FuncOp>().begin(), entryIndex());
}

CheckedPlan Compilation::plan(const PlanOptions &options) const {
  if (options.log2Failure > defaultLog2Failure)
    llvm::errs() << "warning: with --failure " << formatChance(options.log2Failure)
                 << ", a wrong result that others can observe may leak the secret key\n";
  optimizeLut(*module);
  return planAndCheck(*module, options);
}

void writeOutput(const Request &request, std::string_view text) {
  OutputFile file(request.output, request.writing);
  file.write(text);
  file.commit();
}

} // namespace lutc
