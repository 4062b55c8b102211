#pragma once

#include <compare>
#include <stdexcept>

namespace lutc {

/// How encrypted tables that one selector reads share the work of their rotations.
enum class SharedPicks { None, Unfolded, Ggsw };
/// How a table that fills the padding bit, but is not negacyclic, is read.
enum class FullDomain { Never, Chain, EvalFunc, PubMux, Product };

/// A ring secret that an extension of the keys adds.
inline constexpr int newRing = -1;

/// The part of a plan that lies under one ring secret, as far as rules must know it. Its digits
/// have one scale, so any two can be added, and it has its own keys for each role.
struct Zone {
  /// A selector may take 2^selectorBits values, or twice as many if its table is negacyclic.
  int selectorBits = 4;
  /// The width of the digits of results and, where there is a choice, of other values.
  int digitBits = 2;
  /// The most bits that one circuit bootstrap takes from a digit.
  int bitsPerBootstrap = 1;
  /// Whether tables on one selector share a rotation, which makes splitting a lookup's result free.
  bool multiValue = true;
  FullDomain fullDomain = FullDomain::Never;
  SharedPicks sharedPicks = SharedPicks::None;
  /// Under an existing interface: the ring secret's position there, or `newRing`; and the
  /// generation that its keys come from, unless the plan adds its own.
  int secret = 0, generation = 0;

  int selectorSize() const { return 1 << selectorBits; }
  /// The most entries that any table at all may have.
  int tableSize() const { return selectorSize() << (fullDomain != FullDomain::Never); }
  auto operator<=>(const Zone &) const = default;
};

/// Thrown when a zone and its rules cannot express an operation. The mapper then tries others.
struct Unfit : std::runtime_error {
  using std::runtime_error::runtime_error;
};

} // namespace lutc
