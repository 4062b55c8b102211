#include "compiler/Rules/Convert/Columns.h"

namespace lutc {

constexpr unsigned constantChunkBits = 8;

Columns::Columns(RuleBuilder &builder, const Integer &value, unsigned neededFrom)
    : builder(builder), zone(builder.zone), neededFrom(neededFrom), bits(value.range.bits()),
      isSigned(value.range.lo < 0), isExact(value.validBits == allBits), range(value.range),
      constant(value.constant) {
  // A signed value is added in offset binary, so that no digit is negative until the last.
  if (isSigned) {
    BigInt bias = powerOfTwo(bits - 1);
    range = {range.lo + bias, range.hi + bias};
    constant += bias;
  }
}

std::optional<Digit> Columns::fromZero(Digit digit, unsigned shift) {
  Interval span = builder.rangeOf(digit);
  if (span.lo != 0)
    constant += BigInt(span.lo) << shift;
  isExact &= span.size() == 1 || shift < bits;
  return span.size() > 1 && shift < bits ? std::optional(digit - span.lo) : std::nullopt;
}

int Columns::peekConstant(unsigned end) const {
  BigInt part = (constant >> position) & (powerOfTwo(end - position) - 1);
  return part.get_si();
}

int Columns::takeConstant(unsigned end) {
  int part = peekConstant(end);
  constant -= BigInt(part) << position;
  return part;
}

llvm::SmallVector<Digit, 16> Columns::takeBelow(unsigned end) {
  llvm::SmallVector<Digit, 16> taken;
  for (; !terms.empty() && terms.begin()->first < end; terms.erase(terms.begin()))
    for (Digit digit : terms.begin()->second)
      taken.push_back((1 << (terms.begin()->first - position)) * digit);
  return taken;
}

Interval Columns::restRange() const {
  BigInt lo = range.lo >> position, hi = range.hi >> position;
  return {int(lo.get_si()), int(hi.get_si())};
}

void Columns::emit(Digit digit, unsigned end) {
  if (end == bits) {
    digit = builder.assume(digit, restRange());
    if (isSigned)
      digit = digit - (1 << (bits - 1 - position));
  }
  digits.push_back({digit, position});
  position = end;
}

bool Columns::tryConstant() {
  BigInt lowest = range.lo >> position;
  if (lowest == range.hi >> position) {
    terms.clear();
    constant = lowest << position;
    isExact = true;
  }
  if (!terms.empty() && terms.begin()->first == position)
    return false;
  unsigned end =
      std::min(terms.empty() ? bits : terms.begin()->first, position + constantChunkBits);
  emit(Digit::constant(takeConstant(end)), end);
  return true;
}

bool Columns::tryLoneTerm() {
  auto column = terms.begin();
  Digit digit = column->second[0];
  if (column->second.size() != 1 || builder.sizeOf(digit) > zone.selectorSize())
    return false;
  unsigned next = terms.size() > 1 ? std::next(column)->first : bits;
  for (unsigned end = position + 1; end <= std::min(next, position + maxTopBits); ++end)
    if (builder.rangeOf(digit).hi + peekConstant(end) < 1 << (end - position)) {
      terms.erase(column);
      emit(digit + takeConstant(end), end);
      return true;
    }
  return false;
}

} // namespace lutc
