// Comparisons, the bools that they give, and selections by those bools.
#pragma once

#include "frontend/Values/Arithmetic.h"

namespace lutc::frontend {

class Logic {
public:
  Logic(Values &values, Circuit &circuit, Arithmetic &arithmetic)
      : values(values), circuit(circuit), arithmetic(arithmetic) {}

  /// For numbers, decimals too.
  Value less(const Value &a, const Value &b);
  /// For two values of one shape.
  Value equal(const Value &a, const Value &b);
  /// Dictionary order, for two arrays or tuples of one shape.
  Value precedes(const Value &a, const Value &b);

  Value negate(const Value &a);
  /// `a & b` if `needsBoth`, or else `a | b`.
  Value join(const Value &a, const Value &b, bool needsBoth);
  /// `latest | earlier`, for a chain of any length: it keeps only the most recent facts.
  Value orEarlier(const Value &latest, const Value &earlier);
  /// Drops a long list of facts, which a bool that a loop updates would otherwise gather.
  Value withoutFacts(const Value &a);

  /// For two values of one shape, and a condition that is not a constant. A part that the two
  /// share is kept as it is, even if it is a constant.
  Value select(const Value &condition, const Value &ifTrue, const Value &ifFalse);

private:
  Value equalLeaves(const Value &a, const Value &b);
  std::vector<std::pair<Value, Value>> packLeaves(llvm::ArrayRef<Value> left,
                                                  llvm::ArrayRef<Value> right);
  Value compare(lut::Binary kind, const Value &a, const Value &b);
  Facts factsOf(lut::Binary kind, const Value &a, const Value &b);
  /// What holds if both bools have this outcome, and if at least one has it.
  Knowledge factsOfBoth(const Value &a, const Value &b, bool outcome);
  Knowledge factsOfEither(const Value &a, const Value &b, bool outcome);
  Value selectLeaves(const Value &condition, const Value &ifTrue, const Value &ifFalse);
  /// The operand for an operation that has no use for a narrower range.
  mlir::Value emitRoot(const Value &a, unsigned fraction);

  Values &values;
  Circuit &circuit;
  Arithmetic &arithmetic;
};

} // namespace lutc::frontend
