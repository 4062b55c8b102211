// Signed Montgomery arithmetic in 16-bit lanes, and the negacyclic transform of length 512: see
// Lee, Kim and Shin, "Fast, Compact and Hardware-Friendly Bootstrapping in less than 3ms", sections
// 2 and 4. Each value goes through the same operations however wide the vectors are.
//
// Highway includes this once for each instruction set.
#if defined(LUTC_NTT_TRANSFORM_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LUTC_NTT_TRANSFORM_INL_H
#undef LUTC_NTT_TRANSFORM_INL_H
#else
#define LUTC_NTT_TRANSFORM_INL_H
#endif

#include "runtime/ring/NttKernel.h"

#include <bit>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace lutc::HWY_NAMESPACE::ntt {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr hn::ScalableTag<int16_t> tag;
using Words = hn::Vec<decltype(tag)>;
inline constexpr size_t lanes = hn::MaxLanes(tag);
inline constexpr int laneBits = std::countr_zero(lanes);

HWY_INLINE Words load(const int16_t *from) { return hn::Load(tag, from); }
HWY_INLINE void store(int16_t *to, Words words) { hn::Store(words, tag, to); }
HWY_INLINE Words splat(int16_t word) { return hn::Set(tag, word); }

struct Factor {
  Words value, twin;
};

HWY_INLINE Factor splat(NttFactor factor) { return {splat(factor.value), splat(factor.twin)}; }

template <size_t Count>
HWY_INLINE Factor load(const NttFactors<Count> &factors, size_t index) {
  return {load(&factors.values[index]), load(&factors.twins[index])};
}

struct Modulus {
  /// At most 3p/4 in size, for any word.
  HWY_INLINE Words times(Words x, Factor factor) const {
    return hn::MulHigh(x, factor.value) - hn::MulHigh(x * factor.twin, prime);
  }
  /// At most p/2 + 2 in size, for any word.
  HWY_INLINE Words reduce(Words x) const {
    return x - hn::MulFixedPoint15(hn::MulHigh(x, reciprocal), splat(1 << 5)) * prime;
  }

  Words prime, reciprocal;
};

HWY_INLINE Modulus modulusOf(const NttPrime &p) { return {splat(p.prime), splat(p.reciprocal)}; }

/// Asks for memory a little at a time.
struct Prefetcher {
  HWY_INLINE void advance() {
    __builtin_prefetch(next, 0, 2);
    next += step;
  }

  const std::byte *next;
  size_t step;
};

inline constexpr size_t prefetchesPerTransform = (laneBits + 3) * nttLength / (2 * lanes);

/// Exchanges one bit of the lane with the choice between the two vectors.
template <int Bit>
HWY_INLINE void exchange(Words &a, Words &b) {
#if HWY_TARGET != HWY_SCALAR
  Words first = a;
  if constexpr (Bit < 2) {
    using Half = std::conditional_t<Bit == 0, uint16_t, uint32_t>;
    hn::Repartition<Half, decltype(tag)> halves;
    hn::RepartitionToWide<decltype(halves)> wholes;
    auto up = hn::BitCast(halves, hn::ShiftLeft<(16 << Bit)>(hn::BitCast(wholes, b)));
    auto down = hn::BitCast(halves, hn::ShiftRight<(16 << Bit)>(hn::BitCast(wholes, a)));
    a = hn::BitCast(tag, hn::OddEven(up, hn::BitCast(halves, a)));
    b = hn::BitCast(tag, hn::OddEven(hn::BitCast(halves, b), down));
  } else if constexpr (Bit == 2) {
    hn::Repartition<uint64_t, decltype(tag)> wide;
    a = hn::BitCast(tag, hn::InterleaveLower(wide, hn::BitCast(wide, first), hn::BitCast(wide, b)));
    b = hn::BitCast(tag, hn::InterleaveUpper(wide, hn::BitCast(wide, first), hn::BitCast(wide, b)));
  } else if constexpr (Bit == laneBits - 1) {
    a = hn::ConcatLowerLower(tag, b, first);
    b = hn::ConcatUpperUpper(tag, b, first);
  } else {
    a = hn::OddEvenBlocks(hn::SwapAdjacentBlocks(b), first);
    b = hn::OddEvenBlocks(b, hn::SwapAdjacentBlocks(first));
  }
#endif
}

/// Both directions use Cooley and Tukey's butterfly, in which a value grows by 3p/4 a layer and
/// does not double. So a prime below 2^14 needs a reduction only in every other layer.
template <bool IsForward, bool IsSmall>
struct Transform {
  /// How many vectors go through the layers within and next to a vector together.
  static constexpr size_t group = 8;
  static constexpr int innerBits = laneBits + 3;

