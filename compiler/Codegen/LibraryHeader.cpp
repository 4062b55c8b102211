#include "compiler/Codegen/LibraryHeader.h"

#include "runtime/base/Error.h"
#include "runtime/io/data/Format.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/FormatVariadic.h>

namespace lutc {

static std::string describeEntry(const Signature &signature, const std::string &macroPrefix) {
  size_t encrypted = 0, clear = 0;
  for (const Parameter &parameter : signature.parameters)
    (parameter.isPublic ? clear : encrypted) += parameter.shape.leafCount();
  // The entry's name keeps its letter case, since two may differ in nothing else.
  return llvm::formatv("/* {2} */\n"
                       "#define {0}_{1}_INPUTS {3}\n"
                       "#define {0}_{1}_PUBLICS {4}\n"
                       "#define {0}_{1}_RESULTS {5}\n\n",
                       macroPrefix, signature.name, formatSignature(signature), encrypted, clear,
                       signature.result.leafCount());
}

/// Where each field's values start among its struct's, or the number that stands for each variant.
static std::string describeNames(const Shape &shape, const std::string &macroPrefix) {
  std::string text = "/* " + formatDefinition(shape) + " */\n";
  size_t position = 0;
  for (auto [index, label] : llvm::enumerate(shape.labels)) {
    text += llvm::formatv("#define {0}_{1}_{2} {3}\n", macroPrefix, shape.name, label, position);
    position += shape.isStruct() ? shape.members[index].leafCount() : 1;
  }
  return text + "\n";
}

static std::string describeNamedShapes(const Interface &interface, const std::string &macroPrefix) {
  std::vector<Shape> named = namedShapesOf(interface);
  std::string text = named.empty() ? ""
                                   : "/* The place of each field among the numbers of its struct, "
                                     "and the number of each variant. */\n\n";
  for (const Shape &shape : named)
    text += describeNames(shape, macroPrefix);
  return text;
}

/// Underscores in names can make two macros one, and C would take the second with only a warning.
static void requireDistinctMacros(llvm::StringRef text) {
  llvm::StringSet<> names;
  for (llvm::StringRef line : llvm::split(text, '\n'))
    if (line.consume_front("#define ") && !names.insert(line.split(' ').first).second)
      throw Error("the library's header would define " + line.split(' ').first.str() +
                  " twice\nnote: rename one of the types, fields or variants that it is made from");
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
  text += describeNamedShapes(interface, macroPrefix);
  requireDistinctMacros(text);
  return text + "#ifdef __cplusplus\nextern \"C\"\n#endif\nconst lutc_program *" + prefix +
         "_program(void);\n\n#endif\n";
}

} // namespace lutc
