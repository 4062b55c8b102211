// Measures a plan's noise under real keys, beside what the checking pass predicts. docs/noise.md
// describes the method.
#pragma once

#include "dialect/Tfhe/Tfhe.h"
#include "runtime/model/Device.h"

namespace lutc {

struct MeasurementOptions {
  /// Of each kind of noise.
  size_t samples = 4000;
  /// Makes the keys, the inputs and so the figures repeatable, for any number of threads.
  std::optional<uint64_t> seed;
  Device device = Device::Cpu;
};

enum class Verdict { Agrees, WithinBound, TooHigh, TooLow };

/// Like operations, pooled.
struct NoisePoint {
  std::string name;
  /// How many independent samples would give a figure as precise as this one.
  size_t samples = 0;
  /// The mean over the samples, each for the entries of packed tables that it really read.
  Variance predicted;
  /// `predicted`, times the mean of each squared error over its own prediction.
  Variance measured;
  /// Like `predicted`, but whichever entries are read: what the plan's failure bound rests on.
  Variance allowed;
  /// The fourth moment over the squared variance, and the most that the model allows: 3 for a
  /// Gaussian.
  double kurtosis = 0, kurtosisBound = 0;
  /// Whether the prediction is for the worst lasting inputs, public weights or
  /// correlation between the results of diagrams.
  bool isWorstCase = false;

  double ratio() const { return measured.value / predicted.value; }
  /// Five standard errors of `ratio()`.
  double tolerance() const { return 5 * std::sqrt(2.0 / samples); }
  Verdict verdict() const;
};

struct NoiseMeasurement {
  std::string entry;
  /// How many times all keys were drawn afresh.
  size_t keyDraws = 0;
  size_t rotations = 0;
  std::vector<NoisePoint> points;
};

/// The module must be valid, and its ring back ends loaded. Runs on `threadCount()` threads.
NoiseMeasurement measureNoise(mlir::ModuleOp module, size_t entry,
                              const MeasurementOptions &options);

std::string formatText(const NoiseMeasurement &measurement);
std::string formatJson(const NoiseMeasurement &measurement);

} // namespace lutc
