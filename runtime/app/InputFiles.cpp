#include "runtime/app/InputFiles.h"

#include "runtime/app/Layout.h"
#include "runtime/io/data/Format.h"
#include "runtime/io/data/RowBuilder.h"
#include "runtime/io/data/Text.h"
#include "runtime/model/Columns.h"

#include <charconv>
#include <filesystem>
#include <sstream>

namespace lutc {

std::vector<Binding> takeBindings(const Signature &signature, std::vector<std::string> &words) {
  RowBuilder names(signature, Wanted::Public);
  std::vector<Binding> bindings;
  std::erase_if(words, [&](const std::string &word) {
    size_t equals = word.find('=');
    if (equals == word.npos || word[equals + 1] != '@')
      return false;
    std::optional<Field> field = names.find(word.substr(0, equals));
    if (!field)
      throw Error("no parameter is named " + quote(word.substr(0, equals)) + "; " +
                  names.describeParameters());
    const Parameter &parameter = signature.parameters[field->parameter];
    if (parameter.isPublic)
      return false;
    if (field->shape != &parameter.shape)
      throw UsageError(quote(word) + " names a part of '" + parameter.name +
                       "', but a parameter comes from a file whole");
    Binding &binding = bindings.emplace_back(field->parameter, word.substr(equals + 2));
    std::error_code ignored;
    size_t colon = binding.path.rfind(':');
    if (colon != word.npos && !std::filesystem::exists(binding.path, ignored)) {
      std::istringstream part(binding.path.substr(colon + 1) + ".");
      for (std::string step; std::getline(part, step, '.');)
        binding.steps.push_back(step);
      binding.path.resize(colon);
    }
    if (binding.path.empty())
      throw UsageError(quote(word) + " names no file");
    return true;
  });
  return bindings;
}

InputFiles::InputFiles(const Interface &interface, const EntryInterface &entry,
                       const std::vector<std::string> &paths, const std::vector<Binding> &bindings)
    : interface(interface), entry(entry), sources(entry.parameters.size()) {
  auto hasLeaves = [&](size_t index) {
    return entry.signature.parameters[index].shape.leafCount() > 0;
  };
  if (paths.empty() && bindings.empty() && std::ranges::any_of(remaining(), hasLeaves))
    throw UsageError(
        "a file of ciphertexts is required; name it without --input, which is for public values");
  std::vector<const File *> inputs, results;
  for (const std::string &path : paths) {
    const File &file = open(path);
    (file.reader.layout().isResult ? results : inputs).push_back(&file);
  }
  for (const Binding &binding : bindings)
    assignBinding(binding);
  for (const File *file : inputs)
    assignColumns(*file);
  if (results.size() > 1)
    throw Error("both " + results[0]->path + " and " + results[1]->path +
                " hold results; say which parameter each is for, with NAME=@FILE");
  if (!results.empty())
    assignResult(*results.front());
  for (const File &file : files) {
    if (size_t rows = file.reader.rowCount(); rows != 1 && rows != rowCount())
      throw Error(file.path + " has " + countOf(rows, "row") + ", but " + longestPath() + " has " +
                  std::to_string(rowCount()) + "; each file needs that many, or one for all");
  }
  for (size_t index : remaining())
    if (const Parameter &parameter = entry.signature.parameters[index]; hasLeaves(index))
      throw Error("no file holds '" + parameter.name + "' (" + formatShape(parameter.shape) +
                  "); encrypt it too, and name both files");
}

const InputFiles::File &InputFiles::open(const std::string &path) {
  if (auto found = std::ranges::find(files, path, &File::path); found != files.end())
    return *found;
  const CiphertextReader &reader = files.emplace_back(path).reader;
  requireSameSecrets(interface, reader.layout(), path);
  requireSameKeySet(files.front().path, files.front().reader.keySetId(), path, reader.keySetId());
  return files.back();
}

void InputFiles::requireKeySet(const std::string &keyName, const KeySetId &id) const {
  if (!files.empty())
    requireSameKeySet(keyName, id, files.front().path, files.front().reader.keySetId());
}

const InputFiles::File &InputFiles::longest() const {
  return *std::ranges::max_element(files, {},
                                   [](const File &file) { return file.reader.rowCount(); });
}

std::vector<std::string> InputFiles::paths() const {
  std::vector<std::string> all(files.size());
  std::ranges::transform(files, all.begin(), &File::path);
  return all;
}

void InputFiles::addTo(ChecksumChain &chain) const {
  for (const auto &[file, column, firstDigit, digits] : sources)
    if (file) {
      chain.add(file->reader.checksum());
      chain.add(bytesOf(std::array{column, firstDigit, digits}));
    }
}

std::vector<std::string> InputFiles::irreplaceablePaths() const {
  std::vector<std::string> paths;
  for (const File &file : files) {
    const CiphertextLayout &layout = file.reader.layout();
    auto lasts = [&](const Column &column) { return layout.lasts(column.encoding); };
    bool isState =
        layout.isResult || (files.size() == 1 && std::ranges::any_of(layout.columns, lasts));
    if (!isState || !interface.anyLasts(entry.results))
      paths.push_back(file.path);
  }
  return paths;
}

void InputFiles::requireWhollyRead(const std::string &output) const {
  for (const File &file : files) {
    if (std::error_code ignored; !std::filesystem::equivalent(file.path, output, ignored))
      continue;
    const std::vector<Column> &columns = file.reader.layout().columns;
    for (size_t i = 0; i < columns.size(); ++i) {
      std::vector<bool> isRead(digitCount(columns[i].shape, columns[i].encoding));
      for (const auto &[from, column, firstDigit, digits] : sources)
        if (from && column == i && from->reader.checksum() == file.reader.checksum())
          std::fill_n(isRead.begin() + ptrdiff_t(firstDigit), std::min(digits, isRead.size()),
                      true);
      if (columns[i].encoding.isLasting && std::ranges::count(isRead, false) > 0)
        throw UsageError(output + " holds lasting values that this call does not read, and that " +
                         "its result would destroy; write that to another file");
    }
  }
}

std::vector<size_t> InputFiles::remaining() const {
  std::vector<size_t> found;
  for (size_t i = 0; i < sources.size(); ++i)
    if (!entry.signature.parameters[i].isPublic && !sources[i].file)
      found.push_back(i);
  return found;
}

void InputFiles::failMismatch(const File &file, const std::vector<size_t> &wanted) const {
  std::vector<Column> needed;
  needed.reserve(wanted.size());
  for (size_t index : wanted)
    needed.emplace_back(entry.signature.parameters[index].name,
                        entry.signature.parameters[index].shape);
  std::string has = listColumns(file.reader.layout().columns);
  bool hasOthers = std::ranges::any_of(sources, [](Source source) { return source.file; });
  throw Error("wrong interface: " + file.path + " holds " + has + ", but " + entry.signature.name +
              (hasOthers && files.size() > 1 ? " still needs " : " takes ") +
              (needed.empty() ? "nothing encrypted" : listColumns(needed)) +
              describeNamesakes(resultShape(file.reader.layout().columns), resultShape(needed)) +
              (file.reader.layout().isResult && !resultShape(file.reader.layout().columns).isLeaf()
                   ? "; to take a member of a result, write NAME=@" + file.path + ":0"
                   : ""));
}

void InputFiles::assign(size_t parameter, Source source) {
  const std::string &path = source.file->path, &name = entry.signature.parameters[parameter].name;
  const Column &column = source.file->reader.layout().columns[source.column];
  const Encoding &has = column.encoding, &needs = entry.parameters[parameter];
  if (const File *other = sources[parameter].file; other && column.shape.leafCount() > 0)
    throw Error("both " + other->path + " and " + path + " hold '" + name + "'");
  sources[parameter] = source;
  if (entry.signature.parameters[parameter].shape.leafCount() == 0)
    return;
  if (source.file->reader.layout().isResult)
    requireLasting(parameter, *source.file, column);
  if (!has.hasDigitsOf(needs))
    throw Error("wrong interface: " + path + " encodes '" + name + "' in other digits than '" +
                entry.signature.name + "' reads; encrypt it for this program and entry point");
  if (has.maxVariance > needs.maxVariance || has.maxTail > needs.maxTail)
    throw Error("wrong interface: " + path + " may hold more noise than this program allows in '" +
                name + "'");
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

void InputFiles::requireLasting(size_t parameter, const File &file, const Column &column) const {
  const std::string &name = entry.signature.parameters[parameter].name;
  if (!file.reader.layout().lasts(column.encoding))
    throw Error("wrong interface: " + file.path + " gives '" + name +
                "' a final result, which can only be decrypted\nnote: mark that result 'lasting' "
                "in the program that makes it, or build with --composable");
  if (!interface.lasts(entry.parameters[parameter]))
    throw Error("wrong interface: " + file.path + " holds a result, but '" + name +
                "' must be freshly encrypted\nnote: mark the parameter 'lasting', or build with "
                "--composable");
}

[[noreturn]] static void failUnalike(const std::string &path, const Parameter &parameter) {
  throw Error("wrong interface: " + path + " holds members in different encodings, but '" +
              parameter.name + "' has one; take a member, as in " + parameter.name + "=@" + path +
              ":0");
}

void InputFiles::assignResult(const File &file) {
  std::vector<size_t> wanted = remaining();
  const std::vector<Column> &columns = file.reader.layout().columns;
  // Final members, such as a verdict beside the new state, are left out.
  std::vector<size_t> lasting;
  for (size_t i = 0; i < columns.size(); ++i)
    if (file.reader.layout().lasts(columns[i].encoding))
      lasting.push_back(i);
  auto shapeOfColumn = [&](size_t i) { return columns[i].shape; };
  auto shapeOfParameter = [&](size_t i) { return entry.signature.parameters[i].shape; };
  if (!lasting.empty() &&
      std::ranges::equal(lasting, wanted, {}, shapeOfColumn, shapeOfParameter)) {
    for (size_t i = 0; i < wanted.size(); ++i)
      assign(wanted[i], {&file, lasting[i]});
    return;
  }
  if (lasting.empty() && !wanted.empty())
    requireLasting(wanted.front(), file, columns.front());

  Shape whole = resultShape(columns);
  if (wanted.empty() || (wanted.size() > 1 && whole.itemCount() != wanted.size()))
    failMismatch(file, wanted);
  size_t next = 0;
  for (size_t i = 0; i < wanted.size(); ++i) {
    const Parameter &parameter = entry.signature.parameters[wanted[i]];
    if (parameter.shape != (wanted.size() > 1 ? whole.item(i) : whole))
      failMismatch(file, wanted);
    if (columns.size() == 1) {
      size_t digits = digitCount(parameter.shape, columns[0].encoding);
      assign(wanted[i], {&file, 0, next, digits});
      next += digits;
    } else if (wanted.size() > 1) {
      assign(wanted[i], {&file, i});
    } else {
      failUnalike(file.path, parameter);
    }
  }
}

static size_t memberNamed(std::string_view step, const Shape &shape, const std::string &path) {
  if (shape.isStruct()) {
    auto field = std::ranges::find(shape.labels, step);
    if (field == shape.labels.end())
      throw Error(path + " has no field " + quote(step) + " in " + formatDefinition(shape));
    return field - shape.labels.begin();
  }
  size_t index = 0;
  auto [end, fault] = std::from_chars(step.data(), step.data() + step.size(), index);
  if (fault != std::errc() || end != step.data() + step.size() || index >= shape.itemCount())
    throw Error(path + " has no member " + quote(step) + " in " + formatShape(shape) +
                (shape.isLeaf() ? "" : "; members count from 0"));
  return index;
}

size_t InputFiles::columnFor(const Parameter &parameter, const File &file,
                             std::span<const std::string> &steps) const {
  const CiphertextLayout &layout = file.reader.layout();
  const std::vector<Column> &columns = layout.columns;
  if (columns.size() == 1 && (layout.isResult || steps.empty()))
    return 0;
  if (layout.isResult && steps.empty())
    failUnalike(file.path, parameter);
  const std::string &name = steps.empty() ? parameter.name : steps.front();
  steps = steps.subspan(!steps.empty());
  if (layout.isResult)
    return memberNamed(name, resultShape(columns), file.path);
  auto found = std::ranges::find(columns, name, &Column::name);
  if (found == columns.end())
    throw Error(file.path + " holds no " + quote(name) + ", but " + listColumns(columns) +
                "; name one, as in " + parameter.name + "=@" + file.path + ":NAME");
  return found - columns.begin();
}

void InputFiles::assignBinding(const Binding &binding) {
  const Parameter &parameter = entry.signature.parameters[binding.parameter];
  // The noise of any other parameter is taken to be independent, so it may not be a copy.
  if (!interface.lasts(entry.parameters[binding.parameter]))
    throw Error("'" + parameter.name + "=@' needs a parameter that is marked 'lasting', or a " +
                "program that was built with --composable");
  const File &file = open(binding.path);
  const std::vector<Column> &columns = file.reader.layout().columns;
  std::span<const std::string> steps = binding.steps;
  Source source{&file, columnFor(parameter, file, steps)};
  const Encoding &encoding = columns[source.column].encoding;
  const Shape *shape = &columns[source.column].shape;
  if (!steps.empty() && encoding.form != Form::Lwe)
    throw Error(file.path + " holds its value in a form that cannot be taken apart");
  for (std::string_view step : steps) {
    size_t index = memberNamed(step, *shape, file.path);
    if (shape->kind == Shape::Kind::Array)
      source.firstDigit += index * digitCount(shape->item(0), encoding);
    else
      for (size_t i = 0; i < index; ++i)
        source.firstDigit += digitCount(shape->item(i), encoding);
    shape = &shape->item(index);
    source.digits = digitCount(*shape, encoding);
  }
  if (*shape != parameter.shape)
    throw Error("wrong interface: " + file.path + " gives " + formatShape(*shape) + ", but '" +
                parameter.name + "' is " + formatShape(parameter.shape) +
                describeNamesakes(*shape, parameter.shape));
  assign(binding.parameter, source);
}

std::vector<EncryptedValue> InputFiles::readRow() {
  for (File &file : files)
    if (file.reader.rowCount() > 1 || file.row.empty())
      file.row = file.reader.layout().columns.empty() ? CiphertextRow() : file.reader.readRow();
  std::vector<EncryptedValue> values(sources.size());
  for (size_t i = 0; i < sources.size(); ++i)
    if (auto [file, column, firstDigit, digits] = sources[i]; file) {
      EncryptedValue &value = values[i] = file->row[column];
      if (digits == std::dynamic_extent)
        continue;
      size_t words =
          value.hasOnlyBodies() ? 1 : lweWords(interface.keys.secrets[value.encoding.secret]);
      value.words = value.words.subspan(firstDigit * words, digits * words);
      value.first += firstDigit;
    }
  return values;
}

} // namespace lutc
