#include "dialect/Lut/Evaluate.h"

#include <cassert>

namespace lutc::lut {

BigInt evaluate(Binary kind, const BigInt &a, const BigInt &b) {
  switch (kind) {
  case Binary::Mul:
    return a * b;
  case Binary::Div:
    return b == 0 ? BigInt(0) : BigInt(a / b);
  case Binary::FloorDiv:
    return b == 0 ? BigInt(0) : floorDiv(a, b);
  case Binary::Rem:
    return b == 0 ? a : BigInt(a % b);
  case Binary::Shl:
    assert(b >= 0 && (a == 0 || b.fits_uint_p()));
    return a == 0 ? a : BigInt(a << b.get_ui());
  case Binary::Shr:
    assert(b >= 0);
    return a >> (b < bitLength(a) ? b.get_ui() : bitLength(a));
  case Binary::And:
    return a & b;
  case Binary::Or:
    return a | b;
  case Binary::Xor:
    return a ^ b;
  case Binary::Less:
    return int(a < b);
  case Binary::Equal:
    return int(a == b);
  case Binary::Min:
    return std::min(a, b);
  case Binary::Max:
    return std::max(a, b);
  }
  __builtin_unreachable();
}

BigInt popcount(const BigInt &value) {
  assert(value >= 0);
  return mpz_popcount(value.get_mpz_t());
}

BigInt wrap(const BigInt &value, const Range &target) {
  return target.lo + floorMod(value - target.lo, target.size());
}

BigInt clamp(const BigInt &value, const Range &range) {
  return std::clamp(value, range.lo, range.hi);
}

std::optional<unsigned> exactLog2(const BigInt &value) {
  if (value <= 0 || mpz_popcount(value.get_mpz_t()) != 1)
    return std::nullopt;
  return bitLength(value) - 1;
}

} // namespace lutc::lut
