#include "compiler/Report/Html/Html.h"
#include "compiler/Report/Html/Sections.h"
#include "compiler/Report/Html/Style.h"
#include "compiler/Report/Wording.h"

namespace lutc {

using namespace html;

std::string formatHtml(mlir::ModuleOp program, llvm::ArrayRef<SourceText> sources,
                       const CheckedPlan &checked, const PlanOptions &options, size_t entry) {
  Report report = makeReport(checked, options, entry, sources);
  Markup links, sections;
  auto addSection = [&](std::string_view id, std::string_view title, const Markup &content) {
    links.add("<a href='#{0}'>{1}</a>", id, title);
    sections.add("<section id='{0}'>\n<h2>{1}</h2>\n{2}</section>\n", id, title, content);
  };
  addSection("summary", "Summary", summarySection(report));
  if (!report.expressions.empty())
    addSection("expressions", "Expressions", expressionsSection(report));
  addSection("source", "Source", sourceSection(report, sources));
  if (report.rotations > 0) {
    RotationGraph graph(checked.analysis.entries[entry], report);
    addSection("circuit", "Circuit", circuitSection(report, graph));
    addSection("noise", "Noise", noiseSection(report, graph));
  }
  addSection("trade-offs", "Trade-offs",
             tradeOffSection(exploreTradeOffs(program, checked, report, entry)));
  addSection("alternatives", "Alternatives", alternativesSection(report));
  addSection("parameters", "Parameters", parametersSection(report));

  std::string name = std::filesystem::path(sources.front().name).filename().string();
  Markup head = markup("<!DOCTYPE html>\n<html lang='en'>\n<head>\n<meta charset='utf-8'>\n"
                       "<meta name='viewport' content='width=device-width, initial-scale=1'>\n"
                       "<meta http-equiv='Content-Security-Policy' "
                       "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
                       "<title>{0}: lutc report</title>\n<style>",
                       name);
  Markup body =
      markup("</style>\n</head>\n<body>\n<header>\n<h1>{0}</h1>\n"
             "<p class='note'>lutc’s plan for running <code>{1}</code> on one row of "
             "encrypted inputs, on {2}{3}.</p>\n<nav>{4}</nav>\n</header>\n"
             "<main>\n{5}</main>\n</body>\n</html>\n",
             name, report.entry, describeWorkers(options),
             options.composable ? ", with results that can be inputs again" : "", links, sections);
  return head.str() + styleSheet + body.str();
}

} // namespace lutc
