// Reads and writes inside arrays and tuples, at indexes that may not be constant.
#pragma once

#include "frontend/Values/Logic.h"

namespace lutc::frontend {

/// One level of a path into a value. The caller has checked that it stays inside.
struct Step {
  /// The positions that it may take.
  size_t first, last;
  /// Null for a constant index or a member of a tuple.
  Value index;
};

using Path = llvm::ArrayRef<Step>;

class Indexing {
public:
  Indexing(Values &values, Circuit &circuit, Arithmetic &arithmetic, Logic &logic)
      : values(values), circuit(circuit), arithmetic(arithmetic), logic(logic) {}

  Value read(Value whole, Path path);
  /// `part` has the shape of what it replaces.
  Value write(const Value &whole, Path path, const Value &part);
  /// `+=` on a number, for a path that is not constant. Each element gains the amount or zero, so
  /// the old value need not be read first.
  Value addAt(const Value &whole, Path path, const Value &amount);

private:
  /// Gives the new part from the old one and the condition under which the path leads to it.
  using Update = llvm::function_ref<Value(const Value &old, const Value &isChosen)>;
  using Chooser = llvm::function_ref<Value(llvm::ArrayRef<Value> leaves, size_t column)>;

  /// The tables, one for each leaf of the result, that a read of a constant array has made.
  struct Tables {
    Value array, example;
    std::vector<lut::TableOp> tables;
  };

  /// Null unless the array is part of a parameter, and is best read as a whole.
  Value readParameter(const Value &array, Path path);
  Value readVariable(const Value &array, Path path);
  std::vector<Value> reachable(const Value &array, Path path);
  Value zip(llvm::ArrayRef<Value> candidates, size_t column, Chooser choose);
  lut::TableOp tableOf(llvm::ArrayRef<Value> constants, unsigned fraction);
  Value change(const Value &whole, Path path, const Value &part, bool adds);
  Value updateAll(const Value &whole, Path path, llvm::ArrayRef<std::vector<Value>> matches,
                  const Value &isChosen, Update update);

  Values &values;
  Circuit &circuit;
  Arithmetic &arithmetic;
  Logic &logic;
  std::map<std::pair<const Node *, std::vector<size_t>>, Tables> tablesByRead;
};

} // namespace lutc::frontend
