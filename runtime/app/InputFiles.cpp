#include "runtime/app/InputFiles.h"

#include "runtime/app/Layout.h"
#include "runtime/io/Format.h"
#include "runtime/io/Text.h"

namespace lutc {

static void appendColumn(std::string &text, const std::string &name, const Shape &shape) {
  text += (text.empty() ? "" : ", ") + (name.empty() ? "" : name + ": ") + formatShape(shape);
}

InputFiles::InputFiles(const Interface &interface, const EntryInterface &entry,
                       const std::vector<std::string> &paths)
    : interface(interface), entry(entry), sources(entry.parameters.size()) {
  for (const std::string &path : paths) {
    const CiphertextReader &reader = files.emplace_back(path).reader;
    requireSameSecrets(interface, reader.layout(), path);
    requireSameKeySet(paths.front(), keySetId(), path, reader.keySetId());
  }
  for (const File &file : files)
    if (!file.reader.layout().isResult)
      assignColumns(file);
  for (const File &file : files) {
    if (file.reader.layout().isResult)
      assignResult(file);
    if (size_t rows = file.reader.rowCount(); rows != 1 && rows != rowCount())
      throw Error(file.path + " has " + countOf(rows, "row") + ", but " + longestPath() + " has " +
                  std::to_string(rowCount()) + "; each file needs that many, or one for all");
  }
  for (size_t index : remaining())
    if (const Parameter &parameter = entry.signature.parameters[index];
        parameter.shape.leafCount() > 0)
      throw Error("no file holds '" + parameter.name + "' (" + formatShape(parameter.shape) +
                  "); encrypt it too, and name both files");
}

const InputFiles::File &InputFiles::longest() const {
  return *std::ranges::max_element(files, {},
                                   [](const File &file) { return file.reader.rowCount(); });
}

std::vector<std::string> InputFiles::irreplaceablePaths() const {
  std::vector<std::string> paths;
  for (const File &file : files)
    if (!interface.composable || (files.size() > 1 && !file.reader.layout().isResult))
      paths.push_back(file.path);
  return paths;
}

std::vector<size_t> InputFiles::remaining() const {
  std::vector<size_t> found;
  for (size_t i = 0; i < sources.size(); ++i)
    if (!entry.signature.parameters[i].isPublic && !sources[i].file)
      found.push_back(i);
  return found;
}

void InputFiles::failMismatch(const File &file, const std::vector<size_t> &wanted) const {
  std::string has, needs;
  for (const Column &column : file.reader.layout().columns)
    appendColumn(has, column.name, column.shape);
  for (size_t index : wanted)
    appendColumn(needs, entry.signature.parameters[index].name,
                 entry.signature.parameters[index].shape);
  bool hasOthers = std::ranges::any_of(sources, [](Source source) { return source.file; });
  throw Error("wrong interface: " + file.path + " holds " + has + ", but " + entry.signature.name +
              (hasOthers && files.size() > 1 ? " still needs " : " takes ") +
              (needs.empty() ? "nothing encrypted" : needs));
}

void InputFiles::assign(size_t parameter, Source source) {
  const std::string &path = source.file->path, &name = entry.signature.parameters[parameter].name;
  const Column &column = source.file->reader.layout().columns[source.column];
  const Encoding &has = column.encoding, &needs = entry.parameters[parameter];
  if (const File *other = sources[parameter].file; other && column.shape.leafCount() > 0)
    throw Error("both " + other->path + " and " + path + " hold '" + name + "'");
  if (!has.hasDigitsOf(needs))
    throw Error("wrong interface: " + path + " encodes '" + name + "' in other digits than '" +
                entry.signature.name + "' reads; encrypt it for this program and entry point");
  if (has.maxVariance > needs.maxVariance || has.maxTail > needs.maxTail)
    throw Error("wrong interface: " + path + " may hold more noise than this program allows in '" +
                name + "'");
  sources[parameter] = source;
}

void InputFiles::assignColumns(const File &file) {
  const std::vector<Parameter> &parameters = entry.signature.parameters;
  const std::vector<Column> &columns = file.reader.layout().columns;
  std::vector<size_t> wanted = remaining();
  for (size_t i = 0; i < columns.size(); ++i) {
    auto found = std::ranges::find(parameters, columns[i].name, &Parameter::name);
    if (found == parameters.end() || found->isPublic || found->shape != columns[i].shape)
      failMismatch(file, wanted);
    assign(found - parameters.begin(), {&file, i});
  }
}

void InputFiles::assignResult(const File &file) {
  const CiphertextLayout &layout = file.reader.layout();
  if (!layout.composable || !interface.composable)
    throw Error("wrong interface: " + file.path +
                " holds results, which can be inputs only of programs built with --composable");
  std::vector<size_t> wanted = remaining();
  const auto &[name, whole, encoding] = layout.columns[0];
  if (wanted.empty() || (wanted.size() > 1 && whole.itemCount() != wanted.size()))
    failMismatch(file, wanted);
  size_t next = 0;
  for (size_t i = 0; i < wanted.size(); ++i) {
    const Shape &shape = wanted.size() > 1 ? whole.item(i) : whole;
    if (shape != entry.signature.parameters[wanted[i]].shape)
      failMismatch(file, wanted);
    size_t words = digitCount(shape, encoding) * lweWords(layout.secrets[encoding.secret]);
    assign(wanted[i], {&file, 0, next, words});
    next += words;
  }
}

std::vector<EncryptedValue> InputFiles::readRow() {
  for (File &file : files)
    if (file.reader.rowCount() > 1 || file.row.empty())
      file.row = file.reader.layout().columns.empty() ? CiphertextRow() : file.reader.readRow();
  std::vector<EncryptedValue> values(sources.size());
  for (size_t i = 0; i < sources.size(); ++i)
    if (auto [file, column, firstWord, words] = sources[i]; file) {
      values[i] = file->row[column];
      values[i].words = values[i].words.subspan(firstWord, words);
    }
  return values;
}

} // namespace lutc
