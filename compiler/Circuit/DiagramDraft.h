// Builds reduced decision diagrams, whatever their bits and leaves stand for.
#pragma once

#include "dialect/Digit/Digit.h"

#include <map>

namespace lutc {

/// The caller numbers the bits, so that a node's is later than those below it. A leaf is any value
/// that can be ordered.
template <class Leaf>
class DiagramDraft {
public:
  /// Only what the root depends on, in an order that keeps few nodes alive at once.
  struct Finished {
    /// The caller's number for each bit that is tested, ascending.
    std::vector<int> bits;
    std::vector<Leaf> leaves;
    std::vector<int32_t> nodes;
  };

  Branch leaf(const Leaf &value) {
    auto [place, isNew] = leafNumbers.try_emplace(value, leaves.size());
    if (isNew)
      leaves.push_back(value);
    return ~place->second;
  }

  Branch test(int bit, Branch low, Branch high) {
    if (low == high)
      return low;
    auto [place, isNew] = nodeNumbers.try_emplace({bit, low, high}, nodes.size());
    if (isNew)
      nodes.push_back({bit, low, high});
    return place->second;
  }

  /// Tests the bits of an index from `from` up to `to`, given that the later ones lead to
  /// `position`, and leaves out the positions that it cannot reach. Nothing if that is all of them.
  std::optional<Branch> tree(const digit::BitIndex &index, size_t from, size_t to, int position,
                             llvm::function_ref<std::optional<Leaf>(int position)> leafAt) {
    if (from == to) {
      std::optional<Leaf> value = leafAt(position);
      return value ? std::optional(leaf(*value)) : std::nullopt;
    }
    int weight = index.weights[to - 1];
    auto branch = [&](int next) {
      return index.mayReach(next, std::abs(weight)) ? tree(index, from, to - 1, next, leafAt)
                                                    : std::nullopt;
    };
    std::optional<Branch> low = branch(position), high = branch(position + weight);
    return low && high ? test(int(to) - 1, *low, *high) : low ? low : high;
  }

  size_t size() const { return nodes.size(); }

  Finished finish(Branch root) const {
    Finished finished;
    copy(root, finished);
    llvm::sort(finished.bits);
    finished.bits.erase(llvm::unique(finished.bits), finished.bits.end());
    for (size_t i = 0; i < finished.nodes.size(); i += 3)
      finished.nodes[i] =
          llvm::lower_bound(finished.bits, finished.nodes[i]) - finished.bits.begin();
    return finished;
  }

private:
  /// Depth first, without recursion, since a path may have thousands of nodes.
  void copy(Branch root, Finished &to) const {
    llvm::DenseMap<Branch, Branch> renamed;
    for (llvm::SmallVector<Branch> stack{root}; !stack.empty();) {
      Branch at = stack.back();
      if (isLeaf(at)) {
        to.leaves.push_back(leaves[~at]);
        renamed[stack.pop_back_val()] = ~Branch(to.leaves.size() - 1);
      } else if (!renamed.contains(nodes[at].low)) {
        stack.push_back(nodes[at].low);
      } else if (!renamed.contains(nodes[at].high)) {
        stack.push_back(nodes[at].high);
      } else {
        to.bits.push_back(nodes[at].bit);
        to.nodes.insert(to.nodes.end(),
                        {nodes[at].bit, renamed.at(nodes[at].low), renamed.at(nodes[at].high)});
        renamed[stack.pop_back_val()] = Branch(to.nodes.size() / 3 - 1);
      }
    }
  }

  std::vector<Leaf> leaves;
  std::vector<DiagramView::Node> nodes;
  std::map<Leaf, Branch> leafNumbers;
  llvm::DenseMap<std::tuple<int, Branch, Branch>, Branch> nodeNumbers;
};

} // namespace lutc
