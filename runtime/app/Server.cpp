#include "runtime/app/Server.h"

#include "runtime/app/InputFiles.h"
#include "runtime/app/Session.h"
#include "runtime/io/data/Text.h"
#include "runtime/io/files/KeyFiles.h"
#include "runtime/io/files/ResultFile.h"

namespace lutc {
namespace {

/// Two programs can share an interface, so the executable itself stands for the program.
JobId identifyJob(const lutc_program &program, const Signature &signature, const KeySetId &keys,
                  const InputFiles &inputs, RowStream &publicRows) {
  ChecksumChain chain;
  auto addLine = [&](const std::string &text) { chain.add(bytesOf(text + "\n")); };
  std::ifstream executable("/proc/self/exe", std::ios::binary);
  // If the program cannot be told from another, no later run may take this job for its own.
  if (!executable)
    chain.add(bytesOf(Entropy().nextSeed()));
  std::vector<char> piece(1 << 16);
  while (size_t count = executable.read(piece.data(), std::ssize(piece)).gcount())
    chain.add(bytesOf(piece).first(count));
  addLine(program.interface_json);
  addLine(signature.name);
  chain.add(bytesOf(keys));
  inputs.addTo(chain);
  for (size_t row = 0; row < publicRows.size(); ++row)
    for (size_t i = 0; i < signature.parameters.size(); ++i)
      if (signature.parameters[i].isPublic)
        addLine(formatValue(signature.parameters[i].shape, publicRows.at(row)[i]));
  return chain.endLink();
}

} // namespace

void evalCommand(const lutc_program &program, const CommandOptions &options) {
  std::string rowFile = options.rows.file.value_or("");
  requireDistinct(options.output, {options.evalKey, rowFile});
  requireDistinct(options.stats, {options.evalKey, rowFile, options.output});
  Interface interface = interfaceOf(program);
  size_t index = findEntry(interface, options.entry);
  const EntryInterface &entry = interface.entries[index];
  Device device = chooseDevice(program, options.device);
  RowSource publicSource = options.rows;
  std::vector<Binding> bindings = takeBindings(entry.signature, publicSource.assignments);
  // This comes before any input is opened, since one may be the state that it replaces.
  OutputFile::Options updating = options.writing();
  updating.isUpdate = interface.anyLasts(entry.results);
  OutputFile output(options.output, updating);
  InputFiles inputs(interface, entry, options.files, bindings);
  requireDistinct(options.stats, inputs.paths());
  requireDistinct(options.output, inputs.irreplaceablePaths());
  inputs.requireWhollyRead(options.output);
  RowStream publicRows(entry.signature, publicSource, Wanted::Public);
  size_t rows = inputs.rowCount() == 1 ? publicRows.size() : inputs.rowCount();
  if (publicRows.size() != 1 && publicRows.size() != rows)
    throw Error(rowFile + " has " + countOf(publicRows.size(), "row") + ", but " +
                inputs.longestPath() + " has " + std::to_string(rows) +
                "; give a row of public values for each, or one for all");

  ResultFile::Job job{.rows = rows, .resumes = options.resume};
  auto [id, source] = openEvalKey(options.evalKey, interface.keys);
  inputs.requireKeySet(options.evalKey, id);
  if (rows > 1)
    job.id = identifyJob(program, entry.signature, id, inputs, publicRows);
  ResultFile results(output, id, resultLayout(interface, entry), job);
  StatsFile statsFile(options.stats, options.writing());

  Stopwatch loading;
  std::unique_ptr<LoadedKeys> keys = loadKeys(*source, program.entries[index], device);
  Stats stats{.device = device, .prepareSeconds = loading.seconds()};

  Task task{.activity = "evaluating", .rows = rows, .doneBefore = results.rowsWritten()};
  if (task.doneBefore > 0)
    std::cerr << "note: going on after row " << task.doneBefore << " of " << rows << "\n";
  for (size_t row = 0; row < task.doneBefore; ++row)
    inputs.readRow();
  auto readRow = [&](size_t row) {
    return EncryptedRow{inputs.readRow(), publicRows.at(publicRows.size() == 1 ? 0 : row)};
  };
  try {
    evaluateRows(program, index, *keys, task, stats, readRow,
                 [&](std::span<const Ciphertexts> block) { results.write(block); });
    results.commit();
  } catch (const Error &error) {
    if (!results.isKept())
      throw;
    throw Error(error.what() + ("\nnote: " + results.partialPath()) + " keeps the first " +
                countOf(results.rowsWritten(), "row") + "; pass --resume to go on from there");
  }
  statsFile.write(stats);
}

void runCommand(const lutc_program &program, const CommandOptions &options) {
  requireDistinct(options.stats, {options.rows.file.value_or("")});
  Interface interface = interfaceOf(program);
  const Signature &signature = interface.entries[findEntry(interface, options.entry)].signature;
  RowStream rows(signature, options.rows);
  StatsFile statsFile(options.stats, options.writing());
  statsFile.write(
      runEncrypted(program, signature.name, rows, {options.threads, options.device}, std::cout));
}

} // namespace lutc
