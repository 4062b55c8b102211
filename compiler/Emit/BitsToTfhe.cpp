#include "compiler/Emit/BitsToTfhe.h"

#include "compiler/Circuit/DiagramDraft.h"
#include "compiler/Circuit/TestVector.h"
#include "runtime/base/Error.h"

#include <bit>

namespace lutc {

using mlir::Location;
using mlir::Value;

int requireKey(int key, const char *use) {
  if (key == noKey)
    throw Error(std::string("the interface has no key for ") + use);
  return key;
}

Value readMultiValue(tfhe::Builder &builder, Location loc, Value rotation,
                     llvm::ArrayRef<int> table, MultiValueSource source) {
  llvm::SmallVector<int32_t> positions;
  llvm::SmallVector<int64_t> weights;
  for (BoxTap tap : multiValueTaps(table, source.boxes)) {
    positions.push_back(tap.box * (source.degree / source.boxes) + source.table);
    weights.push_back(tap.weight);
  }
  Value taps = builder.extract(loc, rotation, positions, weights);
  Torus centre = *negacyclicSum(table, source.boxes) * (source.step / 2);
  return centre ? builder.linear(loc, taps, {1}, centre) : taps;
}

/// A table in polynomials of `span` entries, `stride` coefficients apart. The high bits of the
/// index choose a polynomial, and the low bits turn its entry to the front: Guimarães,
/// "Accelerating FHE for arbitrary computation", Alg. 6.
class BitLowering::VerticalPacking {
public:
  /// Gives the polynomial that starts at an entry.
  using Polynomial = llvm::function_ref<Value(int first)>;

  VerticalPacking(tfhe::Builder &builder, Location loc, const digit::BitIndex &index,
                  mlir::ValueRange bits, int span, int stride, int key)
      : builder(builder), loc(loc), key(key), index(index), bits(bits), span(span), stride(stride),
        lowBits(
            llvm::count_if(index.weights, [&](int weight) { return std::abs(weight) < span; })) {}

  /// The entry then lies this many coefficients into the result.
  int offset() const { return index.base % span * stride; }

  Value read(Polynomial polynomial) {
    return *choose(bits.size(), index.base, polynomial, /*isRoot=*/true);
  }

private:
  /// The tree is cut into diagrams of so many levels, which threads can share, and each of which
  /// keeps only a few accumulators alive.
  static constexpr size_t diagramLevels = 7;

  std::optional<Value> choose(size_t to, int position, Polynomial polynomial, bool isRoot) {
    size_t from = to == lowBits ? to : to - 1 - (to - 1 - lowBits) % diagramLevels;
    DiagramDraft<const void *> draft;
    std::optional<Branch> root =
        draft.tree(index, from, to, position, [&](int at) -> std::optional<const void *> {
          std::optional<Value> leaf =
              from == lowBits ? polynomial(at & -span) : choose(from, at, polynomial, false);
          return leaf ? std::optional(leaf->getAsOpaquePointer()) : std::nullopt;
        });
    if (!root)
      return std::nullopt;
    auto [tested, pointers, nodes] = draft.finish(*root);
    if (!isRoot && nodes.empty())
      return Value::getFromOpaquePointer(pointers[0]);

    auto [known, isNew] = made.try_emplace({tested, pointers, nodes, isRoot});
    if (isNew) {
      auto used = llvm::map_to_vector(tested, [&](int bit) { return bits[bit]; });
      llvm::SmallVector<int32_t> distances;
      for (size_t bit = 0; isRoot && bit < lowBits; ++bit) {
        used.push_back(bits[bit]);
        distances.push_back(index.weights[bit] * stride);
      }
      known->second =
          builder.diagram(loc, used, llvm::map_to_vector(pointers, Value::getFromOpaquePointer),
                          nodes, distances, key);
    }
    return known->second;
  }

