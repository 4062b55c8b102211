#include "runtime/app/Layout.h"

#include "runtime/io/data/Format.h"
#include "runtime/model/Columns.h"
#include "runtime/model/Generations.h"
#include "runtime/model/PublicKey.h"

namespace lutc {

CiphertextLayout inputLayout(const Interface &interface, const EntryInterface &entry,
                             const Row &example) {
  CiphertextLayout layout{.secrets = heldSecrets(interface.keys),
                          .composable = interface.composable};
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
  return {heldSecrets(interface.keys), resultColumns(entry),
          /*isResult=*/true, interface.composable};
}

void requireSameSecrets(const Interface &interface, const CiphertextLayout &layout,
                        const std::string &path) {
  if (layout.secrets != heldSecrets(interface.keys))
    throw Error("wrong interface: " + path +
                " was encrypted with other parameters than this program's; use the program that "
                "made it, or build this one with that one's --interface");
}

namespace {

struct Agreement {
  bool hasTypes = true, hasDigits = true;
};

Agreement compareInputs(const EntryInterface &entry, std::span<const Column> columns) {
  std::vector<Column> known = parameterColumns(entry);
  Agreement found;
  for (const auto &[name, shape, encoding] : columns) {
    auto own = std::ranges::find(known, name, &Column::name);
    found.hasTypes &= own != known.end() && own->shape == shape;
    found.hasDigits &= found.hasTypes && own->encoding.hasDigitsOf(encoding);
  }
  return found;
}

/// On either side, one encoding may stand for all the members of a tuple.
Agreement compareResult(const EntryInterface &entry, std::span<const Column> columns) {
  bool hasTypes = resultShape(columns) == entry.signature.result, hasDigits = hasTypes;
  for (size_t i = 0; hasDigits && i < std::max(columns.size(), entry.results.size()); ++i)
    hasDigits =
        entry.results[i % entry.results.size()].hasDigitsOf(columns[i % columns.size()].encoding);
  return {hasTypes, hasDigits};
}

} // namespace

void requireLayoutOfEntry(const Interface &interface, const std::string &entryName,
                          const CiphertextLayout &layout, const std::string &path) {
  std::string expected, namesakes;
  for (const EntryInterface &entry : interface.entries) {
    if (!entryName.empty() && entry.signature.name != entryName)
      continue;
    auto [hasTypes, hasDigits] = layout.isResult ? compareResult(entry, layout.columns)
                                                 : compareInputs(entry, layout.columns);
    if (hasDigits)
      return;
    expected += (expected.empty() ? "'" : ", and '") + entry.signature.name +
                (layout.isResult ? "' returns " + formatShape(entry.signature.result)
                                 : "' takes " + listColumns(parameterColumns(entry))) +
                (hasTypes ? " in another encoding" : "");
    namesakes = describeNamesakes(resultShape(layout.columns),
                                  layout.isResult ? entry.signature.result
                                                  : resultShape(parameterColumns(entry)));
  }
  throw Error("wrong interface: " + path + " holds " + listColumns(layout.columns) + ", but " +
              expected + "; use the interface and the entry point that it was made for" +
              namesakes);
}

std::string listColumns(const std::vector<Column> &columns) {
  if (!columns.empty() &&
      (columns[0].name.empty() || columns[0].name.find('.') != std::string::npos))
    return formatShape(resultShape(columns));
  std::string text;
  for (const auto &[name, shape, encoding] : columns)
    text += (text.empty() ? "" : ", ") + name + ": " + formatShape(shape);
  return text.empty() ? "nothing" : text;
}

} // namespace lutc
