// An SVG drawing whose x is a share of its width and whose y is in pixels, so that it fits any
// window while its text keeps its size.
#pragma once

#include "compiler/Report/Html/Markup.h"

namespace lutc::html {

struct Point {
  double x = 0, y = 0;
};

/// Each shape takes the names of its CSS classes, and some a text to show under the pointer.
class Plot {
public:
  explicit Plot(double height) : height(height) {}

  void line(std::string_view style, Point from, Point to);
  void box(std::string_view style, Point from, Point to, std::string_view hint = "");
  void dot(std::string_view style, Point centre, std::string_view hint);
  void text(std::string_view style, Point at, std::string_view words);
  /// Leaves and arrives level, and bows by `bow` pixels on the way. Curves lie under all else.
  void curve(Point from, Point to, double bow);

  /// A line across the plot, labelled to its left.
  void gridLine(double y, std::string_view label);
  /// A label under the plot.
  void tick(double x, std::string_view label);
  /// Round numbers from 1 to `count`, each under the middle of its share of the width.
  void countTicks(size_t count);

  /// `description` is for those who cannot see the drawing.
  Markup finish(std::string_view description, std::string_view axisTitle) const;

private:
  double height;
  Markup shapes, curves;
};

/// 1, 2 or 5 times a power of ten, such that `most` steps reach `top`.
double roundStep(double top, int most);

/// One item of a `<p class='legend'>`.
Markup legendItem(std::string_view style, std::string_view meaning);

} // namespace lutc::html
