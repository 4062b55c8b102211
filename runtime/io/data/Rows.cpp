#include "runtime/io/data/Rows.h"

#include "runtime/base/Error.h"
#include "runtime/io/data/CsvReader.h"
#include "runtime/io/data/RowBuilder.h"

#include <boost/algorithm/string/join.hpp>

namespace lutc {

/// Passes over input rows, in whichever format they came.
class RowParser {
public:
  /// Without `bytes`, the source's words make the only row.
  RowParser(const Signature &signature, const RowSource &source, ByteSource bytes, Wanted wanted,
            std::ostream &warnings)
      : name(source.file.value_or("-") == "-" ? "<stdin>" : *source.file),
        builder(signature, wanted), bytes(std::move(bytes)), warnings(warnings) {
    for (const std::string &word : source.assignments)
      assign(word);
    builder.keepForEveryRow();
  }

  /// Nothing after the last row. There is at least one.
  std::optional<Row> next() {
    try {
      if (rowCount == 0 && bytes)
        start();
      if (isJson ? readJsonRow() : csv ? readCsvRow() : readAssignments()) {
        Row row = builder.finish();
        ++rowCount;
        return row;
      }
    } catch (const Error &error) {
      std::string fault = error.what();
      if (!bytes)
        throw Error(fault + "; give it as NAME=VALUE, or with --input FILE");
      size_t line = csv ? csv->record.line : text ? text->lastLine : 1;
      bool isInRow = csv ? line > header.line : isJson;
      throw Error(
          name + ":" + std::to_string(line) + ": " +
          (isInRow ? "row " + std::to_string(rowCount + 1) + ": " : "") + fault +
          (fault.ends_with("is missing") && !builder.ignored.empty() ? "; " + listIgnored() : ""));
    }
    if (rowCount == 0)
      throw Error(name + " has no rows");
    if (!builder.ignored.empty())
      warnings << "warning: " << name << ": ignored values, since " << listIgnored() << "\n";
    return std::nullopt;
  }

  const std::string name;
  /// The rows given so far. At 0, the next is read from the start.
  size_t rowCount = 0;

private:
  void start() {
    isInList = false;
    char first = peekJson(text.emplace(bytes));
    std::string_view ahead = text->ahead(blockBytes), line = ahead.substr(0, ahead.find('\n'));
    // A title may start with a bracket, as in "[Draft] prices".
    isJson = first == '{' || first == '\0' ||
             (first == '[' &&
              (!lowerCase(name).ends_with(".csv") || trim(ahead.substr(1)).starts_with('{')));
    size_t equals = line.find('=');
    if (!isJson && (equals == line.npos || builder.candidates(line.substr(0, equals)).empty()))
      startCsv(line);
  }

  std::string listIgnored() const {
    return "no parameter is named " + quote(boost::join(builder.ignored, "', '")) + " (" +
           builder.describeParameters() + ")";
  }

  std::optional<Field> findColumn(const std::string &column) {
    std::optional<Field> field = builder.find(column, true);
    if (!field && !column.empty())
      builder.ignored.insert(column);
    return field;
  }

  void assign(std::string_view assignment) {
    size_t equals = assignment.find('=');
    if (equals == assignment.npos)
      throw UsageError("expected NAME=VALUE, but found " + quote(assignment));
    std::string_view left = trim(assignment.substr(0, equals));
    std::optional<Field> field = builder.find(left);
    if (!field)
      throw Error("no parameter is named " + quote(left) + "; " + builder.describeParameters());
    if (builder.isWanted(field))
      return builder.setFromText(*field, assignment.substr(equals + 1));
    warnings << "warning: " << quote(left) << " is ignored here: it is "
             << (builder.wanted == Wanted::Public ? "encrypted, so 'encrypt'" : "public, so 'eval'")
             << " takes it\n";
  }

  bool readAssignments() {
    while (text && peekJson(*text))
      if (std::string line(trim(text->takeLine())); !line.empty() && !line.starts_with('#'))
        assign(line);
    return rowCount == 0;
  }

  /// Rows are taken from their lists one by one, so that no such list is ever in memory.
  bool readJsonRow() {
    for (char next, last = '\0'; (next = peekJson(*text)) != '{'; last = next) {
      if (next == '\0' && !isInList)
        return false;
      text->skip(1);
      if (next == (isInList ? ']' : '['))
        isInList = !isInList;
      else if (next != ',' || last == ',' || last == '[')
        throw Error(next == '\0' ? "the text ends before the ']' that closes the list of rows"
                                 : "a row must be an object keyed by parameter name; " +
                                       builder.describeParameters());
    }
    fields.clear();
    // A list that is a little too long gets the message that gives its length.
    Item row = readJson(*text, 2 * builder.leafCount + 4096, [&](const std::string &key) {
      std::optional<Field> field = findColumn(key);
      return builder.isWanted(field) && fields.emplace_back(field);
    });
    for (size_t i = 0; i < fields.size(); ++i) {
      text->lastLine = row.items[i].line;
      builder.set(*fields[i], row.items[i]);
    }
    return true;
  }

