#pragma once

#include "runtime/model/Interface.h"

#include <compare>
#include <stdexcept>

namespace lutc {

enum class SharedPicks { None, Unfolded, Ggsw };

/// The choices that shape a circuit. None depends on noise, so the planner can lower first and fit
/// refreshes and parameters afterwards.
struct Configuration {
  /// A selector may take 2^selectorBits values, or twice as many if its table is negacyclic.
  int selectorBits = 4;
  /// The width of the digits of results and, where there is a choice, of other values.
  int digitBits = 2;
  int inputBits = 2;
  /// The width of the columns in which long sums are compressed.
  int columnBits = 2;
  /// Whether tables on one selector share a rotation, which makes splitting a lookup's result free.
  bool multiValue = true;
  /// Take a sum's digit as `sum - base * carry`, which needs no table but is noisier.
  bool linearRemainder = false;
  /// Whether ciphertexts may be packed into a table.
  bool packing = true;
  /// Select several digits with one rotation of a packed table, not each with its own lookups.
  bool packedSelect = true;
  /// Keep bitwise code in single bits, where XOR is an addition.
  bool bitwiseInBits = false;
  /// Read large tables in digits as wide as a selector, not `digitBits`.
  bool wideEntries = false;
  /// Read a table with few states as a chain, where that takes fewer rotations than a tree.
  enum class Choice { Never, IfCheaper, Always } tableChains = Choice::IfCheaper;
  /// Spend rotations on logarithmic depth in carries and comparisons.
  bool shallow = false;
  /// Whether a table may be read as a tree.
  bool trees = true;
  /// How, if at all, a table that fills the padding bit but is not negacyclic is read.
  enum class FullDomain { Never, Chain, EvalFunc, PubMux, Product } fullDomain = FullDomain::Never;
  /// How encrypted tables that one selector reads share the work of their rotations.
  SharedPicks sharedPicks = SharedPicks::None;

  /// Read a clear table by CMUXes on the bits of its index.
  Choice verticalPacking = Choice::Never;
  /// Compare, select and read among encrypted values by decision diagrams of CMUXes.
  Choice diagrams = Choice::Never;
  /// Unless this is 0, factors are cut into limbs of so many bits, and CMUXes read the product of
  /// each pair from a table.
  int limbBits = 0;
  /// The most bits that one circuit bootstrap takes from a digit.
  int bitsPerRotation = 1;
  /// Whether parameters that are read at an index come packed, and the form of all the others.
  bool packedTables = false;
  Form inputForm = Form::Lwe;

  /// Keep sums as wide values, each in one ciphertext. `Always` does so for comparisons too.
  Choice wideSums = Choice::Never;
  /// What of an input is a wide value without a rotation: nothing, each digit, or a whole leaf.
  enum class WideInputs { Never, Digits, Whole } wideInputs = WideInputs::Never;
  /// How the low bits of a wide value are cleared, so that the next ones can be read.
  enum class Clearing { Slice, Floor, FloorAlt } clearing = Clearing::Slice;
  /// Cut wide values at multiples of `digitBits`, and not into as few windows as possible.
  bool equalWindows = false;
  bool tensorProducts = false;

  bool usesCmuxes() const {
    return verticalPacking != Choice::Never || diagrams != Choice::Never || packedTables ||
           limbBits > 0;
  }
  int selectorSize() const { return 1 << selectorBits; }
  /// The most entries that any table at all may have.
  int tableSize() const { return selectorSize() << (fullDomain != FullDomain::Never); }
  auto operator<=>(const Configuration &) const = default;
};

/// Thrown when a configuration cannot express an operation. The planner then tries the others.
struct Unfit : std::runtime_error {
  using std::runtime_error::runtime_error;
};

} // namespace lutc
