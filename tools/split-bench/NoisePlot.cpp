#include "tools/split-bench/NoisePlot.h"

#include <array>
#include <cmath>

namespace lutc {

void plotNoise(std::ostream &out, std::span<const NoiseCurve> curves) {
  constexpr int left = 60, right = 620, top = 20, bottom = 300, lowest = 20, highest = 70;
  constexpr std::array colours{"#1f6fb2", "#c8551b"};
  int first = curves[0].points.begin()->first, last = curves[0].points.rbegin()->first;
  auto x = [&](int bits) { return left + (right - left) * (bits - first) / (last - first); };
  auto y = [&](double noise) {
    return int(std::lround(bottom - (bottom - top) * (noise - lowest) / (highest - lowest)));
  };
  auto label = [&](int atX, int atY, const std::string &text, const char *colour = "#333") {
    out << "<text x='" << atX << "' y='" << atY << "' fill='" << colour << "'>" << text
        << "</text>\n";
  };

  out << "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 640 350' font-family='sans-serif' "
         "font-size='13' text-anchor='middle'>\n<rect width='640' height='350' fill='white'/>\n";
  for (int noise = lowest; noise <= highest; noise += 10) {
    out << "<path d='M" << left << ' ' << y(noise) << 'H' << right << "' stroke='#ddd'/>\n";
    label(left - 16, y(noise) + 4, std::to_string(noise));
  }
  for (int bits = first; bits <= last; bits += 2)
    label(x(bits), bottom + 18, std::to_string(bits));
  label((left + right) / 2, bottom + 40, "log₂ B̄ (the ring marks the planner's choice)");
  out << "<g transform='rotate(-90)'>";
  label(-(top + bottom) / 2, 18, "measured log₂ β");
  out << "</g>\n";

  for (size_t i = 0; i < curves.size(); ++i) {
    const auto &[name, points, chosen] = curves[i];
    out << "<polyline fill='none' stroke-width='2' stroke='" << colours.at(i) << "' points='";
    for (auto [bits, noise] : points)
      out << x(bits) << ',' << y(noise) << ' ';
    out << "'/>\n<circle r='6' fill='none' stroke-width='2' stroke='" << colours[i] << "' cx='"
        << x(chosen) << "' cy='" << y(points.at(chosen)) << "'/>\n";
    label(right - 40, y(points.at(last)) + (i == 0 ? -8 : 36), name, colours[i]);
  }
  out << "</svg>\n";
}

} // namespace lutc
