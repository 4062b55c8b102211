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

inline Word sumAt(const Arguments &arguments, TermRange terms, uint32_t row, int degreeLog,
                  unsigned word) {
  unsigned degree = 1U << degreeLog, j = word & (degree - 1);
  Word sum = 0;
  for (uint32_t i = 0; i < terms.count; ++i) {
    const Term &term = arguments.terms[terms.first + i];
    unsigned index = (j - term.exponent) * term.inversePower;
    // A word before the term's first part wraps round to beyond its end.
    unsigned start = word - j - (term.firstPart << degreeLog);
    if (start + (index & (degree - 1)) < term.length)
      sum += term.weight * wrapped(arguments.memory.at(term.in, row) + start, index, degree);
  }
  return sum;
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
  Word sum = sumAt(arguments, task.terms, row, int(task.degreeLog), word);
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

inline void multiply(const Arguments &arguments) {
  BlockRing ring = ringOfBlock(arguments);
  forEachItem<ProductTask>(arguments, [&](ProductTask task, uint32_t row) {
    auto sum = [&](TermRange terms, unsigned word) {
      return sumAt(arguments, terms, row, ring.shape.degreeLog, word);
    };
    Word *out = arguments.memory.at(task.out, row);
    ring.multiply(
        arguments.memory.at<Complex>(task.matrix, row),
        [&](unsigned word) { return ring.reals.from(sum(task.source, word)); },
        [](unsigned) { return Real(); },
        [&](unsigned word, Real product) {
          out[word] = sum(task.base, word) + ring.reals.word(product);
        });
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
