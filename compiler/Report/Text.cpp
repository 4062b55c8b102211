#include "compiler/Keys/Quantities.h"
#include "compiler/Report/Report.h"
#include "compiler/Report/Wording.h"

#include <llvm/Support/Format.h>

namespace lutc {
namespace {

using llvm::formatv;

constexpr size_t expressionsShown = 10, functionsShown = 10, alternativesShown = 6,
                 ruledOutShown = 3;

void printParameters(llvm::raw_ostream &out, const Report &report) {
  out << "\nParameters (d_g counts the dropped low digit)\n";
  for (const ParameterRow &row : parameterRows(report))
    out << "  " << row.name << ": " << row.values << "\n";
}

constexpr llvm::StringLiteral costHeading = "  share       time  rotations  ";

std::string columnsOf(const Spending &cost) {
  return formatv("  {0,4:f0}%  {1,9}  {2,9}  ", 100 * cost.timeShare, formatSeconds(cost.seconds),
                 cost.rotations);
}

/// Counts the items that come after the first `shown`.
void printRest(llvm::raw_ostream &out, const auto &items, size_t shown) {
  if (items.size() <= shown)
    return;
  Spending rest;
  for (const auto &item : llvm::drop_begin(items, shown))
    rest += item.cost;
  out << columnsOf(rest)
      << formatv("and {0} more; --format json lists them\n", items.size() - shown);
}

void printExpressions(llvm::raw_ostream &out, const Report &report) {
  if (report.expressions.empty())
    return;
  out << "\nExpressions, dearest first\n" << costHeading << "expression\n";
  for (const ExpressionReport &expression :
       llvm::ArrayRef(report.expressions).take_front(expressionsShown)) {
    const PlaceChoice &choice = expression.choice;
    out << columnsOf(expression.cost) << expression.text << "\n";
    out.indent(costHeading.size() + 2) << placeOf(report, expression);
    if (choice.rules.any())
      out << ": " << listOf(choice.rules);
    out << "\n";
    if (choice.runnerUp)
      out.indent(costHeading.size() + 2) << "runner-up: " << runnerUpOf(choice) << "\n";
  }
  printRest(out, report.expressions, expressionsShown);
}

void printFunctions(llvm::raw_ostream &out, llvm::ArrayRef<FunctionReport> functions) {
  if (functions.size() < 2)
    return;
  out << "\nFunctions, each without those that it calls\n" << costHeading << "function\n";
  for (const FunctionReport &function : functions.take_front(functionsShown))
    out << columnsOf(function.cost)
        << formatv("{0} ({1})\n", function.name, baseNameOf(function.file));
  printRest(out, functions, functionsShown);
}

void printZones(llvm::raw_ostream &out, llvm::ArrayRef<ZoneReport> zones) {
  if (zones.size() < 2)
    return;
  out << "\nZones\n" << costHeading << "zone\n";
  for (auto [i, zone] : llvm::enumerate(zones))
    out << columnsOf(zone.cost) << formatv("{0}: {1}\n", i, widthsOf(zone));
}

void printLines(llvm::raw_ostream &out, llvm::ArrayRef<LineReport> lines) {
  if (lines.empty())
    return;
  size_t width = 4;
  for (const LineReport &line : lines)
    width = std::max(width, placeOf(line).size());
  out << "\nSource lines\n  " << llvm::left_justify("line", width)
      << "  rotations   time      margin  techniques\n";
  for (const LineReport &line : lines)
    out << "  " << llvm::left_justify(placeOf(line), width)
        << formatv("  {0,9}  {1,4:f0}%  {2,10}  {3}\n", line.cost.rotations,
                   100 * line.cost.timeShare,
                   line.cost.rotations ? formatv("{0:f1} sigma", line.marginDeviations).str() : "",
                   listOf(line.techniques));
}

void printAlternatives(llvm::raw_ostream &out, llvm::ArrayRef<Alternative> alternatives) {
  out << formatv("\nAlternatives ({0} tried in all; --format json lists them)\n",
                 alternatives.size());
  size_t priced = 0, ruledOut = 0;
  for (const Alternative &other : alternatives.drop_front()) {
    if (other.ruledOut.empty() && priced++ < alternativesShown)
      out << formatv("  {0,9}, {1} rotations, key {2}: {3}\n", formatSeconds(other.seconds),
                     other.rotations, formatBytes(other.keyBytes), other.description);
    if (!other.ruledOut.empty() && ruledOut++ < ruledOutShown)
      out << formatv("  ruled out: {0}: {1}\n", other.description, other.ruledOut);
  }
}

} // namespace

std::string formatText(const Report &report) {
  std::string text;
  llvm::raw_string_ostream out(text);
  const PlanOptions &options = report.options;
  out << formatv("Plan for '{0}', one row{1}, {2}{3}{4}\n", report.entry,
                 options.rows > 1 ? " of " + std::to_string(options.rows) : "",
                 describeWorkers(options), options.composable ? ", composable" : "",
                 options.deterministic ? ", deterministic" : "")
      << "  chosen: " << report.alternatives[0].description << "\n"
      << "  predicted time: " << formatSeconds(report.seconds) << "\n"
      << "  time to load the key: " << formatSeconds(report.loadSeconds) << "\n"
      << formatv("  blind rotations: {0}, at depth {1}; refreshes among them: {2}\n",
                 report.rotations, report.depth, report.refreshes)
      << "  techniques: " << listOf(report.techniques) << "\n"
      << formatv("  failure: {0} (budget {1}){2}\n", formatChance(report.log2Failure),
                 formatChance(options.log2Failure),
                 report.hasWeakBudget()
                     ? "  ! above 2^-128: a wrong result that others see can leak the key"
                     : "")
      << "  security: at least 128 bits\n"
      << "  evaluation key: " << formatBytes(report.evalKeyBytes) << "\n"
      << "  memory: " << formatBytes(report.memoryBytes) << "\n"
      << formatv("  ciphertexts: {0} in, {1} out\n", formatBytes(report.inputBytes),
                 formatBytes(report.resultBytes));
  if (report.stateBytes > 0)
    out << formatv("  lasting state: {0}, and {1} to unpack\n", formatBytes(report.stateBytes),
                   formatSeconds(report.unpackSeconds));
  if (report.switchKeyBytes > 0)
    out << "  switching key: " << formatBytes(report.switchKeyBytes) << "\n";
  for (const CkksReport &ckks : report.ckks)
    out << "  CKKS: " << promiseOf(ckks) << "\n";
  printParameters(out, report);
  printExpressions(out, report);
  printLines(out, report.lines);
  printFunctions(out, report.functions);
  printZones(out, report.zones);
  printAlternatives(out, report.alternatives);
  return text;
}

std::string formatTechniquesText() {
  std::string text;
  for (const TechniqueInfo &info : allTechniques())
    text += formatv("{0} ({1})\n  {2}\n  source: {3}\n  example: {4}\n", info.name, info.kind,
                    info.summary, info.source, info.example);
  return text;
}

} // namespace lutc
