// The values of the partial evaluator. What a value means never changes once it is made, so values
// are shared freely; the mutable members are caches.
#pragma once

#include "dialect/Lut/Relations.h"
#include "frontend/Values/Type.h"

#include <llvm/ADT/IntrusiveRefCntPtr.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <mlir/IR/Value.h>

#include <memory>
#include <variant>

namespace lutc::frontend {

struct Scalar;
struct Decimal;
struct Aggregate;

struct Node : llvm::RefCountedBase<Node> {
  enum class Kind : uint8_t { Scalar, Decimal, Aggregate };

  Node(Kind kind, const Type *shape) : kind(kind), shape(shape) {}
  Node(const Node &) = delete;
  virtual ~Node() = default;

  const Kind kind;
  const Type *const shape;
};

/// Null where evaluation has failed. Equality is identity.
class Value : public llvm::IntrusiveRefCntPtr<const Node> {
public:
  using IntrusiveRefCntPtr::IntrusiveRefCntPtr;

  const Type *shape() const { return get()->shape; }
  bool isBool() const { return shape()->kind == Type::Kind::Bool; }
  /// A scalar or a decimal.
  bool isNumber() const { return shape()->isNumber(); }
  bool isArray() const { return shape()->kind == Type::Kind::Array; }
  bool isScalar() const { return get()->kind == Node::Kind::Scalar; }
  bool isDecimal() const { return get()->kind == Node::Kind::Decimal; }
  bool isAggregate() const { return get()->kind == Node::Kind::Aggregate; }
  /// For a leaf.
  bool isConstant() const;

  const Scalar &scalar() const;
  const Decimal &decimal() const;
  const Aggregate &aggregate() const;
  const Range &range() const;
  unsigned fraction() const;
};

struct Term {
  Value value;
  BigInt weight;
};

/// A sum that is not in the IR yet. Its terms may be such sums too, so adding one takes O(1).
struct PendingSum {
  std::vector<Term> terms;
  BigInt offset;
  Span span;
  /// The terms that it would have if it were flat.
  unsigned size;
};

/// Part of a parameter that has not been read yet.
struct PendingInput {
  size_t parameter, firstLeaf;
  bool isPublic;
  /// Of the leaf or the tuple, or of the elements of the array.
  const Type *type;
  Span span;
};

/// The same number as `root`, whose narrower range holds only while the current branch is taken.
struct Narrowing {
  Value root;
};

/// What one outcome of a bool says about the numbers that it compared.
struct Knowledge {
  /// Each is a `Narrowing`.
  std::vector<Value> ranges;
  std::vector<lut::Difference> differences;

  bool empty() const { return ranges.empty() && differences.empty(); }
};

struct Facts {
  Knowledge whenTrue, whenFalse;

  const Knowledge &when(bool outcome) const { return outcome ? whenTrue : whenFalse; }
};

/// A bool, or a number held as an integer count of its step, 2^-fraction.
struct Scalar final : Node {
  Scalar(const Type *shape, Range range, unsigned fraction);
  ~Scalar() override;

  /// In the language's sense. Other values may have a range of one value too.
  bool isConstant = false;
  /// An integer written like `100.0`.
  bool looksDecimal = false;
  const unsigned fraction;
  const Range range;
  std::unique_ptr<Facts> facts;
  mutable std::variant<std::monostate, PendingSum, PendingInput, Narrowing> source;
  mutable mlir::Value emitted;
};

/// A constant with no finite binary form, like 0.1.
struct Decimal final : Node {
  Decimal(const Type *shape, mpq_class value, Span origin);
  ~Decimal() override;

  const mpq_class value;
  const Span origin;
};

/// A tuple, or an array. A long array is a tree whose inner nodes are shorter arrays, so a changed
/// copy shares all but one path with the original. The tree's form depends only on the length.
struct Aggregate final : Node {
  struct Summary {
    bool hasConstant = false, hasVariable = false;
    /// The most fraction bits in each column.
    llvm::SmallVector<uint16_t, 4> finest;
  };

  Aggregate(const Type *shape, size_t childLength, std::vector<Value> children);
  ~Aggregate() override;

