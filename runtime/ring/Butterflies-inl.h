// Complex vectors and the small transforms on them. Highway includes this once for each target.
#if defined(LUTC_BUTTERFLIES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef LUTC_BUTTERFLIES_INL
#undef LUTC_BUTTERFLIES_INL
#else
#define LUTC_BUTTERFLIES_INL
#endif

#include <hwy/highway.h>

#define LUTC_UNROLL _Pragma("GCC unroll 16")

HWY_BEFORE_NAMESPACE();
namespace lutc::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<double, 8>;
using Real = hn::Vec<Tag>;
constexpr Tag tag;
constexpr int lanes = hn::MaxLanes(tag);

/// In memory too, a vector of real parts is followed by a vector of imaginary parts.
struct Complex {
  Real re, im;
};
constexpr size_t complexSize = 2 * lanes;

HWY_INLINE Complex loadComplex(const double *from) {
  return {hn::Load(tag, from), hn::Load(tag, from + lanes)};
}

HWY_INLINE void storeComplex(double *to, Complex value) {
  hn::Store(value.re, tag, to);
  hn::Store(value.im, tag, to + lanes);
}

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
/// Stops the compiler from rewriting the operations on either side as one.
HWY_INLINE Real opaque(Real x) {
  asm("" : "+v"(x.raw));
  return x;
}

/// a - b, exactly, but on the multipliers, which a long run of additions would leave idle.
HWY_INLINE Real subtractOnMultiplier(Real a, Real b) {
  return hn::NegMulAdd(opaque(hn::Set(tag, 1)), b, a);
}
#else
HWY_INLINE Real opaque(Real x) { return x; }
HWY_INLINE Real subtractOnMultiplier(Real a, Real b) { return a - b; }
#endif

HWY_INLINE Complex add(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }

HWY_INLINE Complex subtract(Complex a, Complex b) {
  return {subtractOnMultiplier(a.re, b.re), a.im - b.im};
}

/// a + ib and a - ib.
HWY_INLINE Complex addI(Complex a, Complex b) {
  return {subtractOnMultiplier(a.re, b.im), a.im + b.re};
}
HWY_INLINE Complex subtractI(Complex a, Complex b) { return {a.re + b.im, a.im - b.re}; }

HWY_INLINE Complex multiply(Complex a, Complex b) {
  return {hn::NegMulAdd(a.im, b.im, a.re * b.re), hn::MulAdd(a.im, b.re, a.re * b.im)};
}

HWY_INLINE Complex multiplyConjugate(Complex a, Complex b) {
  return {hn::MulAdd(a.re, b.re, a.im * b.im), hn::NegMulAdd(a.re, b.im, a.im * b.re)};
}

HWY_INLINE Complex addProduct(Complex sum, Complex a, Complex b) {
  return {hn::NegMulAdd(a.im, b.im, hn::MulAdd(a.re, b.re, sum.re)),
          hn::MulAdd(a.im, b.re, hn::MulAdd(a.re, b.im, sum.im))};
}

HWY_INLINE Complex addConjugateProduct(Complex sum, Complex a, Complex b) {
  return {hn::MulAdd(a.re, b.re, hn::MulAdd(a.im, b.im, sum.re)),
          hn::NegMulAdd(a.re, b.im, hn::MulAdd(a.im, b.re, sum.im))};
}

/// x minus the nearest integer.
HWY_INLINE Real reduce(Real x) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  return Real{_mm512_reduce_pd(x.raw, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC)};
#else
  return x - hn::Round(x);
#endif
}

/// The integer nearest to a product below 2^51. Adding 1.5 * 2^52 leaves no bits for a fraction.
HWY_INLINE Real roundProduct(Real a, Real b) {
  Real shift = hn::Set(tag, 0x1.8p52);
  return hn::MulAdd(a, b, shift) - shift;
}

/// Twiddles that all lanes share.
struct SharedTwiddles {
  const double *values;

  HWY_INLINE Complex operator()(int power) const {
    return {hn::Set(tag, values[2 * power - 2]), hn::Set(tag, values[2 * power - 1])};
  }
};

struct LaneTwiddles {
  const double *values;

  HWY_INLINE Complex operator()(int power) const {
    return loadComplex(values + (power - 1) * complexSize);
  }
};

/// The doubles on either side of 1 / sqrt 2, which are about equally far from it. Forward
/// transforms use one and inverse transforms the other, so that the errors in their gains partly
/// cancel.
constexpr double rootHalfAbove = 0x1.6a09e667f3bcdp-1;
constexpr double rootHalfBelow = 0x1.6a09e667f3bccp-1;

