#include "runtime/app/Holders.h"

#include "runtime/io/data/Format.h"
#include "runtime/io/data/Text.h"
#include "runtime/model/Columns.h"
#include "runtime/model/Digits.h"
#include "runtime/model/Generations.h"
#include "runtime/model/Sharing.h"

#include <bit>
#include <deque>

namespace lutc {
namespace {

/// Throws unless the file has final results under these keys. Gives their digits in one row.
size_t countSharedDigits(const CiphertextLayout &layout, const KeyParameters &parameters,
                         const std::string &path) {
  if (layout.secrets != heldSecrets(parameters))
    throw Error("wrong interface: " + path + " was encrypted with other parameters than the key's");
  size_t digits = 0, columns = 0;
  for (const auto &[name, shape, encoding] : layout.columns)
    if (layout.isResult && isShared(parameters, encoding) && !layout.lasts(encoding) &&
        !encoding.isShrunk()) {
      digits += digitCount(shape, encoding);
      ++columns;
    }
  auto isUnder = [&](const Column &column) { return isShared(parameters, column.encoding); };
  if (columns == 0 || std::ranges::count_if(layout.columns, isUnder) != ptrdiff_t(columns))
    throw Error(path + " holds " + (layout.isResult ? "lasting state" : "inputs") +
                ", but a shared key opens only final results");
  return digits;
}

void forEachSharedDigit(const CiphertextRow &row, const KeyParameters &parameters,
                        const std::function<void(LweView)> &visit) {
  for (const EncryptedValue &value : row)
    if (size_t words = lweWords(parameters.secrets[value.encoding.secret]);
        isShared(parameters, value.encoding))
      for (size_t start = 0; start < value.words.size(); start += words)
        visit(value.words.subspan(start, words));
}

void requirePartOf(const PartReader &part, const PartLabel &first, const CiphertextReader &results,
                   const std::string &path) {
  if (part.keySetId() != results.keySetId() || part.label.parameters != first.parameters ||
      part.label.quorum != first.quorum)
    throw Error("wrong key: " + part.path + " was made with a share of another key than that of " +
                path + "; use the shares from one run of 'keygen'");
  if (part.label.checksum != results.checksum())
    throw Error("wrong part: " + part.path + " was made for another file than " + path +
                "; have its holder decrypt this one");
}

std::deque<PartReader> openParts(std::span<const std::string> paths,
                                 const CiphertextReader &results, const std::string &path) {
  std::deque<PartReader> parts;
  for (const std::string &name : paths) {
    const PartReader &part = parts.emplace_back(name);
    const PartLabel &label = part.label;
    requirePartOf(part, parts.front().label, results, path);
    for (const PartReader &earlier : parts)
      if (&earlier != &part && earlier.label.holder == label.holder)
        throw Error("repeated part: " + earlier.path + " and " + name + " are both from holder " +
                    std::to_string(label.holder + 1) + "; give one from each");
  }
  if (parts.empty())
    throw UsageError("there is no part to combine");
  if (Quorum quorum = parts.front().label.quorum; int(parts.size()) < quorum.needed) {
    // Damage is reported first, so that parts can be checked as they come.
    for (PartReader &part : parts)
      part.skipRows();
    throw Error("too few parts: it takes " + std::to_string(quorum.needed) + " of the " +
                std::to_string(quorum.holders) + " holders, but there " +
                (parts.size() == 1 ? "is " : "are ") + countOf(parts.size(), "part"));
  }
  return parts;
}

/// Compares the words that several parts give for one term.
class Disagreements {
public:
  explicit Disagreements(const std::deque<PartReader> &parts) : parts(parts) {}

  void add(size_t one, size_t other) {
    unsigned pair = 1U << one | 1U << other;
    inAll &= pair;
    inAny |= pair;
  }

