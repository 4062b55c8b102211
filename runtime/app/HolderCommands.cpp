// The commands of a key that no one holds.
#include "runtime/app/Client.h"
#include "runtime/app/Holders.h"
#include "runtime/app/Session.h"

#include <deque>

namespace lutc {

void shareKeysCommand(const Interface &interface, const CommandOptions &options) {
  if (interface.keys.sharedSecret && (!options.holders || options.publicKey.empty()))
    throw UsageError("this program has a shared key, so 'keygen' needs --holders, --needed and "
                     "--public-key");
  Quorum quorum{options.holders, options.needed};
  requireQuorum(interface, quorum);
  OutputFile::Options writing = options.writing();
  writing.mustBeNew = true;
  OutputFile evalFile(options.evalKey, writing), publicFile(options.publicKey, writing);
  writing.isSecret = true;
  auto pathOf = [&](int holder) { return options.secretKey + "." + std::to_string(holder); };
  std::deque<OutputFile> shareFiles;
  for (int holder = 1; holder <= quorum.holders; ++holder) {
    std::string path = pathOf(holder);
    requireDistinct(path, {options.evalKey, options.publicKey, options.interface});
    shareFiles.emplace_back(path, writing);
  }

  SharedKeys keys = generateSharedKeys(interface, quorum);
  writeEvalKey(evalFile, keys.id, keys.evaluation);
  writePublicKey(publicFile, keys.id, keys.encryption);
  for (const KeyShare &share : keys.shares)
    writeKeyShare(shareFiles[share.holder], keys.id, share);
  // The shares go last, so that no failure costs the old ones.
  evalFile.commit();
  publicFile.commit();
  for (OutputFile &file : shareFiles)
    file.commit();
  if (std::string next = pathOf(quorum.holders + 1); kindOfFile(next) == FileKind::KeyShare)
    std::cerr << "note: " << next << " is a share of an earlier key, and was left as it is\n";
}

void partCommand(const Interface *interface, const CommandOptions &options) {
  const std::string &path = options.files.front();
  KeyFile<KeyShare> share = readKeyShare(options.secretKey);
  if (options.output.empty())
    throw UsageError(options.secretKey + " is one holder's share, so 'decrypt' gives a part for "
                                         "'combine'; name a file for that with -o");
  requireDistinct(options.output, {options.secretKey, path, options.interface});
  if (interface)
    requireLayoutOfEntry(*interface, options.entry, CiphertextReader(path).layout(), path);
  writePart(options.output, share, options.secretKey, path);
}

void combineCommand(const CommandOptions &options) {
  Combination combination(options.files.front(), std::span(options.files).subspan(1));
  for (size_t row = 0; row < combination.rowCount(); ++row)
    std::cout << combination.formatRow(row) << '\n';
  flushResults(std::cout);
}

} // namespace lutc
