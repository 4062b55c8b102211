// The kernels that work on sums of terms. Between them they do extractions, traces, scheme
// switches, diagrams and tensor products.
#pragma once

#include "runtime/kernels/BlockRing.h"

namespace lutc::gpu {

/// A coefficient of a polynomial at any index, as X^N is -1.
template <class T>
constexpr T wrapped(const T *polynomial, unsigned index, unsigned degree) {
  T value = polynomial[index & (degree - 1)];
  return index & degree ? -value : value;
}

/// It loads a word even where the term has none, since a branch would keep loads from overlapping.
inline Word valueOf(const Term &term, const Word *in, int degreeLog, unsigned word) {
  unsigned degree = 1U << degreeLog, j = word & (degree - 1);
  unsigned index = (j - term.exponent) * term.inversePower;
  // A word before the term's first part wraps round to beyond its end.
  unsigned place = word - j - (term.firstPart << degreeLog) + (index & (degree - 1));
  Word weight = place >= term.length ? 0 : index & degree ? -term.weight : term.weight;
  return weight * in[place < term.length ? place : 0];
}

constexpr Word scale(Word word, Scaling scaling) {
  switch (scaling.kind) {
  case Scaling::Kind::Left:
    return word << scaling.bits;
  case Scaling::Kind::RightUnsigned:
    return word >> scaling.bits;
  case Scaling::Kind::RightSigned:
    return int64_t(word) >> scaling.bits;
  case Scaling::Kind::RightRounded:
    return (int64_t(word) >> scaling.bits) + (word >> (scaling.bits - 1) & 1);
  }
  __builtin_unreachable();
}

/// A thread for each word.
inline void combine(const Arguments &arguments) {
  auto [task, row] = arguments.item<CombineTask>(blockIndex() / arguments.shares);
  unsigned word = blockIndex() % arguments.shares * blockSize() + threadIndex();
  if (word >= task.words)
    return;
  Word sum = 0;
#pragma unroll 4
  for (uint32_t i = 0; i < task.terms.count; ++i) {
    Term term = arguments.terms[task.terms.first + i];
    sum += valueOf(term, arguments.memory.at(term.in, row), int(task.degreeLog), word);
  }
  if (task.factor.space() != Space::None)
    sum *= *arguments.memory.at(task.factor, row);
  arguments.memory.at(task.out, row)[word] = scale(sum, task.scaling);
}

/// The blocks take the items in turn, so that there are spills only for those that can run.
template <class Task, class Body>
inline void forEachItem(const Arguments &arguments, Body body) {
  for (uint32_t index = blockIndex(); index < arguments.itemCount(); index += blockCount()) {
    auto [task, row] = arguments.item<Task>(index);
    body(task, row);
  }
}

inline BlockRing ringOfBlock(const Arguments &arguments) {
  BlockMemory memory(arguments.key.ring, nullptr, arguments.sharedLimit);
  return {arguments.key.ring, memory.find<Complex>(memory.work, arguments)};
}

inline Four<Real> zeros(unsigned) { return {}; }

inline void multiply(const Arguments &arguments) {
  BlockRing ring = ringOfBlock(arguments);
  forEachItem<ProductTask>(arguments, [&](ProductTask task, uint32_t row) {
    unsigned degree = ring.shape.degree();
    auto sum = [&](TermRange terms, unsigned word) {
      Four<Word> sums{};
#pragma unroll 2
      for (uint32_t index = 0; index < terms.count; ++index) {
        Term term = arguments.terms[terms.first + index];
        const Word *in = arguments.memory.at(term.in, row);
        sums = fourOf(0, 4, [&](unsigned i) {
          return sums.at[i] + valueOf(term, in, ring.shape.degreeLog, word + i * (degree / 4));
        });
      }
      return sums;
    };
    auto source = [&](unsigned word) {
      Four<Word> sums = sum(task.source, word);
      return fourOf(0, 4, [&](unsigned i) { return ring.reals.from(sums.at[i]); });
    };
    auto finish = [&, out = arguments.memory.at(task.out, row)](unsigned word,
                                                                Four<Real> products) {
      Four<Word> base = sum(task.base, word);
#pragma unroll
      for (unsigned i = 0; i < 4; ++i)
        out[word + i * (degree / 4)] = base.at[i] + ring.reals.word(products.at[i]);
    };
    ring.multiply(arguments.memory.at<Complex>(task.matrix, row), source, zeros, finish);
  });
}

inline void prepare(const Arguments &arguments) {
  BlockRing ring = ringOfBlock(arguments);
  forEachItem<MapTask>(arguments, [&](MapTask task, uint32_t row) {
    const Word *in = arguments.memory.at(task.in, row);
    ring.prepareRow(arguments.memory.at<Complex>(task.out, row), [&](unsigned word, int limb) {
      return ring.reals.limb(in[word], ring.shape.isWide ? in[ring.shape.words() + word] : 0, limb);
    });
  });
}

} // namespace lutc::gpu
