// What client and server must agree on: the secrets, the evaluation keys and the encodings.
#pragma once

#include "runtime/model/Parameters.h"
#include "runtime/model/Signature.h"

#include <map>
#include <optional>

namespace lutc {

/// What digits are encrypted as. Only an input may have a form other than `Lwe`.
enum class Form {
  Lwe,
  /// One coefficient of a GLWE ciphertext each.
  GlwePacked,
  /// A GGSW ciphertext each. Digits are bits.
  Ggsw,
  /// One coefficient of a GLWE ciphertext for each level of a GGSW ciphertext. Digits are bits.
  GgswPacked,
  /// The same levels, each an LWE ciphertext, so that a few bits take only a few words.
  GgswLevels
};

/// How a result is made small before it is written.
struct Shrinking {
  /// What each word is rounded to; 0 if the ciphertexts stay as they are.
  int bits = 0;
  /// Whether the digits first become coefficients of GLWE ciphertexts, by their secret's last
  /// packing key.
  bool isPacked = false;

  bool operator==(const Shrinking &) const = default;
};

/// Each leaf is cut into digits, and digit d has the phase d / 2^phaseBits.
struct Encoding {
  int secret = 0;
  int digitBits = 0;
  int phaseBits = 0;
  /// The largest variance that a digit's error may have, and the heaviest tail: see `ProductNoise`.
  Variance maxVariance;
  Variance maxTail;
  Form form = Form::Lwe;
  /// Of the GGSW forms.
  Gadget gadget;
  /// Only for a result. Its noise comes on top of `maxVariance`, unless the result lasts.
  Shrinking shrinking;
  /// Not set in a composable interface or file, where everything lasts; ask their `lasts`.
  bool isLasting = false;

  /// That of a lasting result, as a parameter has it.
  Encoding unshrunk() const {
    Encoding whole = *this;
    whole.shrinking = {};
    return whole;
  }
  bool isShrunk() const { return shrinking.bits > 0; }
  bool isPacked() const { return form == Form::GlwePacked || form == Form::GgswPacked; }
  /// Whether the server makes each GGSW bit from its levels.
  bool hasLevels() const { return form == Form::GgswPacked || form == Form::GgswLevels; }
  /// The first level that, as an LWE ciphertext of its bit, has phases of at least so many bits.
  int levelFor(int bits) const { return (bits - 1) / std::max(gadget.baseLog, 1); }
  bool isGgsw() const { return form == Form::Ggsw || hasLevels(); }
  /// Whether they differ at most in their noise.
  bool hasDigitsOf(const Encoding &other) const {
    return secret == other.secret && digitBits == other.digitBits && phaseBits == other.phaseBits &&
           form == other.form && gadget == other.gadget;
  }
  bool operator==(const Encoding &) const = default;
};

/// A leaf is `offset` plus `count` digits from 0 to 2^digitBits - 1, the lowest first.
struct DigitLayout {
  BigInt offset;
  unsigned count = 1;
};

/// The fewest digits that hold `range`, with an offset that leaves all but the top one as they are
/// in two's complement.
inline DigitLayout digitLayout(const Range &range, unsigned digitBits) {
  for (unsigned count = 1;; ++count) {
    unsigned shift = (count - 1) * digitBits;
    if ((range.hi >> shift) - (range.lo >> shift) < powerOfTwo(digitBits))
      return {(range.lo >> shift) << shift, count};
  }
}

struct EntryInterface {
  Signature signature;
  /// One for each parameter; a public parameter's is unused.
  std::vector<Encoding> parameters;
  /// One for the whole result, or one for each of the two or more members of a tuple.
  std::vector<Encoding> results;

  bool operator==(const EntryInterface &) const = default;
};

/// One value in each row of a ciphertext file.
struct Column {
  /// The parameter's name. For a result it is empty, or like `Date.year` for a field of a struct.
  std::string name;
  Shape shape;
  Encoding encoding;

  bool operator==(const Column &) const = default;
};

/// All that is needed, besides the secret key, to read a ciphertext file.
struct CiphertextLayout {
  std::vector<SecretParameters> secrets;
  /// Two or more columns of a result are the members of a tuple or a struct.
  std::vector<Column> columns;
  /// Whether the ciphertexts are results, which may be inputs again only if they last.
  bool isResult = false;
  bool composable = false;

  bool lasts(const Encoding &encoding) const { return composable || encoding.isLasting; }
  bool operator==(const CiphertextLayout &) const = default;
};

/// How a parameter or a result lies in a CKKS ciphertext: its leaf i, times `scale`, is coefficient
/// i * `stride`.
struct CkksArray {
  double scale = 0;
  /// The most by which a leaf may be off, before scaling.
  double error = 0;
  int stride = 1;

  bool operator==(const CkksArray &) const = default;
};

/// The ciphertexts that a program exchanges with a CKKS library.
struct CkksDescription {
  int degree = 0;
  uint64_t modulus = 0;
  /// By the name of the parameter, in any entry point; and by the name of the entry point.
  std::map<std::string, CkksArray> parameters, results;

  bool operator==(const CkksDescription &) const = default;
};

struct Interface {
  KeyParameters keys;
  std::vector<EntryInterface> entries;
  /// Whether every parameter and result lasts.
  bool composable = false;
  /// The failure budget that the program was checked against, if the interface states it.
  std::optional<double> log2Failure;
  std::optional<CkksDescription> ckks;

  /// A lasting result is a valid input for a lasting parameter of the same type.
  bool lasts(const Encoding &encoding) const { return composable || encoding.isLasting; }
  bool anyLasts(const std::vector<Encoding> &encodings) const {
    return composable || std::ranges::any_of(encodings, &Encoding::isLasting);
  }
  bool operator==(const Interface &) const = default;
};

} // namespace lutc
