// The boundary between bootstrapping techniques and the arithmetic of polynomials modulo X^N + 1.
#pragma once

#include "runtime/model/Parameters.h"
#include "runtime/ring/Buffer.h"

#include <array>
#include <memory>
#include <span>

namespace lutc {

/// A GLWE ciphertext: k mask polynomials and then the body, each of N coefficients, lowest first.
/// Its phase is the body minus the masks times the secret.
using GlweRef = std::span<Torus>;
using GlweView = std::span<const Torus>;

/// How a GLWE ciphertext is cut into digits. A matrix for it has one GLWE row for each polynomial
/// of digits: mask by mask, then the body, each from its top level down. A GGSW ciphertext is such
/// a matrix; so is a GLWE key-switching key, whose body gadget has no levels.
struct GlweGadget {
  Gadget mask;
  Gadget body;

  int rows(int rank) const { return rank * mask.levels + body.levels; }
};

/// A GLWE ciphertext in a form private to the back end that made it.
struct Accumulator {
  Buffer memory;
};

/// A multiple of an encryption of zero.
struct Salt {
  const Accumulator &zero;
  int32_t factor;
};

/// One thread's working memory for products.
struct RingScratch {
  Buffer memory;
};

/// A matrix in a back end's transform domain.
struct PreparedMatrix {
  const std::byte *data = nullptr;
  GlweGadget gadget;
};

/// A ring back end, for one degree and rank. It has no mutable state, so threads share it, and only
/// the `make` functions allocate.
class Ring {
public:
  Ring(int degree, int rank) : degree(degree), rank(rank) {}
  virtual ~Ring() = default;

  virtual Accumulator makeAccumulator() const = 0;
  virtual RingScratch makeScratch(GlweGadget gadget) const = 0;

  /// The size of a prepared matrix: a multiple of 64.
  virtual size_t matrixBytes(GlweGadget gadget) const = 0;
  /// Transforms one row into its place in `matrix`, which is aligned to 64 bytes. For a key
  /// whose modulus is above 2^64, `in` goes on with the next 64 bits of each coefficient.
  virtual void prepareRow(std::byte *matrix, GlweGadget gadget, int row, GlweView in,
                          RingScratch &scratch) const = 0;

  virtual void load(Accumulator &out, GlweView in) const = 0;
  virtual void store(GlweRef out, const Accumulator &in) const = 0;

  /// Multiplies by X^exponent, which is below 2N. `out` must not be `in`.
  virtual void turn(Accumulator &out, const Accumulator &in, unsigned exponent) const = 0;
  /// Multiplies by X^exponent if `bit` encrypts 1, and not if it encrypts 0. The exponent is below
  /// 2N. Meanwhile `upcoming`, memory that the caller will need soon, is fetched into the cache.
  virtual void cmux(Accumulator &accumulator, PreparedMatrix bit, unsigned exponent,
                    RingScratch &scratch, std::span<const std::byte> upcoming) const = 0;
  /// Gives `low` if `bit` encrypts 0, and `high` plus the salt if it encrypts 1. `out` may be
  /// either operand.
  virtual void choose(Accumulator &out, PreparedMatrix bit, const Accumulator &low,
                      const Accumulator &high, Salt salt, RingScratch &scratch,
                      std::span<const std::byte> upcoming) const = 0;
  /// Multiplies by the polynomial that the GGSW ciphertext `factor` encrypts.
  virtual void externalProduct(Accumulator &accumulator, PreparedMatrix factor,
                               RingScratch &scratch) const = 0;
  /// Replaces X by X^power, an odd power. `key` switches from the secret's image back to the
  /// secret.
  virtual void automorphism(Accumulator &accumulator, unsigned power, PreparedMatrix key,
                            RingScratch &scratch) const = 0;

  /// Multiplies by M0 + X^a M1 + X^b M2 + X^(a+b) M3, for four GGSW ciphertexts that lie one after
  /// another. Only `fft` has this.
  virtual void multiplyByPatterns(Accumulator &accumulator, PreparedMatrix first,
                                  std::array<unsigned, 2> exponents, RingScratch &scratch,
                                  std::span<const std::byte> upcoming) const;

  size_t glweWords() const { return size_t(rank + 1) * degree; }

  const int degree;
  const int rank;
};

/// For keys under `secret`, whose noise sets the primes of `ntt16`. Throws an Error if the back end
/// lives in a library of its own and has not been registered.
std::shared_ptr<const Ring> makeRing(RingBackend backend, const SecretParameters &secret,
                                     Limbs limbs = {});

using RingFactory = std::shared_ptr<const Ring> (*)(int degree, int rank);
void registerRingBackend(RingBackend backend, RingFactory factory);

/// Matrices of one shape, prepared for one ring and laid out one after another.
struct PreparedMatrices {
  std::shared_ptr<const Ring> ring;
  GlweGadget gadget;
  size_t count = 0;
  /// The distance between matrices, in bytes.
  size_t stride = 0;
  Buffer memory;

  PreparedMatrix operator[](size_t index) const { return {memory.data() + index * stride, gadget}; }
};

} // namespace lutc

/// Makes `RingBackend::Fftw` available. It is defined in the library LutcRingFftw, which a program
/// links only if its plan needs it, because FFTW is under the GPL.
extern "C" void lutc_register_fftw();
