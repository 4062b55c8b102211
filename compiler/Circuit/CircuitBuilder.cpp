// The nodes of a circuit, each in a normal form so that equal ones are shared.
#include "compiler/Circuit/CircuitBuilder.h"

#include "compiler/Circuit/TestVector.h"

#include <llvm/ADT/STLExtras.h>

#include <numeric>

namespace lutc {

using Kind = Node::Kind;

namespace {

/// Sorts by node, adds up the terms of each, and moves every offset into `offset`.
void gather(llvm::SmallVectorImpl<Digit> &terms, int &offset) {
  llvm::sort(terms, [](Digit a, Digit b) { return a.node < b.node; });
  size_t kept = 0;
  for (Digit term : terms) {
    offset += std::exchange(term.offset, 0);
    if (kept > 0 && terms[kept - 1].node == term.node)
      terms[kept - 1].scale += term.scale;
    else
      terms[kept++] = term;
  }
  terms.truncate(kept);
  llvm::erase_if(terms, [](Digit term) { return term.isConstant(); });
}

/// The values of x for which `factor * x + offset` lies in `range`.
Interval preimage(Interval range, int factor, int offset) {
  int a = range.lo - offset, b = range.hi - offset;
  if (factor < 0)
    std::swap(a, b);
  return {int(llvm::divideCeilSigned(a, factor)), int(llvm::divideFloorSigned(b, factor))};
}

} // namespace

CircuitBuilder::CircuitBuilder(Circuit &circuit, const Zone &zone, SelectorFinder &finder,
                               bool canPack)
    : zone(zone), canPack(canPack), circuit(circuit), finder(finder) {}

void CircuitBuilder::spend(size_t steps) {
  spent += steps;
  if (spent > stepLimit)
    throw OutOfSteps();
}

Digit CircuitBuilder::add(Kind kind, Interval range, llvm::ArrayRef<Digit> operands,
                          llvm::ArrayRef<int> payload) {
  if (range.size() == 1)
    return Digit::constant(range.lo);
  spend(16 + 4 * operands.size() + payload.size());
  Node node{.kind = kind, .stepOf = stepOf, .range = range};
  asked += node.rotates() || kind == Kind::Tally;
  uint64_t hash = uint64_t(kind);
  auto mix = [&](int value) {
    hash = (hash ^ (hash >> 29) ^ uint32_t(value)) * 0x9e3779b97f4a7c15;
  };
  for (int value : {range.lo, range.hi})
    mix(value);
  for (Digit operand : operands)
    for (int value : {operand.node, operand.scale, operand.offset})
      mix(value);
  llvm::for_each(payload, mix);

  // The shift keeps clear of the two keys that DenseMap reserves.
  for (uint64_t key = hash >> 2;; ++key) {
    auto [place, isNew] = shared.try_emplace(key, circuit.nodes.size());
    if (isNew)
      break;
    const Node &old = circuit.nodes[place->second];
    if (old.kind == kind && old.range == range && old.operands == operands &&
        old.payload == payload)
      return {place->second, 1, 0};
  }

  if (circuit.origins.empty() || circuit.origins.back() != origin)
    circuit.origins.push_back(origin);
  node.origin = int(circuit.origins.size() - 1);
  node.operands = operands.copy(circuit.storage);
  node.payload = payload.copy(circuit.storage);
  for (Digit operand : operands)
    node.depth = std::max(node.depth, depthOf(operand));
  node.depth += node.rotates();
  circuit.nodes.push_back(node);
  return {NodeId(circuit.nodes.size() - 1), 1, 0};
}

Digit CircuitBuilder::input(InputPlace place, Interval range) {
  return add(Kind::Input, range, {},
             {place.parameter, place.position, place.phaseBits, place.liftsFreely});
}

Digit CircuitBuilder::cross(Digit digit, int fromZone, CircuitBuilder &to, int toZone) {
  if (digit.isConstant())
    return digit;
  Interval range = nodeOf(digit).range;
  assert(range.size() <= std::min(zone.selectorSize(), to.zone.selectorSize()));
  NodeId exported = add(Kind::Export, range, Digit{digit.node, 1, 0}, toZone).node;
  circuit.exports.push_back(exported);
  return digit.scale * to.add(Kind::Import, range, {}, {fromZone, exported}) + digit.offset;
}

void CircuitBuilder::keep(Digit digit) {
  if (!digit.isConstant())
    circuit.exports.push_back(
        add(Kind::Export, nodeOf(digit).range, Digit{digit.node, 1, 0}, noZone).node);
}

Digit CircuitBuilder::unknown(Interval range, bool isImported) {
  return add(isImported ? Kind::Import : Kind::StandIn, range, {},
             {noZone, int(circuit.nodes.size())});
}

int CircuitBuilder::slotOf(PublicField field) {
  auto [place, isNew] = slots.try_emplace(field.key(), circuit.slots.size());
  if (isNew)
    circuit.slots.push_back(field);
  return place->second;
}

Digit CircuitBuilder::publicBit(mlir::Operation *value, unsigned bit) {
  return add(Kind::Public, {0, 1}, {}, slotOf({value, bit}));
}

/// Takes complete entries. Tables that differ by an affine map become one node.
Digit CircuitBuilder::lookup(NodeId selector, llvm::MutableArrayRef<int> entries) {
  int offset = entries[0], factor = 0, step = entries[1] - entries[0];
  bool isAffine = true;
  for (auto [i, entry] : llvm::enumerate(entries)) {
    entry -= offset;
    isAffine &= entry == int(i) * step;
    if (entry != 0)
      factor = std::gcd(factor, entry) * ((factor ? factor : entry) < 0 ? -1 : 1);
  }
  if (isAffine)
    return step * (Digit{selector, 1, 0} - circuit.nodes[selector].range.lo) + offset;
  Interval range;
  for (int &entry : entries) {
    entry /= factor;
    range = range.hull({entry, entry});
  }
  using enum FullDomain;
  if (auto method = zone.fullDomain;
      (method == PubMux || method == Product) && !negacyclicSum(entries, zone.selectorSize()))
    return factor * (method == PubMux ? lookupByPubMux(selector, entries, range)
                                      : lookupByProduct(selector, entries, range)) +
           offset;
  return factor * add(Kind::Lookup, range, {Digit{selector, 1, 0}}, entries) + offset;
}

/// Replaces the lookups on one selector by one lookup of their sum.
void CircuitBuilder::fuseLookups(llvm::SmallVectorImpl<Digit> &terms, int &offset) {
  bool fused = false;
  for (size_t i = 0; i < terms.size(); ++i) {
    if (!is(terms[i], Kind::Lookup))
      continue;
    NodeId selector = nodeOf(terms[i]).selector();
    auto isPartner = [&](Digit term) {
      return is(term, Kind::Lookup) && nodeOf(term).selector() == selector;
    };
    if (llvm::none_of(llvm::drop_begin(terms, i + 1), isPartner))
      continue;
    llvm::SmallVector<int, 32> entries(nodeOf(terms[i]).table().size(), 0);
    for (Digit &term : llvm::drop_begin(terms, i))
      if (isPartner(term)) {
        for (auto [entry, part] : llvm::zip(entries, nodeOf(term).table()))
          entry += term.scale * part;
        term = Digit::constant(0);
      }
    terms[i] = lookup(selector, entries);
    fused = true;
  }
  if (fused)
    gather(terms, offset);
}

Digit CircuitBuilder::sum(llvm::ArrayRef<Digit> parts, std::optional<Interval> known) {
  llvm::SmallVector<Digit, 16> terms(parts);
  int offset = 0;
  gather(terms, offset);
  fuseLookups(terms, offset);
  if (terms.empty())
    return Digit::constant(offset);

  int factor = 0;
  for (Digit term : terms)
    factor = std::gcd(factor, term.scale);
  if (terms[0].scale < 0)
    factor = -factor;
  Interval range;
  for (Digit &term : terms) {
    term.scale /= factor;
    range = {range.lo + rangeOf(term).lo, range.hi + rangeOf(term).hi};
  }
  Interval tight = range;
  if (known) {
    Interval allowed = preimage(*known, factor, offset);
    tight = {std::max(range.lo, allowed.lo), std::min(range.hi, allowed.hi)};
    assert(tight.size() > 0 && "a proved range excludes every value of its digit");
  }

  if (terms.size() == 1 && tight == range)
    return factor * terms[0] + offset;
  if (terms.size() == 1 && is(terms[0], Kind::Lookup)) {
    // A lookup stays a lookup, so that later functions of it can still be fused with it.
    llvm::SmallVector<int, 32> entries(nodeOf(terms[0]).table());
    for (int &entry : entries)
      entry = std::clamp(entry, tight.lo, tight.hi);
    if (completeNegacyclic(entries, zone.selectorSize()))
      return factor * lookup(nodeOf(terms[0]).selector(), entries) + offset;
  }
  // Counting from 0 keeps the values of nodes small, however deeply sums nest.
  return factor * (add(Kind::Sum, {0, tight.size() - 1}, terms, {-tight.lo}) + tight.lo) + offset;
}

Digit CircuitBuilder::scale(Digit digit, Digit factor) {
  assert(isPublicBit(factor));
  if (digit.isConstant())
    return digit.offset * factor;
  Digit product = add(Kind::Scale, rangeOf(digit).hull({0, 0}), {digit, {factor.node, 1, 0}});
  Interval factors = rangeOf(factor);
  return sum({factor.scale * product, factor.offset * digit},
             rangeOf(factors.lo * digit).hull(rangeOf(factors.hi * digit)));
}

Digit CircuitBuilder::pick(Digit selector, llvm::ArrayRef<Digit> choices) {
  assert(int(choices.size()) == sizeOf(selector));
  if (selector.isConstant())
    return choices[0];
  Interval nodeRange = nodeOf(selector).range;
  int lowest = rangeOf(selector).lo;
  llvm::SmallVector<Digit, 17> operands{{selector.node, 1, 0}};
  for (int value = nodeRange.lo; value <= nodeRange.hi; ++value)
    operands.push_back(choices[selector.scale * value + selector.offset - lowest]);
  llvm::ArrayRef<Digit> entries = llvm::ArrayRef(operands).drop_front();
  Interval range = rangeOf(entries[0]);
  for (Digit entry : entries)
    range = range.hull(rangeOf(entry));

  // Entries that differ only by constants need a clear table at most.
  Digit common{entries[0].node, entries[0].scale, 0};
  if (llvm::all_of(entries, [&](Digit entry) { return entry - entry.offset == common; }))
    return sum(
        {common, map(operands[0], [&](int at) { return entries[at - nodeRange.lo].offset; })},
        range);

  if (!canPack)
    throw Unfit("it reads an encrypted table, which needs packing");
  if (nodeRange.size() > zone.selectorSize())
    throw Unfit("an index digit has more values than a selector");
  return add(Kind::Pick, range, operands);
}

bool CircuitBuilder::splitsFreely(Digit digit) const {
  if (digit.isConstant() || nodeOf(digit).range.size() == 2)
    return true;
  return zone.multiValue && is(digit, Kind::Lookup) &&
         circuit.nodes[nodeOf(digit).selector()].range.size() <= zone.selectorSize();
}

} // namespace lutc
