// The digits of an entry point's encrypted parameters.
#pragma once

#include "compiler/Rules/RuleBuilder.h"
#include "dialect/Lut/Lut.h"
#include "runtime/model/Digits.h"

namespace lutc {

class ParameterDigits {
public:
  ParameterDigits(RuleBuilder &builder, int number, const Shape &shape, const InputForm &form)
      : builder(builder), number(number), encoding(form.encoding), liftsFreely(form.liftsFreely),
        isApproximate(form.isApproximate), map(shape, encoding) {
    if (map.size() > maxDigits)
      throw Unfit("a parameter has too many digits");
  }

  Integer leaf(size_t position);
  /// What an approximate leaf that has been asked for was rounded to; null for any other.
  const Integer *beforeClamp(size_t position) const {
    auto found = rounded.find(position);
    return found == rounded.end() ? nullptr : &found->second;
  }
  Integer read(lut::ReadOp op, llvm::ArrayRef<Integer> indexes);

private:
  /// Positions have 31 bits, and the packed GGSW form has up to eight for each digit.
  static constexpr size_t maxDigits = size_t(1) << 28;

  InputPlace placeOf(size_t position) const {
    return {number, int(position), encoding.phaseBits, liftsFreely};
  }
  /// A leaf whose digits are wider than a selector, in digits that are not.
  Integer cutUp(DigitMap::Leaf leaf);
  Integer roundAndClamp(size_t position);
  std::optional<Integer> readPacked(lut::ReadOp op, llvm::ArrayRef<Integer> indexes);
  Integer assemble(DigitMap::Leaf leaf, llvm::function_ref<Digit(int position, Interval)> digit);

  RuleBuilder &builder;
  int number;
  Encoding encoding;
  bool liftsFreely, isApproximate;
  DigitMap map;
  std::map<size_t, Integer> rounded;
};

} // namespace lutc