  void requireNone() const {
    if (!inAny)
      return;
    std::string names;
    for (size_t i = 0; i < parts.size(); ++i)
      if ((inAll ? inAll : inAny) >> i & 1)
        names += (names.empty() ? "" : " and ") + parts[i].path;
    throw Error(std::has_single_bit(inAll)
                    ? "a part disagrees: " + names +
                          " differs from the others, which agree; leave it out, and ask its holder"
                    : "parts disagree: " + names +
                          " cannot all be right; parts from more holders may show which is wrong");
  }

private:
  const std::deque<PartReader> &parts;
  unsigned inAll = ~0U, inAny = 0;
};

} // namespace

void requireQuorum(const Interface &interface, Quorum quorum) {
  if (!interface.keys.sharedSecret)
    throw UsageError("this program's key cannot be shared; build it with --shared-key");
  if (!quorum.isValid())
    throw UsageError("a shared key has from 2 to " + std::to_string(maxHolders) +
                     " holders, of whom at least 2 are needed; not " +
                     std::to_string(quorum.needed) + " of " + std::to_string(quorum.holders));
}

SharedKeys generateSharedKeys(const Interface &interface, Quorum quorum) {
  requireQuorum(interface, quorum);
  Entropy entropy;
  SecretKeys secrets = generateSecretKeys(interface.keys, entropy);
  return {newKeySetId(entropy), splitSecret(secrets, quorum, entropy),
          generateEvaluationKeys(secrets, entropy), generatePublicKey(secrets, entropy)};
}

void writePart(const std::string &output, const KeyFile<KeyShare> &key,
               const std::string &shareName, const std::string &path) {
  // No one could make a key or a state again.
  if (std::optional<FileKind> kind = kindOfFile(output); kind && kind != FileKind::Part)
    throw Error(output + " is " + std::string(kindNames.at(size_t(*kind))) +
                ", so it is not overwritten; choose another name");
  // Enough parts give the result to whoever reads them.
  OutputFile file(output, {.isSecret = true});
  const KeyShare &share = key.keys;
  CiphertextReader reader(path);
  requireSameKeySet(shareName, key.id, path, reader.keySetId());
  size_t terms = share.quorum.termsOf(share.holder).size();
  std::vector<Torus> words(countSharedDigits(reader.layout(), share.parameters, path) * terms);
  PartWriter writer(file, key.id,
                    {share.parameters, share.quorum, share.holder, reader.checksum()});
  for (size_t row = 0; row < reader.rowCount(); ++row) {
    std::span<Torus> left = words;
    forEachSharedDigit(reader.readRow(), share.parameters, [&](LweView digit) {
      decryptPartly(left.first(terms), digit, share);
      left = left.subspan(terms);
    });
    writer.writeRow(words);
  }
  writer.finish();
  file.commit();
}

Combination::Combination(const std::string &path, std::span<const std::string> partPaths) {
  CiphertextReader reader(path);
  std::deque<PartReader> parts = openParts(partPaths, reader, path);
  layout = reader.layout();
  parameters = parts.front().label.parameters;
  rows = reader.rowCount();
  size_t digits = countSharedDigits(layout, parameters, path);

  // For each term, the parts that have it, and its place among their terms.
  Quorum quorum = parts.front().label.quorum;
  std::vector<std::vector<std::pair<size_t, size_t>>> sources(quorum.terms().size());
  size_t each = quorum.termsOf(0).size();
  for (size_t part = 0; part < parts.size(); ++part)
    for (size_t place = 0; size_t term : quorum.termsOf(parts[part].label.holder))
      sources[term].emplace_back(part, place++);

  Disagreements disagreements(parts);
  std::vector words(parts.size(), std::vector<Torus>(digits * each));
  for (size_t row = 0; row < rows; ++row) {
    for (size_t part = 0; part < parts.size(); ++part)
      parts[part].readRow(words[part]);
    size_t start = 0;
    auto wordOf = [&](auto source) { return words[source.first][start + source.second]; };
    forEachSharedDigit(reader.readRow(), parameters, [&](LweView digit) {
      Torus &phase = phases.emplace_back(digit.back());
      for (const auto &replicas : sources) {
        phase -= wordOf(replicas.front());
        for (auto one : replicas)
          for (auto other : replicas)
            if (wordOf(one) != wordOf(other))
              disagreements.add(one.first, other.first);
      }
      start += each;
    });
  }
  for (PartReader &part : parts)
    if (part.skipRows() > 0)
      throw Error(part.path + " is malformed: it has more rows than " + path);
  disagreements.requireNone();
}

std::vector<std::optional<Leaves>> Combination::valuesOf(size_t row) const {
  std::span<const Torus> left = std::span(phases).subspan(row * (phases.size() / rows));
  std::vector<std::optional<Leaves>> values;
  for (const auto &[name, shape, encoding] : layout.columns) {
    std::optional<Leaves> &value = values.emplace_back();
    if (!isShared(parameters, encoding))
      continue;
    size_t digits = digitCount(shape, encoding);
    DecodedValue decoded = decodePhases(shape, encoding, left.first(digits));
    if (!decoded.inRange)
      throw Error("row " + std::to_string(row + 1) + ": the parts give no value of type " +
                  formatShape(shape) + ", so one of them or the ciphertext was altered");
    value = std::move(decoded.leaves);
    left = left.subspan(digits);
  }
  return values;
}

std::string Combination::formatRow(size_t row) const {
  std::vector<std::optional<Leaves>> values = valuesOf(row);
  Shape whole = resultShape(layout.columns);
  std::string members;
  for (size_t i = 0; i < values.size(); ++i)
    members += std::string(i ? ", " : "") +
               (values.size() > 1 && whole.isStruct() ? '"' + whole.labels[i] + "\": " : "") +
               (values[i] ? formatValue(layout.columns[i].shape, *values[i]) : "null");
  return values.size() == 1 ? members
         : whole.isStruct() ? "{" + members + "}"
                            : "[" + members + "]";
}

} // namespace lutc
