// Every limit on a program. Past one, compilation stops with a message that names it.
#pragma once

#include <cstdint>

namespace lutc {

struct SourceLimits {
  /// These two count a program and its imports together.
  uint64_t sourceBytes = 1 << 23;
  uint64_t tokens = 1 << 21;
  /// Imports, and apart from those, data files.
  uint64_t files = 1 << 10;
  /// Brackets, prefix operators, conversions, array and tuple types, or imports inside each other.
  uint64_t nesting = 256;
  /// Calls inside each other, and expressions inside each other across all those calls.
  uint64_t callDepth = 512;
  uint64_t expressionDepth = 1 << 13;

  /// The numbers and bools in one array or tuple.
  uint64_t arrayValues = 1 << 22;
  /// The types, fields and variants in a named type, written out in full.
  uint64_t typeParts = 1 << 16;
  /// The bits of an intermediate value, and the fraction bits of its step.
  uint64_t valueBits = 1024;
  /// An estimate of the memory that the values alive at one time take.
  uint64_t valueBytes = 1 << 30;

  /// The entries of one `lut fn`, and of all of them.
  uint64_t tableEntries = 1 << 24;
  uint64_t allTableEntries = 1 << 26;
  /// The entries of each `lut fn` times the expressions in its body, summed.
  uint64_t tableSteps = 1 << 30;

  /// The rest are totals over the whole program, once it is inlined and unrolled.
  uint64_t iterations = 1 << 24;
  uint64_t calls = 1 << 23;
  uint64_t operations = 1 << 21;
  /// The terms of sums and the entries of reads at an index that is not constant.
  uint64_t operands = 1 << 24;
  /// Expressions evaluated and array elements visited.
  uint64_t steps = 1 << 27;
};

} // namespace lutc
