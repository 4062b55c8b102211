#include <gmpxx.h>

#include <boost/multiprecision/cpp_int.hpp>

#include <cassert>

namespace mp = boost::multiprecision;
using Integer = mp::number<mp::cpp_int_backend<>, mp::et_off>;

struct mpz_class::Value {
  Integer number;
};

static const Integer &of(const mpz_class &held) { return held.value().number; }
static mpz_class hold(Integer number) { return mpz_class(mpz_class::Value{std::move(number)}); }

mpz_class::mpz_class(Value value) : shared(std::make_shared<Value>(std::move(value))) {}

mpz_class::mpz_class(uint64_t magnitude, bool isNegative) {
  if (magnitude != 0)
    *this = hold(isNegative ? -Integer(magnitude) : Integer(magnitude));
}

mpz_class::mpz_class(const std::string &digits, int base) {
  if (set_str(digits, base) != 0)
    throw std::invalid_argument("'" + digits + "' is not an integer");
}

const mpz_class::Value &mpz_class::value() const {
  static const Value zero;
  return shared ? *shared : zero;
}

// Boost would take a leading zero for octal, and does not know `0b`.
int mpz_class::set_str(const std::string &digits, int base) {
  assert(base == 0 || base == 10);
  bool isNegative = digits.starts_with('-');
  std::string_view rest = std::string_view(digits).substr(isNegative);
  if (base == 0) {
    int mark = rest.size() > 1 && rest[0] == '0' ? std::tolower(uint8_t(rest[1])) : 0;
    base = mark == 'x' ? 16 : mark == 'b' ? 2 : 10;
    rest.remove_prefix(base == 10 ? 0 : 2);
  }
  if (rest.empty())
    return -1;
  Integer number;
  for (uint8_t letter : rest) {
    size_t digit = std::string_view("0123456789abcdef", base).find(char(std::tolower(letter)));
    if (digit == rest.npos)
      return -1;
    number = number * base + digit;
  }
  *this = hold(isNegative ? -number : number);
  return 0;
}

std::string mpz_class::get_str() const { return of(*this).str(); }
uint64_t mpz_class::get_ui() const { return uint64_t(mp::abs(of(*this)) & UINT64_MAX); }
int64_t mpz_class::get_si() const { return int64_t(of(*this)); }
double mpz_class::get_d() const { return double(of(*this)); }
bool mpz_class::fits_slong_p() const { return INT64_MIN <= of(*this) && of(*this) <= INT64_MAX; }

mpz_class operator+(const mpz_class &a, const mpz_class &b) { return hold(of(a) + of(b)); }
mpz_class operator-(const mpz_class &a, const mpz_class &b) { return hold(of(a) - of(b)); }
mpz_class operator*(const mpz_class &a, const mpz_class &b) { return hold(of(a) * of(b)); }
mpz_class operator<<(const mpz_class &a, uint64_t bits) { return hold(of(a) << bits); }

mpz_class operator>>(const mpz_class &a, uint64_t bits) {
  return of(a) < 0 ? ~(~a >> bits) : hold(of(a) >> bits);
}

std::strong_ordering operator<=>(const mpz_class &a, const mpz_class &b) {
  return of(a).compare(of(b)) <=> 0;
}

// NOLINTBEGIN(readability-identifier-naming): GMP's names

size_t mpz_sizeinbase(const mpz_class *number, int base) {
  assert(base == 2);
  return of(*number) == 0 ? 1 : mp::msb(mp::abs(of(*number))) + 1;
}

void mpz_fdiv_q(mpz_class *quotient, const mpz_class *a, const mpz_class *b) {
  Integer truncated, rest;
  mp::divide_qr(of(*a), of(*b), truncated, rest);
  *quotient = hold(truncated - int(rest.sign() * of(*b).sign() < 0));
}

void mpz_fdiv_r(mpz_class *remainder, const mpz_class *a, const mpz_class *b) {
  mpz_class quotient;
  mpz_fdiv_q(&quotient, a, b);
  *remainder = *a - quotient * *b;
}

void mpz_ui_pow_ui(mpz_class *power, uint64_t base, uint64_t exponent) {
  *power = hold(mp::pow(Integer(base), unsigned(exponent)));
}

// NOLINTEND(readability-identifier-naming)

mpq_class::mpq_class(const mpz_class &top, const mpz_class &bottom) {
  Integer common = mp::gcd(of(top), of(bottom)) * of(bottom).sign();
  numerator = hold(of(top) / common);
  denominator = hold(of(bottom) / common);
}

mpq_class::mpq_class(double number) {
  constexpr int mantissaBits = 53;
  int exponent = 0;
  mpz_class mantissa = int64_t(std::ldexp(std::frexp(number, &exponent), mantissaBits));
  exponent -= mantissaBits;
  *this = {mantissa << std::max(exponent, 0), mpz_class(1) << std::max(-exponent, 0)};
}
