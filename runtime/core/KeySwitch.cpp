// Row i * levels + l of a key encrypts -s_i / B^(l+1), so the digits of a mask times the rows, plus
// the body, have the old phase. Each group of rows takes its masks from a stream of its own.
#include "runtime/core/KeySwitch.h"

#include "runtime/base/Parallel.h"
#include "runtime/core/Decompose.h"
#include "runtime/core/KeySwitchKernel.h"

#include <algorithm>
#include <cassert>
#include <cstring>

namespace lutc {
namespace {

struct Layout {
  Layout(const SecretParameters &from, const SecretParameters &to, Gadget gadget)
      : rows(size_t(from.dimension()) * gadget.levels),
        groups((rows + keySwitchGroupRows - 1) / keySwitchGroupRows), wordBytes(to.log2Modulus / 8),
        lines((lweWords(to) * wordBytes + keySwitchLineBytes - 1) / keySwitchLineBytes) {}

  size_t paddedRows() const { return groups * keySwitchGroupRows; }
  size_t rowBytes() const { return lines * keySwitchLineBytes; }
  size_t rowsIn(size_t group) const {
    return std::min(keySwitchGroupRows, rows - group * keySwitchGroupRows);
  }

  size_t rows, groups, wordBytes, lines;
};

template <class Word>
constexpr int wordBits = 8 * sizeof(Word);

template <class Word>
SeededKey generate(const SecretKey &from, const SecretKey &to, Gadget gadget, Entropy &entropy) {
  Layout layout(from.parameters, to.parameters, gadget);
  SeededKey key{entropy.nextSeed(), std::vector<uint8_t>(layout.rows * sizeof(Word))};
  SecretVector<uint64_t> noise(layout.rows);
  RandomStream(SecretSeed(entropy).bytes, 0)
      .fillGaussian(noise, to.parameters.log2Sigma + wordBits<Word>);

  parallelFor(layout.groups, [&](size_t group, int) {
    RandomStream masks(key.seed, group);
    std::vector<Word> mask(to.coefficients.size());
    for (size_t i = 0; i < layout.rowsIn(group); ++i) {
      size_t row = group * keySwitchGroupRows + i;
      int shift = wordBits<Word> - int(row % gadget.levels + 1) * gadget.baseLog;
      uint32_t sum = noise[row] - (uint32_t(from[row / gadget.levels]) << shift);
      masks.fill<Word>(mask);
      for (size_t j = 0; j < mask.size(); ++j)
        sum += uint32_t{mask[j]} * uint32_t(to[j]);
      auto body = Word(sum);
      std::memcpy(&key.bodies[row * sizeof(Word)], &body, sizeof(Word));
    }
  });
  return key;
}

template <class Word>
void switchBatch(std::span<const KeySwitchJob> jobs, const KeySwitchKey &key,
                 KeySwitchScratch &scratch) {
  constexpr int dropped = 64 - wordBits<Word>;
  Layout layout(key.from, key.to, key.gadget);
  size_t width = layout.rowBytes() / sizeof(Word);
  auto *sums = scratch.sums.data<Word>();
  auto *digits = scratch.digits.data<Word>();

  std::fill_n(sums, jobs.size() * width, 0);
  for (size_t i = 0; i < jobs.size(); ++i) {
    assert(jobs[i].in.size() == lweWords(key.from) && jobs[i].out.size() == lweWords(key.to));
    Torus body = decompose(digits + i * layout.paddedRows(), jobs[i].in, key.gadget);
    sums[i * width + key.to.dimension()] = Word((body + (Torus{1} << (dropped - 1))) >> dropped);
  }
  addKeyRows(KeySwitchProduct<Word>{sums, digits, key.words.data<Word>(), jobs.size(),
                                    layout.groups, layout.lines});
  for (size_t i = 0; i < jobs.size(); ++i)
    for (size_t j = 0; j < jobs[i].out.size(); ++j)
      jobs[i].out[j] = Torus{sums[i * width + j]} << dropped;
}

} // namespace

KeySwitchScratch::KeySwitchScratch(const KeySwitchKey &key) {
  Layout layout(key.from, key.to, key.gadget);
  digits = Buffer(batch * layout.paddedRows() * layout.wordBytes);
  sums = Buffer(batch * layout.rowBytes());
}

void keySwitch(std::span<const KeySwitchJob> jobs, const KeySwitchKey &key,
               KeySwitchScratch &scratch) {
  for (size_t passes = (jobs.size() + scratch.batch - 1) / scratch.batch; passes > 0; --passes) {
    size_t count = jobs.size() / passes;
    if (key.to.log2Modulus == 16)
      switchBatch<uint16_t>(jobs.first(count), key, scratch);
    else
      switchBatch<uint32_t>(jobs.first(count), key, scratch);
    jobs = jobs.subspan(count);
  }
}

SeededKey generateKeySwitchKey(const SecretKey &from, const SecretKey &to, Gadget gadget,
                               Entropy &entropy) {
  return to.parameters.log2Modulus == 16 ? generate<uint16_t>(from, to, gadget, entropy)
                                         : generate<uint32_t>(from, to, gadget, entropy);
}

KeySwitchKey prepareKeySwitchKey(const SeededKey &seeded, const SecretParameters &from,
                                 const SecretParameters &to, Gadget gadget) {
  Layout layout(from, to, gadget);
  assert(seeded.bodies.size() == layout.rows * layout.wordBytes);
  KeySwitchKey key{from, to, gadget, Buffer(layout.paddedRows() * layout.rowBytes())};
  size_t maskBytes = to.dimension() * layout.wordBytes;

  parallelFor(layout.groups, [&](size_t group, int) {
    RandomStream masks(seeded.seed, group);
    std::vector<std::byte> row(layout.rowBytes());
    size_t first = group * keySwitchGroupRows;
    std::byte *out = key.words.data() + first * layout.rowBytes();
    for (size_t i = 0; i < layout.rowsIn(group); ++i) {
      masks.fillBytes(std::span(row).first(maskBytes));
      std::memcpy(&row[maskBytes], &seeded.bodies[(first + i) * layout.wordBytes],
                  layout.wordBytes);
      for (size_t line = 0; line < layout.lines; ++line)
        std::memcpy(out + (line * keySwitchGroupRows + i) * keySwitchLineBytes,
                    &row[line * keySwitchLineBytes], keySwitchLineBytes);
    }
  });
  return key;
}

} // namespace lutc
