// Predicted seconds, from coefficients fitted to the runtime. docs/costs.md explains the model.
#pragma once

#include "dialect/Digit/ZoneKeys.h"
#include "runtime/model/Device.h"
#include "runtime/model/Diagram.h"
#include "runtime/model/Parameters.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <array>
#include <map>

namespace lutc {

/// Seconds for one unit of each kind of work. The defaults are fixed, so that the same source and
/// options give the same plan on every machine.
struct Costs {
  /// For each transform, N log2 N. One for each N from 256 to 32768, since each has its own passes
  /// and fits its own level of the cache.
  std::array<double, 8> transform{8.2e-11,  8.8e-11,  9.5e-11,  1.0e-10,
                                  1.02e-10, 1.04e-10, 1.04e-10, 1.07e-10};
  /// For each product with a key polynomial, N.
  double product = 2.3e-10;
  /// For each transform of a product with a split key, N: its digits and sums take two doubles.
  double limbWord = 7.0e-10;
  /// For `ntt16` and each prime, N: for each transform, each half of a digit, and each product with
  /// a key polynomial. Then the words of a table, for each time that they become residues or back.
  double nttTransform = 5.1e-10, nttDigit = 1.9e-10, nttProduct = 4.2e-11, nttWord = 8.0e-10;
  /// For each step of an unfolded rotation, the words of all its patterns' matrices.
  double unfoldedWord = 2.5e-10;
  /// For each automorphism of a rotation, the words of a table; and for each such rotation, the
  /// bytes of its key that come from main memory.
  double permutationWord = 6.3e-10, walkFetch = 8.5e-11;
  /// For each pass over a rotation key, its bytes that come from main memory.
  double rotationFetch = 1.0e-10;
  /// For each key switch, its key's bytes, and the digits of its input.
  double keySwitchByte = 1.2e-11, keySwitchDigit = 2.1e-9;
  /// For each key switch by lookup, the bytes that it reads; for each pass over a seeded key, those
  /// that it makes.
  double lookupByte = 1.9e-11, seededByte = 2.1e-10;
  /// For each pass over a key-switch key, its bytes that come from main memory.
  double keySwitchFetch = 6.7e-11;
  /// For each automorphism of a trace packing, apart from its product: the words of a table.
  double packingWord = 3.3e-9;
  /// For each trace packing, its key's bytes, which rotations have pushed out of the cache.
  double packingFetch = 5.3e-11;
  /// For each base-aware packing, the words of its key; and the same for each of its entries.
  double baseAwareKeyWord = 1.2e-10, baseAwareProduct = 2.4e-10;
  /// The words of a ciphertext: for each term of a sum, each tap of an extraction, and each result
  /// of either.
  double termWord = 4.3e-10, tapWord = 5.4e-10, outputWord = 9.5e-10;
  /// The words of a ciphertext, for each digit of an input that is read.
  double inputWord = 2.5e-9;
  /// The words of a table: for each row of a GGSW bit, apart from its transforms; for each CMUX,
  /// apart from its product; and for each leaf of a diagram.
  double ggswWord = 3.0e-10, cmuxWord = 4.0e-10, leafWord = 1.7e-9;
  /// For each private key switch, the words of its key; and the same for each of its levels.
  double privateKeyWord = 3.2e-10, privateProduct = 2.4e-10;
  /// For each batch.
  double batch = 3.8e-9;

  /// The size of keys at which half of them stay in the last-level cache from one use to the next.
  double cacheBytes = 5.1e6;
  /// How many times as long the `fftw` back end's arithmetic takes as that of `fft`.
  double fftwFactor = 3.5;

  /// For a GPU, those of GpuCosts.cpp hold in place of all the above.
  Device device = Device::Cpu;

  bool operator==(const Costs &) const = default;
};

/// The jobs that a GPU is taken to run side by side: one on each multiprocessor of an H100 or H200.
inline constexpr unsigned gpuWidth = 132;

/// The most ciphertexts that the runtime takes through a key in one pass.
inline constexpr size_t rotationPassSize = 8, keySwitchPassSize = 16;

/// The operations of one batch in one zone, which may run side by side. A sample of a program
/// counts each of its operations for many, so these need not be whole numbers.
struct BatchWork {
  using ByRole = std::array<double, keyRoles.size()>;

