#include "runtime/io/files/ResultFile.h"

#include "runtime/io/data/Text.h"
#include "runtime/model/Columns.h"

namespace lutc {

static constexpr std::string_view jobTag = "task";

UnfinishedResults readUnfinishedResults(const std::string &path) {
  ContainerReader reader(path, FileKind::Ciphertexts);
  BlockFormat format(reader);
  UnfinishedResults found{reader.keySetId(), format.layout};
  reader.readSection(jobTag, found.job);
  found.end = reader.position();
  try {
    while (reader.nextSection()) {
      size_t rows = format.readRowCount(reader);
      reader.closeSection();
      found.rows += rows;
      found.end = reader.position();
    }
  } catch (const Error &) {
    // The file ends wherever its job was stopped. All from a fault onward is computed again.
    return found;
  }
  return found;
}

ResultFile::ResultFile(OutputFile &file, const KeySetId &id, const CiphertextLayout &layout,
                       const Job &job)
    : file(file), canResume(!file.isDirect() && job.rows > 1),
      isShrunk(isAnyShrunk(layout.columns)) {
  if (job.resumes && file.isDirect())
    throw UsageError("--resume needs -o to name a regular file");
  if (canResume && file.adoptPartial()) {
    resume(job);
    return;
  }
  writer.emplace(file, id, layout);
  if (canResume)
    writer->writeOptional(jobTag, job.id);
}

void ResultFile::resume(const Job &job) {
  UnfinishedResults found;
  try {
    found = readUnfinishedResults(partialPath());
  } catch (const Error &error) {
    throw Error(partialPath() +
                " is in the way, and no job can go on from it; remove it to start "
                "again\nnote: " +
                error.what());
  }
  if (found.job != job.id || found.rows > job.rows)
    throw Error("wrong job: " + partialPath() + " holds " + countOf(found.rows, "row") +
                " from another program, entry point, input or public value; repeat that command "
                "with --resume, or remove the file");
  if (!job.resumes)
    throw Error(partialPath() + " holds " + std::to_string(found.rows) + " of these " +
                countOf(job.rows, "row") +
                "; pass --resume to go on from there, or remove it to start again");
  file.truncate(found.end.offset);
  writer.emplace(file, found.end);
  rows = found.rows;
}

void ResultFile::write(std::span<const std::vector<Torus>> block) {
  writer->writeWhole(block, isShrunk);
  rows += block.size();
  if (canResume && !file.isKept())
    file.keepPartial();
}

void ResultFile::commit() {
  writer->finish();
  file.commit();
}

} // namespace lutc
