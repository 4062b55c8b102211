// The plan's figures, its techniques and its parameters.
#include "compiler/Keys/Quantities.h"
#include "compiler/Report/Html/Sections.h"
#include "compiler/Report/Wording.h"

namespace lutc::html {

static Markup figuresOf(const Report &report) {
  // With no rotations the exponent has a dozen digits. A larger bound is still true.
  double leastShown = std::min(-1000.0, report.options.log2Failure);
  Markup figures;
  auto add = [&](std::string_view name, const std::string &value, const std::string &meaning) {
    figures.add("<div><dt>{0}</dt><dd class='value'>{1}</dd><dd>{2}</dd></div>\n", name,
                typeset(value), typeset(meaning));
  };
  std::string refreshes =
      report.refreshes ? llvm::formatv("; {0:N} only to reduce noise", report.refreshes).str() : "";
  add("Predicted time", formatSeconds(report.seconds), "for one row");
  add("Rotations", llvm::formatv("{0:N}", report.rotations),
      "in " + counted(report.depth, "round") + refreshes);
  add("Chance of a wrong row", formatChance(std::max(report.log2Failure, leastShown)),
      (report.hasWeakBudget() ? "at most; the weak budget is " : "at most; the budget is ") +
          formatChance(report.options.log2Failure));
  add("Security", "128 bits", "at least, for every secret");
  add("Evaluation key", formatBytes(report.evalKeyBytes), "sent to the server once");
  if (report.switchKeyBytes > 0)
    add("Switching key", formatBytes(report.switchKeyBytes), "to and from CKKS; sent once");
  add("Loading", formatSeconds(report.loadSeconds), "of the key, once");
  add("Memory", formatBytes(report.memoryBytes), "on the server, while it runs");
  add("Encrypted inputs", formatBytes(report.inputBytes), "sent for each row");
  add("Encrypted result", formatBytes(report.resultBytes), "returned for each row");
  if (report.stateBytes > 0)
    add("Lasting state", formatBytes(report.stateBytes),
        "of the result; " + formatSeconds(report.unpackSeconds) + " to unpack");
  return markup("<dl class='figures'>\n{0}</dl>\n", figures);
}

Markup summarySection(const Report &report) {
  Markup out;
  if (report.hasWeakBudget())
    out.add("<p class='warning'><strong>Weak failure budget.</strong> {0} is above {1}. Whoever "
            "can see that a result came out wrong learns something about the secret key, and may "
            "recover it. Use this plan only where nobody else can tell.</p>\n",
            typeset(formatChance(report.options.log2Failure)),
            typeset(formatChance(PlanOptions().log2Failure)));
  out.add("{0}<p>The chosen plan has <strong>{1}</strong>. Each value is encrypted as a list of "
          "small <em>digits</em>. Adding them is almost free. All else is a table lookup at an "
          "encrypted index, the <em>selector</em>, and a lookup costs a <em>rotation</em> (a blind "
          "rotation, or bootstrap), which takes milliseconds.</p>\n",
          figuresOf(report), report.alternatives[0].description);
  for (const CkksReport &ckks : report.ckks)
    out.add("<p>CKKS is approximate: {0}.</p>\n", promiseOf(ckks));
  if (report.rotations == 0)
    out.add("<p>This program needs no rotations, so there is no circuit or noise plot.</p>\n");
  return out;
}

Markup parametersSection(const Report &report) {
  Markup keys, techniques;
  for (const ParameterRow &row : parameterRows(report))
    keys.add("<dt>{0}</dt><dd>{1}</dd>\n", typeset(row.name), typeset(row.values));
  Markup out = markup(
      "<p>The secrets, and the keys that lead from one to another, in the terms of the TFHE "
      "papers.</p>\n<dl class='pairs'>\n{0}</dl>\n<p class='note'>A ring secret is k polynomials "
      "of "
      "N coefficients, modulo Q; a small secret is n numbers, modulo q. Longer secrets are slower, "
      "but stay secure with less noise. σ is the deviation of fresh noise, as a share of the "
      "modulus. A key splits numbers into d<sub>g</sub> digits of base B and drops the lowest; "
      "more digits are slower and quieter. B̄ is the base in which the key’s own numbers are "
      "split.</p>\n",
      keys);
  for (const TechniqueInfo &info : allTechniques())
    if (size_t count = report.techniques[info.technique])
      techniques.add("<dt><code>{0}</code> × {1:N}</dt><dd>{2} <cite>{3}</cite></dd>\n", info.name,
                     count, info.summary, info.source);
  if (!techniques.str().empty())
    out.add("<h3>Techniques in use</h3>\n<dl class='pairs'>\n{0}</dl>\n", techniques);
  return out;
}

} // namespace lutc::html
