#include "runtime/core/KeySwitchKernel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "runtime/core/KeySwitchKernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace lutc::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// One group of rows stays in the first-level cache while every ciphertext uses it.
template <class Word>
HWY_INLINE void addGroups(KeySwitchProduct<Word> product) {
  constexpr size_t rows = keySwitchGroupRows, lineWords = keySwitchLineBytes / sizeof(Word);
  constexpr hn::CappedTag<Word, lineWords> tag;
  size_t width = product.lines * lineWords;
  // The ciphertexts share out the prefetching, which runs a few kilobytes ahead of the first one
  // when it is alone, and a whole group ahead otherwise.
  const Word *ahead = product.key + (product.ciphertexts == 1 ? 64 * lineWords : rows * width);
  size_t requests = (rows + product.ciphertexts - 1) / product.ciphertexts;

  for (size_t group = 0; group < product.groups; ++group, ahead += rows * width) {
    const Word *next = ahead, *end = ahead + rows * width;
    for (size_t ciphertext = 0; ciphertext < product.ciphertexts; ++ciphertext) {
      hn::Vec<decltype(tag)> digits[rows];
#pragma GCC unroll 8
      for (size_t row = 0; row < rows; ++row)
        digits[row] =
            hn::Set(tag, product.digits[(ciphertext * product.groups + group) * rows + row]);

      const Word *key = product.key + group * rows * width;
      Word *sums = product.sums + ciphertext * width;
      for (size_t line = 0; line < product.lines; ++line) {
        for (size_t i = 0; i < requests && next < end; ++i, next += lineWords)
          __builtin_prefetch(next, 0, 2);
        for (size_t word = 0; word < lineWords; word += hn::Lanes(tag)) {
          auto sum = hn::Load(tag, sums + word);
#pragma GCC unroll 8
          for (size_t row = 0; row < rows; ++row)
            sum = hn::Add(sum, hn::Mul(digits[row], hn::Load(tag, key + row * lineWords + word)));
          hn::Store(sum, tag, sums + word);
        }
        key += rows * lineWords;
        sums += lineWords;
      }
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
