// A few operations of each class, which stand for a large program while choices are priced.
#pragma once

#include "compiler/Mapper/Classes.h"

namespace lutc {

class Sample {
public:
  struct Member {
    const Site *site = nullptr;
    /// How many of its class it stands for.
    float weight = 1;
    /// Of a long sum, only the first terms are lowered.
    unsigned operands = std::numeric_limits<unsigned>::max();
    /// Whether none of its users is in the sample.
    bool isRoot = false;
  };

  static Sample wholeOf(const Program &program);
  /// A small program is its own sample. That of a larger one grows with `scale`.
  static Sample of(const Program &program, size_t scale = 1);

  /// Of the users of a value that are in one class, the part that is in the sample.
  float shareOf(mlir::Value value, int userClass) const {
    return shares.lookup_or({value, userClass}, 1);
  }

  /// For each entry point, in program order.
  std::vector<std::vector<Member>> members;
  bool isWhole = true;
  /// How many times as deep the program is.
  double turns = 1;

private:
  class Picker;

  llvm::DenseMap<std::pair<mlir::Value, int>, float> shares;
};

} // namespace lutc
