// What the host hands to a GPU's kernels. It is plain data, since both sides compile it.
#pragma once

#include <cstddef>
#include <cstdint>

namespace lutc::gpu {

using Word = uint64_t;

struct alignas(16) Complex {
  double re, im;
};

enum class Space : uint64_t {
  None,
  /// Each row's own memory on the device.
  Row,
  /// Each row's own stretch of main memory, which kernels read and write across the bus.
  Staged,
  /// What all rows share.
  Constant,
  /// Anywhere on the device, as keys are.
  Device,
  /// A temporary that has no place yet. No kernel sees one.
  Pending
};

/// A word of a space. One list of tasks serves any number of rows, since it names no row.
class Address {
public:
  constexpr Address() = default;
  constexpr Address(Space space, uint64_t word) : bits(uint64_t(space) << wordBits | word) {}

  constexpr Space space() const { return Space(bits >> wordBits); }
  constexpr uint64_t word() const { return bits & ((uint64_t{1} << wordBits) - 1); }
  constexpr Address operator+(uint64_t words) const { return {space(), word() + words}; }
  constexpr bool operator==(const Address &) const = default;

private:
  static constexpr int wordBits = 61;
  uint64_t bits = 0;
};

/// Where the spaces are.
struct Memory {
  Word *rows, *staged, *constants;
  uint64_t rowWords, stagedWords;

  template <class T = Word>
  constexpr T *at(Address address, uint64_t row) const {
    Space space = address.space();
    Word *start = space == Space::Row        ? rows + row * rowWords
                  : space == Space::Staged   ? staged + row * stagedWords
                  : space == Space::Constant ? constants
                                             : nullptr;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the space of keys starts at 0
    return reinterpret_cast<T *>(reinterpret_cast<uintptr_t>(start) +
                                 address.word() * sizeof(Word));
  }
};

/// `weight` times X^exponent times some polynomials, in which X is first replaced by a power of X.
/// They are the `length` words at `in`, followed by zeros, and go to a sum's polynomials from
/// `firstPart` on. An LWE ciphertext is the start of a GLWE one, or polynomials of degree 1.
struct Term {
  Address in;
  uint32_t length = 0;
  Word weight = 1;
  uint32_t firstPart = 0;
  uint32_t exponent = 0;
  /// The inverse of that power, modulo 2N.
  uint32_t inversePower = 1;
};

/// Neighbours in `Arguments::terms`.
struct TermRange {
  uint32_t first = 0, count = 0;
};

/// What becomes of each word of a sum.
struct Scaling {
  enum class Kind : int32_t { Left, RightUnsigned, RightSigned, RightRounded };

  Kind kind = Kind::Left;
  int32_t bits = 0;
};

struct CombineTask {
  Address out;
  TermRange terms;
  uint32_t words = 0, degreeLog = 0;
  Scaling scaling;
  /// If there is one, a word that multiplies the sum.
  Address factor;
};

/// `out` is `base` plus the digits of `source` times a matrix.
struct ProductTask {
  Address out, matrix;
  TermRange source, base;
};

/// For two kernels: one transforms a row of a matrix, and one adds digits times a key to `out`.
struct MapTask {
  Address out, in;
};

/// Switches a selector's modulus, and turns a table by its body.
struct StartTask {
  Address accumulator, exponents;
  Address selector, table;
  /// The length of a clear table's list, or 0 for a GLWE ciphertext.
  uint32_t boxes = 0;
  uint32_t stride = 1;
  bool ignoresBody = false;
};

/// Turns an accumulator in place, by the product of the exponents with the secret.
struct TurnTask {
  Address accumulator, exponents;
};

struct Digits {
  int baseLog = 0, levels = 0;
};

/// Of products with matrices. A matrix is its rows in turn, and a row has a transformed polynomial
/// for each limb of each part.
struct RingShape {
  int degreeLog = 0, parts = 0;
  int limbs = 1, upperBits = 0;
  Digits mask, body;
  /// Whether rows come with 64 more bits for each coefficient.
  bool isWide = false;
  const Complex *twiddles = nullptr;

  constexpr unsigned degree() const { return 1U << degreeLog; }
  constexpr unsigned words() const { return parts * degree(); }
  constexpr int rows() const { return (parts - 1) * mask.levels + body.levels; }
  constexpr int columns() const { return parts * limbs; }
  constexpr size_t rowPoints() const { return size_t(columns()) * degree() / 2; }
  constexpr size_t matrixPoints() const { return rows() * rowPoints(); }
  constexpr Digits digitsOf(int part) const { return part + 1 < parts ? mask : body; }
};

struct RotationShape {
  enum class Kind { Cmuxes, Unfolded, Automorphisms, SparseAutomorphisms };

  Kind kind = Kind::Cmuxes;
  /// Of the small secret.
  int dimension = 0;
  bool isBinary = false;
  /// Whether each coefficient has a second CMUX, which turns the other way.
  bool turnsBothWays = false;
  int maskStep = 1, window = 0;
  /// As in `RotationKey`.
  const Complex *ggsws = nullptr, *automorphisms = nullptr;
  const Word *patterns = nullptr, *zero = nullptr;
  /// When a walk of automorphisms reaches each odd power; then the inverse of each key's power.
  const uint32_t *times = nullptr;

  constexpr int exponents() const { return dimension << turnsBothWays; }
};

/// A key with a row for each digit of each word of an input. A result has `columns` words, and then
/// one with what the rounding errors come to on average.
struct RowsShape {
  const std::byte *key = nullptr;
  /// In bytes. In a key for lookups, the rows for the sizes of one digit lie `rowStride` apart.
  size_t wordStride = 0, levelStride = 0, rowStride = 0;
  uint32_t inputWords = 0, columns = 0;
  Digits digits;
  bool isCentred = false;
};

/// Each kernel reads the parts that concern it.
struct KeyShape {
  RingShape ring;
  RotationShape rotation;
  RowsShape rows;
};

/// A launch does each task on each row.
struct Arguments {
  Memory memory;
  KeyShape key;
  const void *tasks;
  const Term *terms;
  uint32_t taskCount, rowCount;
  /// How many blocks share the words of one task.
  uint32_t shares;
  /// For `BlockMemory`.
  uint32_t sharedLimit;
  std::byte *spills;

  /// A task on a row.
  template <class Task>
  struct Item {
    const Task &task;
    uint32_t row;
  };

  constexpr uint32_t itemCount() const { return taskCount * rowCount; }
  template <class Task>
  constexpr Item<Task> item(uint32_t index) const {
    return {static_cast<const Task *>(tasks)[index % taskCount], index / taskCount};
  }
};

} // namespace lutc::gpu
