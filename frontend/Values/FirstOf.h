// Selects by the first of several conditions that holds, as the exits to one place do.
#pragma once

#include "frontend/Values/Logic.h"

namespace lutc::frontend {

class FirstOf {
public:
  /// None of the conditions is a constant.
  FirstOf(Values &values, Circuit &circuit, Arithmetic &arithmetic, Logic &logic,
          std::vector<Value> conditions)
      : values(values), circuit(circuit), arithmetic(arithmetic), logic(logic),
        conditions(std::move(conditions)) {}

  /// Whether any of the first `count` conditions holds. That is at least one.
  const Value &anyOf(size_t count);

  /// The choices have one shape. There is one for each condition, and a last for when none holds.
  Value select(llvm::ArrayRef<Value> choices);

private:
  /// Neighbouring choices that are one value, which need only one selection.
  struct Run {
    Value value;
    size_t first, end;
  };

  static void extend(std::vector<Run> &runs, const Run &next);
  Value selectRuns(llvm::ArrayRef<Run> runs);
  Value selectLeaves(llvm::ArrayRef<Run> runs);
  std::vector<Value> gainsOf(llvm::ArrayRef<Run> runs);
  mlir::Value gainOver(mlir::Value whole, mlir::Value part, unsigned depth);
  Value gainOver(const Value &whole, const Value &part);

  Values &values;
  Circuit &circuit;
  Arithmetic &arithmetic;
  Logic &logic;
  std::vector<Value> conditions, prefixes;
};

} // namespace lutc::frontend
