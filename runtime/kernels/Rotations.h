// The start of a blind rotation, and its middle for every kind of key and every ring. The files of
// runtime/bootstrap describe the kinds.
#pragma once

#include "runtime/kernels/Sums.h"

namespace lutc::gpu {

/// As `switchModulus`. Writes an exponent for each CMUX, and returns that of the body.
inline unsigned switchSelector(uint32_t *exponents, const Word *selector, const KeyShape &key,
                               unsigned stride) {
  const RotationShape &rotation = key.rotation;
  unsigned step = stride > unsigned(rotation.maskStep) ? stride : rotation.maskStep;
  unsigned mask = 2 * key.ring.degree() - 1;
  int dropped = 63 - key.ring.degreeLog + __builtin_ctz(step);
  auto *body = reinterpret_cast<Word *>(sharedMemory());
  shareOut(1, [&](unsigned) { *body = selector[rotation.dimension]; });
  Word errors = 0;
  for (unsigned i = threadIndex(); i < unsigned(rotation.dimension); i += blockSize()) {
    Word word = selector[i];
    Word rounded = (word + (Word{1} << (dropped - 1)) - 1 + (word >> dropped & 1)) >> dropped;
    errors += int64_t((rounded << dropped) - word) >> 1;
    exponents[i << rotation.turnsBothWays] = rounded * step & mask;
    if (rotation.turnsBothWays)
      exponents[2 * i + 1] = -rounded * step & mask;
  }
  if (rotation.isBinary)
    addAtomically(body, errors);
  syncBlock();
  return *body >> (63 - key.ring.degreeLog) & -stride;
}

/// A block for each item.
inline void startRotation(const Arguments &arguments) {
  auto [given, row] = arguments.item<StartTask>(blockIndex());
  StartTask task = given;
  const Memory &memory = arguments.memory;
  const KeyShape &key = arguments.key;
  unsigned body = switchSelector(memory.at<uint32_t>(task.exponents, row),
                                 memory.at(task.selector, row), key, task.stride);
  if (task.ignoresBody)
    body = 0;
  const Word *table = memory.at(task.table, row);
  Word *out = memory.at(task.accumulator, row);
  unsigned degree = key.ring.degree();
  shareOut(key.ring.words(), [&](unsigned word) {
    unsigned j = word & (degree - 1);
    Word value = 0;
    if (task.boxes == 0) {
      value = wrapped(table + (word - j), j + body, degree);
    } else if (word + degree >= key.ring.words()) {
      unsigned width = degree / task.boxes * task.stride, position = j + body + width / 2;
      value = table[(position & (degree - 1)) / width * task.stride + (j & (task.stride - 1))];
      value = position & degree ? -value : value;
    }
    out[word] = value + key.rotation.zero[word];
  });
}

constexpr Real operator-(Real x) { return {-x.high, -x.low}; }

/// A GLWE ciphertext as reals. The second plane is there only for a split key.
struct Planes {
  Real operator[](unsigned word) const {
    return {high[word], shape.limbs > 1 ? high[shape.words() + word] : 0};
  }
  /// Coefficient `index` of the polynomial that has `word`.
  Real at(unsigned word, unsigned index) const {
    unsigned degree = shape.degree();
    Real value = (*this)[(word & -degree) + (index & (degree - 1))];
    return index & degree ? -value : value;
  }
  void set(unsigned word, Real value) const {
    high[word] = value.high;
    if (shape.limbs > 1)
      high[shape.words() + word] = value.low;
  }

  double *high;
  const RingShape &shape;
};

/// One block's rotations.
class Turner {
public:
  explicit Turner(const Arguments &arguments)
      : arguments(arguments), key(arguments.key.rotation), shape(arguments.key.ring),
        memory(shape, &key, arguments.sharedLimit),
        ring(shape, memory.find<Complex>(memory.work, arguments)),
        accumulator{memory.find<double>(memory.accumulator, arguments), shape} {}

  template <void (Turner::*Turn)(const uint32_t *) const>
  void run() const {
    forEachItem<TurnTask>(arguments, [&](TurnTask task, uint32_t row) {
      Word *words = arguments.memory.at(task.accumulator, row);
      shareOut(shape.words(),
               [&](unsigned word) { accumulator.set(word, ring.reals.from(words[word])); });
      (this->*Turn)(arguments.memory.at<uint32_t>(task.exponents, row));
      shareOut(shape.words(),
               [&](unsigned word) { words[word] = ring.reals.word(accumulator[word]); });
    });
  }

