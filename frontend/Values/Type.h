// Declared types, and the shapes of values.
#pragma once

#include "frontend/Values/Context.h"
#include "runtime/model/Signature.h"

#include <llvm/ADT/StringMap.h>

#include <map>

namespace lutc::frontend {

/// The most bits of a `uN`, an `iN` or a fixed-point type.
constexpr unsigned widestType = 256;

/// What a struct or an enum is declared with.
struct Names {
  std::string type;
  /// Its fields or its variants.
  std::vector<std::string> labels;
  llvm::StringMap<size_t> positions;
};

/// Types are interned, so equal types have one address.
struct Type {
  using Kind = Shape::Kind;

  Kind kind;
  /// Leaves only, as in `Shape`.
  Range range;
  unsigned fraction = 0;
  /// Of an array or a tuple.
  size_t length = 0;
  std::vector<const Type *> members;
  /// A tuple with names is a struct, and a number with names an enum.
  const Names *names = nullptr;

  /// The same type with every number type replaced by one and the same, but for those of fields: a
  /// struct or an enum is its own shape.
  const Type *shape = nullptr;
  uint64_t leaves = 1;
  /// The leaves that remain if each array is cut to one element. A column has one step wherever
  /// an index that is not constant reads or writes.
  size_t columns = 1;
  /// The types and labels in it, if it were written out in full.
  uint64_t parts = 1;
  unsigned depth = 0;

  bool isLeaf() const { return kind == Kind::Bool || kind == Kind::Number; }
  bool isNumber() const { return kind == Kind::Number && !names; }
  bool isEnum() const { return kind == Kind::Number && names; }
  bool isTuple() const { return kind == Kind::Tuple && !names; }
  bool isStruct() const { return kind == Kind::Tuple && names; }
  const Type *member(size_t index) const { return members[kind == Kind::Array ? 0 : index]; }
  size_t firstColumnOf(size_t index) const;
};

class Types {
public:
  explicit Types(Context &context);

  const Type *boolean() const { return boolType; }
  const Type *numberShape() const { return anyNumber; }
  /// The tuple without members, which statements give.
  const Type *unit() const { return unitType; }

  const Type *number(const Range &range, unsigned fraction);
  /// These fail at the context's site if the type is past a limit.
  const Type *array(const Type *element, const BigInt &length);
  const Type *tuple(std::vector<const Type *> members);
  /// A struct, or without fields an enum.
  const Type *named(std::string name, std::vector<std::string> labels,
                    const std::vector<const Type *> &fields);

private:
  struct Order {
    bool operator()(const Type &a, const Type &b) const;
  };

  const Type *internAggregate(Type type);

  Context &context;
  std::set<Type, Order> interned;
  std::deque<std::pair<Names, Type>> declared;
  const Type *boolType = nullptr, *anyNumber = nullptr, *unitType = nullptr;
};

Shape toShape(const Type &type);

/// As a program would write it.
std::string nameOf(const Type &type);

/// The narrowest `uN`, `iN`, `ufix` or `fix` that holds a range of units, if there is one.
std::string narrowestTypeFor(const Range &range, unsigned fraction);

/// Like "1" or "2^-4".
std::string describeStep(unsigned fraction);

/// Like `.0`, `.year` or `[3]`.
std::string spellStep(const Type &aggregate, size_t index);

/// Like "a number" or "an array [bool; 3]".
std::string describeShape(const Type &type);

} // namespace lutc::frontend
