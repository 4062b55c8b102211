// The transform of a polynomial modulo X^N + 1, as N/2 complex points modulo X^(N/2) - i. Each pass
// splits every residue into eight, but for the last, which splits what is left. A thread holds
// eight points, and passes meet in a work area.
#pragma once

#include "runtime/kernels/Tasks.h"

namespace lutc::gpu {

constexpr int pointCount = 8;

/// Thread u of T holds coefficients u + tT and u + tT + N/2 before the transform, and after it the
/// points that a matrix has at u + tT.
struct Points {
  Complex at[pointCount];
};

/// For each residue that a thread splits, w, w^2 and so on.
struct Twiddles {
  Complex at[pointCount - 1];
};

constexpr Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
constexpr Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
constexpr Complex operator-(Complex a) { return {-a.re, -a.im}; }
constexpr Complex conjugate(Complex a) { return {a.re, -a.im}; }

inline double mulAdd(double a, double b, double c) { return __builtin_fma(a, b, c); }

inline Complex operator*(Complex a, Complex b) {
  return {mulAdd(a.re, b.re, -(a.im * b.im)), mulAdd(a.re, b.im, a.im * b.re)};
}

inline Complex mulAdd(Complex a, Complex b, Complex c) {
  return {mulAdd(a.re, b.re, mulAdd(-a.im, b.im, c.re)),
          mulAdd(a.re, b.im, mulAdd(a.im, b.re, c.im))};
}

/// Times i, or for the inverse transform times -i.
template <bool IsInverse>
constexpr Complex quarterTurn(Complex a) {
  return IsInverse ? Complex{a.im, -a.re} : Complex{-a.im, a.re};
}

/// The rest of a DFT of 2, 4 or 8 points, once each of the first half has become its sum with its
/// partner in the second half, and the partner their difference.
template <int Radix, bool IsInverse>
inline void finishDft(Complex *x) {
  auto four = [](Complex *out, Complex sum0, Complex sum1, Complex difference0,
                 Complex difference1) {
    Complex turned = quarterTurn<IsInverse>(difference1);
    out[0] = sum0 + sum1;
    out[1] = difference0 + turned;
    out[2] = sum0 - sum1;
    out[3] = difference0 - turned;
  };
  if constexpr (Radix == 4)
    four(x, x[0], x[1], x[2], x[3]);
  if constexpr (Radix == 8) {
    constexpr double root = 0.70710678118654752440;
    Complex even[4], odd[4];
    four(even, x[0], x[2], x[4], x[6]);
    four(odd, x[1], x[3], x[5], x[7]);
#pragma unroll
    for (int s = 0; s < 4; ++s) {
      Complex term = s < 2 ? odd[s] : quarterTurn<IsInverse>(odd[s]);
      if (s % 2 == 0) {
        x[s] = even[s] + term;
        x[s + 4] = even[s] - term;
        continue;
      }
      term = term + quarterTurn<IsInverse>(term);
      x[s] = {mulAdd(root, term.re, even[s].re), mulAdd(root, term.im, even[s].im)};
      x[s + 4] = {mulAdd(-root, term.re, even[s].re), mulAdd(-root, term.im, even[s].im)};
    }
  }
}

template <int Radix>
inline void splitResidues(Points &points, const Twiddles &twiddles) {
#pragma unroll
  for (int residue = 0; residue < pointCount / Radix; ++residue) {
    Complex *x = &points.at[residue * Radix];
    const Complex *w = &twiddles.at[residue * (Radix - 1)];
#pragma unroll
    for (int t = 0; t < Radix / 2; ++t) {
      Complex low = t == 0 ? x[0] : x[t] * w[t - 1], high = x[t + Radix / 2];
      x[t] = mulAdd(high, w[t + Radix / 2 - 1], low);
      x[t + Radix / 2] = mulAdd(-high, w[t + Radix / 2 - 1], low);
    }
    finishDft<Radix, false>(x);
  }
}

/// Undoes `splitResidues`, but for a factor of the radix.
template <int Radix>
inline void mergeResidues(Points &points, const Twiddles &twiddles) {
#pragma unroll
  for (int residue = 0; residue < pointCount / Radix; ++residue) {
    Complex *x = &points.at[residue * Radix];
#pragma unroll
    for (int t = 0; t < Radix / 2; ++t) {
      Complex low = x[t], high = x[t + Radix / 2];
      x[t] = low + high;
      x[t + Radix / 2] = low - high;
    }
    finishDft<Radix, true>(x);
#pragma unroll
    for (int t = 1; t < Radix; ++t)
      x[t] = x[t] * conjugate(twiddles.at[residue * (Radix - 1) + t - 1]);
  }
}

/// A gap after every eight points keeps the threads of any pass in different banks.
constexpr unsigned padded(unsigned position) { return position + position / pointCount; }

/// The threads that transform one polynomial.
constexpr unsigned teamSize(int degreeLog) { return (1U << degreeLog) / 2 / pointCount; }

constexpr int passCount(int degreeLog) { return (degreeLog + 1) / 3; }

struct Pass {
  constexpr Pass(int degreeLog, int index)
      : residues(1U << 3 * index), bitsLeft(degreeLog - 1 - 3 * index) {}

  constexpr int radix() const { return bitsLeft < 3 ? 1 << bitsLeft : pointCount; }
  /// The distance between a thread's points. So many threads then trade with each other.
  constexpr int strideLog() const { return bitsLeft < 3 ? 0 : bitsLeft - 3; }
  /// Of a residue's w^power, in the table that has the twiddles of all passes.
  constexpr unsigned twiddleIndex(unsigned residue, int power) const {
    return power * residues - 1 + residue;
  }

  Twiddles twiddles(const Complex *table, unsigned thread) const {
    Twiddles own{};
    auto read = [&](int radix) {
#pragma unroll
      for (int i = 0; i < pointCount / radix * (radix - 1); ++i)
        own.at[i] = table[twiddleIndex(
            (thread >> strideLog()) * (pointCount / radix) + i / (radix - 1), i % (radix - 1) + 1)];
    };
    radix() == 8 ? read(8) : radix() == 4 ? read(4) : read(2);
    return own;
  }

  void split(Points &x, const Twiddles &w) const {
    radix() == 8 ? splitResidues<8>(x, w)
                 : (radix() == 4 ? splitResidues<4>(x, w) : splitResidues<2>(x, w));
  }
  void merge(Points &x, const Twiddles &w) const {
    radix() == 8 ? mergeResidues<8>(x, w)
                 : (radix() == 4 ? mergeResidues<4>(x, w) : mergeResidues<2>(x, w));
  }

  Points load(const Complex *work, unsigned thread) const {
    Points x;
#pragma unroll
    for (int t = 0; t < pointCount; ++t)
      x.at[t] = (work + firstPlace(thread))[padded(t << strideLog())];
    return x;
  }
  void store(Complex *work, unsigned thread, const Points &x) const {
#pragma unroll
    for (int t = 0; t < pointCount; ++t)
      (work + firstPlace(thread))[padded(t << strideLog())] = x.at[t];
  }

  /// Those that it splits, and the bits of their length.
  unsigned residues;
  int bitsLeft;

private:
  constexpr unsigned firstPlace(unsigned thread) const {
    unsigned within = thread & ((1U << strideLog()) - 1);
    return padded((thread - within) * pointCount + within);
  }
};

inline void addProducts(Points &sums, const Points &a, const Points &b) {
#pragma unroll
  for (int t = 0; t < pointCount; ++t)
    sums.at[t] = mulAdd(a.at[t], b.at[t], sums.at[t]);
}

} // namespace lutc::gpu
