#include "runtime/bootstrap/CmuxDiagram.h"

#include "runtime/ring/Polynomial.h"

#include <numeric>

namespace lutc {
namespace {

/// Runs the nodes in order, and reuses each accumulator after its last use.
class Walk {
public:
  Walk(const DiagramJob &job, const GgswKey &key, DiagramScratch &scratch)
      : job(job), key(key), ring(*key.ring), scratch(scratch) {
    scratch.spare.resize(scratch.accumulators.size());
    std::iota(scratch.spare.begin(), scratch.spare.end(), 0);
    scratch.places.clear();
    scratch.uses.assign(job.diagram.size(), 0);
    for (Branch i = 0; i < job.diagram.size(); ++i)
      for (Branch next : {job.diagram[i].low, job.diagram[i].high})
        if (!isLeaf(next))
          ++scratch.uses[next];
  }

  Accumulator &run() {
    if (job.diagram.size() == 0)
      return saltedLeaf();
    ring.load(scratch.zero, turnedZero(scratch.leaf));
    for (Branch i = 0; i < job.diagram.size(); ++i)
      scratch.places.push_back(job.bits[job.diagram[i].bit].matrix ? choose(i) : follow(i));
    return scratch.accumulators[scratch.places.back()];
  }

private:
  uint32_t choose(Branch position) {
    DiagramView::Node node = job.diagram[position];
    uint32_t low = fetch(node.low), high = fetch(node.high);
    if (node.turn != 0)
      scratch.spare.push_back(high = turned(node.high, high, node.turn));
    else
      release(node.high, high);
    release(node.low, low);
    // This is `low` itself after its last use, which saves a copy.
    uint32_t out = take();
    std::vector<Accumulator> &all = scratch.accumulators;
    ring.choose(all[out], {job.bits[node.bit].matrix, key.gadget()}, all[low], all[high],
                {scratch.zero, saltFactor(job.serial, position)}, scratch.ring,
                upcomingAfter(position));
    return out;
  }

  /// The nodes of a run on one bit each fetch their share of the next bit's matrix.
  std::span<const std::byte> upcomingAfter(Branch position) {
    auto matrixAt = [&](Branch at) { return job.bits[job.diagram[at].bit].matrix; };
    if (position >= runEnd) {
      runStart = runEnd = position;
      while (runEnd < job.diagram.size() &&
             (!matrixAt(runEnd) || matrixAt(runEnd) == matrixAt(position)))
        ++runEnd;
    }
    if (runEnd == job.diagram.size())
      return {};
    size_t share = ring.matrixBytes(key.gadget()) / (runEnd - runStart);
    return {matrixAt(runEnd) + (position - runStart) * share, share};
  }

  /// By a bit that is known in the clear.
  uint32_t follow(Branch position) {
    DiagramView::Node node = job.diagram[position];
    bool isSet = job.bits[node.bit].isSet;
    if (Branch other = isSet ? node.low : node.high; !isLeaf(other))
      release(other, scratch.places[other]);
    Branch next = isSet ? node.high : node.low;
    int32_t turn = isSet ? node.turn : 0;
    uint32_t place = fetch(next);
    return turn == 0 && (isLeaf(next) || scratch.uses[next] == 1) ? place
                                                                  : turned(next, place, turn);
  }

  /// A copy, which ends one use of the branch.
  uint32_t turned(Branch branch, uint32_t place, int32_t turn) {
    uint32_t out = take();
    ring.turn(scratch.accumulators[out], scratch.accumulators[place],
              -turn & (2 * ring.degree - 1));
    release(branch, place);
    return out;
  }

  GlweView turnedZero(GlweRef out) const {
    multiplyByMonomial(out, key.zero, ring.degree, saltTurn(job.serial, ring.degree));
    return out;
  }

  /// Turns need no salts of their own, since each gives the next new masks.
  Accumulator &saltedLeaf() {
    turnedZero(scratch.salted);
    GlweView leaf = job.leaf(0, scratch.leaf);
    Torus factor = saltFactor(job.serial, 0);
    for (size_t i = 0; i < leaf.size(); ++i)
      scratch.salted[i] = leaf[i] + factor * scratch.salted[i];
    ring.load(scratch.zero, scratch.salted);
    return scratch.zero;
  }

  uint32_t take() {
    if (scratch.spare.empty()) {
      scratch.accumulators.push_back(ring.makeAccumulator());
      return scratch.accumulators.size() - 1;
    }
    uint32_t place = scratch.spare.back();
    scratch.spare.pop_back();
    return place;
  }

  uint32_t fetch(Branch branch) {
    if (!isLeaf(branch))
      return scratch.places[branch];
    uint32_t place = take();
    ring.load(scratch.accumulators[place], job.leaf(~branch, scratch.leaf));
    return place;
  }

  void release(Branch branch, uint32_t place) {
    if (isLeaf(branch) || --scratch.uses[branch] == 0)
      scratch.spare.push_back(place);
  }

  const DiagramJob &job;
  const GgswKey &key;
  const Ring &ring;
  DiagramScratch &scratch;
  Branch runStart = 0, runEnd = 0;
};

} // namespace

DiagramScratch::DiagramScratch(const GgswKey &key)
    : ring(key.ring->makeScratch(key.gadget())), leaf(key.ring->glweWords()), salted(leaf.size()),
      zero(key.ring->makeAccumulator()) {}

void runDiagram(GlweRef out, const DiagramJob &job, const GgswKey &key, DiagramScratch &scratch) {
  const Ring &ring = *key.ring;
  Accumulator &chosen = Walk(job, key, scratch).run();
  std::span bits = job.bits.last(job.distances.size());
  for (size_t i = 0; i < bits.size(); ++i) {
    bool isLast = i + 1 == bits.size();
    ring.cmux(chosen, {bits[i].matrix, key.gadget()}, -job.distances[i] & (2 * ring.degree - 1),
              scratch.ring,
              {bits[i + !isLast].matrix, isLast ? 0 : ring.matrixBytes(key.gadget())});
  }
  ring.store(out, chosen);
}

} // namespace lutc
