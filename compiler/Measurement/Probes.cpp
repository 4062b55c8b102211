#include "compiler/Measurement/Probes.h"

#include "runtime/core/Glwe.h"
#include "runtime/core/ModulusSwitch.h"
#include "runtime/model/Noise.h"

namespace lutc {

constexpr size_t probeSize = KeySwitchScratch::batch;

Bench::Bench(const SecretKeys &secrets, const LoadedKeys &loaded)
    : secrets(secrets), keys(loaded.parameters), device(loaded.makePrimitives()) {}

Ciphertext Bench::encrypt(Torus phase, int secret) {
  const SecretKey &key = secrets.secrets[secret];
  SeededCiphertexts seeded = lutc::encrypt({&phase, 1}, key, entropy);
  Ciphertext words(lweWords(key.parameters));
  expand(words, key.parameters, seeded.seed, 0, seeded.bodies[0]);
  return words;
}

Torus Bench::phaseOf(LweView ciphertext, int secret) const {
  return phase(ciphertext, secrets.secrets[secret]);
}

int Bench::turnOf(LweView selector, int key, int stride) const {
  std::vector<uint32_t> words(selector.size());
  const RotationParameters &rotation = keys.rotations[key];
  const SecretKey &secret = secrets.secrets[rotation.from];
  int degree = keys.secrets[rotation.to].degree;
  switchModulus(words, selector, degree, secret.parameters.distribution,
                exponentSteps(rotation, stride));
  uint32_t turn = words.back();
  for (size_t i = 0; i + 1 < words.size(); ++i)
    turn -= words[i] * uint32_t(secret[i]);
  return turn % (2 * degree);
}

Cluster probeKeySwitch(Bench &bench, int key) {
  const KeySwitchParameters &parameters = bench.keys.keySwitches[key];
  const SecretParameters &from = bench.keys.secrets[parameters.from];
  const SecretParameters &to = bench.keys.secrets[parameters.to];
  std::array<Ciphertext, probeSize> inputs, outputs;
  std::array<KeySwitchJob, probeSize> jobs;
  for (auto [job, in, out] : llvm::zip(jobs, inputs, outputs)) {
    in = bench.encrypt(bench.random(), parameters.from);
    out.resize(lweWords(to));
    job = {out, in};
  }
  bench.device->keySwitch(key, jobs);

  Variance predicted = keySwitchNoise(from, to, parameters.gadget, parameters.kind).total();
  Cluster cluster;
  for (const KeySwitchJob &job : jobs)
    cluster.add(bench.phaseOf(job.out, parameters.to) - bench.phaseOf(job.in, parameters.from),
                {predicted}, predicted);
  return cluster;
}

Cluster probeModulusSwitch(Bench &bench, int rotationKey, int stride) {
  const RotationParameters &key = bench.keys.rotations[rotationKey];
  int secret = key.from;
  const SecretParameters &small = bench.keys.secrets[secret], &ring = bench.keys.secrets[key.to];
  // A turn stands for the phases up to the next one. Taking their middle is one more rounding,
  // which the model leaves out because it moves no selector over the edge of a box.
  int degree = ring.degree / stride;
  Variance predicted = modulusSwitchNoise(small, switchedDegree(key, ring.degree, stride)) +
                       Variance{std::pow(2 * degree, -2) / 12};
  Torus coefficient = (Torus(1) << 63) / ring.degree;
  Cluster cluster;
  for (size_t i = 0; i < probeSize; ++i) {
    Ciphertext selector = bench.encrypt(bench.random() << (64 - small.log2Modulus), secret);
    Torus switched =
        bench.turnOf(selector, rotationKey, stride) * coefficient + stride * coefficient / 2;
    cluster.add(switched - bench.phaseOf(selector, secret), {predicted}, predicted);
  }
  return cluster;
}

Cluster probePacking(Bench &bench, int key, int boxes) {
  const PackingParameters &parameters = bench.keys.packings[key];
  const SecretKey &secret = bench.secrets.secrets[parameters.secret];
  int degree = secret.parameters.degree, width = degree / boxes;
  std::vector<Ciphertext> entries(boxes);
  for (Ciphertext &entry : entries)
    entry = bench.encrypt(bench.random(), parameters.secret);
  std::vector<Torus> table(glweWords(secret.parameters)), phases(degree);
  bench.device->pack(key, table, std::vector<LweView>(entries.begin(), entries.end()), boxes);
  glwePhase(phases, table, secret);

  Variance predicted = packingNoise(secret.parameters, parameters, boxes);
  Cluster cluster;
  for (int box = 0; box < boxes; ++box) {
    int position = box * width + int(bench.random() % width) - width / 2;
    Torus content = position < 0 ? -phases[position + degree] : phases[position];
    cluster.add(content - bench.phaseOf(entries[box], parameters.secret), {predicted}, predicted);
  }
  return cluster;
}

} // namespace lutc
