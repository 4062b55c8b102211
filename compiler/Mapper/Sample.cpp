// From the last class to the first, a few neighbours of each are taken with what leads up to them.
// So every operation is priced among its real operands and users, with all that fuses or is shared.
#include "compiler/Mapper/Sample.h"

#include "compiler/Rules/Operations.h"

#include <queue>

namespace lutc {
namespace {

using mlir::Value;

/// In the units of `Site::size`: the largest program that is its own sample, and what is taken for
/// the first class. Each later one gets less.
constexpr size_t largestWhole = 6000, firstAllowance = 2400, leastAllowance = 100;
constexpr size_t mostNeighbours = 16, fewestTerms = 24, mostUsersFollowed = 8;

template <class Sites>
size_t depthOf(const EntryPoint &entry, const Sites &sites) {
  std::vector<unsigned> depths(entry.sites.size());
  unsigned deepest = 1;
  for (const Site &site : sites) {
    unsigned &depth = depths[&site - entry.sites.data()];
    for (Value operand : site.op->getOperands())
      if (const Site *source = entry.siteOf(operand))
        depth = std::max(depth, depths[source - entry.sites.data()]);
    deepest = std::max(deepest, depth += site.op->getNumOperands() > 0);
  }
  return deepest;
}

} // namespace

class Sample::Picker {
public:
  Picker(const Program &program, size_t scale)
      : program(program), scale(scale), instances(program.classes.size()),
        taken(program.classes.size()) {
    for (const EntryPoint &entry : program.entries)
      for (const Site &site : entry.sites)
        instances[site.classId].push_back({&entry, &site});
  }

  Sample run() {
    size_t allowance = scale * firstAllowance;
    for (const EntryPoint &entry : llvm::reverse(program.entries))
      for (const Site &site : llvm::reverse(entry.sites))
        if (taken[site.classId] == 0)
          allowance =
              std::max(allowance - std::min(allowance, takeClass(site.classId, allowance) / 2),
                       scale * leastAllowance);

    Sample sample;
    sample.isWhole = false;
    for (const EntryPoint &entry : program.entries) {
      std::vector<Member> &members = sample.members.emplace_back();
      for (const Site &site : entry.sites)
        if (auto found = kept.find(site.op); found != kept.end())
          members.push_back(describe(entry, site, found->second, sample));
      auto sites =
          llvm::map_range(members, [](const Member &each) -> const Site & { return *each.site; });
      sample.turns = std::max(sample.turns,
                              double(depthOf(entry, entry.sites)) / double(depthOf(entry, sites)));
    }
    return sample;
  }

private:
  struct Instance {
    const EntryPoint *entry;
    const Site *site;
  };

  /// Returns the size of what it took.
  size_t takeClass(int id, size_t allowance) {
    llvm::ArrayRef<Instance> all = instances[id];
    size_t each = std::min(all[0].site->size(fewestTerms), allowance);
    size_t count =
        std::clamp<size_t>(allowance / (4 * each), 1, std::min(all.size(), scale * mostNeighbours));
    const EntryPoint &entry = *all[all.size() / 2].entry;
    // The latest first, so that a wide state is taken one round at a time.
    std::priority_queue<const Site *> waiting;
    size_t spent = 0;
    auto take = [&](const Site &site) {
      if (kept.contains(site.op))
        return;
      size_t terms = site.op->getNumOperands();
      if (llvm::isa<lut::SumOp>(site.op))
        terms =
            std::min(terms, std::max(fewestTerms, terms * allowance / (4 * count * site.size())));
      kept[site.op] = unsigned(terms);
      ++taken[site.classId];
      spent += site.size(terms);
      for (Value operand : site.op->getOperands().take_front(terms))
        if (const Site *source = entry.siteOf(operand))
          waiting.push(source);
    };
    for (Instance instance : all.slice((all.size() - count + 1) / 2, count))
      if (instance.entry == &entry)
        for (const Site *site : withUsers(entry, *instance.site))
          take(*site);
    while (!waiting.empty()) {
      const Site &site = *waiting.top();
      waiting.pop();
      // Work that is left pending is part of its user's price.
      if (spent < allowance || llvm::isa<lut::InputOp>(site.op) ||
          (site.op->hasOneUse() && (leavesWorkPending(site.op) || kindOfFactors(site.op)) &&
           spent < 4 * scale * firstAllowance))
        take(site);
    }
    return spent;
  }

  /// What a value costs depends on how it is used, so the sample ends a few users later.
  static llvm::SmallVector<const Site *> withUsers(const EntryPoint &entry, const Site &first) {
    llvm::SmallVector<const Site *> sites{&first};
    while (sites.size() <= mostUsersFollowed) {
      mlir::Operation *last = sites.back()->op, *user = *last->user_begin();
      bool isSettled = sites.size() > 1 && !leavesWorkPending(last) &&
                       !llvm::isa<lut::XorOp, lut::ShrOp, lut::AndOp, lut::OrOp>(last);
      if (isSettled || user->getNumResults() == 0 || user->getNumOperands() > fewestTerms ||
          !entry.siteOf(user->getResult(0)))
        break;
      sites.push_back(entry.siteOf(user->getResult(0)));
    }
    return sites;
  }

  bool isSampled(mlir::OpOperand &use) const {
    return use.getOperandNumber() < kept.lookup(use.getOwner());
  }

  Member describe(const EntryPoint &entry, const Site &site, unsigned operands, Sample &sample) {
    for (Value operand : site.op->getOperands().take_front(operands)) {
      if (operand.hasOneUse() || !entry.siteOf(operand) ||
          sample.shares.contains({operand, site.classId}))
        continue;
      float all = 0, sampled = 0;
      for (mlir::OpOperand &use : operand.getUses())
        if (auto user = entry.positions.find(use.getOwner());
            user != entry.positions.end() && entry.sites[user->second].classId == site.classId) {
          ++all;
          sampled += float(isSampled(use));
        }
      sample.shares[{operand, site.classId}] = sampled / all;
    }
    bool isUsed = llvm::any_of(site.value().getUses(), [&](mlir::OpOperand &use) {
      return isSampled(use) || use.getOwner()->getNumResults() == 0;
    });
    return {&site, float(program.classes[site.classId].count) / float(taken[site.classId]),
            operands, !isUsed};
  }

  const Program &program;
  const size_t scale;
  std::vector<std::vector<Instance>> instances;
  /// By class.
  std::vector<size_t> taken;
  /// The operations that are taken, and how many of their operands.
  llvm::DenseMap<mlir::Operation *, unsigned> kept;
};

Sample Sample::wholeOf(const Program &program) {
  Sample sample;
  for (const EntryPoint &entry : program.entries) {
    std::vector<Member> &members = sample.members.emplace_back();
    for (const Site &site : entry.sites)
      members.push_back({&site});
  }
  return sample;
}

Sample Sample::of(const Program &program, size_t scale) {
  if (program.size <= largestWhole)
    return wholeOf(program);
  Sample sample = Picker(program, scale).run();
  size_t size = 0;
  for (const std::vector<Member> &members : sample.members)
    for (const Member &member : members)
      size += member.site->size(member.operands);
  // A sample that saves little is not worth its errors.
  return 2 * size > program.size ? wholeOf(program) : sample;
}

} // namespace lutc
