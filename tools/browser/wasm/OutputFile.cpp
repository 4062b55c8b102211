// Files lie in the memory of a worker, and are read only if its one call succeeds. So there is
// nothing to protect, lock or sync.
#include "runtime/io/files/OutputFile.h"

#include <fcntl.h>

#include <cstring>

namespace lutc {

void OutputFile::fail() const { throw Error("cannot write " + path + ": " + std::strerror(errno)); }

OutputFile::OutputFile(const std::string &path, Options options)
    : path(path), options(options), descriptor(open(path.c_str(), O_WRONLY | O_CREAT, 0600)) {
  if (!descriptor.isOpen())
    fail();
}

void OutputFile::write(std::span<const std::byte> bytes) {
  if (!descriptor.writeAll(bytes))
    fail();
}

void OutputFile::commit() { descriptor.close(); }

FileLock::~FileLock() = default;
TemporaryName::~TemporaryName() = default;

} // namespace lutc
