// The parameters and result of an entry point, as its user sees them.
#pragma once

#include "runtime/base/BigInt.h"

#include <string>
#include <vector>

namespace lutc {

/// A declared type. Its leaves are its bools and numbers, in reading order.
struct Shape {
  enum class Kind { Bool, Number, Array, Tuple };

  Kind kind = Kind::Number;
  /// Leaves only: the values in units of the step, 2^-fractionBits. A bool is 0..1.
  Range range;
  unsigned fractionBits = 0;
  /// Arrays only.
  size_t length = 0;
  /// The one element type of an array, or the members of a tuple.
  std::vector<Shape> members;
  /// A tuple with a name is a struct, and `labels` are its fields. A number with a name is an enum,
  /// and `labels` are its variants, from 0.
  std::string name;
  std::vector<std::string> labels;

  bool isStruct() const { return kind == Kind::Tuple && !name.empty(); }
  bool isEnum() const { return kind == Kind::Number && !name.empty(); }
  bool isLeaf() const { return kind == Kind::Bool || kind == Kind::Number; }
  /// The elements of an array or the members of a tuple.
  size_t itemCount() const { return kind == Kind::Array ? length : members.size(); }
  const Shape &item(size_t index) const { return members[kind == Kind::Array ? 0 : index]; }
  bool operator==(const Shape &) const = default;

  size_t leafCount() const {
    size_t count = isLeaf();
    for (const Shape &member : members)
      count += member.leafCount();
    return kind == Kind::Array ? count * length : count;
  }

  template <class Visit>
  void forEachLeaf(Visit &&visit) const {
    if (isLeaf())
      visit(*this);
    for (size_t i = 0; i < (kind == Kind::Array ? length : 1); ++i)
      for (const Shape &member : members)
        member.forEachLeaf(visit);
  }
};

struct Parameter {
  std::string name;
  Shape shape;
  bool isPublic = false;
  /// Whether the source marks it `lasting`.
  bool isLasting = false;

  bool operator==(const Parameter &) const = default;
};

struct Signature {
  std::string name;
  std::vector<Parameter> parameters;
  Shape result;
  /// Which parts of the result the source marks `lasting`: none, one flag for the whole, or one for
  /// each of the two or more members of a tuple.
  std::vector<bool> lastingResults;

  bool isResultLasting(size_t member) const {
    return !lastingResults.empty() && lastingResults[member % lastingResults.size()];
  }
  bool operator==(const Signature &) const = default;
};

/// The leaves of one value, each in units of its step.
using Leaves = std::vector<BigInt>;

/// One call's arguments, in the order of the parameters. One that was not asked for is empty.
using Row = std::vector<Leaves>;

} // namespace lutc
