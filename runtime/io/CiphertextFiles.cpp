#include "runtime/io/CiphertextFiles.h"

#include "runtime/io/Text.h"
#include "runtime/model/Json.h"

#include <numeric>

namespace lutc {

static constexpr std::string_view seededTag = "SEED", wholeTag = "FULL";

static size_t rowWords(const CiphertextLayout &layout) {
  size_t words = 0;
  for (const Column &column : layout.columns) {
    words += digitCount(column.shape, column.encoding) *
             lweWords(layout.secrets[column.encoding.secret]);
    // This also keeps the size of any block from overflowing.
    if (words > size_t(1) << 40)
      throw Error("one encrypted row would take more than the limit of 8 TiB");
  }
  return words;
}

CiphertextRow expandRow(const CiphertextLayout &layout, const SeededRows &rows, size_t row) {
  CiphertextRow expanded;
  for (size_t i = 0; i < layout.columns.size(); ++i) {
    const SecretParameters &secret = layout.secrets[layout.columns[i].encoding.secret];
    const SeededLwes &column = rows.columns[i];
    size_t digits = column.bodies.size() / rows.count, words = lweWords(secret);
    std::span<Torus> out = expanded.emplace_back(digits * words);
    for (size_t digit = 0, index = row * digits; digit < digits; ++digit, ++index)
      expand(out.subspan(digit * words, words), secret, column.seed, index, column.bodies[index]);
  }
  return expanded;
}

CiphertextWriter::CiphertextWriter(OutputFile &file, const KeySetId &id,
                                   const CiphertextLayout &layout)
    : writer(file, FileKind::Ciphertexts, id, toJson(layout)) {}

void CiphertextWriter::writeSeeded(const SeededRows &rows) {
  std::array<uint64_t, 1> count{rows.count};
  std::vector parts{bytesOf(count)};
  for (const SeededLwes &column : rows.columns)
    parts.insert(parts.end(), {bytesOf(column.seed), bytesOf(column.bodies)});
  writer.writeSection(seededTag, parts);
}

void CiphertextWriter::writeWhole(std::span<const std::vector<Torus>> rows) {
  std::array<uint64_t, 1> count{rows.size()};
  std::vector parts{bytesOf(count)};
  for (const std::vector<Torus> &row : rows)
    parts.push_back(bytesOf(row));
  writer.writeSection(wholeTag, parts);
}

CiphertextReader::CiphertextReader(const std::string &path)
    : reader(path, FileKind::Ciphertexts), fileLayout(reader.parseHeader(ciphertextLayoutFromJson)),
      wordsPerRow(rowWords(fileLayout)) {
  for (const Column &column : fileLayout.columns)
    digitCounts.push_back(digitCount(column.shape, column.encoding));
  ContainerReader ahead(path, FileKind::Ciphertexts);
  while (ahead.nextSection()) {
    totalRows += readBlockRows(ahead);
    ahead.closeSection();
  }
}

size_t CiphertextReader::readBlockRows(ContainerReader &from) const {
  if (from.tag() != seededTag && from.tag() != wholeTag)
    from.failMalformed("the section " + quote(from.tag()) + " is unknown to this version of lutc");
  std::array<uint64_t, 1> count;
  from.read(writableBytesOf(count));
  size_t rows = count[0];
  size_t digits = std::reduce(digitCounts.begin(), digitCounts.end());
  uint64_t bytes = from.tag() == wholeTag
                       ? rows * wordsPerRow * sizeof(Torus)
                       : rows * digits * sizeof(Torus) + digitCounts.size() * seedBytes;
  if (rows == 0 || rows > maxBlockRows || bytes != from.unread()) {
    // If the count is damaged, the checksum says so.
    from.closeSection();
    from.failMalformed("a block's size does not fit its count of rows");
  }
  return rows;
}

void CiphertextReader::readBlock() {
  if (!reader.nextSection())
    reader.failMalformed("it changed while it was being read");
  blockRows = readBlockRows(reader);
  nextRow = 0;
  isBlockSeeded = reader.tag() == seededTag;
  if (isBlockSeeded) {
    seeded = {blockRows};
    for (size_t digits : digitCounts) {
      SeededLwes &column = seeded.columns.emplace_back();
      column.bodies.resize(blockRows * digits);
      reader.read(writableBytesOf(column.seed));
      reader.read(writableBytesOf(column.bodies));
    }
  } else {
    whole.resize(blockRows * wordsPerRow);
    reader.read(writableBytesOf(whole));
  }
  reader.closeSection();
}

CiphertextRow CiphertextReader::readRow() {
  if (nextRow == blockRows)
    readBlock();
  if (isBlockSeeded)
    return expandRow(fileLayout, seeded, nextRow++);
  CiphertextRow row;
  const Torus *words = whole.data() + nextRow++ * wordsPerRow;
  for (size_t i = 0; i < digitCounts.size(); ++i) {
    const Encoding &encoding = fileLayout.columns[i].encoding;
    size_t count = digitCounts[i] * lweWords(fileLayout.secrets[encoding.secret]);
    row.emplace_back(words, words + count);
    words += count;
  }
  return row;
}

} // namespace lutc