  /// The header is the record, and the delimiter the one, that names the most parameters.
  void startCsv(std::string_view firstLine) {
    std::vector<std::string> columns;
    std::pair<size_t, bool> best{0, true};
    for (char delimiter : CsvReader::noDelimiter + std::string(CsvReader::delimiters))
      CsvReader(bytes, delimiter).visit([&](const Record &record) {
        std::vector<std::string> names = record.cells;
        // NumPy puts a `#` before the names.
        names[0] = std::string(trim(std::string_view(names[0]).substr(names[0].starts_with('#'))));
        if (delimiter == ' ' && names[0].empty())
          names.erase(names.begin());
        size_t matches = std::ranges::count_if(names, [&](const std::string &cell) {
          return cell.find_first_of(",;\t|") == cell.npos && !builder.candidates(cell).empty();
        });
        std::pair merit(matches, !record.isComment);
        // Any sentence splits at spaces, so there every word must be a name.
        if (merit > best && (delimiter != ' ' || matches == names.size())) {
          std::tie(best, header, columns) = std::tie(merit, record, names);
          csv.emplace(bytes, delimiter);
        }
      });
    if (!csv)
      throw Error("this is neither JSON nor CSV with a header that names the parameters: " +
                  builder.describeParameters() + ", but it starts with " + quote(firstLine));
    fields.clear();
    for (const std::string &column : columns)
      fields.push_back(findColumn(column));
    while (csv->next() && csv->record.line < header.line)
      if (csv->record.cells.size() >= best.first && holdsOnlyValues(csv->record))
        throw Error("there are values above the header, which is on line " +
                    std::to_string(header.line));
    // A number's decimal mark may show only in a later row, so all are looked at first.
    marks = {.assumePoint = csv->assumesPoint()};
    auto observe = [&](const Record &record) {
      for (size_t i = 0; i < fields.size() && record.line > header.line && !record.isComment; ++i)
        if (builder.isWanted(fields[i]) && fields[i]->shape->isLeaf() &&
            !fields[i]->shape->isEnum())
          marks.observe(trim(record.cell(i)));
    };
    CsvReader(bytes, csv->delimiter).visit(observe, SIZE_MAX);
  }

  bool fits(size_t column, const Record &record) const {
    try {
      RowBuilder(builder.signature, Wanted::All).setFromText(*fields[column], record.cell(column));
      return true;
    } catch (const Error &) {
      return false;
    }
  }

  /// A variant may be spelled like a parameter, so that a row of them looks like a header.
  bool holdsOnlyValues(const Record &record) const {
    for (size_t i = 0; i < record.cells.size(); ++i)
      if (!isValue(record.cells[i]) &&
          !(i < fields.size() && fields[i] && fields[i]->shape->isEnum() && fits(i, record)))
        return false;
    return true;
  }

  /// Whether it has a cell of the right kind, even a faulty one, for each column of a parameter.
  /// Unwanted ones count too, so that `encrypt` and `eval` find the same rows in one file.
  bool couldBeRow(const Record &record) const {
    bool hasValue = false;
    for (size_t i = 0; i < fields.size(); ++i) {
      if (fields[i] && !fits(i, record) &&
          (i >= record.width ||
           !(isMissing(trim(record.cell(i))) || isValue(trim(record.cell(i))))))
        return false;
      hasValue |= fields[i] && !record.cell(i).empty();
    }
    return hasValue && record.cells.size() <= fields.size();
  }

  bool readCsvRow() {
    const Record &record = csv->record;
    // Files that were joined end to end repeat their header.
    while (csv->next() && (record.isComment || record.cells == header.cells))
      if (couldBeRow(record))
        throw Error(
            record.isComment
                ? "this line could be a comment or a row; to make it a row, put its first "
                  "cell in double quotes; to make it a comment, take out its delimiters or "
                  "reword it, so that it does not fit the columns"
                : "this line repeats the header, but could also be a row; delete it, or "
                  "write its text as 0x and hexadecimal digits, or a variant as Type::Name");
    if (record.cells.size() > fields.size())
      throw Error("there are " + countOf(record.cells.size(), "cell") + " for " +
                  countOf(fields.size(), "column") +
                  (csv->delimiter == ',' ? "; put a value that holds a comma in quotes" : ""));
    for (size_t i = 0; i < fields.size() && !record.cells.empty(); ++i)
      if (builder.isWanted(fields[i]))
        builder.setFromText(*fields[i], record.cell(i), marks);
    return !record.cells.empty();
  }

  RowBuilder builder;
  ByteSource bytes;
  std::ostream &warnings;

  bool isJson = false, isInList = false;
  std::optional<TextStream> text;
  std::optional<CsvReader> csv;
  Record header;
  /// What each column, or each member of the current object, holds.
  std::vector<std::optional<Field>> fields;
  DecimalMarks marks;
};

std::vector<Row> parseRows(const Signature &signature, const RowSource &source, std::string bytes,
                           Wanted wanted, std::ostream &warnings) {
  RowParser parser(signature, source, bytesInMemory(std::move(bytes)), wanted, warnings);
  std::vector<Row> rows;
  while (std::optional<Row> row = parser.next())
    rows.push_back(std::move(*row));
  return rows;
}

RowStream::RowStream(const Signature &signature, const RowSource &source, Wanted wanted,
                     std::ostream &warnings)
    : parser(std::make_shared<RowParser>(
          signature, source, source.file ? openBytes(*source.file) : nullptr, wanted, warnings)) {
  while (std::optional<Row> row = parser->next())
    (count++ == 0 ? first : current) = std::move(*row);
}

const Row &RowStream::at(size_t index) {
  if (index == 0)
    return first;
  if (index + 1 < parser->rowCount)
    parser->rowCount = 0;
  while (parser->rowCount <= index) {
    std::optional<Row> row = parser->next();
    if (!row || (parser->rowCount == 1 && *row != first))
      throw Error(parser->name + " changed while it was being read");
    current = std::move(*row);
  }
  return current;
}

} // namespace lutc
