#include "frontend/Elaborator/RealMath.h"

#include <mpfr.h>

#include <cfloat>
#include <cmath>

static_assert(FLT_EVAL_METHOD == 0, "+, -, * and / on doubles must round once");

namespace lutc::frontend {

namespace {

/// `compute` sets its argument, and gives MPFR's account of the rounding. The exponent range is
/// that of a double meanwhile, so that a result near zero is not rounded twice.
template <class Compute>
double roundOnce(Compute compute) {
  MPFR_DECL_INIT(result, DBL_MANT_DIG);
  mpfr_exp_t smallest = mpfr_get_emin(), largest = mpfr_get_emax();
  mpfr_set_emin(DBL_MIN_EXP - DBL_MANT_DIG + 1);
  mpfr_set_emax(DBL_MAX_EXP);
  mpfr_subnormalize(result, compute(result), MPFR_RNDN);
  double value = mpfr_get_d(result, MPFR_RNDN);
  mpfr_set_emin(smallest);
  mpfr_set_emax(largest);
  return value;
}

template <int (*Function)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t)>
double unary(double a, double) {
  MPFR_DECL_INIT(x, DBL_MANT_DIG);
  mpfr_set_d(x, a, MPFR_RNDN);
  return roundOnce([&](mpfr_ptr result) { return Function(result, x, MPFR_RNDN); });
}

template <int (*Function)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t)>
double binary(double a, double b) {
  MPFR_DECL_INIT(x, DBL_MANT_DIG);
  MPFR_DECL_INIT(y, DBL_MANT_DIG);
  mpfr_set_d(x, a, MPFR_RNDN);
  mpfr_set_d(y, b, MPFR_RNDN);
  return roundOnce([&](mpfr_ptr result) { return Function(result, x, y, MPFR_RNDN); });
}

// IEEE 754 already asks for the first four to be correctly rounded.
constexpr MathFunction functions[] = {{"abs", 1, [](double a, double) { return std::fabs(a); }},
                                      {"ceil", 1, [](double a, double) { return std::ceil(a); }},
                                      {"floor", 1, [](double a, double) { return std::floor(a); }},
                                      {"sqrt", 1, [](double a, double) { return std::sqrt(a); }},
                                      {"acos", 1, unary<mpfr_acos>},
                                      {"asin", 1, unary<mpfr_asin>},
                                      {"atan", 1, unary<mpfr_atan>},
                                      {"atan2", 2, binary<mpfr_atan2>},
                                      {"cos", 1, unary<mpfr_cos>},
                                      {"erf", 1, unary<mpfr_erf>},
                                      {"exp", 1, unary<mpfr_exp>},
                                      {"log", 1, unary<mpfr_log>},
                                      {"log2", 1, unary<mpfr_log2>},
                                      {"max", 2, binary<mpfr_max>},
                                      {"min", 2, binary<mpfr_min>},
                                      {"pow", 2, binary<mpfr_pow>},
                                      {"sin", 1, unary<mpfr_sin>},
                                      {"tanh", 1, unary<mpfr_tanh>}};

} // namespace

std::span<const MathFunction> mathFunctions() { return functions; }

double nearestDouble(const mpq_class &value) {
  return roundOnce(
      [&](mpfr_ptr result) { return mpfr_set_q(result, value.get_mpq_t(), MPFR_RNDN); });
}

double roundToUnits(double value, unsigned fraction) {
  double scaled = std::ldexp(value, static_cast<int>(fraction));
  // Adding a half first would itself round.
  double below = std::floor(scaled);
  return scaled - below >= 0.5 ? below + 1 : below;
}

void releaseMathCaches() { mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE); }

double MathMemo::evaluate(const MathFunction &function, double x, double y) {
  constexpr size_t mostResults = 1 << 19;
  if (results.size() >= mostResults)
    results.clear();
  auto [known, isNew] =
      results.try_emplace({&function, std::bit_cast<uint64_t>(x), std::bit_cast<uint64_t>(y)});
  return isNew ? known->second = function.evaluate(x, y) : known->second;
}

} // namespace lutc::frontend
