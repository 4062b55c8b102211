#include "runtime/ring/FftPlan.h"

#include <bit>
#include <numbers>

namespace lutc {

/// The fewest passes for 2^stages leaves. Small radices go first, where the pass has the digits to
/// compute as well and is short of registers.
static std::vector<int> chooseRadices(int stages, int largestRadix) {
  int most = std::countr_zero(unsigned(largestRadix));
  std::vector<int> radices;
  for (int passes = (stages + most - 1) / most; passes > 0; --passes) {
    radices.push_back(1 << (stages / passes));
    stages -= stages / passes;
  }
  return radices;
}

/// A block is a polynomial modulo Z^m - exp(2 pi i t), and `turns` holds each block's t, exactly.
/// Splits every block `radix` ways, and leaves the new blocks in `turns`.
static FftPass split(std::vector<double> &turns, int radix) {
  FftPass pass{radix, {}};
  std::vector<double> children;
  for (double turn : turns) {
    for (int power = 1; power < radix; ++power) {
      long double angle = 2 * std::numbers::pi_v<long double> * (turn * power / radix);
      pass.twiddles.push_back(double(std::cos(angle)));
      pass.twiddles.push_back(double(std::sin(angle)));
    }
    for (int child = 0; child < radix; ++child)
      children.push_back((turn + child) / radix);
  }
  turns = std::move(children);
  return pass;
}

/// What turns a spectrum into that of its polynomial times a monomial. `turns` are the leaves'.
static void addMonomials(FftPlan &plan, std::span<const double> turns) {
  int lanes = plan.lanes, vectors = leafVectors(lanes), length = lanes * vectors;
  for (int j = 0; j < 2 * plan.degree; ++j) {
    long double angle = std::numbers::pi_v<long double> * j / plan.degree;
    plan.roots.insert(plan.roots.end(), {double(std::cos(angle)), double(std::sin(angle))});
  }
  for (double turn : turns)
    plan.leafRoots.push_back(unsigned(turn / length * 2 * plan.degree));
  plan.leafPowers = Buffer(2 * sizeof(double) * length * length);
  auto *out = plan.leafPowers.data<double>();
  for (int power = 0; power < length; ++power)
    for (int vector = 0; vector < vectors; ++vector)
      for (int part : {0, 1})
        for (int lane = 0; lane < lanes; ++lane) {
          int root = vector / lanes * lanes + lane + vector % lanes * vectors;
          *out++ = plan.roots[power * root % length * (4 * plan.degree / length) + part];
        }
}

FftPlan::FftPlan(int degree, int lanes) : degree(degree), lanes(lanes) {
  // Coefficients j and j + N/2 form one complex coefficient of a polynomial modulo Z^(N/2) - i.
  std::vector<double> turns{0.25};
  int leaves = degree / 2 / lanes / leafVectors(lanes);
  for (int radix : chooseRadices(std::countr_zero(unsigned(leaves)), leafVectors(lanes)))
    passes.push_back(split(turns, radix));
  addMonomials(*this, turns);
  leaf = split(turns, leafVectors(lanes));

  size_t blocks = turns.size();
  size_t perBlock = 2 * (lanes - 1);
  FftPass last = split(turns, lanes);
  laneTwiddles = Buffer(last.twiddles.size() * sizeof(double));
  for (size_t block = 0; block < blocks; ++block)
    for (size_t i = 0; i < perBlock; ++i)
      laneTwiddles.data<double>()[(block / lanes * perBlock + i) * lanes + block % lanes] =
          last.twiddles[block * perBlock + i];

  int count = 2 * passes.front().radix;
  for (double sign : {1, -1, 1})
    for (int chunk = 0; chunk < count; ++chunk)
      chunks.push_back({size_t(chunk) * degree / count, sign});
}

} // namespace lutc
