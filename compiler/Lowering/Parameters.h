// The digits of an entry point's encrypted parameters.
#pragma once

#include "compiler/Lowering/Integer.h"
#include "runtime/model/Digits.h"

namespace lutc {

/// The form and the digits that a configuration gives a parameter. `isTable` says whether the
/// program reads it at an index.
Encoding digitsOfParameter(const Configuration &configuration, bool isTable);

/// The same, but with each leaf in one ciphertext where the configuration and the shape allow.
Encoding digitsOfSummedParameter(const Configuration &configuration, const Shape &shape);

class ParameterDigits {
public:
  ParameterDigits(CircuitBuilder &builder, int number, const Shape &shape, const Encoding &encoding)
      : builder(builder), number(number), encoding(encoding), map(shape, encoding) {
    if (map.size() > maxDigits)
      throw Unfit("a parameter has too many digits");
  }

  Integer leaf(size_t position);
  Integer read(lut::ReadOp op, const Integer &index);

private:
  /// Positions have 31 bits, and the packed GGSW form has up to eight for each digit.
  static constexpr size_t maxDigits = size_t(1) << 28;

  Integer assemble(DigitMap::Leaf leaf, llvm::function_ref<Digit(int position, Interval)> digit);

  CircuitBuilder &builder;
  int number;
  Encoding encoding;
  DigitMap map;
};

} // namespace lutc
