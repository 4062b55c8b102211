#include "dialect/Lut/Ranges.h"

#include <cassert>
#include <vector>

namespace lutc::lut {
namespace {

void include(std::optional<Range> &total, const Range &part) {
  total = total ? hull(*total, part) : part;
}

/// For an operation that is monotonic in each operand while the other is held.
Range corners(Binary kind, const Range &a, const Range &b) {
  auto [lo, hi] = std::minmax({evaluate(kind, a.lo, b.lo), evaluate(kind, a.lo, b.hi),
                               evaluate(kind, a.hi, b.lo), evaluate(kind, a.hi, b.hi)});
  return {std::move(lo), std::move(hi)};
}

Range quotientRange(Binary kind, const Range &a, const Range &b) {
  std::optional<Range> total;
  if (b.lo < 0)
    include(total, corners(kind, a, {b.lo, std::min(b.hi, BigInt(-1))}));
  if (b.hi > 0)
    include(total, corners(kind, a, {std::max(b.lo, BigInt(1)), b.hi}));
  if (b.contains(0))
    include(total, {0, 0});
  return *total;
}

Range remainderRange(const Range &a, const Range &b) {
  Range divisor = absRange(b);
  if (divisor.hi == 0 || absRange(a).hi < divisor.lo)
    return a;
  Range towardZero = hull(a, {0, 0});
  if (divisor.lo == 0)
    return towardZero;
  return *intersect(towardZero, {1 - divisor.hi, divisor.hi - 1});
}

Range complement(const Range &a) { return {~a.hi, ~a.lo}; }

/// The parts of a range below zero and from zero up.
std::vector<Range> splitBySign(const Range &a) {
  if (a.lo < 0 && a.hi >= 0)
    return {{a.lo, -1}, {0, a.hi}};
  return {a};
}

/// For operands whose signs are known, which complements reduce to those that are not negative.
Range bitwiseOfOneSign(Binary kind, const Range &a, const Range &b) {
  if (a.lo >= 0 && b.lo < 0)
    return bitwiseOfOneSign(kind, b, a);
  if (a.lo < 0) {
    if (kind == Binary::Xor)
      return complement(bitwiseOfOneSign(kind, complement(a), b));
    if (kind == Binary::Or && b.lo >= 0)
      return {a.lo, -1};
    if (kind == Binary::And && b.lo >= 0)
      return {0, b.hi};
    Binary dual = kind == Binary::And ? Binary::Or : Binary::And;
    return complement(bitwiseOfOneSign(dual, complement(a), complement(b)));
  }
  if (kind == Binary::And)
    return {0, std::min(a.hi, b.hi)};
  BigInt ones = powerOfTwo(bitLength(std::max(a.hi, b.hi))) - 1;
  return {kind == Binary::Or ? std::max(a.lo, b.lo) : BigInt(0),
          std::min(ones, BigInt(a.hi + b.hi))};
}

Range bitwiseRange(Binary kind, const Range &a, const Range &b) {
  if (a.lo >= 0 && b.lo >= 0)
    return bitwiseOfOneSign(kind, a, b);
  std::optional<Range> total;
  for (const Range &left : splitBySign(a))
    for (const Range &right : splitBySign(b))
      include(total, bitwiseOfOneSign(kind, left, right));
  return *total;
}

} // namespace

Range hull(const Range &a, const Range &b) { return {std::min(a.lo, b.lo), std::max(a.hi, b.hi)}; }

std::optional<Range> intersect(const Range &a, const Range &b) {
  if (a.hi < b.lo || b.hi < a.lo)
    return std::nullopt;
  return Range{std::max(a.lo, b.lo), std::min(a.hi, b.hi)};
}

Range unsignedRange(unsigned bits) { return {0, powerOfTwo(bits) - 1}; }

Range signedRange(unsigned bits) {
  assert(bits > 0);
  return {-powerOfTwo(bits - 1), powerOfTwo(bits - 1) - 1};
}

Range binaryRange(Binary kind, const Range &a, const Range &b) {
  if (a.isSingle() && b.isSingle()) {
    BigInt value = evaluate(kind, a.lo, b.lo);
    return {value, value};
  }
  switch (kind) {
  case Binary::Mul:
  case Binary::Shl:
  case Binary::Shr:
    return corners(kind, a, b);
  case Binary::Div:
  case Binary::FloorDiv:
    return quotientRange(kind, a, b);
  case Binary::Rem:
    return remainderRange(a, b);
  case Binary::And:
  case Binary::Or:
  case Binary::Xor:
    return bitwiseRange(kind, a, b);
  case Binary::Less:
    return {int(a.hi < b.lo), int(a.lo < b.hi)};
  case Binary::Equal:
    return {0, int(a.lo <= b.hi && b.lo <= a.hi)};
  case Binary::Min:
  case Binary::Max:
    return {evaluate(kind, a.lo, b.lo), evaluate(kind, a.hi, b.hi)};
  }
  __builtin_unreachable();
}

Range addRange(const Range &a, const Range &b) { return {a.lo + b.lo, a.hi + b.hi}; }

Range scaleRange(const Range &a, const BigInt &weight) {
  if (weight < 0)
    return {a.hi * weight, a.lo * weight};
  return {a.lo * weight, a.hi * weight};
}

Range squareRange(const Range &a) {
  Range size = absRange(a);
  return {size.lo * size.lo, size.hi * size.hi};
}

Range absRange(const Range &a) {
  if (a.lo >= 0)
    return a;
  if (a.hi <= 0)
    return {-a.hi, -a.lo};
  return {0, std::max(BigInt(-a.lo), a.hi)};
}

Range popcountRange(const Range &a) {
  if (a.isSingle())
    return {popcount(a.lo), popcount(a.lo)};
  return {int(a.lo > 0), bitLength(a.hi + 1) - 1};
}

} // namespace lutc::lut
