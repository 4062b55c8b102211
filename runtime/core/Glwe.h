// Seeded matrices of GLWE ciphertexts: the stuff of rotation and packing keys.
#pragma once

#include "runtime/core/Keys.h"

#include <functional>

namespace lutc {

/// Writes the polynomial that matrix number `matrix` substitutes for the digits of one `part` of a
/// ciphertext (a mask, or the body if `part` is k). Its rows encrypt that times 1/B, 1/B^2, ...
using MatrixMessage = std::function<void(std::span<Torus> out, size_t matrix, int part)>;

/// The bodies come matrix by matrix and row by row. Matrix i takes its masks from stream i.
SeededKey encryptMatrices(size_t count, GlweGadget gadget, const MatrixMessage &message,
                          const SecretKey &key, Entropy &entropy);

/// The message of one part of a GGSW encryption of `value`: for a mask, minus the value times that
/// polynomial of the secret, and for the body, the value.
void ggswMessage(std::span<Torus> out, Torus value, int part, const SecretKey &key);

SeededKey encryptGgsws(std::span<const uint8_t> bits, GlweGadget gadget, const SecretKey &key,
                       Entropy &entropy);

/// Encrypts each N phases as one GLWE ciphertext. Ciphertext i takes its masks from stream i.
SeededCiphertexts encryptPolynomials(std::span<const Torus> phases, const SecretKey &key,
                                     Entropy &entropy);

PreparedMatrices prepareMatrices(const SeededKey &seeded, size_t count, GlweGadget gadget,
                                 std::shared_ptr<const Ring> ring);

/// Rebuilds every row of every matrix, in coefficient form.
Buffer expandMatrices(const SeededKey &seeded, size_t count, GlweGadget gadget,
                      const SecretParameters &secret);

/// Rebuilds one row of the first matrix.
std::vector<Torus> expandRow(const SeededKey &seeded, const SecretParameters &secret, int row);

/// The message plus the noise: N coefficients.
void glwePhase(std::span<Torus> out, GlweView ciphertext, const SecretKey &key);

} // namespace lutc
