#include "runtime/io/files/CiphertextFiles.h"

#include "runtime/io/data/Text.h"
#include "runtime/model/Json.h"
#include "runtime/model/KeySize.h"
#include "runtime/model/PublicKey.h"
#include "runtime/model/Shrinking.h"

namespace lutc {

static constexpr std::string_view seededTag = "SEED", wholeTag = "FULL", publicTag = "PUBL",
                                  shrunkTag = "TINY";

static size_t wholeWords(const Column &column, const std::vector<SecretParameters> &secrets) {
  return storedWords(column.shape, column.encoding, secrets[column.encoding.secret]);
}

static size_t maskWords(const Column &column, const std::vector<SecretParameters> &secrets,
                        size_t rows) {
  return sharedMaskWords(secrets[column.encoding.secret], rows * seededWords(column, secrets));
}

size_t seededWords(const Column &column, const std::vector<SecretParameters> &secrets) {
  const SecretParameters &secret = secrets[column.encoding.secret];
  return ciphertextCount(column.shape, column.encoding, secret) *
         bodyWords(column.encoding, secret);
}

/// Also keeps the size of any block from overflowing.
void validateLayout(const CiphertextLayout &layout) {
  double words = 0;
  for (const Column &column : layout.columns) {
    const Encoding &encoding = column.encoding;
    const SecretParameters &secret = layout.secrets[encoding.secret];
    bool isBinaryRing = isRingSecret(secret) && secret.distribution == Distribution::Binary;
    if ((encoding.form != Form::Lwe && !isBinaryRing) ||
        (encoding.shrinking.isPacked && !isRingSecret(secret)))
      throw Error("bad description: only LWE ciphertexts can be under a small secret");
    if (encoding.isShrunk() && !layout.isResult)
      throw Error("bad description: only a result can be shrunk");
    words += double(ciphertextCount(column.shape, encoding, secret)) *
             double(std::max(bodyWords(encoding, secret), lweWords(secret)));
  }
  if (words > 0x1p40)
    throw Error("one encrypted row would take more than the limit of 8 TiB");
}

bool suitsPublicKey(const CiphertextLayout &layout) {
  return !layout.isResult && std::ranges::all_of(layout.columns, [&](const Column &column) {
    return column.encoding.secret == 0 && !column.encoding.isGgsw() &&
           isRingSecret(layout.secrets[0]);
  });
}

static CiphertextLayout readLayout(std::string_view header) {
  CiphertextLayout layout = ciphertextLayoutFromJson(header);
  validateLayout(layout);
  return layout;
}

CiphertextRow rowOf(const CiphertextLayout &layout, const std::shared_ptr<const SeededRows> &rows,
                    size_t row) {
  CiphertextRow values;
  for (size_t i = 0; i < layout.columns.size(); ++i) {
    const Encoding &encoding = layout.columns[i].encoding;
    const SeededCiphertexts &column = rows->columns[i];
    size_t words = column.bodies.size() / rows->count;
    values.push_back({encoding, std::span(column.bodies).subspan(row * words, words), column.seed,
                      row * words / bodyWords(encoding, layout.secrets[encoding.secret]), rows});
    if (!rows->masks.empty()) {
      values.back().seed.reset();
      values.back().masks = rows->masks[i];
    }
  }
  return values;
}

CiphertextRow storedRow(const CiphertextLayout &layout, std::span<const Torus> words,
                        const std::shared_ptr<const void> &owner) {
  CiphertextRow row;
  for (const Column &column : layout.columns) {
    size_t count = wholeWords(column, layout.secrets);
    EncryptedValue &value =
        row.emplace_back(storedValue(words.first(count), digitCount(column.shape, column.encoding),
                                     column.encoding, layout.secrets[column.encoding.secret]));
    if (!value.owner)
      value.owner = owner;
    words = words.subspan(count);
  }
  return row;
}

CiphertextWriter::CiphertextWriter(OutputFile &file, const KeySetId &id,
                                   const CiphertextLayout &layout)
    : writer(file, FileKind::Ciphertexts, id, toJson(layout)) {}

void CiphertextWriter::writeSeeded(const SeededRows &rows) {
  std::array<uint64_t, 1> count{rows.count};
  std::vector parts{bytesOf(count)};
  bool isPublic = !rows.masks.empty();
  for (size_t i = 0; i < rows.columns.size(); ++i)
    parts.insert(parts.end(), {isPublic ? bytesOf(rows.masks[i]) : bytesOf(rows.columns[i].seed),
                               bytesOf(rows.columns[i].bodies)});
  writer.writeSection(isPublic ? publicTag : seededTag, parts);
}

void CiphertextWriter::writeWhole(std::span<const std::vector<Torus>> rows, bool areShrunk) {
  std::array<uint64_t, 1> count{rows.size()};
  std::vector parts{bytesOf(count)};
  for (const std::vector<Torus> &row : rows)
    parts.push_back(bytesOf(row));
  writer.writeSection(areShrunk ? shrunkTag : wholeTag, parts);
}

BlockFormat::BlockFormat(const ContainerReader &reader) : layout(reader.parseHeader(readLayout)) {
  for (const Column &column : layout.columns) {
    seededRowWords += seededWords(column, layout.secrets);
    wholeRowWords += column.encoding.form == Form::Lwe ? wholeWords(column, layout.secrets) : 0;
  }
}

std::optional<uint64_t> BlockFormat::blockBytes(std::string_view tag, size_t rows) const {
  if (tag == wholeTag || tag == shrunkTag)
    return rows * wholeRowWords * sizeof(Torus);
  if (tag != seededTag && tag != publicTag)
    return std::nullopt;
  uint64_t bytes = rows * seededRowWords * sizeof(Torus);
  for (const Column &column : layout.columns)
    bytes += tag == seededTag ? seedBytes : maskWords(column, layout.secrets, rows) * sizeof(Torus);
  return bytes;
}

size_t BlockFormat::readRowCount(ContainerReader &from) const {
  if (!blockBytes(from.tag(), 0))
    from.failMalformed("the section " + quote(from.tag()) + " is unknown to this version of lutc");
  std::array<uint64_t, 1> count;
  from.read(writableBytesOf(count));
  size_t rows = count[0];
  if (isAnyShrunk(layout.columns) != (from.tag() == shrunkTag))
    from.failMalformed("its header and a block disagree on whether it is shrunk");
  if (from.tag() == publicTag && !suitsPublicKey(layout))
    from.failMalformed("a public key cannot have encrypted its columns");
  auto isLwe = [](const Column &column) { return column.encoding.form == Form::Lwe; };
  if (from.tag() == wholeTag && !std::ranges::all_of(layout.columns, isLwe))
    from.failMalformed("only LWE ciphertexts can be stored with their masks");
  if (from.tag() == seededTag && layout.isResult)
    from.failMalformed("a result cannot be stored without its masks");
  if (rows == 0 || rows > maxBlockRows || blockBytes(from.tag(), rows) != from.unread()) {
    // If the count is damaged, the checksum says so.
    from.closeSection();
    from.failMalformed("a block's size does not fit its count of rows");
  }
  return rows;
}

CiphertextReader::CiphertextReader(const std::string &path)
    : reader(path, FileKind::Ciphertexts), format(reader) {
  ContainerReader ahead(path, FileKind::Ciphertexts);
  while (ahead.nextSection()) {
    totalRows += format.readRowCount(ahead);
    hasPublicBlock |= ahead.tag() == publicTag;
    ahead.closeSection();
  }
  lastChecksum = ahead.position().checksum;
}

void CiphertextReader::readBlock() {
  if (!reader.nextSection())
    reader.failMalformed("it changed while it was being read");
  blockRows = format.readRowCount(reader);
  nextRow = 0;
  seeded = nullptr;
  whole = nullptr;
  if (reader.tag() == seededTag || reader.tag() == publicTag) {
    seeded = std::make_shared<SeededRows>(blockRows);
    for (const Column &described : layout().columns) {
      SeededCiphertexts &column = seeded->columns.emplace_back();
      column.bodies.resize(blockRows * seededWords(described, layout().secrets));
      if (reader.tag() == seededTag)
        reader.read(writableBytesOf(column.seed));
      else
        reader.read(writableBytesOf(
            seeded->masks.emplace_back(maskWords(described, layout().secrets, blockRows))));
      reader.read(writableBytesOf(column.bodies));
    }
  } else {
    whole = std::make_shared<std::vector<Torus>>(blockRows * format.wholeRowWords);
    reader.read(writableBytesOf(*whole));
  }
  reader.closeSection();
}

CiphertextRow CiphertextReader::readRow() {
  if (nextRow == blockRows)
    readBlock();
  if (seeded)
    return rowOf(layout(), seeded, nextRow++);
  size_t words = format.wholeRowWords;
  return storedRow(layout(), std::span(*whole).subspan(nextRow++ * words, words), whole);
}

} // namespace lutc