/// The DFT with the root exp(2 pi i / Radix), after its first layer: x[t] and x[t + Radix/2] have
/// already been replaced by their sum and their difference.
template <int Radix>
HWY_INLINE void finishDft(Complex *x, double rootHalf) {
  if constexpr (Radix == 4) {
    Complex y[] = {add(x[0], x[1]), addI(x[2], x[3]), subtract(x[0], x[1]), subtractI(x[2], x[3])};
    LUTC_UNROLL
    for (int t = 0; t < 4; ++t)
      x[t] = y[t];
  } else if constexpr (Radix == 8) {
    Complex even[] = {add(x[0], x[2]), add(x[1], x[3]), subtract(x[0], x[2]), subtract(x[1], x[3])};
    finishDft<4>(even, rootHalf);
    // The eighth roots are (+-1 + i) / sqrt 2, and the division rides on the last additions.
    Complex a = addI(x[4], x[6]), b = subtractI(x[4], x[6]);
    Complex p = addI(x[5], x[7]), q = subtractI(x[5], x[7]);
    p = {p.re - p.im, p.re + p.im};
    q = {q.re + q.im, q.re - q.im};
    Real scale = hn::Set(tag, rootHalf);
    x[1] = {hn::MulAdd(scale, p.re, a.re), hn::MulAdd(scale, p.im, a.im)};
    x[5] = {hn::NegMulAdd(scale, p.re, a.re), hn::NegMulAdd(scale, p.im, a.im)};
    x[3] = {hn::NegMulAdd(scale, q.re, b.re), hn::MulAdd(scale, q.im, b.im)};
    x[7] = {hn::MulAdd(scale, q.re, b.re), hn::NegMulAdd(scale, q.im, b.im)};
    LUTC_UNROLL
    for (int t = 0; t < 4; ++t)
      x[2 * t] = even[t];
  }
}

/// Reduces a polynomial modulo each of the Radix factors of its modulus Z^m - w^Radix. On entry
/// x[t] is a coefficient of its t-th chunk; on exit, of its t-th remainder.
template <int Radix, class Twiddles>
HWY_INLINE void splitButterfly(Complex *x, Twiddles twiddle) {
  LUTC_UNROLL
  for (int t = 0; t < Radix / 2; ++t) {
    Complex a = t == 0 ? x[0] : multiply(x[t], twiddle(t));
    Complex b = multiply(x[t + Radix / 2], twiddle(t + Radix / 2));
    x[t] = add(a, b);
    x[t + Radix / 2] = subtract(a, b);
  }
  finishDft<Radix>(x, rootHalfAbove);
}

template <int Radix>
HWY_INLINE void inverseDft(Complex *x) {
  Complex y[Radix];
  LUTC_UNROLL
  for (int t = 0; t < Radix / 2; ++t) {
    y[t] = add(x[t], x[t + Radix / 2]);
    y[t + Radix / 2] = subtract(x[t], x[t + Radix / 2]);
  }
  finishDft<Radix>(y, rootHalfBelow);
  // An inverse DFT is the forward one read backwards.
  LUTC_UNROLL
  for (int t = 0; t < Radix; ++t)
    x[t] = y[(Radix - t) % Radix];
}

/// Radix times the inverse of `splitButterfly`.
template <int Radix, class Twiddles>
HWY_INLINE void mergeButterfly(Complex *x, Twiddles twiddle) {
  inverseDft<Radix>(x);
  LUTC_UNROLL
  for (int t = 1; t < Radix; ++t)
    x[t] = multiplyConjugate(x[t], twiddle(t));
}

#if HWY_TARGET == HWY_SCALAR
HWY_INLINE void transpose(Complex *) {}
#else
/// Swaps the odd runs of Run lanes in `a` with the even runs in `b`.
template <int Run, class V>
HWY_INLINE void exchange(V &a, V &b) {
  V first = a;
  if constexpr (Run == 1) {
    a = hn::InterleaveLower(tag, first, b);
    b = hn::InterleaveUpper(tag, first, b);
  } else if constexpr (2 * Run == lanes) {
    a = hn::ConcatLowerLower(tag, b, first);
    b = hn::ConcatUpperUpper(tag, b, first);
  } else {
    a = hn::OddEvenBlocks(hn::SwapAdjacentBlocks(b), first);
    b = hn::OddEvenBlocks(b, hn::SwapAdjacentBlocks(first));
  }
  // Left alone, the compiler merges successive exchanges into a longer chain of masked shuffles.
  a = opaque(a);
  b = opaque(b);
}

/// Transposes a square of as many vectors as there are lanes.
template <int Run = 1>
HWY_INLINE void transpose(Complex *x) {
  if constexpr (Run < lanes) {
    LUTC_UNROLL
    for (int t = 0; t < lanes; ++t) {
      if ((t & Run) == 0) {
        exchange<Run>(x[t].re, x[t + Run].re);
        exchange<Run>(x[t].im, x[t + Run].im);
      }
    }
    transpose<2 * Run>(x);
  }
}
#endif

} // namespace lutc::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
