// The exact gadget product: digits once, and then for each prime the forward transforms, the
// products with the matrix and the inverse transforms.
#include "runtime/ring/NttKernel.h"

#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "runtime/ring/NttKernel.cpp"
#include <hwy/foreach_target.h>

#include "runtime/ring/NttDigits-inl.h"
#include "runtime/ring/NttProducts-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lutc::HWY_NAMESPACE {
namespace ntt {
namespace {

/// For each prime, the root that each word of a transform was evaluated at.
const NttFactors<nttLength> &pointsOf(int prime) {
  static const auto known = [] {
    std::vector<NttFactors<nttLength>> all(nttPrimes.size());
    for (size_t i = 0; i < all.size(); ++i)
      for (unsigned place = 0; place < nttLength; ++place)
        all[i].set(slotOf(place, lanes), nttPrime(int(i)).roots[2 * reversed(place) + 1]);
    return all;
  }();
  return known[prime];
}

void combine(int16_t *out, const NttPrime &p, const int16_t *terms,
             std::span<const NttFactor> factors) {
  Modulus modulus = modulusOf(p);
  for (size_t i = 0; i < factors.size(); ++i, terms += nttLength) {
    Factor factor = splat(factors[i]);
    for (size_t j = 0; j < nttLength; j += lanes) {
      Words term = modulus.times(load(terms + j), factor);
      store(out + j, modulus.reduce(i == 0 ? term : term + load(out + j)));
    }
  }
}

/// The residues of a digit that is in two halves. Each is at most about 2^14, so their sum fits.
void joinHalves(int16_t *out, const NttPrime &p, const int16_t *halves, int lowBits) {
  Modulus modulus = modulusOf(p);
  Factor shift = splat(p.twos[lowBits]);
  for (size_t j = 0; j < nttLength; j += lanes)
    store(out + j,
          modulus.reduce(modulus.times(load(halves + j), shift) + load(halves + nttLength + j)));
}

void difference(NttShape shape, NttPlane *out, const NttPlane *high, const NttPlane *low,
                const NttPlane *zero, int32_t factor) {
  for (int prime = 0; prime < shape.primes; ++prime) {
    Modulus modulus = modulusOf(nttPrime(prime));
    Factor salt = splat(nttPrime(prime).factor(factor));
    for (size_t i = prime; i < shape.planes(); i += shape.primes)
      for (size_t j = 0; j < nttLength; j += lanes) {
        Words sum = modulus.times(load(&zero[i].values[j]), salt) + load(&high[i].values[j]);
        store(&out[i].values[j], modulus.reduce(sum) - load(&low[i].values[j]));
      }
  }
}

void prepare(NttShape shape, int16_t *matrix, int rows, int row, NttPlane *in) {
  MatrixLayout layout{shape, rows};
  Prefetcher idle{reinterpret_cast<const std::byte *>(in), 0};
  size_t gap = layout.gapOf(row), columns = shape.rank + 1;
  for (size_t column = 0; column < columns; ++column)
    for (int component = 0; component < shape.components; ++component)
      for (int prime = 0; prime < shape.primes; ++prime, ++in) {
        int16_t *values = in->values.data();
        Modulus modulus = modulusOf(nttPrime(prime));
        forward(values, values, nttPrime(prime), idle);
        int16_t *cell = matrix + prime * layout.primeWords() + column * layout.cellWords() +
                        layout.startOf(row, component);
        for (size_t j = 0; j < nttLength; j += lanes, cell += columns * layout.cellWords()) {
          Words words = modulus.reduce(load(values + j));
          Pair pair{words, words};
          if (gap != 0) {
            // Pairing twice gives the rows back, and the partner's stays as it is.
            pair = pairUp(load(cell), load(cell + gap));
            pair = row % 2 ? pairUp(pair.even, words) : pairUp(words, pair.odd);
          }
          store(cell, pair.even);
          store(cell + gap, pair.odd);
        }
      }
}

/// Replaces X by X^power in the spectra of one row, as in Lee, Kim and Shin's Alg. 2. Component r
/// is read at the power of each root, and X^(r power) moves it and multiplies it by that root's
/// powers.
class Automorphism {
public:
  Automorphism(unsigned power, int components) : power(power), components(components) {
    for (unsigned place = 0; place < nttLength; ++place) {
      unsigned root = 2 * reversed(place) + 1, slot = slotOf(place, lanes);
      roots[slot] = root;
      sources[slot] = slotOf(reversed(root * power / 2 % nttLength), lanes);
    }
  }

