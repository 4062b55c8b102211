// What the calls that make or save a key have in common.
#pragma once

#include "runtime/capi/Calls.h"
#include "runtime/io/files/OutputFile.h"

namespace lutc::capi {

/// `failure` is the caller's text, or null for the default.
void requireBudgetWithin(const Interface &agreed, const char *failure);

lutc_status saveKey(const auto *key, auto write, const char *path, OutputFile::Options options) {
  return guard([&] {
    const auto &[id, keys] = required(key, "key").file;
    try {
      OutputFile file(requiredPath(path, "path"), options);
      write(file, id, keys);
      file.commit();
    } catch (const FileInTheWay &error) {
      throw Error(error.what() +
                  std::string(options.isSecret ? ", or set 'force' to replace it" : ""));
    }
  });
}

} // namespace lutc::capi
