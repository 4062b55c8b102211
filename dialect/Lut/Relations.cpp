#include "dialect/Lut/Relations.h"

#include "dialect/Lut/Ranges.h"

using namespace mlir;

namespace lutc::lut {

/// These bound the work for one sum. Past them a true bound is missed, but no false one is given.
constexpr unsigned deepestValue = 12, mostTries = 48, latestAssumptions = 8;
/// A longer sum in the IR is an atom, so that a few such forms together are still short enough.
constexpr size_t longestOpenSum = LinearForm::mostTerms / 4;

void LinearForm::add(const LinearForm &other, const BigInt &weight) {
  offset += weight * other.offset;
  for (const Term &term : other.terms) {
    auto *place = std::ranges::lower_bound(terms, term.atom, {}, &Term::atom);
    if (place == terms.end() || place->atom != term.atom)
      place = terms.insert(place, {term.atom, 0, term.range, term.value});
    place->weight += weight * term.weight;
    if (place->weight == 0)
      terms.erase(place);
  }
}

Range LinearForm::range() const {
  Range total{offset, offset};
  for (const Term &term : terms)
    total = addRange(total, scaleRange(term.range, term.weight));
  return total;
}

void Relations::truncate(size_t count) {
  for (; indexed > count; --indexed)
    for (const LinearForm::Term &term : assumed[indexed - 1].form.terms)
      mentions[term.atom].pop_back();
  assumed.resize(count);
}

size_t Relations::atomOf(Operation *op, unsigned depth) {
  if (depth >= deepestValue || op->getNumOperands() > LinearForm::mostTerms || isa<NarrowOp>(op))
    return atomCount++;
  std::vector<std::vector<BigInt>> operands;
  for (Value operand : op->getOperands()) {
    LinearForm form = formOf(operand, depth + 1);
    std::vector<BigInt> &numbers = operands.emplace_back(1, form.terms.size());
    numbers.push_back(form.offset);
    for (const LinearForm::Term &term : form.terms)
      numbers.insert(numbers.end(), {term.atom, term.weight});
  }
  if (op->hasTrait<OpTrait::IsCommutative>())
    llvm::sort(operands);
  Recipe recipe(op->getName().getAsOpaquePointer(),
                op->getPropertiesAsAttribute().getAsOpaquePointer(), {});
  for (const std::vector<BigInt> &numbers : operands)
    llvm::append_range(std::get<2>(recipe), numbers);
  return atoms.try_emplace(std::move(recipe), atomCount++).first->second;
}

LinearForm Relations::formOf(Value value, unsigned depth) {
  const Range &range = rangeOf(value);
  if (range.isSingle())
    return {{}, range.lo};
  if (auto known = forms.find(value); known != forms.end())
    return known->second;
  Operation *op = value.getDefiningOp();
  std::optional<LinearForm> form;
  if (trustsNarrows && isa<NarrowOp>(op) && depth < 2 * deepestValue) {
    form = formOf(op->getOperand(0), depth + 1);
    if (form->terms.size() == 1 && form->terms[0].weight == 1 && form->offset == 0)
      form->terms[0].range = range;
  } else if (auto sum = dyn_cast<SumOp>(op);
             sum && depth < deepestValue && sum.getNumOperands() <= longestOpenSum) {
    form = {{}, sum.getConstantValue()};
    for (auto [index, term] : llvm::enumerate(sum.getTerms()))
      form->add(formOf(term, depth + 1), sum.getWeight(index));
  }
  if (!form || form->terms.size() > longestOpenSum)
    form = {{{atomOf(op, depth), 1, range, value}}, 0};
  return forms[value] = std::move(*form);
}

LinearForm Relations::differenceOf(Value left, Value right) {
  LinearForm form = formOf(left);
  form.add(formOf(right), -1);
  return form;
}

/// `steps` is how many relations may be chained: `a - c` takes two, where `a >= b` and `b >= c`.
std::optional<Relations::Bound> Relations::search(const LinearForm &form, unsigned steps) {
  std::optional<Bound> best;
  auto offer = [&](const Range &range, bool isAssumed) {
    if (!best)
      best = {range, isAssumed};
    else if (auto common = intersect(best->range, range); common && *common != best->range)
      best = {*common, isAssumed || best->isAssumed};
  };
  // Takes from the form as much of `known` as removes the term, and bounds what is left.
  auto eliminate = [&](const LinearForm::Term &term, const LinearForm &known, const Range &range,
                       bool isAssumed) {
    const auto *same = std::ranges::find(known.terms, term.atom, &LinearForm::Term::atom);
    if (same == known.terms.end() || (known.terms.size() < 2 && !isAssumed) || triesLeft == 0)
      return;
    --triesLeft;
    BigInt common = gcd(term.weight, same->weight) * sgn(same->weight);
    BigInt scale = same->weight / common, times = term.weight / common;
    LinearForm rest;
    rest.add(form, scale);
    rest.add(known, -times);
    auto offerWith = [&](const Range &restRange, bool restIsAssumed) {
      Range scaled = addRange(scaleRange(range, times), restRange);
      Range whole{-floorDiv(-scaled.lo, scale), floorDiv(scaled.hi, scale)};
      if (whole.lo <= whole.hi)
        offer(whole, isAssumed || restIsAssumed);
    };
    hasMatched |= rest.terms.empty();
    if (rest.terms.size() < form.terms.size())
      offerWith(rest.range(), false);
    if (rest.terms.size() > 1 && steps > 1)
      if (std::optional<Bound> inner = search(rest, steps - 1))
        offerWith(inner->range, inner->isAssumed);
  };

  for (const LinearForm::Term &term : llvm::reverse(form.terms)) {
    Operation *op = term.value && form.terms.size() > 1 ? term.value.getDefiningOp() : nullptr;
    for (int side = 0; side < 2 && isa_and_present<MinOp, MaxOp>(op); ++side) {
      Value own = op->getOperand(side), other = op->getOperand(1 - side);
      Range gap = addRange(rangeOf(other), scaleRange(rangeOf(own), -1));
      eliminate(term, differenceOf(term.value, own),
                isa<MaxOp>(op) ? Range{0, std::max(gap.hi, BigInt(0))}
                               : Range{std::min(gap.lo, BigInt(0)), 0},
                false);
    }
    if (auto found = mentions.find(term.atom); found != mentions.end())
      for (size_t place : llvm::reverse(ArrayRef(found->second).take_back(latestAssumptions)))
        eliminate(term, assumed[place].form, assumed[place].difference.range, true);
  }
  return best;
}

std::optional<Relations::Bound> Relations::bound(const LinearForm &form, bool chains) {
  if (form.terms.empty() || form.terms.size() > LinearForm::mostTerms)
    return std::nullopt;
  for (; indexed < assumed.size(); ++indexed) {
    Assumed &next = assumed[indexed];
    next.form = differenceOf(next.difference.left, next.difference.right);
    for (const LinearForm::Term &term : next.form.terms)
      mentions[term.atom].push_back(indexed);
  }
  // Longer chains come later, so that they cannot use up the tries of the short ones.
  Range own = form.range();
  hasMatched = false;
  std::optional<Bound> best;
  for (unsigned steps : {1, 2, 4}) {
    triesLeft = mostTries;
    std::optional<Bound> found = search(form, steps);
    const Range &before = best ? best->range : own;
    if (auto common = found ? intersect(before, found->range) : std::nullopt;
        common && *common != before)
      best = {*common, found->isAssumed || (best && best->isAssumed)};
    if (!chains || hasMatched || triesLeft == mostTries)
      break;
  }
  return best;
}

} // namespace lutc::lut
