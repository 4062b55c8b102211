// Seeded matrices of GLWE ciphertexts: the stuff of rotation and packing keys.
#pragma once

#include "runtime/core/Keys.h"
#include "runtime/model/Primes.h"

#include <functional>

namespace lutc {

/// Writes the polynomial that matrix number `matrix` substitutes for the digits of one `part` of a
/// ciphertext (a mask, or the body if `part` is k). Its rows encrypt that times 1/B, 1/B^2, ...
using MatrixMessage = std::function<void(std::span<Torus> out, size_t matrix, int part)>;

/// The bodies come matrix by matrix and row by row. Matrix i takes its masks from stream i.
SeededKey encryptMatrices(size_t count, GlweGadget gadget, const MatrixMessage &message,
                          const SecretKey &key, Entropy &entropy, Grid grid = {});

/// The same after the matrices that `seeded` has, which took the streams before `firstStream`.
void appendMatrices(SeededKey &seeded, size_t firstStream, size_t count, GlweGadget gadget,
                    const MatrixMessage &message, const SecretKey &key, Entropy &entropy,
                    Grid grid);

/// The message of one part of the key for X -> X^power: minus the image of that polynomial.
void automorphismMessage(std::span<Torus> out, size_t power, int part, const SecretKey &key);

/// The message of one part of a GGSW encryption of `value`: for a mask, minus the value times that
/// polynomial of the secret, and for the body, the value.
void ggswMessage(std::span<Torus> out, Torus value, int part, const SecretKey &key);

SeededKey encryptGgsws(std::span<const uint8_t> bits, GlweGadget gadget, const SecretKey &key,
                       Entropy &entropy, Grid grid = {});

/// Encrypts each N phases as one GLWE ciphertext. Ciphertext i takes its masks from stream i.
SeededCiphertexts encryptPolynomials(std::span<const Torus> phases, const SecretKey &key,
                                     Entropy &entropy);

void prepareMatrix(std::byte *out, RandomStream masks, const uint8_t *bodies, GlweGadget gadget,
                   const Ring &ring, RingScratch &scratch);

/// Their masks come from the streams from `firstStream` on.
PreparedMatrices prepareMatrices(const SeededKey &seeded, size_t count, GlweGadget gadget,
                                 std::shared_ptr<const Ring> ring, size_t firstStream = 0);

/// Rebuilds as many rows of one matrix as `out` has room for, in coefficient form.
void expandMatrix(std::span<Torus> out, RandomStream masks, const uint8_t *bodies,
                  const SecretParameters &secret, Grid grid);

/// Rebuilds every row of every matrix.
Buffer expandMatrices(const SeededKey &seeded, size_t count, GlweGadget gadget,
                      const SecretParameters &secret, Grid grid = {});

/// Rebuilds one row of the first matrix.
std::vector<Torus> expandRow(const SeededKey &seeded, const SecretParameters &secret, int row,
                             Grid grid);

/// The message plus the noise: N coefficients.
void glwePhase(std::span<Torus> out, GlweView ciphertext, const SecretKey &key);

} // namespace lutc
