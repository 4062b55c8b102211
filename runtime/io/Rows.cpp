#include "runtime/io/Rows.h"

#include "runtime/base/Error.h"
#include "runtime/io/CsvReader.h"
#include "runtime/io/RowBuilder.h"
#include "runtime/io/Text.h"

#include <set>

namespace lutc {
namespace {

/// How many records may come before a CSV file's header.
constexpr int maxTitleRows = 100;

bool isValue(std::string_view cell) {
  return parseBool(cell) || (!cell.empty() && cell.find_first_of("0123456789") != cell.npos &&
                             cell.find_first_not_of("0123456789+-.,") == cell.npos);
}

/// A header's cells, without the `#` that NumPy puts before them.
std::vector<std::string> headerNames(const CsvReader &reader, char delimiter) {
  std::vector<std::string> names = reader.cells();
  if (names.front().starts_with('#'))
    names.front() = std::string(trim(std::string_view(names.front()).substr(1)));
  if (delimiter == ' ' && names.front().empty())
    names.erase(names.begin());
  return names;
}

class RowParser {
public:
  RowParser(const Signature &signature, Wanted wanted, std::ostream &warnings)
      : signature(signature), builder(signature, wanted), warnings(warnings) {}

  void readCommandLine(const std::vector<std::string> &assignments);
  std::vector<Row> rowFromCommandLine();
  std::vector<Row> rowsFromFile(const std::string &path, std::string bytes);

private:
  struct Header {
    char delimiter = ',';
    size_t line = 0;
    size_t matches = 0;
  };

  void assign(std::string_view assignment);
  void readAssignments(std::string_view text);
  void readJson(std::string_view text);
  void readObject(JsonReader &reader);
  Header findHeader(std::string_view text) const;
  void readCsv(std::string_view text);
  void readRecords(CsvReader &reader, char delimiter);
  /// The wanted field that a column or key names.
  std::optional<Field> findWanted(std::string_view name);
  std::string describeIgnored() const;
  [[noreturn]] void failAt(size_t line, const Error &error) const;

