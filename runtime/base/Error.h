#pragma once

#include <stdexcept>

namespace lutc {

/// A fault in the user's program, data or files. Its message is shown as it is, with exit status 1.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A GPU has no room for something.
struct DeviceFull : Error {
  using Error::Error;
};

/// A fault in the command line: exit status 2.
struct UsageError : Error {
  using Error::Error;
};

} // namespace lutc
