// Products with a matrix in the transform domain. Two rows are multiplied at a time, into sums of
// 32 bits that are reduced only when they are nearly full.
//
// With w components, each place holds a polynomial modulo X^w - z. Its product is a Toeplitz matrix
// times the key's coefficients, and each 2 by 2 block of that takes three multiplications, by the
// transpose of Karatsuba's method. That leaves the key as it is, with no sums stored beside it.
//
// Highway includes this once for each instruction set.
#if defined(LUTC_NTT_PRODUCTS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LUTC_NTT_PRODUCTS_INL_H
#undef LUTC_NTT_PRODUCTS_INL_H
#else
#define LUTC_NTT_PRODUCTS_INL_H
#endif

#include "runtime/ring/NttTransform-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lutc::HWY_NAMESPACE::ntt {

/// A vector from each of two rows: the even places of both side by side, and then the odd ones.
struct Pair {
  Words even, odd;
};

HWY_INLINE Pair pairUp(Words first, Words second) {
  exchange<0>(first, second);
  return {first, second};
}

/// What meets a last row of the key that has no partner, and so lies as it is.
HWY_INLINE Pair alone(Words only) {
#if HWY_TARGET == HWY_SCALAR
  return {only, hn::Zero(tag)};
#else
  return {hn::OddEven(hn::Zero(tag), only), hn::OddEven(only, hn::Zero(tag))};
#endif
}

/// For each place, a sum modulo 2^32.
class Sums {
public:
  HWY_INLINE Sums() : even(hn::Zero(wide)), odd(even) {}

#if HWY_TARGET == HWY_SCALAR
  HWY_INLINE void add(Pair a, Pair b) {
    even = even + hn::PromoteTo(wide, a.even) * hn::PromoteTo(wide, b.even);
    odd = odd + hn::PromoteTo(wide, a.odd) * hn::PromoteTo(wide, b.odd);
  }
  HWY_INLINE Pair halves() const {
    int32_t sum = hn::GetLane(even + odd);
    return {splat(int16_t(sum)), splat(int16_t(sum >> 16))};
  }
#else
  HWY_INLINE void add(Pair a, Pair b) {
    even = even + addNeighbours(a.even, b.even);
    odd = odd + addNeighbours(a.odd, b.odd);
  }
  HWY_INLINE Pair halves() const { return pairUp(hn::BitCast(tag, even), hn::BitCast(tag, odd)); }
#endif
  HWY_INLINE void add(const Sums &other) {
    even = even + other.even;
    odd = odd + other.odd;
  }

private:
  static constexpr hn::ScalableTag<int32_t> wide{};
  using Wide = hn::Vec<decltype(wide)>;

#if HWY_TARGET != HWY_SCALAR
  static HWY_INLINE Wide addNeighbours(Words a, Words b) {
    Wide rest = hn::Zero(wide);
    Wide sum = hn::ReorderWidenMulAccumulate(wide, a, b, hn::Zero(wide), rest);
    return hn::RearrangeToOddPlusEven(sum, rest);
  }
#endif

  Wide even, odd;
};

/// A matrix lies by prime, by vector, by column, by pair of rows, and then by component.
struct MatrixLayout {
  HWY_INLINE size_t cellWords() const { return size_t(rows) * shape.components * lanes; }
  HWY_INLINE size_t primeWords() const { return (shape.rank + 1) * shape.degree() * rows; }
  /// How far a pair's second vector is from its first.
  HWY_INLINE size_t gapOf(int row) const { return (row | 1) < rows ? lanes : 0; }
  HWY_INLINE size_t startOf(int row, int component) const {
    return size_t(row & ~1) * shape.components * lanes + component * (lanes + gapOf(row));
  }

  NttShape shape;
  int rows;
};

/// All products under one prime. Spectra lie by row, or by column, and then by component.
struct Multiplier {
  /// Adds a sum over 2^16 to what earlier rows left, if any.
  HWY_INLINE void finish(int16_t *to, const Sums &sums, bool isFirst) const {
    auto [low, high] = sums.halves();
    Words result = modulus.reduce(high - hn::MulHigh(low * inverse, modulus.prime));
    store(to, isFirst ? result : modulus.reduce(result + load(to)));
  }

  /// How many products of two such words a sum can take before its reduction overflows.
  HWY_INLINE int capacity(int largestDigit) const {
    int half = p.prime / 2 + 16;
    return int((int64_t(INT16_MAX - half) << 16) / (int64_t(half) * largestDigit));
  }

  HWY_INLINE Words digitAt(int row, int component, size_t place) const {
    return load(spectra + (row * layout.shape.components + component) * size_t{nttLength} + place);
  }

