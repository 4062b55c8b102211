#include "runtime/io/OutputFile.h"

#include "runtime/base/Error.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <utility>

namespace lutc {

static bool isSecretKey(const std::string &path) {
  std::string start(fileMagic.size() + secretKeyKind.size(), '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::streamsize(start.size()));
  return start.starts_with(fileMagic) && start.ends_with(secretKeyKind);
}

void OutputFile::fail() const { throw Error("cannot write " + path + ": " + std::strerror(errno)); }

void OutputFile::refuseToReplace() const {
  throw Error(path + " exists, and what was encrypted under a secret key is lost with it; choose "
                     "another name, or pass --force to replace it");
}

OutputFile::OutputFile(const std::string &path, Options options) : path(path), options(options) {
  struct stat status;
  bool exists = stat(path.c_str(), &status) == 0;
  if (path == "-" || (exists && !S_ISREG(status.st_mode))) {
    if (options.isSecret)
      throw Error("cannot write a secret key to " + path + ", which is not a regular file");
    descriptor = path == "-" ? dup(STDOUT_FILENO) : open(path.c_str(), O_WRONLY | O_CLOEXEC);
    if (descriptor < 0)
      fail();
    return;
  }
  if (exists && !options.force && options.isSecret)
    refuseToReplace();
  if (exists && !options.force && isSecretKey(path))
    throw Error(path + " is a secret key, so it is not overwritten; choose another name");

  // Following a link keeps it, and puts the temporary file on the right file system.
  std::error_code unresolved;
  target = std::filesystem::canonical(path, unresolved);
  if (unresolved)
    target = path;
  for (int attempt = 0; descriptor < 0; ++attempt) {
    temporary = target + "." + std::to_string(getpid()) + "-" + std::to_string(attempt) + ".tmp";
    descriptor = open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                      options.isSecret ? 0600 : 0666);
    if (descriptor < 0 && errno != EEXIST)
      fail();
  }
}

OutputFile::~OutputFile() {
  if (descriptor >= 0)
    close(descriptor);
  if (!temporary.empty())
    unlink(temporary.c_str());
}

void OutputFile::write(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
    if (written >= 0)
      bytes = bytes.subspan(written);
    else if (errno != EINTR)
      fail();
  }
}

void OutputFile::commit() {
  if ((!temporary.empty() && fsync(descriptor) != 0) || close(std::exchange(descriptor, -1)) != 0)
    fail();
  if (temporary.empty())
    return;
  if (options.isSecret && !options.force) {
    // Unlike a rename, a link fails if the name was taken meanwhile. Some file systems have none.
    if (link(temporary.c_str(), target.c_str()) == 0) {
      unlink(std::exchange(temporary, {}).c_str());
      return;
    }
    if (errno == EEXIST)
      refuseToReplace();
  }
  if (rename(temporary.c_str(), target.c_str()) != 0)
    fail();
  temporary.clear();
}

} // namespace lutc