  void byCmuxes(const uint32_t *exponents) const {
    for (int step = 0; step < key.exponents(); ++step) {
      unsigned exponent = exponents[step];
      auto difference = [&](unsigned word) {
        Real turned = accumulator.at(word, (word & (shape.degree() - 1)) - exponent);
        Real own = accumulator[word];
        return Real{turned.high - own.high, turned.low - own.low};
      };
      ring.multiply(
          key.ggsws + step * shape.matrixPoints(), difference,
          [&](unsigned word) { return accumulator[word]; },
          [&](unsigned word, Real sum) { accumulator.set(word, sum); });
    }
  }

  void unfolded(const uint32_t *exponents) const {
    auto *matrix = memory.find<Complex>(memory.spare, arguments);
    size_t matrixWords = size_t(shape.rows()) * shape.words();
    for (int first = 0; first < key.dimension; first += key.window) {
      int bits = key.dimension - first < key.window ? key.dimension - first : key.window;
      const Word *patterns =
          key.patterns + (size_t(first / key.window) << key.window) * matrixWords;
      for (int row = 0; row < shape.rows(); ++row)
        ring.prepareRow(matrix + row * shape.rowPoints(), [&](unsigned word, int limb) {
          unsigned j = word & (shape.degree() - 1);
          const Word *polynomial = patterns + row * shape.words() + (word - j);
          Word sum = 0;
          for (unsigned pattern = 0; pattern < 1U << bits; ++pattern, polynomial += matrixWords) {
            unsigned exponent = 0;
            for (int bit = 0; bit < bits; ++bit)
              exponent += (pattern >> bit & 1) * exponents[first + bit];
            sum += wrapped(polynomial, j - exponent, shape.degree());
          }
          return ring.reals.limb(sum, 0, limb);
        });
      externalProduct(matrix);
    }
  }

  void byAutomorphisms(const uint32_t *exponents) const {
    const uint64_t *stops = sortStops(exponents);
    unsigned half = shape.degree() / 2, now = half, window = key.window;
    int next = 0;
    auto walkUntil = [&](unsigned end) {
      while (true) {
        bool hasStop = next < key.dimension && stops[next] >> 32 <= end;
        for (unsigned time = hasStop ? stops[next] >> 32 : end; now < time;) {
          unsigned ticks = time - now < window ? time - now : window;
          automorphism(ticks - 1);
          now += ticks;
        }
        if (!hasStop)
          return;
        externalProduct(key.ggsws + uint32_t(stops[next++]) * shape.matrixPoints());
      }
    };
    if (key.kind == RotationShape::Kind::Automorphisms) {
      now = 0;
      automorphism(window);
      walkUntil(half);
      automorphism(window);
    }
    walkUntil(2 * half);
    externalProduct(key.ggsws + key.dimension * shape.matrixPoints());
  }

private:
  // These two are called from several places, and are far too long to repeat.
  [[gnu::noinline]] void externalProduct(const Complex *matrix) const {
    ring.multiply(
        matrix, [&](unsigned word) { return accumulator[word]; }, [](unsigned) { return Real(); },
        [&](unsigned word, Real sum) { accumulator.set(word, sum); });
  }

  [[gnu::noinline]] void automorphism(unsigned which) const {
    Planes image{memory.find<double>(memory.spare, arguments), shape};
    unsigned degree = shape.degree(), inversePower = key.times[degree + which];
    shareOut(shape.words(), [&](unsigned word) {
      image.set(word, accumulator.at(word, (word & (degree - 1)) * inversePower));
    });
    RingShape masks = shape;
    masks.body = {};
    BlockRing(masks, memory.find<Complex>(memory.work, arguments))
        .multiply(
            key.automorphisms + which * masks.matrixPoints(),
            [&](unsigned word) { return image[word]; },
            [&](unsigned word) { return word + degree >= shape.words() ? image[word] : Real(); },
            [&](unsigned word, Real sum) { accumulator.set(word, sum); });
  }

  /// Each is a time and then a coefficient of the secret. Its place is the count of earlier ones.
  const uint64_t *sortStops(const uint32_t *exponents) const {
    auto *stops = memory.find<uint64_t>(memory.stops, arguments);
    auto stopOf = [&](unsigned i) { return uint64_t(key.times[exponents[i] / 2]) << 32 | i; };
    shareOut(key.dimension, [&](unsigned i) {
      uint64_t own = stopOf(i);
      unsigned place = 0;
      for (int other = 0; other < key.dimension; ++other)
        place += stopOf(other) < own;
      stops[place] = own;
    });
    return stops;
  }

  const Arguments &arguments;
  const RotationShape &key;
  const RingShape &shape;
  BlockMemory memory;
  BlockRing ring;
  Planes accumulator;
};

template <void (Turner::*Turn)(const uint32_t *) const>
inline void turn(const Arguments &arguments) {
  Turner(arguments).run<Turn>();
}

} // namespace lutc::gpu
