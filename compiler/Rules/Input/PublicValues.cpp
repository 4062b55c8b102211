// Public values, as the bits in their slots.
#include "compiler/Rules/Arithmetic.h"

namespace lutc {

/// Any number of so many bits fits a slot, and so does its size.
constexpr size_t mostFieldBits = 31;

Integer publicValue(RuleBuilder &builder, mlir::Value value) {
  const Range &range = lut::rangeOf(value);
  if (range.isSingle())
    return Integer::fromConstant(range.lo);
  llvm::SmallVector<Term, 4> bits;
  for (unsigned bit = 0; bit < range.bits(); ++bit) {
    int sign = range.lo < 0 && bit + 1 == range.bits() ? -1 : 1;
    bits.push_back({sign * builder.publicBit(value.getDefiningOp(), bit), bit});
  }
  // Kept whole, since a narrower top digit would no longer be known to be public.
  return {bits, 0, range, allBits, true};
}

std::optional<PublicField> asPublicField(const RuleBuilder &builder, const Integer &value) {
  llvm::ArrayRef<Term> terms = value.terms;
  if (terms.empty() || terms.size() > mostFieldBits || value.constant != 0 ||
      value.validBits != allBits || !builder.isPublicBit(terms[0].digit))
    return std::nullopt;
  PublicField field = builder.fieldOf(terms[0].digit);
  field.width = terms.size();
  field.isSigned = terms.back().digit.scale == -1;
  for (auto [i, term] : llvm::enumerate(terms))
    if (!builder.isPublicBit(term.digit) || term.shift != i || term.digit.offset != 0 ||
        term.digit.scale != (field.isSigned && i + 1 == terms.size() ? -1 : 1) ||
        builder.fieldOf(term.digit).key() !=
            PublicField{field.value, field.shift + term.shift}.key())
      return std::nullopt;
  return field;
}

} // namespace lutc
