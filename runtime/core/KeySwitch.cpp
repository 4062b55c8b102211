// Row i * levels + l of a key encrypts -s_i / B^(l+1), so the digits of a mask times the rows, plus
// the body, have the old phase. Each group of rows takes its masks from a stream of its own.
//
// `keyswitch-lookup` has B/2 rows in place of each, for its multiples from 1 on, and only adds or
// subtracts them: Lee, Kim and Shin, "Fast, Compact and Hardware-Friendly Bootstrapping in less
// than 3ms", section 3.3. `seeded-keyswitch` expands each group as it comes to it: Guimarães,
// "Accelerating FHE for arbitrary computation", section 4.2.2.
#include "runtime/core/KeySwitch.h"

#include "runtime/base/Parallel.h"
#include "runtime/core/Decompose.h"
#include "runtime/core/KeySwitchKernel.h"
#include "runtime/model/KeySize.h"

#include <algorithm>
#include <cassert>
#include <cstring>

namespace lutc {
namespace {

size_t groupsOf(size_t rows) { return (rows + keySwitchGroupRows - 1) / keySwitchGroupRows; }

struct Layout {
  Layout(const SecretParameters &from, const SecretParameters &to, Gadget gadget,
         KeySwitchKind kind)
      : digits(size_t(from.dimension()) * gadget.levels), multiples(rowsPerDigit(gadget, kind)),
        rows(digits * multiples), groups(groupsOf(rows)), wordBytes(to.log2Modulus / 8),
        maskBytes(to.dimension() * wordBytes),
        lines((lweWords(to) * wordBytes + keySwitchLineBytes - 1) / keySwitchLineBytes) {}
  explicit Layout(const KeySwitchKey &key) : Layout(key.from, key.to, key.gadget, key.kind) {}

  size_t paddedDigits() const { return groupsOf(digits) * keySwitchGroupRows; }
  size_t rowBytes() const { return lines * keySwitchLineBytes; }
  size_t groupBytes() const { return keySwitchGroupRows * rowBytes(); }
  size_t rowsIn(size_t group) const {
    return std::min(keySwitchGroupRows, rows - group * keySwitchGroupRows);
  }

  /// Writes the next row that `masks` has.
  void expandRow(std::byte *out, RandomStream &masks, const void *bodies, size_t row) const {
    masks.fillBytes({out, maskBytes});
    std::memcpy(out + maskBytes, static_cast<const std::byte *>(bodies) + row * wordBytes,
                wordBytes);
  }

  /// Writes a group with the lines of its rows interleaved.
  void expandGroup(std::byte *out, RandomStream &masks, const void *bodies, size_t group,
                   std::byte *spareRow) const {
    for (size_t i = 0; i < rowsIn(group); ++i) {
      expandRow(spareRow, masks, bodies, group * keySwitchGroupRows + i);
      for (size_t line = 0; line < lines; ++line)
        std::memcpy(out + (line * keySwitchGroupRows + i) * keySwitchLineBytes,
                    spareRow + line * keySwitchLineBytes, keySwitchLineBytes);
    }
  }

