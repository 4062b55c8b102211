// The part of GMP's interface that the client uses, computed by Boost.Multiprecision. GMP itself is
// under the LGPL, and a WebAssembly module could only link it statically.
#pragma once

#include <compare>
#include <concepts>
#include <cstdint>
#include <memory>
#include <string>

// NOLINTBEGIN(readability-identifier-naming): GMP's names

class mpz_class {
public:
  /// Only one file sees Boost's templates, which are slow to compile. Copies share a value.
  struct Value;

  mpz_class() = default;
  template <std::integral T>
  mpz_class(T number)
      : mpz_class(number < 0 ? -uint64_t(number) : uint64_t(number), /*isNegative=*/number < 0) {}
  /// `base` is as for `set_str`.
  mpz_class(const std::string &digits, int base);
  explicit mpz_class(Value value);

  /// `base` is 10, or 0 to allow for `0x` and `0b`. Gives 0 if the text is such a number.
  int set_str(const std::string &digits, int base);
  std::string get_str() const;
  /// The lowest 64 bits of the magnitude.
  uint64_t get_ui() const;
  int64_t get_si() const;
  double get_d() const;
  bool fits_slong_p() const;
  mpz_class *get_mpz_t() { return this; }
  const mpz_class *get_mpz_t() const { return this; }
  const Value &value() const;

private:
  mpz_class(uint64_t magnitude, bool isNegative);

  /// Null for 0.
  std::shared_ptr<const Value> shared;
};

mpz_class operator+(const mpz_class &a, const mpz_class &b);
mpz_class operator-(const mpz_class &a, const mpz_class &b);
mpz_class operator*(const mpz_class &a, const mpz_class &b);
mpz_class operator<<(const mpz_class &a, uint64_t bits);
mpz_class operator>>(const mpz_class &a, uint64_t bits);
std::strong_ordering operator<=>(const mpz_class &a, const mpz_class &b);

inline bool operator==(const mpz_class &a, const mpz_class &b) { return (a <=> b) == 0; }
inline mpz_class operator-(const mpz_class &a) { return 0 - a; }
inline mpz_class operator~(const mpz_class &a) { return -1 - a; }
inline mpz_class &operator+=(mpz_class &a, const mpz_class &b) { return a = a + b; }
inline mpz_class &operator>>=(mpz_class &a, uint64_t bits) { return a = a >> bits; }
inline mpz_class abs(const mpz_class &a) { return a < 0 ? -a : a; }

/// `base` is 2.
size_t mpz_sizeinbase(const mpz_class *number, int base);
void mpz_fdiv_q(mpz_class *quotient, const mpz_class *a, const mpz_class *b);
void mpz_fdiv_r(mpz_class *remainder, const mpz_class *a, const mpz_class *b);
void mpz_ui_pow_ui(mpz_class *power, uint64_t base, uint64_t exponent);

/// In lowest terms, with a positive denominator.
class mpq_class {
public:
  mpq_class(mpz_class whole = {}) : numerator(std::move(whole)) {}
  template <std::integral T>
  mpq_class(T whole) : numerator(whole) {}
  /// Exact.
  mpq_class(double number);
  mpq_class(const mpz_class &top, const mpz_class &bottom);

  const mpz_class &get_num() const { return numerator; }
  const mpz_class &get_den() const { return denominator; }
  std::string get_str() const {
    return numerator.get_str() + (denominator == 1 ? "" : "/" + denominator.get_str());
  }

  friend mpq_class operator*(const mpq_class &a, const mpq_class &b) {
    return {a.numerator * b.numerator, a.denominator * b.denominator};
  }
  friend mpq_class operator/(const mpq_class &a, const mpq_class &b) {
    return {a.numerator * b.denominator, a.denominator * b.numerator};
  }
  friend std::strong_ordering operator<=>(const mpq_class &a, const mpq_class &b) {
    return a.numerator * b.denominator <=> b.numerator * a.denominator;
  }

private:
  mpz_class numerator, denominator = 1;
};

// NOLINTEND(readability-identifier-naming)