  template <int Bit>
  HWY_INLINE Factor twiddle(size_t butterfly) const {
    // Equal twiddles come from one place, to leave the cache to others.
    constexpr size_t low = (1 << Bit) - 1;
    return IsForward ? load(p.forward[Bit], butterfly & ~low)
                     : load(p.backward[Bit], butterfly & low);
  }

  template <int Bit>
  HWY_INLINE void butterfly(Words &a, Words &b, size_t number) const {
    constexpr int layer = IsForward ? nttLayers - 1 - Bit : Bit;
    Words product = IsForward || layer > 0 ? modulus.times(b, twiddle<Bit>(number)) : b;
    if constexpr (layer > 0 && (!IsSmall || layer % 2 == 0))
      a = modulus.reduce(a);
    b = a - product;
    a = a + product;
  }

  /// The layers from `Bit` on that stay within a group.
  template <int Bit>
  HWY_INLINE void innerLayers(Words (&x)[group], size_t first) {
    if constexpr (Bit >= 0 && Bit < innerBits) {
      constexpr size_t distance = size_t{1} << std::max(Bit - laneBits, 0);
#pragma GCC unroll 4
      for (size_t i = 0; i < group / 2; ++i) {
        Words &a = x[i + (i & -distance)], &b = x[i + (i & -distance) + distance];
        if constexpr (IsForward && Bit < laneBits)
          exchange<Bit>(a, b);
        butterfly<Bit>(a, b, first / 2 + i * lanes);
        if constexpr (!IsForward && Bit < laneBits)
          exchange<Bit>(a, b);
        ahead.advance();
      }
      innerLayers<IsForward ? Bit - 1 : Bit + 1>(x, first);
    }
  }

  HWY_INLINE void inner(int16_t *out, const int16_t *in) {
    for (size_t first = 0; first < nttLength; first += group * lanes) {
      Words x[group];
#pragma GCC unroll 8
      for (size_t i = 0; i < group; ++i)
        x[i] = load(in + first + i * lanes);
      innerLayers<IsForward ? innerBits - 1 : 0>(x, first);
#pragma GCC unroll 8
      for (size_t i = 0; i < group; ++i)
        store(out + first + i * lanes, x[i]);
    }
  }

  /// The other layers from `Bit` on. There is always at least one.
  template <int Bit>
  HWY_INLINE void outerLayers(int16_t *out, const int16_t *in) const {
    if constexpr (Bit >= innerBits && Bit < nttLayers) {
      constexpr size_t distance = size_t{1} << Bit;
#pragma GCC unroll 4
      for (size_t number = 0; number < nttLength / 2; number += lanes) {
        size_t at = number + (number & -distance);
        Words a = load(in + at), b = load(in + at + distance);
        butterfly<Bit>(a, b, number);
        store(out + at, a);
        store(out + at + distance, b);
      }
      outerLayers<IsForward ? Bit - 1 : Bit + 1>(out, out);
    }
  }

  const NttPrime &p;
  Prefetcher ahead;
  Modulus modulus = modulusOf(p);
};

template <bool IsSmall>
HWY_NOINLINE void forwardWith(int16_t *out, const int16_t *in, const NttPrime &p,
                              Prefetcher &ahead) {
  Transform<true, IsSmall> transform{p, ahead};
  transform.template outerLayers<nttLayers - 1>(out, in);
  transform.inner(out, out);
  ahead.next = transform.ahead.next;
}

template <bool IsSmall>
HWY_NOINLINE void addInverseWith(int16_t *sum, int16_t *in, const NttPrime &p, Prefetcher &ahead) {
  Transform<false, IsSmall> transform{p, ahead};
  transform.inner(in, in);
  transform.template outerLayers<transform.innerBits>(in, in);
  const Modulus &modulus = transform.modulus;
#pragma GCC unroll 4
  for (size_t i = 0; i < nttLength; i += lanes)
    store(sum + i, modulus.reduce(load(sum + i) + modulus.times(load(in + i), load(p.twist, i))));
  ahead.next = transform.ahead.next;
}

/// Takes reduced words, and leaves them at most 5p/4 in size.
HWY_INLINE void forward(int16_t *out, const int16_t *in, const NttPrime &p, Prefetcher &ahead) {
  p.prime < 1 << 14 ? forwardWith<true>(out, in, p, ahead) : forwardWith<false>(out, in, p, ahead);
}

/// Adds 2^16 times the inverse transform of `in`, which it overwrites. All words are reduced.
HWY_INLINE void addInverse(int16_t *sum, int16_t *in, const NttPrime &p, Prefetcher &ahead) {
  p.prime < 1 << 14 ? addInverseWith<true>(sum, in, p, ahead)
                    : addInverseWith<false>(sum, in, p, ahead);
}

} // namespace lutc::HWY_NAMESPACE::ntt
HWY_AFTER_NAMESPACE();

#endif
