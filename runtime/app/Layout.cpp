#include "runtime/app/Layout.h"

#include "runtime/model/PublicKey.h"

namespace lutc {

CiphertextLayout inputLayout(const Interface &interface, const EntryInterface &entry,
                             const Row &example) {
  CiphertextLayout layout{.secrets = interface.keys.secrets, .composable = interface.composable};
  for (size_t i = 0; i < entry.parameters.size(); ++i) {
    const Parameter &parameter = entry.signature.parameters[i];
    if (parameter.isPublic || (example.at(i).empty() && parameter.shape.leafCount() > 0))
      continue;
    // A fresh ciphertext suits any program that takes its digits, however little noise that allows.
    Encoding encoding = entry.parameters[i];
    encoding.maxVariance =
        std::min(encoding.maxVariance, layout.secrets[encoding.secret].variance());
    encoding.maxTail = {};
    layout.columns.push_back({parameter.name, parameter.shape, encoding});
  }
  return layout;
}

CiphertextLayout publicInputLayout(const Interface &interface, const EntryInterface &entry,
                                   const Row &example) {
  CiphertextLayout layout = inputLayout(interface, entry, example);
  for (auto &[name, shape, encoding] : layout.columns)
    encoding.maxVariance = inputNoiseBound(interface.keys, shape, encoding);
  return layout;
}

CiphertextLayout resultLayout(const Interface &interface, const EntryInterface &entry) {
  return {interface.keys.secrets,
          {{"", entry.signature.result, entry.result}},
          /*isResult=*/true,
          interface.composable};
}

void requireSameSecrets(const Interface &interface, const CiphertextLayout &layout,
                        const std::string &path) {
  if (layout.secrets != interface.keys.secrets)
    throw Error("wrong interface: " + path +
                " was encrypted with other parameters than this program's; use the program that "
                "made it, or build this one with that one's --interface");
}

} // namespace lutc
