// From values to ciphertexts, and back.
#pragma once

#include "runtime/core/Keys.h"
#include "runtime/io/CiphertextFiles.h"

namespace lutc {

/// Encrypts the encrypted parameters of the rows. Throws an `Error` if a value does not fit its
/// type.
SeededRows encryptRows(const EntryInterface &entry, std::span<const Row> rows,
                       const SecretKeys &keys, Entropy &entropy);

/// Throws an `Error` if a digit or a value is outside its range, which no honest result is.
Leaves decryptValue(const Column &column, std::span<const Torus> ciphertexts,
                    const SecretKeys &keys);

} // namespace lutc