  void apply(int16_t *out, const int16_t *in, const NttPrime &p) const {
    Modulus modulus = modulusOf(p);
    NttFactors<nttLength> factors;
    for (unsigned from = 0; from < components; ++from, in += nttLength) {
      int16_t *to = out + size_t(from * power % components) * nttLength;
      for (size_t slot = 0; slot < nttLength; ++slot)
        to[slot] = in[sources[slot]];
      unsigned turns = from * power / components;
      if (turns == 0)
        continue;
      for (size_t slot = 0; slot < nttLength; ++slot)
        factors.set(slot, p.roots[roots[slot] * turns % p.roots.size()]);
      for (size_t j = 0; j < nttLength; j += lanes)
        store(to + j, modulus.times(load(to + j), load(factors, j)));
    }
  }

private:
  unsigned power, components;
  std::array<uint16_t, nttLength> roots, sources;
};

/// Digits lie by row and then by component, with room for two halves each.
void decomposeAll(int16_t *digits, NttShape shape, const NttProduct &product) {
  HWY_ALIGN int16_t turned[nttPrimes.size() * nttLength];
  unsigned w = shape.components;
  for (int part = 0; part <= shape.rank; ++part) {
    Gadget gadget = part < shape.rank ? product.matrix.gadget.mask : product.matrix.gadget.body;
    NttPlane *polynomial = product.in + part * shape.planesPerPolynomial();
    for (unsigned component = 0; component < w && gadget.levels > 0; ++component) {
      NttPlane *own = polynomial + size_t(component) * shape.primes;
      const int16_t *residues = own->values.data();
      size_t stride = sizeof(NttPlane) / sizeof(int16_t);
      if (product.exponent) {
        unsigned from = (component - *product.exponent) % w;
        for (int prime = 0; prime < shape.primes; ++prime)
          turnedDifference(turned + prime * size_t{nttLength},
                           polynomial[from * shape.primes + prime], (*product.exponent + from) / w,
                           own[prime].values.data());
        residues = turned;
        stride = nttLength;
      }
      decompose(digits + size_t(component) * 2 * nttLength, 2 * shape.degree(), residues, stride,
                gadget, shape.primes);
    }
    digits += 2 * shape.degree() * gadget.levels;
  }
}

void multiplyAdd(NttShape shape, const NttProduct &product) {
  GlweGadget gadget = product.matrix.gadget;
  MatrixLayout layout{shape, gadget.rows(shape.rank)};
  size_t degree = shape.degree(), rows = layout.rows, columns = shape.rank + 1;
  int16_t *digits = product.work, *spectra = digits + 2 * rows * degree;
  int16_t *sums = spectra + rows * degree;
  auto *operands = reinterpret_cast<Pair *>(sums + columns * degree);
  size_t prefetches = (rows + columns) * shape.planesPerPolynomial() * prefetchesPerTransform;
  Prefetcher ahead{product.upcoming.empty() ? product.matrix.data : product.upcoming.data(),
                   (product.upcoming.size() + prefetches - 1) / prefetches};
  std::optional<Automorphism> automorphism;
  if (product.power != 1)
    automorphism.emplace(product.power, shape.components);

  decomposeAll(digits, shape, product);
  for (int prime = 0; prime < shape.primes; ++prime) {
    const NttPrime &p = nttPrime(prime);
    for (size_t row = 0; row < rows; ++row) {
      int lowBits =
          lowHalfBits(int(row) < shape.rank * gadget.mask.levels ? gadget.mask : gadget.body);
      int16_t *spectrum = automorphism ? sums : spectra + row * degree;
      for (size_t start = 0; start < degree; start += nttLength) {
        const int16_t *from = digits + 2 * (row * degree + start);
        if (lowBits > 0)
          joinHalves(spectrum + start, p, from, lowBits);
        forward(spectrum + start, lowBits > 0 ? spectrum + start : from, p, ahead);
      }
      if (automorphism)
        automorphism->apply(spectra + row * degree, spectrum, p);
    }
    const auto *key = reinterpret_cast<const int16_t *>(product.matrix.data);
    multiply({sums, spectra, key + prime * layout.primeWords(), operands, layout, p},
             pointsOf(prime));
    for (size_t i = 0; i < columns * shape.components; ++i)
      addInverse(product.out[i * shape.primes + prime].values.data(), sums + i * nttLength, p,
                 ahead);
  }
}

} // namespace
} // namespace ntt

NttKernel nttKernel() { return {ntt::combine, ntt::difference, ntt::prepare, ntt::multiplyAdd}; }

} // namespace lutc::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lutc {

HWY_EXPORT(nttKernel);

NttKernel NttKernel::select() { return HWY_DYNAMIC_DISPATCH(nttKernel)(); }

size_t NttKernel::workSize(NttShape shape, GlweGadget gadget) {
  size_t rows = gadget.rows(shape.rank), widestVector = NttPlane().margin.size();
  // The digits' halves, their spectra, the sums, and three operands a row for each component.
  return (3 * rows + shape.rank + 1) * shape.degree() +
         3 * (rows + 1) * shape.components * widestVector;
}

} // namespace lutc
#endif