  tfhe::Builder &builder;
  Location loc;
  int key;
  digit::BitIndex index;
  mlir::ValueRange bits;
  int span, stride;
  size_t lowBits;
  std::map<std::tuple<std::vector<int>, std::vector<const void *>, std::vector<int32_t>, bool>,
           Value>
      made;
};

BitLowering::BitLowering(tfhe::Builder &builder, const KeyParameters &keys,
                         const EntryInterface &entry, const ZoneKeys &zone)
    : builder(builder), keys(keys), entry(entry), zone(zone), secret(zone.secret),
      degree(keys.secrets[secret].degree) {}

BitLowering::Values BitLowering::lower(digit::InputBitOp op, mlir::ValueRange) {
  unsigned levels = gadget().levels;
  if (!entry.parameters.at(op.getParameter()).hasLevels())
    return {builder.inputGgsw(op.getLoc(), op.getParameter(), op.getDigit(), zone.bits)};
  Values parts;
  for (unsigned level = 0; level < levels; ++level)
    parts.push_back(builder.input(op.getLoc(), op.getParameter(), op.getDigit() * levels + level));
  return {builder.ggsw(op.getLoc(), parts, zone.bits)};
}

/// Wang et al., "Circuit Bootstrapping: Faster and Smaller". One rotation turns a table for each
/// level of the gadget, interleaved, and each bit is read from them as in a multi-value lookup.
BitLowering::Values BitLowering::lower(digit::BitsOp op, mlir::ValueRange selector) {
  Location loc = op.getLoc();
  int levels = gadget().levels, stride = int(std::bit_ceil(unsigned(levels)));
  int boxes = int(op.getBoxes());
  KeySet set = zone.sets[CircuitBootstraps];
  requireKey(std::min(set.keySwitch, set.rotation), "a circuit bootstrap");
  std::vector<Torus> halves(size_t(boxes) * stride, 0);
  for (size_t i = 0; i < halves.size(); ++i)
    halves[i] = int(i % stride) < levels ? gadget().weight(int(i % stride)) / 2 : 0;
  Value rotation = builder.rotate(loc, builder.keySwitch(loc, selector[0], set.keySwitch),
                                  builder.table(loc, secret, halves, stride), set.rotation);

  Values results;
  for (size_t i = 0; i < op.getNumResults(); ++i) {
    if (!negacyclicSum(op.table(i), boxes))
      throw Error("a table is too long for its boxes, and not negacyclic");
    Values parts;
    for (int level = 0; level < levels; ++level)
      parts.push_back(readMultiValue(builder, loc, rotation, op.table(i),
                                     {boxes, degree, level, gadget().weight(level)}));
    results.push_back(builder.ggsw(loc, parts, zone.bits));
  }
  return results;
}

int BitLowering::stepOf(int scale) const {
  if (zone.phaseBits > 8)
    throw Error("a table's entries need more than 8 bits of phase");
  return scale << (8 - zone.phaseBits) & 255;
}

Value BitLowering::clearPolynomial(auto op, Stretches stretches, int entry) {
  auto [first, count, span] = stretches;
  std::vector<int8_t> tops(size_t(count) * span);
  for (int i = 0; i < count; ++i) {
    llvm::ArrayRef<int8_t> table = op.table(first + i);
    int step = stepOf(op.getScales()[first + i]);
    for (int j = 0; j < span; ++j)
      tops[i * span + j] = int8_t(step * table[std::min<size_t>(entry + j, table.size() - 1)]);
  }
  return builder.coefficients(op.getLoc(), secret, tops);
}

BitLowering::Values BitLowering::readTables(mlir::Operation *op, const digit::BitIndex &index,
                                            mlir::ValueRange bits, Polynomial polynomial) {
  Values results;
  for (int done = 0, all = int(op->getNumResults()); done < all; done += degree) {
    int count = std::min(all - done, degree);
    int span = int(std::min(degree / std::bit_ceil(unsigned(count)),
                            std::bit_ceil(unsigned(index.last() + 1))));
    VerticalPacking packing(builder, op->getLoc(), index, bits, span, 1, zone.bits);
    Value chosen = packing.read([&](int entry) { return polynomial({done, count, span}, entry); });
    for (int i = 0; i < count; ++i)
      results.push_back(builder.extract(op->getLoc(), chosen, {i * span + packing.offset()}));
  }
  return results;
}

BitLowering::Values BitLowering::lower(digit::ReadOp op, mlir::ValueRange bits) {
  return readTables(op, op.index(), bits, [&](Stretches stretches, int entry) {
    return clearPolynomial(op, stretches, entry);
  });
}

BitLowering::Values BitLowering::lower(digit::ReadPublicOp op, mlir::ValueRange bits) {
  return readTables(op, op.index(), bits, [&](Stretches stretches, int entry) {
    std::vector<int32_t> slots, digits;
    for (int i = stretches.first; i < stretches.first + stretches.count; ++i) {
      for (int j = 0; j < stretches.span; ++j)
        slots.push_back(op.table(i)[std::min(entry + j, op.index().last())]);
      llvm::append_range(digits, op.getDigits().slice(3 * size_t(i), 3));
      digits.push_back(stepOf(op.getScales()[i]));
    }
    return builder.publicCoefficients(op.getLoc(), secret, slots, digits);
  });
}

BitLowering::Values BitLowering::lower(digit::PublicBitOp op, mlir::ValueRange) {
  return {builder.publicBit(op.getLoc(), op.getSlot(), zone.bits)};
}

/// The diagram runs once for as many tables as one polynomial holds.
BitLowering::Values BitLowering::lower(digit::TallyOp op, mlir::ValueRange bits) {
  int span = int(op.table(0).size());
  if (span > degree)
    throw Error("a tally has more values than its ring has coefficients");
  Values results;
  for (int done = 0, all = int(op.getNumResults()); done < all; done += degree / span) {
    int count = std::min(all - done, degree / span);
    Value turned = builder.diagram(op.getLoc(), bits, clearPolynomial(op, {done, count, span}, 0),
                                   op.getNodes(), op.getDistances(), zone.bits, op.getTurns());
    for (int i = 0; i < count; ++i)
      results.push_back(builder.extract(op.getLoc(), turned, {i * span + int(op.getBase())}));
  }
  return results;
}

/// Digits of an entry that lie in one polynomial share a pass.
BitLowering::Values BitLowering::lower(digit::ReadInputOp op, mlir::ValueRange bits) {
  Location loc = op.getLoc();
  int stride = int(op.getStride());
  VerticalPacking packing(builder, loc, op.index(), bits, std::max(degree / stride, 1), stride,
                          zone.bits);
  llvm::DenseMap<int, Value> passes;
  return llvm::map_to_vector(op.getDigits(), [&](int digit) {
    Value &chosen = passes[digit / degree];
    if (!chosen)
      chosen = packing.read([&](int first) {
        return builder.inputGlwe(loc, op.getParameter(), (digit + first * stride) / degree);
      });
    return builder.extract(loc, chosen, {digit % degree + packing.offset()});
  });
}

BitLowering::Values BitLowering::lower(digit::ChooseOp op, mlir::ValueRange operands) {
  size_t bits = op.getBits().size();
  return {builder.extract(op.getLoc(), builder.diagram(op.getLoc(), operands.take_front(bits),
                                                       operands.drop_front(bits), op.getNodes(), {},
                                                       zone.bits))};
}

} // namespace lutc
