#include "compiler/Report/Html/Plot.h"

#include <cmath>

namespace lutc::html {

/// Paths take no percentages, so curves lie in an inner drawing of this width, which is stretched.
constexpr int curveWidth = 1000;

static Markup titleOf(std::string_view hint) {
  return hint.empty() ? Markup() : markup("<title>{0}</title>", hint);
}

void Plot::line(std::string_view style, Point from, Point to) {
  shapes.add("<line class='{0}' x1='{1:P}' y1='{2:f1}' x2='{3:P}' y2='{4:f1}'/>\n", style, from.x,
             from.y, to.x, to.y);
}

void Plot::box(std::string_view style, Point from, Point to, std::string_view hint) {
  shapes.add("<rect class='{0}' x='{1:P}' y='{2:f1}' width='{3:P}' height='{4:f1}'>{5}</rect>\n",
             style, std::min(from.x, to.x), std::min(from.y, to.y), std::abs(to.x - from.x),
             std::abs(to.y - from.y), titleOf(hint));
}

void Plot::dot(std::string_view style, Point centre, std::string_view hint) {
  shapes.add("<circle class='{0}' cx='{1:P}' cy='{2:f1}' r='5.5'>{3}</circle>\n", style, centre.x,
             centre.y, titleOf(hint));
}

void Plot::text(std::string_view style, Point at, std::string_view words) {
  shapes.add("<text class='{0}' x='{1:P}' y='{2:f1}'>{3}</text>\n", style, at.x, at.y, words);
}

void Plot::curve(Point from, Point to, double bow) {
  double start = from.x * curveWidth, end = to.x * curveWidth;
  curves.add("M{0:f0} {1:f0}C{2:f0} {3:f0} {2:f0} {4:f0} {5:f0} {6:f0}", start, from.y,
             (start + end) / 2, from.y + bow, to.y + bow, end, to.y);
}

void Plot::gridLine(double y, std::string_view label) {
  line("grid", {0, y}, {1, y});
  text("left", {0, y}, label);
}

void Plot::tick(double x, std::string_view label) { text("below", {x, height}, label); }

void Plot::countTicks(size_t count) {
  auto step = size_t(std::max(roundStep(count, 6), 1.0));
  if (step > 1)
    tick(0.5 / count, "1");
  for (size_t i = step; i <= count; i += step)
    tick((i - 0.5) / count, llvm::formatv("{0:N}", i).str());
}

Markup Plot::finish(std::string_view description, std::string_view axisTitle) const {
  Markup out = markup("<figure><svg role='img' aria-label='{0}' width='100%' height='{1:f0}'>\n",
                      description, height);
  if (!curves.str().empty())
    out.add("<svg viewBox='0 0 {0} {1:f0}' preserveAspectRatio='none'>"
            "<path class='edge' d='{2}'/></svg>\n",
            curveWidth, height, curves);
  return out.add("{0}</svg>\n<figcaption>{1}</figcaption></figure>\n", shapes, axisTitle);
}

double roundStep(double top, int most) {
  double power = std::pow(10, std::floor(std::log10(top / most)));
  for (double factor : {1, 2, 5})
    if (factor * power * most >= top)
      return factor * power;
  return 10 * power;
}

Markup legendItem(std::string_view style, std::string_view meaning) {
  return markup("<span><i class='{0}'></i>{1}</span> ", style, meaning);
}

} // namespace lutc::html
