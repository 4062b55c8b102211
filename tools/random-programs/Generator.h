// Valid programs with their right results, for comparing the compiler's levels. The results come
// from exact rational arithmetic that shares no code with the compiler, and each program relies
// only on the ranges that the language guarantees, so a refusal to compile one is a bug too.
#pragma once

#include "runtime/model/Signature.h"

namespace lutc {

struct RandomProgram {
  /// Its entry point is `main`.
  std::string source;
  std::vector<Row> rows;
  /// One for each row.
  std::vector<Leaves> expected;
  /// If it calls `dbg`, the numbers that those calls give on each row, in order.
  std::vector<Leaves> printed;
};

/// A few operations from anywhere in the language, with rows that include the extremes. With a
/// `length`, so many times as many.
RandomProgram generateProgram(uint64_t seed, int length = 1);

/// Structs, enums, methods, the ranges that comparisons prove, and exits from nested loops.
RandomProgram generateFlowProgram(uint64_t seed, int length = 1);

/// One of four versions of a program, which differ in their bodies and results. Each starts with
/// the parameters of version 0, and has its values for them.
RandomProgram generateRewrite(uint64_t seed, int length, int version);

/// Each operator and built-in alone, on each `uN` and `iN` of up to `maxBits` bits that it accepts,
/// with every input.
std::vector<RandomProgram> operatorPrograms(unsigned maxBits = 4);

} // namespace lutc