  /// The elements under each child: 1 if the children are the elements.
  const size_t childLength;
  /// If `input` is set, they are made when they are first needed.
  mutable std::vector<Value> children;
  /// Set for an array that is part of a parameter.
  std::unique_ptr<PendingInput> input;
  mutable std::optional<Summary> summary;
  /// The last type that it was found to fit (for an array, the element type), and what it became
  /// there, unless that was itself.
  mutable const Type *fittedType = nullptr;
  mutable Value fitted;
};

inline const Scalar &Value::scalar() const {
  assert(isScalar());
  return static_cast<const Scalar &>(*get());
}

inline const Decimal &Value::decimal() const {
  assert(isDecimal());
  return static_cast<const Decimal &>(*get());
}

inline const Aggregate &Value::aggregate() const {
  assert(isAggregate());
  return static_cast<const Aggregate &>(*get());
}

inline bool Value::isConstant() const { return isDecimal() || scalar().isConstant; }
inline const Range &Value::range() const { return scalar().range; }
inline unsigned Value::fraction() const { return scalar().fraction; }

/// The value that a narrowed one stands for, or else the value itself.
const Value &rootOf(const Value &value);
const Value &rootOf(Value &&value) = delete;

/// The exact value of a constant number.
mpq_class rationalOf(const Value &constant);

/// `value` in units of 2^-fraction. The nearest breaks ties upward.
BigInt unitsBelow(const mpq_class &value, unsigned fraction);
BigInt nearestUnits(const mpq_class &value, unsigned fraction);

const Knowledge &factsWhen(const Value &condition, bool outcome);

/// An estimate for the values that this thread holds.
uint64_t bytesInValues();

/// Makes values, and takes arrays and tuples apart.
class Values {
public:
  explicit Values(Context &context);

  const Value &unit() const { return unitValue; }
  /// What code gives whose end no path reaches, since all of them take an exit.
  const Value &never() const { return neverValue; }
  const Value &boolean(bool value) const { return booleans[value]; }
  Value constant(const BigInt &units, unsigned fraction = 0);
  Value variant(const Type &type, size_t position);
  /// At the coarsest step that holds it, or a `Decimal` if none does.
  Value literal(const mpq_class &value, bool looksDecimal, Span origin);
  /// A scalar that is not a constant, but whose range is one value.
  Value known(const Type *shape, const BigInt &units, unsigned fraction);
  /// `range` lies inside the range of `value`.
  Value narrowed(const Value &value, Range range);
  Value input(const Type &type, PendingInput place);

  Value array(std::vector<Value> elements);
  Value repeat(const Value &element, size_t count);
  Value tuple(std::vector<Value> members);

  const std::vector<Value> &children(const Value &aggregate);
  /// Gives `aggregate` itself if they are its children already.
  Value withChildren(const Value &aggregate, std::vector<Value> replacements);
  Value element(const Value &aggregate, size_t index);
  std::vector<Value> elements(const Value &aggregate);
  Value withElement(const Value &aggregate, size_t index, Value replacement);
  Aggregate::Summary summarize(const Value &value);

  /// Replaces each leaf, given its column. With `onlyConstants`, the other leaves are not visited.
  Value mapLeaves(const Value &value, bool onlyConstants,
                  llvm::function_ref<Value(const Value &, size_t)> map, size_t firstColumn = 0);
  void forEachLeaf(const Value &value, llvm::function_ref<void(const Value &)> visit);
  /// The same value with no constants in it.
  Value withoutConstants(const Value &value);
  /// The same value, sharing no constant with the original.
  Value withFreshConstants(const Value &value);

  /// Fails, and asks for a type, if `leaf` is a `Decimal`. Any `exactWay` is offered first.
  void requireBinary(const Value &leaf, const std::string &exactWay = "");

  Context &context;
  Types types;

private:
  /// An array whose children are made by `child(first element, length)`.
  Value branch(const Type *element, size_t length, llvm::function_ref<Value(size_t, size_t)> child);
  Value inputArray(size_t length, const PendingInput &place);

  Value unitValue, neverValue, booleans[2];
  std::vector<Value> smallIntegers;
};

} // namespace lutc::frontend
