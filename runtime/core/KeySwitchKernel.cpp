#include "runtime/core/KeySwitchKernel.h"

#include "runtime/model/KeySize.h"

#include <algorithm>
#include <array>
#include <utility>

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
        tag, product.digits[(first + i / rows) * product.digitStride + group * rows + i % rows]);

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

/// The rows that one group of a ciphertext's digits choose, and all ones for each negative digit.
template <class Word>
struct Choice {
  Choice() = default;
  HWY_INLINE Choice(const KeySwitchProduct<Word> &product, size_t multiples, size_t group,
                    size_t ciphertext) {
    size_t width = product.lines * keySwitchLineBytes / sizeof(Word);
    const Word *digits = product.digits + ciphertext * product.digitStride + group * rows;
    for (size_t i = 0; i < rows; ++i) {
      int digit = std::make_signed_t<Word>(digits[i]);
      starts[i] =
          product.key + (digit != 0) * ((group * rows + i) * multiples + std::abs(digit)) * width;
      signs[i] = -Word(digit < 0);
    }
  }

  std::array<const Word *, rows> starts;
  std::array<Word, rows> signs;
};

/// Adds the words `from` to `to` of the chosen rows, and calls `fetch` at the start of each line.
template <class Word, class Fetch>
HWY_INLINE void addChoice(Word *HWY_RESTRICT sums, const Choice<Word> &choice, size_t from,
                          size_t to, Fetch fetch) {
  constexpr size_t lineWords = keySwitchLineBytes / sizeof(Word);
  constexpr hn::CappedTag<Word, lineWords> tag;
  // A negative is the complement plus one.
  hn::Vec<decltype(tag)> signs[rows], ones = hn::Zero(tag);
#pragma GCC unroll 8
  for (size_t row = 0; row < rows; ++row)
    ones = hn::Sub(ones, signs[row] = hn::Set(tag, choice.signs[row]));
  for (size_t word = from; word < to; word += hn::Lanes(tag)) {
    if (word % lineWords == 0)
      fetch(word);
    auto sum = hn::Add(hn::Load(tag, sums + word), ones);
#pragma GCC unroll 8
    for (size_t row = 0; row < rows; ++row)
      sum = hn::Add(sum, hn::Xor(hn::Load(tag, choice.starts[row] + word), signs[row]));
    hn::Store(sum, tag, sums + word);
  }
}

/// For a few ciphertexts, which fetch only the rows that they choose. They take turns at each
/// group, so that a row which two choose is still in the cache.
template <class Word>
HWY_INLINE void addSomeRows(KeySwitchProduct<Word> product, size_t multiples) {
  size_t width = product.lines * keySwitchLineBytes / sizeof(Word);
  size_t steps = product.groups * product.ciphertexts;
  Choice next(product, multiples, 0, 0);
  for (size_t step = 0; step < steps; ++step) {
    size_t after = std::min(step + 1, steps - 1);
    Choice now = std::exchange(
        next, {product, multiples, after / product.ciphertexts, after % product.ciphertexts});
    addChoice(product.sums + step % product.ciphertexts * width, now, 0, width, [&](size_t word) {
#pragma GCC unroll 8
      for (const Word *start : next.starts)
        __builtin_prefetch(start + word, 0, 2);
    });
  }
}

/// For so many that they choose nearly every row. A strip of one group stays in the first-level
/// cache while all of them use it, and each fetches its share of the next group.
template <class Word>
HWY_INLINE void addMostRows(KeySwitchProduct<Word> product, size_t multiples) {
  constexpr size_t lineWords = keySwitchLineBytes / sizeof(Word), stripLines = 10;
  size_t width = product.lines * lineWords, groupRows = rows * multiples;
  size_t strips = (product.lines + stripLines - 1) / stripLines;
  size_t share = (groupRows + product.ciphertexts - 1) / product.ciphertexts;
  std::array<Choice<Word>, keySwitchMostSums> choices;
  for (size_t group = 0; group < product.groups; ++group) {
    for (size_t i = 0; i < product.ciphertexts; ++i)
      choices[i] = {product, multiples, group, i};
    const Word *next = product.key + (1 + (group + 1) % product.groups * groupRows) * width;
    for (size_t strip = 0; strip < strips; ++strip)
      for (size_t i = 0; i < product.ciphertexts; ++i) {
        const Word *ahead = next + std::min(i * share, groupRows - share) * width;
        addChoice(product.sums + i * width, choices[i], product.lines * strip / strips * lineWords,
                  product.lines * (strip + 1) / strips * lineWords, [&](size_t word) {
                    for (size_t row = 0; row < share; ++row)
                      __builtin_prefetch(ahead + row * width + word, 0, 2);
                  });
      }
  }
}

template <class Word>
HWY_INLINE void addChosen(const KeySwitchProduct<Word> &product, size_t multiples) {
  if (product.ciphertexts >= 2 * multiples)
    addMostRows(product, multiples);
  else
    addSomeRows(product, multiples);
}

/// The compiler vectorises this for each instruction set.
template <class Word>
HWY_INLINE Word dot(std::span<const Word> a, std::span<const Word> b) {
  Word sum = 0;
  for (size_t i = 0; i < a.size(); ++i)
    sum += Word(uint32_t{a[i]} * b[i]);
  return sum;
}

uint16_t dot16(std::span<const uint16_t> a, std::span<const uint16_t> b) { return dot(a, b); }
uint32_t dot32(std::span<const uint32_t> a, std::span<const uint32_t> b) { return dot(a, b); }
void addChosen16(const KeySwitchProduct<uint16_t> &product, size_t multiples) {
  addChosen(product, multiples);
}
void addChosen32(const KeySwitchProduct<uint32_t> &product, size_t multiples) {
  addChosen(product, multiples);
}
void addKeyRows16(const KeySwitchProduct<uint16_t> &product) { addGroups(product); }
void addKeyRows32(const KeySwitchProduct<uint32_t> &product) { addGroups(product); }

} // namespace lutc::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lutc {

HWY_EXPORT(addKeyRows16);
HWY_EXPORT(addKeyRows32);
HWY_EXPORT(addChosen16);
HWY_EXPORT(addChosen32);
HWY_EXPORT(dot16);
HWY_EXPORT(dot32);

void addChosenRows(const KeySwitchProduct<uint16_t> &product, size_t multiples) {
  HWY_DYNAMIC_DISPATCH(addChosen16)(product, multiples);
}

void addChosenRows(const KeySwitchProduct<uint32_t> &product, size_t multiples) {
  HWY_DYNAMIC_DISPATCH(addChosen32)(product, multiples);
}

uint16_t dotProduct(std::span<const uint16_t> a, std::span<const uint16_t> b) {
  return HWY_DYNAMIC_DISPATCH(dot16)(a, b);
}

uint32_t dotProduct(std::span<const uint32_t> a, std::span<const uint32_t> b) {
  return HWY_DYNAMIC_DISPATCH(dot32)(a, b);
}

void addKeyRows(const KeySwitchProduct<uint16_t> &product) {
  HWY_DYNAMIC_DISPATCH(addKeyRows16)(product);
}

void addKeyRows(const KeySwitchProduct<uint32_t> &product) {
  HWY_DYNAMIC_DISPATCH(addKeyRows32)(product);
}

} // namespace lutc
#endif
