// The GPU's transform is not the processor's, so its error is held against the model too.
#include "tests/runtime/noise/Comparison.h"

namespace lutc::test {
namespace {

void expectOnGpu(RotationCase test, int rotations, Bounds bounds) {
  test.device = Device::Cuda;
  test.expect(rotations, bounds, "GPU");
}

TEST(GpuNoise, FloatingPointErrorAtEveryDegree) {
  for (int degree = 256; degree <= 32768; degree *= 2)
    expectOnGpu({ringSecret(1, degree, -62), {26, 1}, {26, 1}, RingBackend::Fft, 2},
                degree <= 4096 ? 512 : 96, degree <= 4096 ? envelope : Bounds{0.5, 1.2});
}

TEST(GpuNoise, FloatingPointErrorAcrossShapes) {
  for (RotationCase test :
       std::initializer_list<RotationCase>{{ringSecret(2, 1024, -62), {16, 3}, {16, 2}},
                                           {ringSecret(4, 512, -62), {23, 1}, {21, 1}},
                                           {ringSecret(2, 512, -62), {24, 2}, {4, 6}},
                                           {ringSecret(1, 512, -62), {16, 4}, {16, 4}}}) {
    test.steps = 2;
    expectOnGpu(test, 256, envelope);
  }
}

TEST(GpuNoise, SplitKeys) {
  constexpr RingBackend fft = RingBackend::Fft;
  expectOnGpu({ringSecret(1, 256, -50), {20, 3}, {20, 3}, fft, 4, {3, 21}, 75}, 512, nearModel);
  expectOnGpu({ringSecret(1, 1024, -50), {26, 2}, {26, 2}, fft, 2, {2, 14}, 100}, 256, envelope);
}

TEST(GpuNoise, KeysForOtherBackEndsAreNoNoisierThanThere) {
  expectOnGpu({ringSecret(2, 512, -25), {8, 2}, {10, 1}, RingBackend::Ntt16, 4}, 256, envelope);
  // Plain products would be a hundred times as noisy.
  expectOnGpu({ringSecret(1, 512, -52), {26, 2}, {26, 2}, RingBackend::Ntt16, 4}, 256, envelope);
  expectOnGpu({ringSecret(1, 512, -62), {26, 1}, {26, 1}, RingBackend::Fftw, 2}, 256, {0, 1});
}

} // namespace
} // namespace lutc::test