  size_t digits, multiples, rows, groups, wordBytes, maskBytes, lines;
};

template <class Word>
constexpr int wordBits = 8 * sizeof(Word);

template <class Word>
SeededKey generate(const SecretKey &from, const SecretKey &to,
                   const KeySwitchParameters &parameters, Entropy &entropy) {
  Gadget gadget = parameters.gadget;
  Layout layout(from.parameters, to.parameters, gadget, parameters.kind);
  SecretVector<Word> target(to.coefficients.size());
  for (size_t j = 0; j < target.size(); ++j)
    target[j] = Word(to[j]);
  SeededKey key{entropy.nextSeed(), std::vector<uint8_t>(layout.rows * sizeof(Word))};
  SecretVector<uint64_t> noise(layout.rows);
  RandomStream(SecretSeed(entropy).bytes, 0)
      .fillGaussian(noise, to.parameters.log2Sigma + wordBits<Word>);

  parallelFor(layout.groups, [&](size_t group, int) {
    RandomStream masks(key.seed, group);
    std::vector<Word> mask(to.coefficients.size());
    for (size_t i = 0; i < layout.rowsIn(group); ++i) {
      size_t row = group * keySwitchGroupRows + i, digit = row / layout.multiples;
      int shift = wordBits<Word> - int(digit % gadget.levels + 1) * gadget.baseLog;
      uint32_t message = (row % layout.multiples + 1) * uint32_t(from[digit / gadget.levels])
                         << shift;
      masks.fill<Word>(mask);
      auto body = Word(dotProduct(mask, target) + noise[row] - message);
      std::memcpy(&key.bodies[row * sizeof(Word)], &body, sizeof(Word));
    }
  });
  return key;
}

template <class Word>
void addSeededRows(KeySwitchProduct<Word> product, const KeySwitchKey &key,
                   KeySwitchScratch &scratch) {
  Layout layout(key);
  product.key = scratch.group.data<Word>();
  product.groups = 1;
  for (size_t group = 0; group < layout.groups; ++group, product.digits += keySwitchGroupRows) {
    scratch.masks->restart(group);
    layout.expandGroup(scratch.group.data(), *scratch.masks, key.words.data(), group,
                       scratch.row.data());
    addKeyRows(product);
  }
}

template <class Word>
void switchBatch(std::span<const KeySwitchJob> jobs, const KeySwitchKey &key,
                 KeySwitchScratch &scratch) {
  constexpr int dropped = 64 - wordBits<Word>;
  Layout layout(key);
  size_t width = layout.rowBytes() / sizeof(Word);
  auto *sums = scratch.sums.data<Word>();
  auto *digits = scratch.digits.data<Word>();

  std::fill_n(sums, jobs.size() * width, 0);
  for (size_t i = 0; i < jobs.size(); ++i) {
    assert(jobs[i].in.size() == lweWords(key.from) && jobs[i].out.size() == lweWords(key.to));
    Torus body = decompose(digits + i * layout.paddedDigits(), jobs[i].in, key.gadget,
                           key.from.distribution);
    sums[i * width + key.to.dimension()] = Word((body + (Torus{1} << (dropped - 1))) >> dropped);
  }
  KeySwitchProduct<Word> product{sums,
                                 digits,
                                 key.words.data<Word>(),
                                 jobs.size(),
                                 groupsOf(layout.digits),
                                 layout.lines,
                                 layout.paddedDigits()};
  if (key.kind == KeySwitchKind::Product)
    addKeyRows(product);
  else if (key.kind == KeySwitchKind::Lookup)
    addChosenRows(product, layout.multiples);
  else
    addSeededRows(product, key, scratch);
  for (size_t i = 0; i < jobs.size(); ++i)
    for (size_t j = 0; j < jobs[i].out.size(); ++j)
      jobs[i].out[j] = Torus{sums[i * width + j]} << dropped;
}

} // namespace

KeySwitchScratch::KeySwitchScratch(const KeySwitchKey &key) {
  Layout layout(key);
  digits = Buffer(batch * layout.paddedDigits() * layout.wordBytes);
  sums = Buffer(batch * layout.rowBytes());
  if (key.kind == KeySwitchKind::Seeded) {
    masks.emplace(key.seed, 0);
    row = Buffer(layout.rowBytes());
    group = Buffer(layout.groupBytes());
  }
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

SeededKey generateKeySwitchKey(const SecretKey &from, const SecretKey &to,
                               const KeySwitchParameters &key, Entropy &entropy) {
  return to.parameters.log2Modulus == 16 ? generate<uint16_t>(from, to, key, entropy)
                                         : generate<uint32_t>(from, to, key, entropy);
}

KeySwitchKey prepareKeySwitchKey(const SeededKey &seeded, const SecretParameters &from,
                                 const SecretParameters &to,
                                 const KeySwitchParameters &parameters) {
  KeySwitchKey key{from, to, parameters.gadget, parameters.kind, {}, seeded.seed};
  Layout layout(key);
  const uint8_t *bodies = seeded.bodies.data();
  assert(seeded.bodies.size() == layout.rows * layout.wordBytes);
  if (key.kind == KeySwitchKind::Seeded) {
    key.words = Buffer(seeded.bodies.size());
    std::memcpy(key.words.data(), bodies, seeded.bodies.size());
    return key;
  }

  // A lookup's rows follow one of zeros.
  bool isLookup = key.kind == KeySwitchKind::Lookup;
  key.words = Buffer(layout.groups * layout.groupBytes() + isLookup * layout.rowBytes());
  parallelFor(layout.groups, [&](size_t group, int) {
    RandomStream masks(seeded.seed, group);
    std::byte *out = key.words.data() + group * layout.groupBytes();
    if (!isLookup)
      return layout.expandGroup(out, masks, bodies, group, Buffer(layout.rowBytes()).data());
    for (size_t i = 0; i < layout.rowsIn(group); ++i)
      layout.expandRow(out + (i + 1) * layout.rowBytes(), masks, bodies,
                       group * keySwitchGroupRows + i);
  });
  return key;
}

} // namespace lutc
