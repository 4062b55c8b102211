// Row i * levels + l of a key encrypts -s_i / B^(l+1), so the digits of a mask times the rows, plus
// the body, have the old phase. Each group of rows takes its masks from a stream of its own.
//
// `keyswitch-lookup` has B/2 rows in place of each, for its multiples from 1 on, and only adds or
// subtracts them: Lee, Kim and Shin, "Fast, Compact and Hardware-Friendly Bootstrapping in less
// than 3ms", section 3.3. `seeded-keyswitch` expands each group as it comes to it: Guimarães,
// "Accelerating FHE for arbitrary computation", section 4.2.2.
//
// `keyswitch-ring` has a target of degree D > 1. The old secret is cut into D slices, and a row is
// a GLWE ciphertext whose coefficient t is what the row of slice t would be. So each slice of a
// mask goes through a key that is D times as short, like a ciphertext of a batch, and coefficient t
// of its sum is extracted. Every digit still meets an error of its own.
#include "runtime/core/KeySwitch.h"

#include "runtime/base/Parallel.h"
#include "runtime/base/Work.h"
#include "runtime/core/Decompose.h"
#include "runtime/core/KeySwitchKernel.h"
#include "runtime/model/KeySize.h"
#include "runtime/ring/Loops.h"

#include <algorithm>
#include <cassert>
#include <cstring>

namespace lutc {
namespace {

size_t groupsOf(size_t rows) { return (rows + keySwitchGroupRows - 1) / keySwitchGroupRows; }

struct Layout {
  Layout(const SecretParameters &from, const SecretParameters &to, Gadget gadget,
         KeySwitchKind kind)
      : slices(to.degree), digits(from.dimension() / slices * gadget.levels),
        multiples(rowsPerDigit(gadget, kind)), rows(digits * multiples), groups(groupsOf(rows)),
        wordBytes(to.log2Modulus / 8), maskBytes(to.dimension() * wordBytes),
        bodyBytes(slices * wordBytes),
        lines((maskBytes + bodyBytes + keySwitchLineBytes - 1) / keySwitchLineBytes) {}
  explicit Layout(const KeySwitchKey &key) : Layout(key.from, key.to, key.gadget, key.kind) {}

  /// How many ciphertexts share one pass over the key.
  size_t batch() const { return std::min(KeySwitchScratch::batch, keySwitchMostSums / slices); }
  size_t paddedDigits() const { return groupsOf(digits) * keySwitchGroupRows; }
  size_t rowBytes() const { return lines * keySwitchLineBytes; }
  size_t groupBytes() const { return keySwitchGroupRows * rowBytes(); }
  size_t rowsIn(size_t group) const {
    return std::min(keySwitchGroupRows, rows - group * keySwitchGroupRows);
  }

