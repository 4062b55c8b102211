#include "runtime/app/Session.h"

#include "runtime/app/Codec.h"
#include "runtime/base/Parallel.h"
#include "runtime/io/data/Format.h"
#include "runtime/io/data/Text.h"
#include "runtime/model/Columns.h"

#include <cstring>

namespace lutc {

size_t findEntry(const Interface &interface, const std::string &name) {
  std::string names;
  for (size_t i = 0; i < interface.entries.size(); ++i) {
    const std::string &each = interface.entries[i].signature.name;
    if (name.empty() ? each == "main" || interface.entries.size() == 1 : each == name)
      return i;
    names += (i ? ", " : "") + each;
  }
  throw UsageError("there is no entry point " + quote(name.empty() ? "main" : name) +
                   "; give --entry one of: " + names);
}

void evaluateRows(const lutc_program &program, size_t entry, const LoadedKeys &keys,
                  const Task &task, Stats &stats,
                  const std::function<EncryptedRow(size_t row)> &produce,
                  const std::function<void(std::span<const Ciphertexts>)> &consume) {
  stats.rows = task.rows - task.doneBefore;
  Stopwatch preparing;
  Evaluator evaluator(program, entry, keys, stats.rows);
  stats.prepareSeconds += preparing.seconds();

  Progress progress(task);
  if (auto each = double(program.entries[entry].rotation_count); each > 0)
    evaluator.progress = [&, each](uint64_t rotations) { progress.show(double(rotations) / each); };
  size_t chunkRows = std::clamp<size_t>(evaluator.rowsAtOnce(), 1, maxBlockRows);
  for (size_t row = task.doneBefore; row < task.rows;) {
    std::vector<EncryptedRow> chunk;
    while (row < task.rows && chunk.size() < chunkRows)
      chunk.push_back(produce(row++));
    Stopwatch evaluating;
    std::vector<Ciphertexts> results = evaluator.evaluate(chunk);
    stats.evalSeconds += evaluating.seconds();
    progress.makeRoom();
    consume(results);
    progress.show(double(row - task.doneBefore));
  }
  stats.threads = threadCount();
  stats.blindRotations = evaluator.rotations();
}

static std::string formatResult(std::span<const Column> columns, const CiphertextRow &row,
                                const SecretKeys &keys) {
  Leaves leaves;
  for (size_t i = 0; i < columns.size(); ++i)
    std::ranges::move(decryptValue(columns[i].shape, row[i], keys), std::back_inserter(leaves));
  return formatValue(resultShape(columns), leaves);
}

static Leaves decryptInput(const Column &column, const EncryptedValue &value,
                           const SecretKeys &keys) {
  try {
    return decryptValue(column.shape, value, keys);
  } catch (const Error &) {
    // Only 'from-ckks' writes inputs with their masks.
    if (value.hasOnlyBodies() || column.encoding.digitBits != column.encoding.phaseBits)
      throw;
    throw Error("'" + column.name + "' came from CKKS with a number outside " +
                formatShape(column.shape) + ", which 'eval' will clamp");
  }
}

static std::string formatInputs(std::span<const Column> columns, const CiphertextRow &row,
                                const SecretKeys &keys) {
  std::string fields;
  for (size_t i = 0; i < columns.size(); ++i)
    fields += (i ? ", \"" : "\"") + columns[i].name +
              "\": " + formatValue(columns[i].shape, decryptInput(columns[i], row[i], keys));
  return "{" + fields + "}";
}

void printRow(std::ostream &out, const CiphertextLayout &layout, const CiphertextRow &row,
              size_t index, const SecretKeys &keys) {
  std::string line;
  try {
    line = (layout.isResult ? formatResult : formatInputs)(layout.columns, row, keys);
  } catch (const Error &error) {
    throw Error("row " + std::to_string(index + 1) + ": " + error.what());
  }
  out << line << '\n';
  if (!out)
    flushResults(out);
}

void flushResults(std::ostream &out) {
  if (out)
    errno = 0;
  if (!out.flush())
    throw Error(std::string("cannot write the results") +
                (errno ? std::string(": ") + std::strerror(errno) : ""));
}

} // namespace lutc
