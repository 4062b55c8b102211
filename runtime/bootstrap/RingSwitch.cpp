#include "runtime/bootstrap/RingSwitch.h"

#include "runtime/core/Decompose.h"
#include "runtime/core/Glwe.h"
#include "runtime/model/Ckks.h"
#include "runtime/ring/InstructionSet.h"
#include "runtime/ring/SecretProduct.h"

namespace lutc {

constexpr size_t levels = ringSwitchGadget.levels;

static SecretKey inRingOf(int degree, const SecretKey &key) {
  SecretKey spread{key.parameters, SecretVector<uint8_t>(size_t(key.parameters.rank) * degree)};
  spread.parameters.degree = degree;
  for (size_t j = 0; j < key.coefficients.size(); ++j)
    spread.coefficients[j * (degree / key.parameters.degree)] = key.coefficients[j];
  return spread;
}

SeededKey generateRingSwitchKey(const SecretKey &from, const SecretKey &to, Entropy &entropy) {
  chooseInstructionSet();
  int degree = std::max(from.parameters.degree, to.parameters.degree);
  SecretKey source = inRingOf(degree, from);
  auto negated = [&](std::span<Torus> out, size_t, int) { ggswMessage(out, 1, 0, source); };
  return encryptMatrices(1, {.body = ringSwitchGadget}, negated, inRingOf(degree, to), entropy);
}

RingSwitch::RingSwitch(const SeededKey &key, int fromDegree, const SecretParameters &to)
    : degree(std::max(fromDegree, to.degree)), parts(to.rank + 1) {
  chooseInstructionSet();
  Buffer rows = expandMatrices(key, 1, {.body = ringSwitchGadget}, {to.rank, int(degree)});
  const Torus *next = rows.data<Torus>();
  for (size_t level = 0; level < levels; ++level)
    for (std::vector<Torus> &part : parts) {
      part.insert(part.end(), next, next + degree);
      next += degree;
    }
}

std::vector<Torus> RingSwitch::apply(GlweView in) const {
  std::vector<uint8_t> byWord(levels * degree), byLevel(levels * degree);
  decompose(byWord.data(), in.first(degree + 1), ringSwitchGadget);
  for (size_t j = 0; j < degree; ++j)
    for (size_t level = 0; level < levels; ++level)
      byLevel[level * degree + j] = byWord[j * levels + level];
  // The digits are as small as a secret's coefficients.
  SecretProduct digits(byLevel, int(degree));
  std::vector<Torus> out(parts.size() * degree);
  std::ranges::copy(in.last(degree), out.end() - ptrdiff_t(degree));
  for (size_t part = 0; part < parts.size(); ++part)
    digits.addTo(std::span(out).subspan(part * degree, degree), parts[part]);
  return out;
}

} // namespace lutc
