#include "runtime/model/Columns.h"

namespace lutc {

std::vector<Column> parameterColumns(const EntryInterface &entry) {
  std::vector<Column> columns;
  for (size_t i = 0; i < entry.parameters.size(); ++i)
    if (const Parameter &parameter = entry.signature.parameters[i]; !parameter.isPublic)
      columns.push_back({parameter.name, parameter.shape, entry.parameters[i]});
  return columns;
}

std::vector<Column> resultColumns(const EntryInterface &entry) {
  const Shape &whole = entry.signature.result;
  std::vector<Column> columns(entry.results.size());
  for (size_t i = 0; i < columns.size(); ++i)
    columns[i] = columns.size() == 1
                     ? Column{"", whole, entry.results[i]}
                     : Column{whole.isStruct() ? whole.name + "." + whole.labels.at(i) : "",
                              whole.members.at(i), entry.results[i]};
  return columns;
}

std::vector<Column> allColumns(const Interface &interface) {
  std::vector<Column> columns;
  for (auto columnsOf : {resultColumns, parameterColumns})
    for (const EntryInterface &entry : interface.entries)
      std::ranges::move(columnsOf(entry), std::back_inserter(columns));
  return columns;
}

Shape resultShape(std::span<const Column> columns) {
  if (columns.size() == 1)
    return columns.front().shape;
  Shape tuple{.kind = Shape::Kind::Tuple};
  for (const Column &column : columns) {
    tuple.members.push_back(column.shape);
    if (size_t dot = column.name.find('.'); dot != std::string::npos) {
      tuple.name = column.name.substr(0, dot);
      tuple.labels.push_back(column.name.substr(dot + 1));
    }
  }
  return tuple;
}

bool suitsResult(const Shape &result, size_t encodings) {
  return encodings == 1 ||
         (encodings > 1 && result.kind == Shape::Kind::Tuple && result.members.size() == encodings);
}

bool isAnyShrunk(std::span<const Column> columns) {
  return std::ranges::any_of(columns, &Encoding::isShrunk, &Column::encoding);
}

std::vector<Shape> leafTypes(const Shape &shape) {
  if (shape.isLeaf())
    return {shape};
  std::vector<Shape> types;
  for (const Shape &member : shape.members)
    for (Shape &type : leafTypes(member))
      if (std::ranges::find(types, type) == types.end())
        types.push_back(std::move(type));
  return types;
}

bool shareLeafType(const Shape &a, const Shape &b) {
  std::vector<Shape> types = leafTypes(a);
  return std::ranges::find_first_of(types, leafTypes(b)) != types.end();
}

} // namespace lutc
