#include "runtime/app/InputFiles.h"
#include "runtime/app/Layout.h"
#include "runtime/base/Parallel.h"
#include "runtime/capi/Calls.h"
#include "runtime/capi/ClearRows.h"
#include "runtime/capi/Fftw.h"
#include "runtime/capi/Handles.h"
#include "runtime/exec/Devices.h"
#include "runtime/exec/Evaluator.h"
#include "runtime/io/data/Text.h"
#include "runtime/model/Columns.h"

#include <filesystem>

using namespace lutc;
using namespace lutc::capi;

namespace {

std::vector<Binding> bindingsOf(const Signature &signature, const lutc_job &job) {
  std::vector<std::string> words = requiredPaths(job.bindings, job.binding_count, "bindings");
  std::vector<Binding> bindings = takeBindings(signature, words);
  if (!words.empty())
    throw UsageError(quote(words.front()) + " is not NAME=@FILE for an encrypted parameter");
  return bindings;
}

/// A job whose files and values have been checked.
class OpenJob {
public:
  OpenJob(const Interface &interface, const lutc_job &job)
      : entry(entryIndex(interface, job.entry)),
        inputs(interface, interface.entries[entry],
               requiredPaths(job.input_paths, job.input_count, "input_paths"),
               bindingsOf(interface.entries[entry].signature, job)),
        publicRows(
            readClearRows(interface.entries[entry].signature, job.public_rows, Wanted::Public)),
        first(job.first_row) {
    size_t total = inputs.rowCount() == 1 ? publicRows.size() : inputs.rowCount();
    if (publicRows.size() != 1 && publicRows.size() != total)
      throw Error("the public values have " + countOf(publicRows.size(), "row") + ", but " +
                  inputs.longestPath() + " has " + std::to_string(total) +
                  "; give a row for each, or one for all");
    if (first >= total || job.row_count > total - first)
      throw UsageError("'first_row' and 'row_count' reach past the job's " + countOf(total, "row"));
    count = job.row_count ? job.row_count : total - first;
  }

  /// The rows of the chosen part, in turn.
  EncryptedRow readRow() {
    for (; next < first; ++next)
      inputs.readRow();
    size_t row = next++;
    return {inputs.readRow(), publicRows[publicRows.size() == 1 ? 0 : row]};
  }

  size_t entry;
  InputFiles inputs;
  std::vector<Row> publicRows;
  size_t first, count = 0;

private:
  size_t next = 0;
};

} // namespace

lutc_status lutc_server_create(const lutc_program *program, const lutc_eval_key *key, int threads,
                               lutc_server **out) {
  return lutc_server_create_on(program, key, nullptr, threads, out);
}

lutc_status lutc_server_create_on(const lutc_program *program, const lutc_eval_key *key,
                                  const char *device, int threads, lutc_server **out) {
  clear(out);
  return guard([&] {
    required(out, "out");
    Interface interface = interfaceOf(required(program, "program"));
    const auto &[id, keys] = required(key, "key").file;
    if (keys.parameters != interface.keys)
      throw Error("wrong interface: the evaluation key was made for other parameters than this "
                  "program's\nnote: load it with this program's interface, or have the owner of "
                  "the secret key make one for that");
    Device chosen =
        chooseDevice(*program, device ? std::optional(deviceNamed(device)) : std::nullopt);
    if (chosen == Device::Cpu && interface.keys.uses(RingBackend::Fftw))
      loadFftwPlugin();
    ScopedThreadCount scope(checkedThreads(threads));
    std::unique_ptr<LoadedKeys> loaded = loadKeys(keys, chosen);
    const LoadedKeys &kept = *loaded;
    *out = new lutc_server{std::move(interface),
                           id,
                           std::move(loaded),
                           {*program, kept, chosen != Device::Cpu},
                           threads};
  });
}

void lutc_server_free(lutc_server *server) { delete server; }

// NOLINTNEXTLINE(readability-identifier-naming): a C name
lutc_status lutc_evaluate(const lutc_server *server, const lutc_job *job, const char *output_path) {
  return guard([&] {
    const Interface &interface = required(server, "server").interface;
    std::string output = requiredPath(output_path, "output_path");
    // This comes before any input is opened, since one may be the state that it replaces.
    const EntryInterface &entry =
        interface.entries[entryIndex(interface, required(job, "job").entry)];
    OutputFile file(output, {.isUpdate = interface.anyLasts(entry.results)});
    OpenJob open(interface, *job);
    open.inputs.requireKeySet("the evaluation key", server->id);
    for (const std::string &input : open.inputs.irreplaceablePaths())
      if (std::error_code ignored; std::filesystem::equivalent(input, output, ignored))
        throw UsageError(output + " is an input, so it cannot be the output");
    open.inputs.requireWhollyRead(output);
    CiphertextLayout layout = resultLayout(interface, entry);
    CiphertextWriter writer(file, server->id, layout);

    ScopedThreadCount scope(checkedThreads(job->threads) ? job->threads : server->threads);
    server->evaluators.lend(open.entry, open.count, [&](Evaluator &evaluator) {
      size_t chunkRows = std::clamp<size_t>(evaluator.rowsAtOnce(), 1, maxBlockRows);
      for (size_t done = 0; done < open.count; done += chunkRows) {
        std::vector<EncryptedRow> chunk(std::min(chunkRows, open.count - done));
        for (EncryptedRow &row : chunk)
          row = open.readRow();
        writer.writeWhole(evaluator.evaluate(chunk), isAnyShrunk(layout.columns));
        if (job->progress && job->progress(job->user, done + chunk.size(), open.count) != 0)
          throw Cancelled();
      }
    });
    writer.finish();
    file.commit();
  });
}

lutc_status lutc_count_rows(const lutc_interface *interface, const lutc_job *job, size_t *count) {
  clear(count);
  return guard([&] {
    required(count, "count");
    *count = OpenJob(required(interface, "interface").interface, required(job, "job")).count;
  });
}