  ByRole rotations{}, keySwitches{};
  double packings = 0, packedEntries = 0;
  /// Of sums, and of extractions.
  double terms = 0, taps = 0;
  /// The sums and the extractions themselves.
  double outputs = 0;
  double inputs = 0;
  /// GGSW bits that are made, and those that come from the client.
  double ggsws = 0, givenGgsws = 0;
  double diagrams = 0, cmuxes = 0, leaves = 0;
  /// The bits of each diagram, which bound the CMUXes on any path through it.
  double diagramBits = 0;
  /// Of tables that are not yet cut into polynomials. Each N are one more CMUX and leaf.
  double coefficients = 0;
  /// Tensor products, and the steps that each side takes beyond those of one trace.
  double products = 0, merges = 0;
  /// Rotations with wide results, by their quietness.
  std::map<int, double> lifts;
  /// The rotations whose selector is that of the one before.
  ByRole repeats{};
  /// Rotations under the key for shared picks, and those of them that repeat a selector.
  double sharedPicks = 0, repeatedPicks = 0;

  void addProduct(size_t pairs, double count = 1);
  /// Its bits are those that the nodes name, and then `distances` more.
  void addDiagram(DiagramView view, size_t bits, size_t distances,
                  llvm::function_ref<bool(size_t bit)> isPublic, double count = 1);
};

/// Ciphertexts that go through a key.
struct KeyLoad {
  double count = 0;
  /// Those whose selector is that of the one before.
  double repeats = 0;
  /// Those of all threads.
  double total = 0;
  /// Entry i is the number of passes over the key that i + 1 of them share.
  std::array<float, keySwitchPassSize> passes{};
};

/// The work of the busiest thread, added up over batches.
struct Workload {
  std::array<KeyLoad, keyRoles.size()> rotations, keySwitches;
  std::map<int, KeyLoad> lifts;
  KeyLoad sharedPicks;
  double products = 0, merges = 0;
  double packings = 0, packedEntries = 0, terms = 0, taps = 0, outputs = 0, batches = 0;
  double inputs = 0, ggsws = 0, givenGgsws = 0, cmuxes = 0, leaves = 0, coefficients = 0;

  /// The work of all threads. A GPU shares that out evenly, whatever jobs it comes in.
  struct Totals {
    double packings = 0, packedEntries = 0, products = 0, merges = 0, ggsws = 0, givenGgsws = 0;
    double cmuxes = 0, coefficients = 0, terms = 0, outputs = 0, inputs = 0;
    /// The CMUXes that must follow one another.
    double cmuxDepth = 0;
  } totals;

  /// With `turns`, the work is that of so many batches, one after another.
  void add(const BatchWork &batch, unsigned threads, double turns = 1);
};

/// Never falls as `smallDimension` grows.
double rotationSeconds(const Costs &costs, const KeyLoad &load, int smallDimension,
                       const SecretParameters &ring, const RotationParameters &rotation);
double keySwitchSeconds(const Costs &costs, const KeyLoad &load, const SecretParameters &ring,
                        const SecretParameters &small, Gadget gadget, KeySwitchKind kind);
double packingSeconds(const Costs &costs, const Workload &work, const SecretParameters &ring,
                      const PackingParameters &packing, int boxes);
/// Making GGSW bits from their levels, and the CMUXes; or for a key of that kind, the products.
double ggswSeconds(const Costs &costs, const Workload &work, const SecretParameters &ring,
                   const GgswParameters &key);
/// Everything that needs no key.
double linearSeconds(const Costs &costs, const Workload &work, const SecretParameters &ring);

/// All of the above. The zone must have a key for all that the work needs.
double totalSeconds(const Costs &costs, const Workload &work, const KeyParameters &keys,
                    const ZoneKeys &zone);

/// The roles of one generation's keys under a ring secret, which an interface gives by their order.
/// Lifts, shared picks and crossings are left without keys.
ZoneKeys rolesOf(const KeyParameters &keys, int secret, int boxes, int generation = 0);

} // namespace lutc
