#include "compiler/Report/Breakdown.h"

#include "compiler/Report/Quoter.h"
#include "dialect/Digit/Digit.h"

#include <llvm/ADT/MapVector.h>

#include <numeric>

namespace lutc {
namespace {

/// What the operations of one expression add up to.
struct Account {
  TechniqueCounts techniques;
  ZoneWork work;
  Spending cost;
  double marginDeviations = std::numeric_limits<double>::infinity();
};

using Accounts = llvm::MapVector<mlir::Location, Account>;

/// Adds the techniques that one digit operation uses, apart from those of its rotation key.
void countTechniques(mlir::Operation *op, const KeyParameters &keys, llvm::ArrayRef<ZoneKeys> zones,
                     TechniqueCounts &counts) {
  const ZoneKeys &zone = zones[digit::zoneOf(op)];
  auto count = [&](std::optional<llvm::StringRef> name) {
    if (auto technique = techniqueNamed(name.value_or("")))
      ++counts[*technique];
  };
  if (auto lookup = llvm::dyn_cast<digit::LookupOp>(op)) {
    count(stringifyEnum(lookup.getMethod()));
    if (std::optional<digit::Fold> fold = lookup.getFold())
      ++counts[fold == digit::Fold::Chain ? Technique::FullDomainChain : Technique::EvalFunc];
    count(lookup.getStepOf());
  } else if (auto pick = llvm::dyn_cast<digit::PickOp>(op)) {
    count(pick.getStepOf());
    count(pick.getMethod());
    ++counts[techniqueOf(keys.packings[zone.packing].kind)];
  } else if (llvm::isa<digit::BitsOp>(op)) {
    counts[techniqueOf(keys.ggsws[zone.bits].kind)] += op->getNumResults();
  } else if (llvm::isa<digit::ReadOp, digit::ReadInputOp>(op)) {
    ++counts[Technique::VerticalPacking];
  } else if (llvm::isa<digit::ChooseOp>(op)) {
    ++counts[Technique::CmuxDiagram];
  } else if (llvm::isa<digit::CrossOp>(op)) {
    ++counts[Technique::Direct];
  } else if (auto lift = llvm::dyn_cast<digit::LiftOp>(op)) {
    ++counts[Technique::Direct];
    count(lift.getStepOf());
  } else if (auto window = llvm::dyn_cast<digit::WindowOp>(op)) {
    count(window.getStepOf());
  } else if (llvm::isa<digit::ProductOp>(op)) {
    ++counts[Technique::TensorProduct];
  } else if (auto sum = llvm::dyn_cast<digit::SumOp>(op); sum && sum.getSpread()) {
    counts[Technique::MultiValueExtract] += sum.getSpread()->size();
  }
}

void countDigits(Accounts &accounts, Report &report, mlir::func::FuncOp digits) {
  const KeyParameters &keys = report.interface.keys;
  for (mlir::Operation &op : digits.front().without_terminator()) {
    Account &account = accounts[op.getLoc()];
    countTechniques(&op, keys, report.zoneKeys, report.techniques);
    if (!llvm::isa<digit::SumOp>(op))
      countTechniques(&op, keys, report.zoneKeys, account.techniques);
    if (auto lookup = llvm::dyn_cast<digit::LookupOp>(op))
      report.refreshes += lookup.getStepOf() == "refresh";
  }
}

void countCosts(Accounts &accounts, const EntryAnalysis &analysis, const WorkCounter &counter,
                double seconds) {
  for (RotationAnalysis rotation : analysis.rotations) {
    Account &account = accounts[rotation.op.getLoc()];
    ++account.cost.rotations;
    account.marginDeviations =
        std::min(account.marginDeviations, rotation.margin / std::sqrt(rotation.total.value));
  }
  for (mlir::Operation &op : mlir::func::FuncOp(analysis.function).front())
    if (llvm::isa<tfhe::KeySwitchOp, tfhe::PackOp, tfhe::RotateOp, tfhe::InputGgswOp, tfhe::GgswOp,
                  tfhe::DiagramOp, tfhe::ProductOp>(op))
      counter.add(accounts[op.getLoc()].work, &op);

  double total = 0;
  for (Account &account : llvm::make_second_range(accounts))
    if (!account.work.empty()) {
      std::vector<double> byZone = counter.secondsOf(account.work, 1, 1);
      total += account.cost.seconds = std::reduce(byZone.begin(), byZone.end());
    }
  for (Account &account : llvm::make_second_range(accounts)) {
    account.cost.timeShare = total > 0 ? account.cost.seconds / total : 0;
    account.cost.seconds = account.cost.timeShare * seconds;
  }
}

/// Ties keep their order.
void sortByCost(auto &items) {
  llvm::stable_sort(
      items, [](const auto &a, const auto &b) { return a.cost.timeShare > b.cost.timeShare; });
}

std::vector<ExpressionReport> expressionsOf(const Accounts &accounts, const Plan &plan,
                                            llvm::ArrayRef<SourceText> sources) {
  std::map<llvm::StringRef, Quoter> quoters;
  for (const SourceText &source : sources)
    quoters.try_emplace(source.name, source.text);
  std::vector<ExpressionReport> expressions;
  for (const auto &[location, account] : accounts) {
    PlaceChoice choice = plan.choices.lookup(location);
    if (account.work.empty() && choice.rules.none())
      continue;
    lut::SourceRange range = lut::sourceRangeOf(location);
    ExpressionReport &expression =
        expressions.emplace_back(ExpressionReport{.file = range.file.str(),
                                                  .function = range.function.str(),
                                                  .line = range.line,
                                                  .column = range.column,
                                                  .choice = choice,
                                                  .techniques = account.techniques,
                                                  .cost = account.cost});
    if (auto quoter = quoters.find(range.file); quoter != quoters.end()) {
      expression.text = quoter->second.textOf(range);
      expression.column = quoter->second.columnOf(range);
    }
  }
  llvm::stable_sort(expressions, [](const ExpressionReport &a, const ExpressionReport &b) {
    return std::tie(a.file, a.line, a.column) < std::tie(b.file, b.line, b.column);
  });
  sortByCost(expressions);
  return expressions;
}

std::vector<LineReport> linesOf(const Accounts &accounts) {
  std::map<LineKey, LineReport> lines;
  for (const auto &[location, account] : accounts)
    if (!account.work.empty())
      lines.try_emplace(lineOf(location));
  for (const auto &[location, account] : accounts) {
    auto found = lines.find(lineOf(location));
    if (found == lines.end())
      continue;
    LineReport &line = found->second;
    std::tie(line.file, line.line) = found->first;
    if (account.cost.rotations > 0)
      line.marginDeviations = line.cost.rotations > 0
                                  ? std::min(line.marginDeviations, account.marginDeviations)
                                  : account.marginDeviations;
    line.cost += account.cost;
    for (auto [total, count] : llvm::zip(line.techniques.counts, account.techniques.counts))
      total += count;
  }
  auto values = llvm::make_second_range(lines);
  return {values.begin(), values.end()};
}

std::vector<FunctionReport> functionsOf(llvm::ArrayRef<ExpressionReport> expressions) {
  std::vector<FunctionReport> functions;
  std::map<llvm::StringRef, size_t> positions;
  for (const ExpressionReport &expression : expressions) {
    auto [position, isNew] = positions.try_emplace(expression.function, functions.size());
    if (isNew)
      functions.push_back({expression.function, expression.file});
    functions[position->second].cost += expression.cost;
  }
  sortByCost(functions);
  return functions;
}

} // namespace

LineKey lineOf(mlir::Location location) {
  lut::SourceRange range = lut::sourceRangeOf(location);
  return {range.file.str(), range.line};
}

void addBreakdown(Report &report, const Plan &plan, const EntryAnalysis &analysis,
                  const WorkCounter &counter, llvm::ArrayRef<SourceText> sources) {
  Accounts accounts;
  countDigits(accounts, report, (*plan.digits).lookupSymbol<mlir::func::FuncOp>(report.entry));
  countCosts(accounts, analysis, counter, report.seconds);
  report.expressions = expressionsOf(accounts, plan, sources);
  report.lines = linesOf(accounts);
  report.functions = functionsOf(report.expressions);
}

} // namespace lutc