  const Signature &signature;
  RowBuilder builder;
  std::ostream &warnings;
  std::string fileName;
  std::vector<Row> rows;
  std::set<std::string> ignored;
  bool isInRow = false;
};

void RowParser::failAt(size_t line, const Error &error) const {
  std::string message = fileName + ":" + std::to_string(line) + ": ";
  if (isInRow)
    message += "row " + std::to_string(rows.size() + 1) + ": ";
  message += error.what();
  if (message.ends_with("is missing") && !ignored.empty())
    message += "; " + describeIgnored();
  throw Error(message);
}

std::string RowParser::describeIgnored() const {
  std::string names;
  size_t shown = 0;
  for (auto name = ignored.begin(); name != ignored.end() && shown < 5; ++name)
    names += (shown++ ? ", " : "") + quote(*name);
  if (shown < ignored.size())
    names += " and " + std::to_string(ignored.size() - shown) + " more";
  return "no parameter is named " + names + " (" + builder.describeParameters() + ")";
}

std::optional<Field> RowParser::findWanted(std::string_view name) {
  std::optional<Field> field = builder.find(name);
  if (!field && !name.empty())
    ignored.emplace(name);
  return field && builder.isWanted(field->parameter) ? field : std::nullopt;
}

void RowParser::assign(std::string_view assignment) {
  size_t equals = assignment.find('=');
  if (equals == assignment.npos)
    throw UsageError("expected NAME=VALUE, but found " + quote(assignment));
  std::string_view name = trim(assignment.substr(0, equals));
  std::optional<Field> field = builder.find(name);
  if (!field)
    throw Error("no parameter is named " + quote(name) + "; " + builder.describeParameters());
  if (builder.isWanted(field->parameter))
    builder.setFromText(*field, assignment.substr(equals + 1));
  else
    warnings << "warning: " << quote(name) << " is ignored here: it is "
             << (signature.parameters[field->parameter].isPublic ? "public, so 'eval'"
                                                                 : "encrypted, so 'encrypt'")
             << " takes it\n";
}

void RowParser::readCommandLine(const std::vector<std::string> &assignments) {
  for (const std::string &assignment : assignments)
    assign(assignment);
  builder.keepForEveryRow();
}

std::vector<Row> RowParser::rowFromCommandLine() {
  try {
    return {builder.finish()};
  } catch (const Error &error) {
    throw Error(std::string(error.what()) + "; give it as NAME=VALUE, or with --input FILE");
  }
}

void RowParser::readAssignments(std::string_view text) {
  size_t line = 0;
  try {
    while (!text.empty()) {
      ++line;
      size_t end = std::min(text.find('\n'), text.size());
      std::string_view assignment = trim(text.substr(0, end));
      text.remove_prefix(std::min(end + 1, text.size()));
      if (!assignment.empty() && !assignment.starts_with('#'))
        assign(assignment);
    }
    rows.push_back(builder.finish());
  } catch (const Error &error) {
    failAt(line, error);
  }
}

void RowParser::readObject(JsonReader &reader) {
  isInRow = true;
  if (reader.peek() != JsonReader::Kind::Object)
    throw Error("a row must be an object keyed by parameter name; " + builder.describeParameters());
  for (reader.enter(); reader.hasItem();) {
    if (std::optional<Field> field = findWanted(reader.key()))
      builder.setFromJson(*field, reader);
    else
      reader.skipValue();
  }
  rows.push_back(builder.finish());
  isInRow = false;
}

void RowParser::readJson(std::string_view text) {
  JsonReader reader(text);
  try {
    for (; reader.peek() != JsonReader::Kind::End; reader.skipComma()) {
      if (reader.peek() == JsonReader::Kind::List)
        for (reader.enter(); reader.hasItem();)
          readObject(reader);
      else
        readObject(reader);
    }
  } catch (const Error &error) {
    failAt(reader.line(), error);
  }
}

/// The header is the record, and the delimiter the one, that names the most parameters.
RowParser::Header RowParser::findHeader(std::string_view text) const {
  Header best;
  for (char delimiter : CsvReader::noDelimiter + std::string(CsvReader::delimiters)) {
    CsvReader reader(text, delimiter);
    try {
      for (int i = 0; i <= maxTitleRows && reader.next(); ++i) {
        std::vector<std::string> names = headerNames(reader, delimiter);
        size_t matches = std::ranges::count_if(names, [&](const std::string &name) {
          return name.find_first_of(",;\t|") == name.npos && builder.namesParameter(name);
        });
        // Any sentence splits at spaces, so there every word must be a name.
        if (matches > best.matches && (delimiter != ' ' || matches == names.size()))
          best = {delimiter, reader.line(), matches};
      }
    } catch (const Error &) {
      // If this is the right delimiter, the fault is reported when its row is read.
      continue;
    }
  }
  return best;
}

void RowParser::readRecords(CsvReader &reader, char delimiter) {
  const std::vector<std::string> headerCells = reader.cells();
  std::vector<std::optional<Field>> fields;
  for (const std::string &name : headerNames(reader, delimiter))
    fields.push_back(findWanted(name));
  // Files that were joined end to end repeat their header.
  auto isRow = [&](const CsvReader &at) {
    return at.cells() != headerCells &&
           (!at.isComment() || (fields.size() > 1 && at.cells().size() == fields.size()));
  };

  DecimalMarks marks{.assumePoint = reader.assumesPoint()};
  const CsvReader atHeader = reader;
  while (reader.next())
    for (size_t i = 0; i < std::min(fields.size(), reader.cells().size()); ++i)
      if (fields[i] && fields[i]->shape->isLeaf())
        marks.observe(trim(reader.cells()[i]));

  isInRow = true;
  for (reader = atHeader; reader.next();) {
    if (!isRow(reader))
      continue;
    const std::vector<std::string> &cells = reader.cells();
    if (cells.size() > fields.size())
      throw Error("there are " + countOf(cells.size(), "cell") + " for " +
                  countOf(fields.size(), "column") +
                  (delimiter == ',' ? "; put a value that holds a comma in quotes" : ""));
    for (size_t i = 0; i < fields.size(); ++i)
      if (fields[i])
        builder.setFromText(*fields[i], i < cells.size() ? cells[i] : std::string_view(), marks);
    rows.push_back(builder.finish());
  }
}

void RowParser::readCsv(std::string_view text) {
  Header header = findHeader(text);
  if (header.matches == 0)
    throw Error(fileName + " is neither JSON nor CSV with a header that names the parameters: " +
                builder.describeParameters() + ", but it starts with " +
                quote(trim(text).substr(0, trim(text).find('\n'))));
  CsvReader reader(text, header.delimiter);
  try {
    while (reader.next() && reader.line() < header.line)
      if (reader.cells().size() >= header.matches && std::ranges::all_of(reader.cells(), isValue))
        throw Error("there are values above the header, which is on line " +
                    std::to_string(header.line));
    readRecords(reader, header.delimiter);
  } catch (const Error &error) {
    failAt(reader.line(), error);
  }
}

std::vector<Row> RowParser::rowsFromFile(const std::string &path, std::string bytes) {
  fileName = path == "-" ? "<stdin>" : path;
  std::string text = decodeText(std::move(bytes), fileName);
  std::string_view start = trimFront(text);
  while (start.starts_with("# "))
    start = trimFront(start.substr(std::min(start.find('\n'), start.size())));
  std::string_view firstLine = start.substr(0, start.find('\n'));
  size_t equals = firstLine.find('=');

  // A title may start with a bracket, as in "[Draft] prices".
  bool isList = start.starts_with('[') &&
                (!lowerCase(path).ends_with(".csv") || trimFront(start.substr(1)).starts_with('{'));
  if (isList || start.starts_with('{') || start.starts_with("//") || start.starts_with("/*"))
    readJson(text);
  else if (equals != start.npos && builder.namesParameter(firstLine.substr(0, equals)))
    readAssignments(text);
  else if (!start.empty())
    readCsv(text);

  if (rows.empty())
    throw Error(fileName + " has no rows");
  if (!ignored.empty())
    warnings << "warning: " << fileName << ": ignored values, since " << describeIgnored() << "\n";
  return std::move(rows);
}

} // namespace

std::vector<Row> readRows(const Signature &signature, const RowSource &source, Wanted wanted,
                          std::ostream &warnings) {
  RowParser parser(signature, wanted, warnings);
  parser.readCommandLine(source.assignments);
  return source.file ? parser.rowsFromFile(*source.file, readBytes(*source.file))
                     : parser.rowFromCommandLine();
}

std::vector<Row> parseRows(const Signature &signature, const RowSource &source, std::string bytes,
                           Wanted wanted, std::ostream &warnings) {
  RowParser parser(signature, wanted, warnings);
  parser.readCommandLine(source.assignments);
  return parser.rowsFromFile(source.file.value_or("-"), std::move(bytes));
}

} // namespace lutc
