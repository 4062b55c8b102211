// Each rotation's noise against its limit. The bars are variances, since those add up.
#include "compiler/Keys/Quantities.h"
#include "compiler/Report/Html/Plot.h"
#include "compiler/Report/Html/Sections.h"
#include "compiler/Report/Wording.h"
#include "runtime/model/Noise.h"

namespace lutc::html {
namespace {

using Node = RotationGraph::Node;

constexpr size_t mostBars = 100;
constexpr double height = 200, widestBar = 0.08;

double deviationsOf(const Node *node) {
  return node->analysis.margin / std::sqrt(node->analysis.total.value);
}

bool isRiskier(const Node *a, const Node *b) { return deviationsOf(a) < deviationsOf(b); }

} // namespace

Markup noiseSection(const Report &report, const RotationGraph &graph) {
  double budget = report.options.log2Failure;
  double whole = deviationsFor(budget);
  double even = deviationsFor(budget - std::log2(report.rotations + graph.resultDigits()));
  auto shareOfLimit = [&](double deviations) { return std::pow(whole / deviations, 2); };
  auto incomingOf = [&](const Node *node) {
    return node->analysis.input.value * std::pow(whole / node->analysis.margin, 2);
  };
  auto yOf = [](double share) { return height * (1 - share); };

  auto nodes = llvm::to_vector(llvm::make_pointer_range(graph.nodes()));
  llvm::sort(nodes, [](const Node *a, const Node *b) {
    return std::pair(a->level, a) < std::pair(b->level, b);
  });
  size_t perBar = llvm::divideCeil(nodes.size(), mostBars);

  Plot plot(height);
  for (double share : {0.0, 0.25, 0.5, 0.75, 1.0})
    plot.gridLine(yOf(share), percent(share));
  for (size_t first = 0; first < nodes.size(); first += perBar) {
    llvm::ArrayRef<const Node *> bin = llvm::ArrayRef(nodes).drop_front(first).take_front(perBar);
    const Node *node = *llvm::min_element(bin, isRiskier);
    double total = shareOfLimit(deviationsOf(node));
    double incoming = incomingOf(node);
    double middle = (first + bin.size() / 2.0) / nodes.size();
    double half = std::min(0.8 * bin.size() / nodes.size(), widestBar) / 2;
    std::string hint = llvm::formatv("{0}: {1} incoming, {2} from switching; margin {3:f1}σ",
                                     placeOf(report.lines[node->line]), percent(incoming),
                                     percent(total - incoming), deviationsOf(node));
    plot.box("switching", {middle - half, yOf(0)}, {middle + half, yOf(total - incoming)}, hint);
    plot.box("incoming", {middle - half, yOf(total - incoming)}, {middle + half, yOf(total)}, hint);
  }
  plot.line("limit", {0, yOf(1)}, {1, yOf(1)});
  plot.line("even", {0, yOf(shareOfLimit(even))}, {1, yOf(shareOfLimit(even))});
  plot.countTicks(nodes.size());

  const Node *riskiest = *llvm::min_element(nodes, isRiskier);
  double mostIncoming = 0;
  for (const Node *node : nodes)
    mostIncoming = std::max(mostIncoming, incomingOf(node));
  Markup out = markup(
      "<p>Every ciphertext carries random noise, which is what keeps it secret. Sums add noise up, "
      "and a rotation resets it, but reads the wrong table entry if its selector is too noisy. "
      "Each "
      "bar is the variance of that noise, as a share of the limit at which one rotation would use "
      "up the whole failure budget. The riskiest, at {0}, reaches <strong>{1}</strong>, and fails "
      "with chance {2}. The most incoming noise at any rotation is {3}.</p>\n",
      placeOf(report.lines[riskiest->line]), percent(shareOfLimit(deviationsOf(riskiest))),
      typeset(formatChance(riskiest->analysis.log2Failure)), percent(mostIncoming));
  out.add("<p class='legend'>{0}{1}{2}{3}</p>\n",
          legendItem("incoming", "incoming, from inputs and earlier rotations"),
          legendItem("switching", "added by the key and modulus switch before each rotation"),
          legendItem("limit", llvm::formatv("the whole budget: a margin of {0:f1}σ", whole).str()),
          legendItem("even", llvm::formatv("an even share of it: {0:f1}σ", even).str()));
  std::string axis = "rotations, by level";
  if (perBar > 1)
    axis += llvm::formatv("; each bar is the riskiest of {0:N}", perBar);
  return out.add("{0}", plot.finish("The noise of the rotations against their limit", axis));
}

} // namespace lutc::html
