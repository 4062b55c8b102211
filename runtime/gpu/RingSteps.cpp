// The steps that are products with transformed matrices.
#include "runtime/core/RotationKeys.h"
#include "runtime/gpu/Steps.h"

namespace lutc::gpu {
namespace {

/// The most terms of a sum that spreads a box.
constexpr size_t spreadRadix = 16;

Extent extentOf(const RingShape &ring) { return {ring.words(), ring.degreeLog}; }

/// A ciphertext's body, as polynomial `part` of a sum.
Term bodyAs(size_t part, Address in, const RingShape &ring) {
  return termAt(part, in + (ring.words() - ring.degree()), ring.degree());
}

struct Tracer {
  /// `kept` is added afterwards.
  Address clearOddMultiples(const Sum &sum, const Sum &kept, int step) const {
    Address half =
        recorder.combine(extentOf(ring), sum, {}, {Scaling::Kind::RightSigned, /*bits=*/1});
    Term own = termOf(half, ring.words()), image = own, body = bodyAs(ring.parts - 1, half, ring);
    image.inversePower = body.inversePower = inverseOf((1U << step) + 1);
    return recorder.multiply(key.shape, key[step - 1], {image}, Sum{own, body} + kept);
  }

  /// Puts entry first + i * spacing at coefficient i * N/2^steps, for each i below 2^steps.
  Term merge(size_t first, size_t spacing, int steps) const {
    if (steps == 0)
      return mirrored(entries[first], ring.words() - ring.degree() + 1);
    Sum even{merge(first, 2 * spacing, steps - 1)}, odd;
    if (first + spacing < entries.size())
      odd = turned({merge(first + spacing, 2 * spacing, steps - 1)}, ring.degree() >> steps);
    return termOf(clearOddMultiples(even - odd, odd, steps), ring.words());
  }

