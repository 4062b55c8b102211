#include "compiler/Mapper/Prices.h"

namespace lutc {
namespace {

/// The price of what cannot be done. It is finite, so that less of it is still better.
constexpr double impossible = 1e9;

/// With the values that pass between the cells of these classes, and no form yet.
CoverProblem problemOf(const Program &program, const llvm::BitVector &classes) {
  CoverProblem problem{.prices = std::vector<std::vector<double>>(program.cellCount)};
  for (unsigned id : classes.set_bits()) {
    const OperationClass &own = program.classes[id];
    CoverProblem::Value value{.producer = own.cell, .size = own.bits};
    for (int user : own.users)
      if (int cell = program.classes[user].cell;
          classes[user] && cell != own.cell && !llvm::is_contained(value.users, cell))
        value.users.push_back(cell);
    if (!value.users.empty())
      problem.values.push_back(std::move(value));
  }
  return problem;
}

/// Adds a form in which each cell has its least price in these trials. Returns a lookup's.
double addForm(CoverProblem &problem, const Program &program,
               llvm::ArrayRef<const Trial *> trials) {
  for (std::vector<double> &prices : problem.prices)
    prices.push_back(impossible);
  double lookup = impossible;
  for (const Trial *trial : trials) {
    if (trial->figures.prices.empty())
      continue;
    std::vector<double> byCell(program.cellCount);
    for (auto [own, price] : llvm::zip(program.classes, trial->figures.prices))
      byCell[own.cell] += price;
    for (auto [prices, price] : llvm::zip(problem.prices, byCell))
      prices.back() = std::min(prices.back(), price);
    if (trial->figures.lookupSeconds > 0)
      lookup = std::min(lookup, trial->figures.lookupSeconds);
  }
  return lookup;
}

double crossingPerBit(const Zone &from, const Zone &to, double lookupSeconds) {
  return lookupSeconds / std::min({from.digitBits, from.selectorBits, to.digitBits});
}

bool canCross(const KeyParameters &keys, int from, int to) {
  return llvm::any_of(keys.rotations, [&](const RotationParameters &rotation) {
    return rotation.to == to && llvm::any_of(keys.keySwitches, [&](const KeySwitchParameters &key) {
             return key.from == from && key.to == rotation.from;
           });
  });
}

} // namespace

CoverProblem coverOfZones(const Program &program, const PartSearch &search) {
  CoverProblem problem = problemOf(program, search.classes);
  llvm::SmallVector<double> lookups;
  for (const auto &[zone, probes] : search.priced)
    lookups.push_back(addForm(problem, program, probes));
  for (const Zone &from : llvm::make_first_range(search.priced)) {
    std::vector<double> &row = problem.conversions.emplace_back();
    for (auto [to, lookup] : llvm::zip(llvm::make_first_range(search.priced), lookups))
      row.push_back(crossingPerBit(from, to, lookup));
  }
  return problem;
}

CoverProblem coverOfRings(const Program &program, llvm::ArrayRef<PartSearch *> hosts,
                          const KeyParameters *keys) {
  CoverProblem problem = problemOf(program, llvm::BitVector(program.classes.size(), true));
  llvm::SmallVector<double> lookups;
  for (const PartSearch *host : hosts) {
    lookups.push_back(addForm(problem, program, host->ranking()));
    for (auto [id, own] : llvm::enumerate(program.classes))
      if (!host->classes[id])
        problem.prices[own.cell].back() = impossible;
  }
  for (const PartSearch *source : hosts) {
    const Zone &from = source->best().candidate.zone;
    std::vector<double> &row = problem.conversions.emplace_back();
    for (auto [host, lookup] : llvm::zip(hosts, lookups)) {
      const Zone &to = host->best().candidate.zone;
      row.push_back(!keys || canCross(*keys, from.secret, to.secret)
                        ? crossingPerBit(from, to, lookup)
                        : impossible);
    }
  }
  return problem;
}

} // namespace lutc