  HWY_INLINE void runComplete() const {
    const size_t pairs = layout.rows / 2, chunk = capacity(p.prime * 5 / 4 + 16) / 2;
    const bool hasLast = layout.rows % 2;
    const int16_t *entry = key;
    for (size_t place = 0; place < nttLength; place += lanes) {
      const int16_t *digit = spectra + place;
#pragma clang loop unroll(disable)
      for (size_t i = 0; i < pairs; ++i, digit += 2 * size_t{nttLength})
        operands[i] = pairUp(load(digit), load(digit + nttLength));
      Pair last = alone(hasLast ? load(digit) : hn::Zero(tag));
      int16_t *to = out + place;
      for (int column = 0; column <= layout.shape.rank; ++column, to += nttLength) {
        Sums sums;
        size_t first = 0;
        auto addPairs = [&](size_t end) HWY_ATTR {
#pragma clang loop unroll(disable)
          for (size_t i = first; i < end; ++i, entry += 2 * lanes)
            sums.add(operands[i], {load(entry), load(entry + lanes)});
        };
        for (; HWY_UNLIKELY(first + chunk < pairs + hasLast); first += chunk, sums = Sums()) {
          addPairs(first + chunk);
          finish(to, sums, first == 0);
        }
        addPairs(pairs);
        if (hasLast) {
          sums.add(last, {load(entry), load(entry)});
          entry += lanes;
        }
        finish(to, sums, first == 0);
      }
    }
  }

  /// For each diagonal of blocks: its middle entry, and the two others less that.
  HWY_INLINE void addOperands(Pair *next, int row, size_t place, Factor point, int w) const {
    bool isPair = row + 1 < layout.rows;
    auto entry = [&](int index) HWY_ATTR {
      auto of = [&](int from) HWY_ATTR {
        Words digit = digitAt(from, index & (w - 1), place);
        return modulus.reduce(index < 0 ? modulus.times(digit, point) : digit);
      };
      return isPair ? pairUp(of(row), of(row + 1)) : alone(of(row));
    };
    Pair below = entry(1 - w);
    for (int index = 2 - w; index < w; index += 2) {
      Pair middle = entry(index), above = entry(index + 1);
      *next++ = middle;
      *next++ = {below.even - middle.even, below.odd - middle.odd};
      *next++ = {above.even - middle.even, above.odd - middle.odd};
      below = above;
    }
  }

  /// `Known` is w, or 0 if that is left to run time.
  template <int Known>
  HWY_INLINE void runIncomplete(const NttFactors<nttLength> &points) const {
    const int w = Known ? Known : layout.shape.components, rows = layout.rows;
    const int chunk = capacity(p.prime / 2 + 16) / 4, perRow = 3 * (w - 1);
    const int16_t *cell = key;
    for (size_t place = 0; place < nttLength; place += lanes) {
      for (int row = 0; row < rows; row += 2)
        addOperands(operands + row / 2 * perRow, row, place, load(points, place), w);
      for (int column = 0; column <= layout.shape.rank; ++column, cell += layout.cellWords())
        for (int result = 0; result < w; result += 2) {
          int16_t *to = out + (column * w + result) * size_t{nttLength} + place;
          Sums both, even, odd;
          int left = chunk;
          bool isFirst = true;
          auto flush = [&]() HWY_ATTR {
            even.add(both);
            odd.add(both);
            finish(to, even, isFirst);
            finish(to + nttLength, odd, isFirst);
          };
          const int16_t *entry = cell;
          for (int row = 0; row < rows; row += 2) {
            const Pair *block = operands + row / 2 * perRow + 3 * (result / 2 + w / 2 - 1);
            size_t gap = layout.gapOf(row), next = lanes + gap;
            for (int source = 0; source < w; source += 2, block -= 3, entry += 2 * next) {
              if (left-- == 0) {
                flush();
                both = even = odd = Sums();
                left = chunk - 1;
                isFirst = false;
              }
              Pair first{load(entry), load(entry + gap)};
              Pair second{load(entry + next), load(entry + next + gap)};
              both.add(block[0], {first.even + second.even, first.odd + second.odd});
              even.add(block[1], second);
              odd.add(block[2], first);
            }
          }
          flush();
        }
    }
  }

  int16_t *out;
  const int16_t *spectra, *key;
  Pair *operands;
  MatrixLayout layout;
  const NttPrime &p;
  Modulus modulus = modulusOf(p);
  Words inverse = splat(p.inverse);
};

/// Stores of vectors may alias anything, so this works on a copy that registers can hold.
template <int Known>
HWY_NOINLINE void multiplyWith(const Multiplier &given, const NttFactors<nttLength> &points) {
  const Multiplier own = given;
  if constexpr (Known == 1)
    own.runComplete();
  else
    own.runIncomplete<Known>(points);
}

HWY_INLINE void multiply(const Multiplier &multiplier, const NttFactors<nttLength> &points) {
  int w = multiplier.layout.shape.components;
  (w == 1   ? multiplyWith<1>
   : w == 2 ? multiplyWith<2>
   : w == 4 ? multiplyWith<4>
            : multiplyWith<0>)(multiplier, points);
}

} // namespace lutc::HWY_NAMESPACE::ntt
HWY_AFTER_NAMESPACE();

#endif
