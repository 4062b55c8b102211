// A rule is one way to do one job. It knows nothing of costs: its price is what it builds.
#pragma once

#include "compiler/Circuit/Integer.h"
#include "dialect/Lut/Evaluate.h"
#include "runtime/model/Ckks.h"

#include <variant>

namespace lutc {

class RuleBuilder;
struct ConeSite;

/// The operands of a product whose value a sum takes, or of a bitwise operation whose bits it
/// counts.
struct Factors {
  lut::Binary kind;
  Integer a, b;
};

/// A term of a sum.
struct Weighted {
  const Integer &value;
  BigInt weight;
  /// Where the value is kept once it has been made wide, if other sums may want it so.
  std::unique_ptr<Integer> *wide = nullptr;
  const Factors *factors = nullptr;
};

/// What a program does with a parameter.
struct ParameterUse {
  const Shape &shape;
  /// Whether it is read at an index.
  bool isTable = false;
  bool isLasting = false;
  std::optional<CkksValue> fromCkks;
};

/// How a parameter is encrypted, apart from what depends on the keys.
struct InputForm {
  Encoding encoding;
  /// Whether its phases may be made as fine as wide values need, so that it takes no lift.
  bool liftsFreely = true;
  /// Whether a phase may lie anywhere on the torus, and must be rounded and clamped.
  bool isApproximate = false;
};

struct Division {
  Integer quotient, remainder;
};

enum class Relation { Less, Equal };

/// What a rule is asked to do. An operation may take several: a maximum compares, carries and
/// selects. `Build` has their arguments, in the same order.
enum class Job {
  Cone,
  Input,
  Sum,
  Multiply,
  Divide,
  Bitwise,
  Compare,
  Select,
  Clamp,
  Table,
  Pick,
  PublicPick,
  Carry,
  Columns,
  Window
};

/// A rule gives nothing where it does not apply.
template <class Result, class... Arguments>
using Builds = std::optional<Result> (*)(RuleBuilder &, Arguments...);

/// With `neededBits`, a result need only be right modulo 2^neededBits.
using Build = std::variant<
    Builds<Integer, const ConeSite &>, Builds<InputForm, const ParameterUse &>,
    Builds<Integer, llvm::ArrayRef<Weighted>, const BigInt & /*constant*/, unsigned /*neededBits*/>,
    Builds<Integer, const Integer &, const Integer &, unsigned /*neededBits*/>,
    // Both are in normal form, and neither is negative. A zero divisor leaves the low bits
    // of the dividend, as many as a divisor has, and any quotient.
    Builds<Division, const Integer &, const Integer &>,
    Builds<Integer, lut::Binary, const Integer &, const Integer &>,
    Builds<Digit, Relation, const Integer &, const Integer &>,
    Builds<Integer, Digit /*condition*/, const Integer & /*ifTrue*/, const Integer & /*ifFalse*/>,
    Builds<Integer, const Integer &, const Range & /*bounds*/>,
    Builds<Integer, const TableBits &, const Integer & /*index*/, const Range & /*ofEntries*/>,
    // The index is in normal form, and so are the entries, from the first that it can reach.
    Builds<Integer, const Integer & /*index*/, llvm::ArrayRef<Integer> /*entries*/>,
    // The entries are public or constant.
    Builds<Integer, const Integer & /*index*/, mlir::OperandRange, const Range & /*ofEntries*/>,
    // The digits of a value, of which those below `neededFrom` may be wrong.
    Builds<llvm::SmallVector<Term, 4>, const Integer &, unsigned /*neededFrom*/>,
    // The width in which a column with too many terms for one selector is compressed.
    Builds<unsigned>,
    // A wide value as digits, shifted right. Unless all its bits are valid, its range starts at 0.
    Builds<Integer, const Integer &, unsigned /*shift*/>>;

inline constexpr size_t jobCount = std::variant_size_v<Build>;
static_assert(jobCount == size_t(Job::Window) + 1);

/// How a rule holds values: as digits; as GGSW bits for CMUXes that give digits; as decisions,
/// which later diagrams run again; or as one wide message.
enum class ValueForm { Digits, Bits, Decisions, Wide };

struct Rule {
  Build build;
  ValueForm form = ValueForm::Digits;
  /// `--avoid` of any of these forbids it, and `--use` forces it wherever it applies.
  TechniqueSet techniques;
  /// `--use` of any of these forces it too.
  TechniqueSet forcedBy;
  /// `--avoid` of any of these forbids it too.
  TechniqueSet needs;
  /// Whether it runs only if it is forced.
  bool isOnRequest = false;
  /// Whether it only lowers the depth, which one thread has no use for.
  bool needsThreads = false;
  /// What is tried where it does not apply, before the job's rules on digits.
  const Rule *fallback = nullptr;

  bool takesBits() const { return form == ValueForm::Bits || form == ValueForm::Decisions; }
  Job job() const { return Job(build.index()); }
};

// NOLINTNEXTLINE(*-macro-parentheses)
#define RULE(variable, name) extern const Rule variable;
#include "compiler/Rules/Registry.def"
#undef RULE

} // namespace lutc