  /// Writes the next row that `masks` has.
  void expandRow(std::byte *out, RandomStream &masks, const void *bodies, size_t row) const {
    masks.fillBytes({out, maskBytes});
    std::memcpy(out + maskBytes, static_cast<const std::byte *>(bodies) + row * bodyBytes,
                bodyBytes);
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

  /// `digits` are those of one slice.
  size_t slices, digits, multiples, rows, groups, wordBytes, maskBytes, bodyBytes, lines;
};

/// Adds to `out` the words whose dot product with any list of polynomials is coefficient `at` of
/// the sum of their products with those of `in`.
template <class Word>
void addExtracted(Word *__restrict out, std::span<const Word> in, size_t degree, size_t at) {
  for (const Word *from = in.data(); from < in.data() + in.size(); from += degree, out += degree) {
    for (size_t i = 0; i <= at; ++i)
      out[i] += from[at - i];
    for (size_t i = at + 1; i < degree; ++i)
      out[i] -= from[degree + at - i];
  }
}

template <class Word>
constexpr int wordBits = 8 * sizeof(Word);

template <class Word>
SeededKey generate(const SecretKey &from, const SecretKey &to,
                   const KeySwitchParameters &parameters, Entropy &entropy) {
  Gadget gadget = parameters.gadget;
  Layout layout(from.parameters, to.parameters, gadget, parameters.kind);
  size_t dimension = to.coefficients.size(), slices = layout.slices;
  SecretVector<Word> target(dimension), turned(slices * dimension);
  for (size_t j = 0; j < dimension; ++j)
    target[j] = Word(to[j]);
  for (size_t slice = 0; slice < slices; ++slice)
    addExtracted<Word>(&turned[slice * dimension], target, slices, slice);
  SeededKey key{entropy.nextSeed(), std::vector<uint8_t>(layout.rows * layout.bodyBytes)};
  SecretVector<uint64_t> noise(layout.rows * slices);
  RandomStream(SecretSeed(entropy).bytes, 0)
      .fillGaussian(noise, to.parameters.log2Sigma + wordBits<Word>);

  parallelFor(layout.groups, [&](size_t group, int) {
    RandomStream masks(key.seed, group);
    std::vector<Word> mask(dimension);
    for (size_t i = 0; i < layout.rowsIn(group); ++i) {
      size_t row = group * keySwitchGroupRows + i, digit = row / layout.multiples;
      int shift = wordBits<Word> - int(digit % gadget.levels + 1) * gadget.baseLog;
      masks.fill<Word>(mask);
      for (size_t slice = 0, at = row * slices; slice < slices; ++slice, ++at) {
        auto secret = uint32_t(from[(slice * layout.digits + digit) / gadget.levels]);
        uint32_t message = (row % layout.multiples + 1) * secret << shift;
        auto body =
            Word(dotProduct(mask, {&turned[slice * dimension], dimension}) + noise[at] - message);
        std::memcpy(&key.bodies[at * sizeof(Word)], &body, sizeof(Word));
      }
    }
    workObserver.add(layout.rowsIn(group) * layout.bodyBytes);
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
  size_t width = layout.rowBytes() / sizeof(Word), slices = layout.slices;
  size_t dimension = key.to.dimension();
  auto *sums = scratch.sums.data<Word>();
  auto *digits = scratch.digits.data<Word>();

  std::fill_n(sums, jobs.size() * slices * width, 0);
  for (size_t i = 0; i < jobs.size(); ++i) {
    assert(jobs[i].in.size() == lweWords(key.from) && jobs[i].out.size() == lweWords(key.to));
    Torus body = decompose(digits + i * slices * layout.paddedDigits(), jobs[i].in, key.gadget,
                           key.from.distribution);
    sums[i * slices * width + dimension] = Word((body + (Torus{1} << (dropped - 1))) >> dropped);
  }
  KeySwitchProduct<Word> product{sums,
                                 digits,
                                 key.words.data<Word>(),
                                 jobs.size() * slices,
                                 groupsOf(layout.digits),
                                 layout.lines,
                                 layout.paddedDigits()};
  if (key.kind == KeySwitchKind::Product)
    addKeyRows(product);
  else if (key.kind == KeySwitchKind::Lookup)
    addChosenRows(product, layout.multiples);
  else
    addSeededRows(product, key, scratch);
  for (const KeySwitchJob &job : jobs) {
    auto *total = scratch.total.data<Word>();
    std::fill_n(total, dimension + 1, 0);
    for (size_t slice = 0; slice < slices; ++slice, sums += width) {
      addExtracted<Word>(total, {sums, dimension}, slices, slice);
      total[dimension] += sums[dimension + slice];
    }
    for (size_t j = 0; j <= dimension; ++j)
      job.out[j] = Torus{total[j]} << dropped;
  }
}

} // namespace

/// A prime, so that no regular stride repeats a salt early.
constexpr size_t saltPeriod = 65521;

KeySwitchSalt::KeySwitchSalt(size_t serial, Gadget gadget)
    : first(serial % saltPeriod), weight(gadget.weight(gadget.levels - 1) >> keySwitchSaltLog) {}

std::span<const Torus> KeySwitchSalt::signs(const SecretParameters &from) {
  static const std::vector<Torus> all = [] {
    std::vector<Torus> words(saltPeriod + size_t(maxRingRank) * maxRingDegree + 1);
    RandomStream(Seed{}, 0).fill<Torus>(words);
    for (Torus &word : words)
      word = (word & 2) - 1;
    return words;
  }();
  return std::span(all).first(saltPeriod + lweWords(from));
}

void KeySwitchSalt::addTo(LweRef input, const SecretParameters &from) const {
  addMultiple(input, &signs(from)[first], weight);
}

KeySwitchScratch::KeySwitchScratch(const KeySwitchKey &key) {
  KeySwitchSalt::signs(key.from);
  Layout layout(key);
  digits = Buffer(layout.batch() * layout.slices * layout.paddedDigits() * layout.wordBytes);
  sums = Buffer(layout.batch() * layout.slices * layout.rowBytes());
  total = Buffer(layout.rowBytes());
  if (key.kind == KeySwitchKind::Seeded) {
    masks.emplace(key.seed, 0);
    row = Buffer(layout.rowBytes());
    group = Buffer(layout.groupBytes());
  }
}

void keySwitch(std::span<const KeySwitchJob> jobs, const KeySwitchKey &key,
               KeySwitchScratch &scratch) {
  size_t batch = Layout(key).batch();
  for (size_t passes = (jobs.size() + batch - 1) / batch; passes > 0; --passes) {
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

KeySwitchRows expandKeySwitchRows(const SeededKey &seeded, const SecretParameters &from,
                                  const SecretParameters &to, const KeySwitchParameters &key) {
  Layout layout(from, to, key.gadget, key.kind);
  Buffer words(layout.groups * layout.groupBytes() + layout.rowBytes());
  parallelFor(layout.groups, [&](size_t group, int) {
    RandomStream masks(seeded.seed, group);
    for (size_t i = 0, row = group * keySwitchGroupRows; i < layout.rowsIn(group); ++i, ++row)
      layout.expandRow(words.data() + (row + 1) * layout.rowBytes(), masks, seeded.bodies.data(),
                       row);
  });
  return {std::move(words), layout.rowBytes()};
}

KeySwitchKey prepareKeySwitchKey(const SeededKey &seeded, const SecretParameters &from,
                                 const SecretParameters &to,
                                 const KeySwitchParameters &parameters) {
  KeySwitchKey key{from, to, parameters.gadget, parameters.kind, {}, seeded.seed};
  Layout layout(key);
  const uint8_t *bodies = seeded.bodies.data();
  assert(seeded.bodies.size() == layout.rows * layout.bodyBytes);
  if (key.kind == KeySwitchKind::Seeded) {
    key.words = Buffer(seeded.bodies.size());
    std::memcpy(key.words.data(), bodies, seeded.bodies.size());
    return key;
  }
  if (key.kind == KeySwitchKind::Lookup) {
    key.words = expandKeySwitchRows(seeded, from, to, parameters).words;
    return key;
  }
  key.words = Buffer(layout.groups * layout.groupBytes());
  parallelFor(layout.groups, [&](size_t group, int) {
    RandomStream masks(seeded.seed, group);
    layout.expandGroup(key.words.data() + group * layout.groupBytes(), masks, bodies, group,
                       Buffer(layout.rowBytes()).data());
  });
  return key;
}

} // namespace lutc
