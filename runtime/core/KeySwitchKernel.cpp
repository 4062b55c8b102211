#include "runtime/core/KeySwitchKernel.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "runtime/core/KeySwitchKernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace lutc::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr size_t rows = keySwitchGroupRows;

/// Adds one group of rows to the sums of Count ciphertexts from `first` on, which share each load
/// of the key. For each line it also asks for `requests` lines from `ahead` on.
template <size_t Count, class Word>
HWY_INLINE void addGroup(const KeySwitchProduct<Word> &product, size_t group, size_t first,
                         const Word *ahead, size_t requests) {
  constexpr size_t lineWords = keySwitchLineBytes / sizeof(Word);
  constexpr hn::CappedTag<Word, lineWords> tag;
  size_t width = product.lines * lineWords;
  hn::Vec<decltype(tag)> digits[Count][rows];
#pragma GCC unroll 16
  for (size_t i = 0; i < Count * rows; ++i)
    digits[i / rows][i % rows] = hn::Set(
        tag, product.digits[((first + i / rows) * product.groups + group) * rows + i % rows]);

  const Word *key = product.key + group * rows * width;
  Word *sums = product.sums + first * width;
  for (Word *end = sums + width; sums < end; sums += lineWords, key += rows * lineWords) {
    for (size_t i = 0; i < requests; ++i, ahead += lineWords)
      __builtin_prefetch(ahead, 0, 2);
    for (size_t word = 0; word < lineWords; word += hn::Lanes(tag)) {
      hn::Vec<decltype(tag)> sum[Count];
      for (size_t i = 0; i < Count; ++i)
        sum[i] = hn::Load(tag, sums + i * width + word);
#pragma GCC unroll 8
      for (size_t row = 0; row < rows; ++row) {
        auto entry = hn::Load(tag, key + row * lineWords + word);
        for (size_t i = 0; i < Count; ++i)
          sum[i] = hn::Add(sum[i], hn::Mul(digits[i][row], entry));
      }
      for (size_t i = 0; i < Count; ++i)
        hn::Store(sum[i], tag, sums + i * width + word);
    }
  }
}

/// One group of rows stays in the cache while every ciphertext uses it, and the sweeps over it
/// share out the fetching of the next.
template <class Word>
HWY_INLINE void addGroups(KeySwitchProduct<Word> product) {
  size_t width = product.lines * keySwitchLineBytes / sizeof(Word);
  size_t sweeps = (product.ciphertexts + 1) / 2, share = (rows + sweeps - 1) / sweeps;
  for (size_t group = 0; group < product.groups; ++group) {
    const Word *ahead = product.key + (group + 1) * rows * width;
    size_t wanted = group + 1 < product.groups ? rows : 0;
    for (size_t first = 0; first < product.ciphertexts; first += 2) {
      size_t requests = std::min(share, wanted);
      if (first + 1 < product.ciphertexts)
        addGroup<2>(product, group, first, ahead, requests);
      else
        addGroup<1>(product, group, first, ahead, requests);
      ahead += requests * width;
      wanted -= requests;
    }
  }
}

void addKeyRows16(const KeySwitchProduct<uint16_t> &product) { addGroups(product); }
void addKeyRows32(const KeySwitchProduct<uint32_t> &product) { addGroups(product); }

} // namespace lutc::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lutc {

HWY_EXPORT(addKeyRows16);
HWY_EXPORT(addKeyRows32);

void addKeyRows(const KeySwitchProduct<uint16_t> &product) {
  HWY_DYNAMIC_DISPATCH(addKeyRows16)(product);
}

void addKeyRows(const KeySwitchProduct<uint32_t> &product) {
  HWY_DYNAMIC_DISPATCH(addKeyRows32)(product);
}

} // namespace lutc
#endif
