#include "compiler/Codegen/LibraryHeader.h"

#include "runtime/io/Format.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/FormatVariadic.h>

namespace lutc {

static std::string describeEntry(const Signature &signature, const std::string &macroPrefix) {
  std::string parameters;
  size_t encrypted = 0, clear = 0;
  for (const auto &[name, shape, isPublic] : signature.parameters) {
    parameters += llvm::formatv("{0}{1}: {2}{3}", parameters.empty() ? "" : ", ", name,
                                isPublic ? "public " : "", formatShape(shape));
    (isPublic ? clear : encrypted) += shape.leafCount();
  }
  // The entry's name keeps its letter case, since two may differ in nothing else.
  return llvm::formatv("/* {1}({2}) -> {3} */\n"
                       "#define {0}_{1}_INPUTS {4}\n"
                       "#define {0}_{1}_PUBLICS {5}\n"
                       "#define {0}_{1}_RESULTS {6}\n\n",
                       macroPrefix, signature.name, parameters, formatShape(signature.result),
                       encrypted, clear, signature.result.leafCount());
}

std::string formatLibraryHeader(const Interface &interface, const std::string &prefix) {
  std::string macroPrefix = llvm::StringRef(prefix).upper();
  std::string text = llvm::formatv("{0}\n"
                                   "#ifndef LUTC_LIBRARY_{1}_H\n#define LUTC_LIBRARY_{1}_H\n\n"
                                   "#include <lutc/runtime.h>\n\n"
                                   "/* For each entry point, how many bools and numbers a row has: "
                                   "encrypted, public, and in its result. */\n\n",
                                   libraryHeaderMark, macroPrefix);
  for (const EntryInterface &entry : interface.entries)
    text += describeEntry(entry.signature, macroPrefix);
  return text + "#ifdef __cplusplus\nextern \"C\"\n#endif\nconst lutc_program *" + prefix +
         "_program(void);\n\n#endif\n";
}

} // namespace lutc
