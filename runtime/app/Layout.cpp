#include "runtime/app/Layout.h"

#include "runtime/io/Format.h"

namespace lutc {
namespace {

/// The encrypted parameters, with the most noise that each accepts.
std::vector<Column> encryptedParameters(const EntryInterface &entry) {
  std::vector<Column> columns;
  for (size_t i = 0; i < entry.parameters.size(); ++i)
    if (const Parameter &parameter = entry.signature.parameters[i]; !parameter.isPublic)
      columns.push_back({parameter.name, parameter.shape, entry.parameters[i]});
  return columns;
}

std::string describe(const std::vector<Column> &columns) {
  std::string text;
  for (const Column &column : columns)
    text += (text.empty() ? "" : ", ") + (column.name.empty() ? "" : column.name + ": ") +
            formatShape(column.shape);
  return text.empty() ? "nothing encrypted" : text;
}

/// The file's values as `count` arguments, if they can be that.
std::vector<Column> asArguments(const CiphertextLayout &layout, size_t count) {
  if (!layout.isResult || count < 2 || layout.columns[0].shape.itemCount() != count)
    return layout.columns;
  std::vector<Column> items(count, {.encoding = layout.columns[0].encoding});
  for (size_t i = 0; i < count; ++i)
    items[i].shape = layout.columns[0].shape.item(i);
  return items;
}

} // namespace

CiphertextLayout inputLayout(const Interface &interface, const EntryInterface &entry) {
  CiphertextLayout layout{interface.keys.secrets, encryptedParameters(entry), /*isResult=*/false,
                          interface.composable};
  // A fresh ciphertext suits any program that takes its digits, however little noise that allows.
  for (Column &column : layout.columns)
    column.encoding.maxVariance =
        std::min(column.encoding.maxVariance, layout.secrets[column.encoding.secret].variance());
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
                "made it");
}

void requireValidInput(const Interface &interface, const EntryInterface &entry,
                       const CiphertextLayout &layout, const std::string &path) {
  auto fail = [&](const std::string &fault) { return Error("wrong interface: " + path + fault); };
  requireSameSecrets(interface, layout, path);
  if (layout.isResult && !(layout.composable && interface.composable))
    throw fail(" holds results, which can be inputs only of programs built with --composable");

  std::vector<Column> wanted = encryptedParameters(entry);
  std::vector<Column> given = asArguments(layout, wanted.size());
  if (!std::ranges::equal(given, wanted, [&](const Column &a, const Column &b) {
        return a.shape == b.shape && (layout.isResult || a.name == b.name);
      }))
    throw fail(" holds " + describe(layout.columns) + ", but " + entry.signature.name + " takes " +
               describe(wanted));
  for (size_t i = 0; i < wanted.size(); ++i) {
    const Encoding &has = given[i].encoding, &needs = wanted[i].encoding;
    if (has.secret != needs.secret || has.digitBits != needs.digitBits ||
        has.phaseBits != needs.phaseBits)
      throw fail(" encodes '" + wanted[i].name + "' in other digits than this program reads");
    if (has.maxVariance > needs.maxVariance)
      throw fail(" may hold more noise than this program allows in '" + wanted[i].name + "'");
  }
}

CiphertextRow toParameters(const Interface &interface, const EntryInterface &entry,
                           CiphertextRow row) {
  const std::vector<Parameter> &declared = entry.signature.parameters;
  bool isByParameter =
      row.size() == size_t(std::ranges::count(declared, false, &Parameter::isPublic));
  CiphertextRow parameters(declared.size());
  size_t next = 0;
  for (size_t i = 0; i < declared.size(); ++i) {
    if (declared[i].isPublic)
      continue;
    if (isByParameter) {
      parameters[i] = std::move(row[next++]);
      continue;
    }
    const Encoding &encoding = entry.parameters[i];
    size_t words =
        digitCount(declared[i].shape, encoding) * lweWords(interface.keys.secrets[encoding.secret]);
    parameters[i].assign(row[0].data() + next, row[0].data() + next + words);
    next += words;
  }
  return parameters;
}

} // namespace lutc