  Recorder &recorder;
  const Matrices &key;
  std::span<const Address> entries;
  const RingShape &ring = key.shape.ring;
};

Address switchScheme(Recorder &recorder, const GpuGgswKey &key, Address in, int part) {
  const KeyShape &shape = key.schemeSwitch.shape;
  return recorder.multiply(shape, key.schemeSwitch[part], {termOf(in, shape.ring.words())},
                           {bodyAs(part, in, shape.ring)});
}

StartTask start(Recorder &recorder, const KeyShape &key, const Rotation &rotation,
                bool ignoresBody = false) {
  StartTask task{recorder.temporary(key.ring.words()),
                 recorder.temporary((key.rotation.exponents() + 1) / 2),
                 rotation.selector,
                 rotation.table,
                 rotation.boxes,
                 rotation.stride,
                 ignoresBody};
  recorder.start(key, task);
  return task;
}

Address makeMonomial(Recorder &recorder, const GpuRotationKey &key, const Rotation &rotation) {
  const RingShape &ring = key.monomial.ring;
  Address matrix = recorder.temporary(matrixWords(key.monomial));
  Address one = recorder.constant(std::array{Word{1}});
  for (int row = 0; row < ring.rows(); ++row) {
    Term weight = termAt(row / ring.mask.levels, one, 1);
    weight.weight = Gadget{ring.mask.baseLog}.weight(row % ring.mask.levels);
    StartTask task =
        start(recorder, key.turning,
              {rotation.selector, recorder.combine(extentOf(ring), {weight}), 0, rotation.stride},
              /*ignoresBody=*/true);
    recorder.turn(key.kernel, key.turning, task);
    recorder.prepareRow(key.monomial, matrix, row, task.accumulator);
  }
  return matrix;
}

} // namespace

Sum spread(Recorder &recorder, Extent extent, Sum sum, size_t width) {
  for (size_t done = 1; done < width; done *= spreadRadix) {
    Term whole = termOf(recorder.combine(extent, sum), extent.words);
    sum.clear();
    for (size_t shift = 0; shift < std::min(width, done * spreadRadix); shift += done)
      sum.emplace_back(whole).exponent = shift;
  }
  return turned(std::move(sum), -(width / 2));
}

Address trace(Recorder &recorder, const Matrices &key, std::span<const Address> entries,
              size_t places) {
  Tracer tracer{recorder, key, entries};
  int treeSteps = std::countr_zero(places);
  Term packed = tracer.merge(0, 1, treeSteps);
  for (int step = treeSteps + 1; step <= tracer.ring.degreeLog; ++step)
    packed = termOf(tracer.clearOddMultiples({packed}, {}, step), tracer.ring.words());
  return packed.in;
}

Address pack(Recorder &recorder, const GpuPackingKey &key, std::span<const Address> entries,
             int boxes, Address out) {
  Extent extent = glweExtent(key.secret);
  if (entries.empty())
    return recorder.combine(extent, {}, out);
  if (key.kind == PackingKind::BaseAware)
    return packBaseAware(recorder, key, entries, boxes, out);
  Sum sparse{termOf(trace(recorder, key.trace, entries, boxes), extent.words)};
  return recorder.combine(extent, spread(recorder, extent, sparse, key.secret.degree / boxes), out);
}

std::vector<Address> blindRotate(Recorder &recorder, const GpuRotationKey &key,
                                 std::span<const Rotation> rotations) {
  std::vector<Address> results;
  const Rotation *last = nullptr;
  Address monomial;
  for (const Rotation &rotation : rotations) {
    StartTask task = start(recorder, key.turning, rotation);
    if (key.monomial.ring.mask.levels == 0) {
      recorder.turn(key.kernel, key.turning, task);
      results.push_back(task.accumulator);
      continue;
    }
    if (!last || last->selector != rotation.selector || last->stride != rotation.stride)
      monomial = makeMonomial(recorder, key, rotation);
    last = &rotation;
    results.push_back(recorder.multiply(key.monomial, monomial,
                                        {termOf(task.accumulator, key.turning.ring.words())}, {}));
  }
  return results;
}

void prepareGgsw(Recorder &recorder, const GpuGgswKey &key, Address rows, Address out) {
  for (int row = 0; row < key.bits.ring.rows(); ++row)
    recorder.prepareRow(key.bits, out, row, rows + size_t(row) * key.bits.ring.words());
}

void makeGgsw(Recorder &recorder, const GpuGgswKey &key, std::span<const Address> levels,
              Address out) {
  for (size_t level = 0; level < levels.size(); ++level) {
    std::vector<Address> rows;
    if (key.kind == GgswKind::KeySwitch) {
      rows = switchPrivately(recorder, key, levels[level]);
    } else {
      Address body = trace(recorder, key.trace, levels.subspan(level, 1), 1);
      for (int part = 0; part < key.secret.rank; ++part)
        rows.push_back(switchScheme(recorder, key, body, part));
      rows.push_back(body);
    }
    for (size_t part = 0; part < rows.size(); ++part)
      recorder.prepareRow(key.bits, out, part * levels.size() + level, rows[part]);
  }
}

Address runDiagram(Recorder &recorder, const GpuGgswKey &key, const Diagram &diagram) {
  Extent extent = glweExtent(key.secret);
  size_t words = extent.words;
  auto salt = [&](Branch node) {
    return turned({termOf(key.zero, words)}, saltTurn(diagram.serial, key.secret.degree),
                  saltFactor(diagram.serial, node));
  };
  std::map<Branch, Term> values;
  auto valueOf = [&](Branch branch) {
    auto [found, isNew] = values.try_emplace(branch);
    if (isNew)
      found->second = diagram.leaf(~branch);
    return Sum{found->second};
  };
  for (Branch i = 0; i < diagram.view.size(); ++i) {
    DiagramView::Node node = diagram.view[i];
    Sum low = valueOf(node.low), high = valueOf(node.high);
    // A term that is mirrored or short cannot be turned as it is.
    if (node.turn != 0 && isLeaf(node.high))
      high = {termOf(recorder.combine(extent, high), words)};
    Sum change = (node.turn != 0 ? turned(high, -node.turn) : high) - low;
    auto [bit, isPublic] = diagram.bits[node.bit];
    values[i] = termOf(
        isPublic
            ? recorder.combine(
                  extent, low + Sum{termOf(recorder.combine(extent, change, {}, {}, bit), words)})
            : recorder.multiply(key.bits, bit, change + salt(i), low),
        words);
  }
  Address chosen = diagram.view.size() > 0 ? values[diagram.view.root()].in
                                           : recorder.combine(extent, valueOf(~0) + salt(0));
  auto bit = std::span(diagram.bits).last(diagram.distances.size()).begin();
  for (int32_t distance : diagram.distances) {
    Sum own{termOf(chosen, words)};
    chosen = recorder.multiply(key.bits, bit++->address, turned(own, -distance) - own, own);
  }
  return chosen;
}

Address tensorProduct(Recorder &recorder, const GpuGgswKey &key, std::span<const Address> left,
                      std::span<const Address> right, int bits) {
  const RingShape &ring = key.factor.ring;
  size_t places = std::bit_ceil(left.size());
  Address packed = trace(recorder, key.trace, left, places);
  std::vector<Address> reversed(right.rbegin(), right.rend());
  Sum other = turned({termOf(trace(recorder, key.trace, reversed, places), ring.words())},
                     -((left.size() - 1) * (ring.degree() / places)));

  Address matrix = recorder.temporary(matrixWords(key.factor));
  for (int level = 0; level < ring.body.levels; ++level) {
    int shift = bits - (level + 1) * ring.body.baseLog;
    Scaling scaling{shift >= 0 ? Scaling::Kind::Left : Scaling::Kind::RightRounded,
                    std::abs(shift)};
    recorder.prepareRow(key.factor, matrix, level,
                        recorder.combine(extentOf(ring), other, {}, scaling));
  }

  Sum total;
  for (int part = 0; part < ring.parts; ++part) {
    Address term = recorder.multiply(
        key.factor, matrix,
        {termAt(ring.parts - 1, packed + size_t(part) * ring.degree(), ring.degree())}, {});
    total.push_back(termOf(part + 1 < ring.parts ? switchScheme(recorder, key, term, part) : term,
                           ring.words()));
  }
  return recorder.combine(extentOf(ring), total);
}

} // namespace lutc::gpu
