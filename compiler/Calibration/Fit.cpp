// Levenberg-Marquardt with limits. It differentiates the planner's own cost functions numerically,
// so it knows nothing of their form.
#include "compiler/Calibration/Fit.h"

#include "compiler/Calibration/Coefficients.h"
#include "runtime/base/Error.h"

#include <algorithm>
#include <numeric>

namespace lutc {
namespace {

using Vector = std::vector<double>;

double dot(const Vector &a, const Vector &b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

double medianOf(Vector values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

Vector errorsOf(const Costs &costs, std::span<const Timing> timings) {
  Vector errors;
  for (const Timing &timing : timings)
    errors.push_back(timing.predictedSeconds(costs) / timing.seconds - 1);
  return errors;
}

double lossOf(const Costs &costs, std::span<const Timing> timings) {
  Vector errors = errorsOf(costs, timings);
  return dot(errors, errors);
}

/// For each coefficient, how the errors change with it.
std::vector<Vector> slopesOf(Costs costs, std::span<const Timing> timings, const Vector &errors) {
  Costs defaults;
  std::vector<Coefficient> units = coefficientsOf(defaults);
  std::vector<Vector> slopes;
  for (const Coefficient &coefficient : coefficientsOf(costs)) {
    double before = *coefficient.value;
    double step = 1e-5 * std::max(before, *units[slopes.size()].value);
    *coefficient.value = before + step;
    Vector &slope = slopes.emplace_back(errorsOf(costs, timings));
    *coefficient.value = before;
    for (size_t i = 0; i < slope.size(); ++i)
      slope[i] = (slope[i] - errors[i]) / step;
  }
  return slopes;
}

/// The best costs if the slopes held everywhere, found one coefficient at a time. `damping` is a
/// price on moving.
Costs linearStep(Costs costs, Vector errors, const std::vector<Vector> &slopes, double damping) {
  constexpr int rounds = 100;
  std::vector<Coefficient> coefficients = coefficientsOf(costs);
  Vector moved(coefficients.size());
  for (int round = 0; round < rounds; ++round)
    for (size_t j = 0; j < coefficients.size(); ++j) {
      double weight = dot(slopes[j], slopes[j]), &value = *coefficients[j].value;
      if (weight == 0)
        continue;
      double wanted = -(dot(slopes[j], errors) / weight + damping * moved[j]) / (1 + damping);
      double next = std::clamp(value + wanted, coefficients[j].least, coefficients[j].most);
      for (size_t i = 0; i < errors.size(); ++i)
        errors[i] += (next - value) * slopes[j][i];
      moved[j] += next - value;
      value = next;
    }
  return costs;
}

Costs descend(Costs costs, std::span<const Timing> timings) {
  constexpr int steps = 24;
  double damping = 0.1;
  for (int step = 0; step < steps; ++step) {
    Vector errors = errorsOf(costs, timings);
    Costs next = linearStep(costs, errors, slopesOf(costs, timings, errors), damping);
    bool isBetter = lossOf(next, timings) < dot(errors, errors);
    costs = isBetter ? next : costs;
    damping *= isBetter ? 0.25 : 8;
  }
  return costs;
}

/// The defaults, on a machine that is faster or slower in everything alike.
Costs scaledDefaults(std::span<const Timing> timings) {
  Costs costs;
  double speed = 1 + medianOf(errorsOf(costs, timings));
  for (const Coefficient &coefficient : coefficientsOf(costs))
    if (coefficient.isSeconds)
      *coefficient.value /= speed;
  return costs;
}

} // namespace

Calibration fitCosts(std::span<const Timing> timings) {
  if (timings.empty() ||
      !std::ranges::all_of(timings, [](const Timing &timing) { return timing.seconds > 0; }))
    throw Error("cannot calibrate: the clock is too coarse to time the runtime");

  // A fetch that hides behind arithmetic has no slope, nor has a cache far from every key's size.
  // So the descent starts from several of each.
  Costs scaled = scaledDefaults(timings), best = descend(scaled, timings);
  for (double cache : {0.5, 1.0, 2.0, 4.0, 8.0})
    for (double fetch : {1.0, 4.0}) {
      Costs start = scaled;
      start.cacheBytes *= cache;
      start.rotationFetch *= fetch;
      start.keySwitchFetch *= fetch;
      if (Costs end = descend(start, timings); lossOf(end, timings) < 0.999 * lossOf(best, timings))
        best = end;
    }

  Vector errors = errorsOf(best, timings);
  for (double &error : errors)
    error = std::abs(error);
  return {.costs = best,
          .timings = timings.size(),
          .medianError = medianOf(errors),
          .rmsError = std::sqrt(dot(errors, errors) / double(errors.size())),
          .worstError = std::ranges::max(errors)};
}

} // namespace lutc
