// `load`: a data file as a constant.
#include "frontend/Elaborator/Elaborator.h"
#include "runtime/base/Error.h"
#include "runtime/io/data/Data.h"
#include "runtime/io/data/Text.h"

#include <filesystem>

namespace lutc::frontend {

namespace {

/// A CSV file is always a list of rows, even where one row or one column stands for a flat list.
void flattenFor(const Type &type, Datum &rows) {
  if (!llvm::all_of(type.members, [](const Type *member) { return member->isLeaf(); }))
    return;
  if (rows.items.size() == 1) {
    rows = Datum(std::move(rows.items.front()));
  } else if (llvm::all_of(rows.items, [](const Datum &row) { return row.items.size() == 1; })) {
    for (Datum &row : rows.items)
      row = Datum(std::move(row.items.front()));
  }
  if (type.isLeaf() && rows.items.size() == 1)
    rows = Datum(std::move(rows.items.front()));
}

} // namespace

Value Elaborator::load(const ast::Call &call, Span span, Hint hint) {
  const auto *name = call.arguments.front()->as<ast::String>();
  if (!name)
    context.fail(call.arguments.front()->span, "'load' takes a file name in double quotes");
  std::string path = context.sources.resolvePath(span, name->bytes);
  auto [known, isNew] = loaded.try_emplace({path, hint.type, hint.isSelected});
  if (known->second)
    return known->second;
  if (loaded.size() > context.limits.files)
    context.stop(span, pastLimit("this 'load'", context.limits.files, "data files"));

  Datum data;
  // A pipe or a device might never end.
  if (std::error_code ignored; std::filesystem::is_other(path, ignored))
    context.fail(span, inQuotes(path) + " is not a regular file");
  try {
    data = parseData(path, readBytes(path == "-" ? "./-" : path), context.limits.arrayValues);
  } catch (const Error &error) {
    context.fail(span, error.what());
  }
  if (hint.type && hasCsvName(path))
    flattenFor(*hint.type, data);

  auto convert = [&](auto &self, Datum datum, Hint expected) -> Value {
    context.spend();
    if (datum.leaf.isBool)
      return values.boolean(datum.leaf.value != 0);
    if (datum.items.empty()) {
      if (!datum.leaf.doubt.empty() && !(expected.type && expected.type->fraction > 0))
        context.fail(span,
                     datum.leaf.value.get_str() + " in " + inQuotes(name->bytes) +
                         " may have lost digits, since " + datum.leaf.doubt,
                     {"save the array with an integer dtype"});
      Value number = literal(datum.leaf.value, datum.leaf.isDecimal, expected);
      return number.isScalar() ? requireWidth(number, span) : number;
    }
    std::vector<Value> items;
    items.reserve(datum.items.size());
    for (Datum &item : datum.items)
      items.push_back(self(self, std::move(item), expected.member(items.size())));
    if (expected.type && expected.type->isStruct())
      context.fail(span, "'load' cannot give the struct " + nameOf(*expected.type),
                   {"load tuples, and build the structs from them with '[for ...]'"});
    if (expected.type && expected.type->isTuple())
      return values.tuple(std::move(items));
    for (auto [index, item] : llvm::enumerate(items))
      if (item.shape() != items.front().shape())
        context.fail(span,
                     "in " + inQuotes(name->bytes) + ", item " + std::to_string(index) +
                         " of a list is " + describeShape(*item.shape()) + ", but the first is " +
                         describeShape(*items.front().shape()),
                     {"the elements of an array have one shape; declare a tuple type to mix them"});
    return values.array(std::move(items));
  };
  return known->second = convert(convert, std::move(data), hint);
}

std::vector<std::string> Elaborator::dataFiles() const {
  std::vector<std::string> paths;
  paths.reserve(loaded.size());
  for (const auto &[key, value] : loaded)
    paths.push_back(std::get<std::string>(key));
  return paths;
}

} // namespace lutc::frontend
