// What the commands that evaluate or print rows have in common.
#pragma once

#include "runtime/app/App.h"
#include "runtime/app/Layout.h"
#include "runtime/app/Progress.h"
#include "runtime/exec/Devices.h"
#include "runtime/exec/Evaluator.h"

namespace lutc {

/// The position of the named entry. No name means `main`, or else the only one. Throws a
/// `UsageError` that lists the entries.
size_t findEntry(const Interface &interface, const std::string &name);

/// Evaluates the rows that the task has left, in chunks of bounded size, and fills in what `stats`
/// says about evaluation. `consume` gets results as files hold them. Shows progress if standard
/// error is a terminal.
void evaluateRows(const lutc_program &program, size_t entry, const LoadedKeys &keys,
                  const Task &task, Stats &stats,
                  const std::function<EncryptedRow(size_t row)> &produce,
                  const std::function<void(std::span<const Ciphertexts>)> &consume);

/// Decrypts row number `index` to a line of JSON: a result as a value, inputs as an object.
void printRow(std::ostream &out, const CiphertextLayout &layout, const CiphertextRow &row,
              size_t index, const SecretKeys &keys);

/// Throws an `Error` if anything written to `out` was lost.
void flushResults(std::ostream &out);

} // namespace lutc
