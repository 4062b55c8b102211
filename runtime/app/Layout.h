// Which ciphertext files an entry point reads and writes.
#pragma once

#include "runtime/io/CiphertextFiles.h"

namespace lutc {

/// One column for each encrypted parameter, freshly encrypted.
CiphertextLayout inputLayout(const Interface &interface, const EntryInterface &entry);
CiphertextLayout resultLayout(const Interface &interface, const EntryInterface &entry);

/// Throws an `Error` that says why, unless the file at `path` is under the interface's secrets.
void requireSameSecrets(const Interface &interface, const CiphertextLayout &layout,
                        const std::string &path);

/// Throws an `Error` that says why, unless the file's rows are valid inputs of the entry. The items
/// of a composable result may stand for the encrypted parameters, in order.
void requireValidInput(const Interface &interface, const EntryInterface &entry,
                       const CiphertextLayout &layout, const std::string &path);

/// Regroups a valid input row by parameter, leaving the public ones empty.
CiphertextRow toParameters(const Interface &interface, const EntryInterface &entry,
                           CiphertextRow row);

} // namespace lutc
