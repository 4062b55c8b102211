#include "runtime/io/files/OutputFile.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>

namespace lutc {

std::string followLinks(const std::string &path) {
  constexpr int maxLinks = 40;
  std::filesystem::path followed = path;
  std::error_code ignored;
  for (int count = 0; count < maxLinks && std::filesystem::is_symlink(followed, ignored); ++count)
    followed = followed.parent_path() / std::filesystem::read_symlink(followed, ignored);
  return followed;
}

void requireDistinct(const std::string &written, const std::vector<std::string> &others) {
  auto resolve = [](const std::string &path) {
    std::error_code ignored;
    return std::filesystem::weakly_canonical(std::filesystem::absolute(followLinks(path), ignored),
                                             ignored);
  };
  std::error_code ignored;
  if (written.empty() || written == "-" || std::filesystem::is_other(written, ignored))
    return;
  for (const std::string &other : others)
    if (!other.empty() && !resolve(written).empty() && resolve(written) == resolve(other))
      throw UsageError(written + " is named for two different files; give each its own name");
}

void OutputFile::fail() const { throw Error("cannot write " + path + ": " + std::strerror(errno)); }

void OutputFile::requireReplaceable() const {
  if (options.force || access(target.c_str(), F_OK) != 0)
    return;
  auto refuse = [&](const std::string &fact) {
    throw FileInTheWay(path + fact + ", so it is not overwritten; choose another name");
  };
  std::ifstream old;
  // Without a buffer, no copy of a secret stays in memory.
  old.rdbuf()->pubsetbuf(nullptr, 0);
  old.open(target, std::ios::binary);
  std::string start(fileMagic.size() + kindTags[0].size(), '\0');
  old.read(start.data(), std::ssize(start));
  for (FileKind kind : {FileKind::SecretKey, FileKind::EvalKey, FileKind::PublicKey,
                        FileKind::KeyShare, FileKind::SwitchKey})
    if (start.starts_with(fileMagic) && start.ends_with(kindTags.at(size_t(kind))))
      refuse(" is " + std::string(kindNames.at(size_t(kind))));
  if (options.mustBeNew || !old.is_open())
    refuse(options.mustBeNew ? " exists" : " cannot be read, and may be a key");
}

void OutputFile::failInUse() const {
  throw Error("another process is writing " + partialPath() + "; wait for it, or end it");
}

OutputFile::OutputFile(const std::string &path, Options options) : path(path), options(options) {
  struct stat status;
  bool exists = stat(path.c_str(), &status) == 0;
  if (path == "-" || (exists && !S_ISREG(status.st_mode))) {
    if (options.isSecret)
      throw Error("cannot write a secret to " + path + ", which is not a regular file");
    descriptor =
        Descriptor(path == "-" ? dup(STDOUT_FILENO) : open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (!descriptor.isOpen())
      fail();
    return;
  }
  if (path.empty() || (!exists && errno != ENOENT))
    fail();

  // Following a link keeps it, and puts the temporary file on the right file system.
  target = followLinks(path);
  // A link in /proc can lead to a file that has no name.
  if (exists && access(target.c_str(), F_OK) != 0)
    fail();
  requireReplaceable();
  if (options.isUpdate)
    lock.emplace(target, options.notes);
  create();
  // A later run must be able to go on with a partial file.
  inheritAccess(S_IRUSR | S_IWUSR);
}

std::string OutputFile::folder() const { return std::filesystem::path(target).parent_path() / "."; }

std::string OutputFile::descriptorPath() const {
  return "/proc/self/fd/" + std::to_string(descriptor.get());
}

void OutputFile::create() {
  mode_t mode = options.isSecret ? 0600 : options.isExecutable ? 0777 : 0666;
  // A name that is too long must not show only when the work is done.
  if (TemporaryName name(target); access(name.get(), F_OK) != 0 && errno == ENAMETOOLONG)
    fail();
  descriptor = Descriptor(open(folder().c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, mode));
  if (descriptor.isOpen() && access(descriptorPath().c_str(), F_OK) == 0)
    return;
  // Some file systems have no files without names.
  descriptor.close();
  temporary.emplace(target);
  descriptor = Descriptor(open(temporary->get(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
  if (!descriptor.isOpen())
    fail();
}

void OutputFile::inheritAccess(mode_t extra) const {
  struct stat old;
  if (stat(target.c_str(), &old) != 0)
    return;
  int file = descriptor.get();
  mode_t mode = options.isSecret ? (old.st_mode & S_IWUSR) | S_IRUSR : old.st_mode & 0777;
  if (options.isExecutable && !(mode & S_IXUSR))
    mode |= (mode & 0444) >> 2;
  // What the old group could do must not pass to another, beyond what anyone can.
  if (!options.isSecret && fchown(file, old.st_uid, old.st_gid) != 0 &&
      fchown(file, -1, old.st_gid) != 0)
    mode &= ~S_IRWXG | (mode & S_IRWXO) << 3;
  // Some file systems have neither access lists nor modes, so these may fail.
  const char *listName = "system.posix_acl_access";
  std::array<char, 4096> list;
  if (ssize_t size = getxattr(target.c_str(), listName, list.data(), list.size()); size > 0)
    fsetxattr(file, listName, list.data(), size, 0);
  else
    fremovexattr(file, listName);
  fchmod(file, mode | extra);
}

void OutputFile::syncFolder() const {
  Descriptor opened(open(folder().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  // A folder that may be written but not listed cannot be opened, and some cannot be synced.
  if ((opened.isOpen() ? fsync(opened.get()) : syncfs(descriptor.get())) != 0 && errno != EINVAL)
    throw Error(path + " is written, but a power cut may undo that: " + std::strerror(errno));
}

void OutputFile::write(std::span<const std::byte> bytes) {
  if (!descriptor.writeAll(bytes))
    fail();
}

bool OutputFile::claim(const std::string &name) {
  // Unlike a rename, a link fails if the name was taken meanwhile. Some file systems have none.
  std::string from = temporary ? temporary->get() : descriptorPath();
  if (linkat(AT_FDCWD, from.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) != 0) {
    if (errno == EEXIST || (temporary && access(name.c_str(), F_OK) == 0))
      return false;
    if (!temporary || rename(from.c_str(), name.c_str()) != 0)
      fail();
  }
  temporary.reset();
  return true;
}

void OutputFile::commit() {
  if (isDirect()) {
    if (!descriptor.close())
      fail();
    return;
  }
  if (!lock)
    lock.emplace(target, options.notes);
  else if (lock->wasReplaced(target))
    throw Error("cannot write " + path + ": another program replaced it meanwhile");
  requireReplaceable();
  inheritAccess(0);
  if (fsync(descriptor.get()) != 0)
    fail();
  auto moveInPlace = [&](const std::string &name) {
    if (rename(name.c_str(), target.c_str()) != 0)
      fail();
  };
  if (hasPartialName) {
    if (!descriptor.isNamed(partialPath().c_str()))
      throw Error("cannot write " + path + ": " + partialPath() + " was removed meanwhile");
    moveInPlace(partialPath());
    hasPartialName = false;
  } else if (!claim(target)) {
    // The file in the way may have come only now.
    requireReplaceable();
    // Only a file that has a name can replace another.
    TemporaryName name(target);
    if (!claim(name.get()))
      fail();
    moveInPlace(name.get());
  }
  syncFolder();
  descriptor.close();
  lock.reset();
}

void OutputFile::keepPartial() {
  flock(descriptor.get(), LOCK_EX | LOCK_NB);
  if (!claim(partialPath()))
    failInUse();
  hasPartialName = true;
}

bool OutputFile::adoptPartial() {
  Descriptor found(open(partialPath().c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC));
  if (!found.isOpen() && errno == ENOENT)
    return false;
  if (!found.isOpen())
    throw Error("cannot write " + partialPath() + ": " + std::strerror(errno));
  // A file system that has no locks gives another error, and is used without.
  if (flock(found.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    failInUse();
  descriptor = std::move(found);
  temporary.reset();
  hasPartialName = true;
  return true;
}

void OutputFile::truncate(uint64_t size) {
  if (ftruncate(descriptor.get(), off_t(size)) != 0 || lseek(descriptor.get(), 0, SEEK_END) < 0)
    fail();
}

} // namespace lutc
