// Times procedures under any parameters, secure or not, for `tools/dev papers`.
//
// Each line of standard input is a procedure's name, a batch size, and keys as JSON, with secret 0
// a ring's and secret 1 a small one. The reply is the seconds of one run on one thread, whose
// results are decrypted and checked, and then the bytes of the rotation key in memory and of all
// keys in a file.
#include "runtime/base/Error.h"
#include "runtime/bootstrap/Extraction.h"
#include "runtime/bootstrap/Ggsw.h"
#include "runtime/bootstrap/Rotation.h"
#include "runtime/core/KeySwitch.h"
#include "runtime/model/Json.h"
#include "runtime/model/KeySize.h"

#include <chrono>
#include <functional>
#include <iostream>
#include <map>

using namespace lutc;

namespace {

using Words = std::vector<Torus>;

constexpr Torus half = Torus{1} << 63, eighth = half / 4;

class Procedures {
public:
  explicit Procedures(const KeyParameters &parameters)
      : secrets(generateSecretKeys(parameters, entropy)),
        keys(prepareKeys(generateEvaluationKeys(secrets, entropy))),
        switchScratch(keys.keySwitches.at(0)), rotationScratch(keys.rotations.at(0)) {}

  /// A NAND of two encrypted bits, each plus or minus 1/8.
  double gate(size_t batch) {
    std::vector<Words> left(batch), right(batch);
    std::vector<bool> wanted(batch);
    for (size_t i = 0; i < batch; ++i, ++serial) {
      left[i] = encryptOne(serial & 1 ? eighth : -eighth, 0);
      right[i] = encryptOne(serial & 2 ? eighth : -eighth, 0);
      wanted[i] = serial % 4 != 3;
    }
    Batch jobs(*this, batch, {eighth});
    double seconds = timed([&] {
      // Box 0 is centred on the phase 0, and three of the four sums lie in it.
      for (size_t i = 0; i < batch; ++i) {
        std::ranges::transform(left[i], right[i], jobs.large[i].begin(), std::plus());
        jobs.large[i].back() += eighth;
      }
      bootstrap(jobs);
    });
    for (size_t i = 0; i < batch; ++i)
      expect(jobs.large[i], 0, wanted[i] ? eighth : -eighth);
    return seconds;
  }

  double switchKeys(size_t batch) {
    Batch jobs(*this, batch, {eighth});
    std::ranges::generate(jobs.large, [&] { return encryptOne(half, 0); });
    double seconds = timed([&] { keySwitch(jobs.switches(), keys.keySwitches[0], switchScratch); });
    for (const Words &small : jobs.small)
      expect(small, 1, half);
    return seconds;
  }

  /// So many tables by one selector.
  double rotate(size_t batch) {
    Batch jobs(*this, batch, {2 * eighth});
    std::ranges::fill(jobs.small, encryptOne(half, 1));
    double seconds = timed([&] { rotateAndExtract(jobs); });
    for (const Words &large : jobs.large)
      expect(large, 0, -2 * eighth);
    return seconds;
  }

  /// So many tables of four entries, read from one rotation by multi-value.
  double readTables(size_t batch) {
    Batch jobs(*this, 1, Words(4, eighth));
    jobs.small[0] = encryptOne(0, 1);
    rotateAndExtract(jobs);
    int64_t box = keys.rotations[0].to.degree / 4;
    std::array<Tap, 4> taps{{{0, 2}, {box, -1}, {2 * box, 2}, {3 * box, -1}}};
    double seconds = timed([&] {
      for (size_t i = 0; i < batch; ++i)
        extract(jobs.large[0], jobs.rotated[0], taps);
    });
    expect(jobs.large[0], 0, 2 * eighth);
    return seconds;
  }

  /// From the LWE ciphertext of a bit to its GGSW ciphertext; with `isWhole` false, only the last
  /// step.
  double makeBit(bool isWhole) {
    const GgswKey &key = keys.ggsws.at(0);
    Gadget gadget = key.parameters.gadget;
    Words halves(std::bit_ceil(unsigned(gadget.levels)));
    for (int level = 0; level < gadget.levels; ++level)
      halves[level] = gadget.weight(level) / 2;
    Batch jobs(*this, 1, halves);
    jobs.large[0] = encryptOne(half, 0);
    std::vector<Words> levels(gadget.levels, jobs.large[0]);
    std::vector<LweView> views(levels.begin(), levels.end());
    Buffer bit(key.ring->matrixBytes(key.gadget()));
    GgswScratch scratch(key);
    double rotating = timed([&] {
      keySwitch(jobs.switches(), keys.keySwitches[0], switchScratch);
      blindRotate(jobs.rotations(halves.size()), keys.rotations[0], rotationScratch);
      for (int level = 0; level < gadget.levels; ++level) {
        extract(levels[level], jobs.rotated[0], std::array{Tap{level, -1}});
        levels[level].back() += halves[level];
      }
    });
    double converting = timed([&] { makeGgsw(bit.data(), views, key, scratch); });

    Accumulator product = key.ring->makeAccumulator();
    embed(jobs.rotated[0], jobs.large[0]);
    key.ring->load(product, jobs.rotated[0]);
    key.ring->externalProduct(product, {bit.data(), key.gadget()}, scratch.preparing);
    key.ring->store(jobs.rotated[0], product);
    extract(jobs.large[0], jobs.rotated[0], std::array{Tap()});
    expect(jobs.large[0], 0, half);
    return converting + isWhole * rotating;
  }

  const KeyParameters &parameters() const { return keys.parameters; }

  size_t rotationKeyBytes() const {
    const RotationKey &key = keys.rotations[0];
    return key.ggsws.memory.size() + key.automorphisms.memory.size() + key.patterns.size() +
           key.zero.size() * sizeof(Torus);
  }

private:
  struct Batch {
    Batch(const Procedures &owner, size_t size, Words table)
        : boxes(std::move(table)), large(size, Words(lweWords(owner.parameters().secrets[0]))),
          small(size, Words(lweWords(owner.parameters().secrets[1]))),
          rotated(size, Words(glweWords(owner.parameters().secrets[0]))) {}

    std::vector<KeySwitchJob> switches() {
      std::vector<KeySwitchJob> jobs(large.size());
      for (size_t i = 0; i < jobs.size(); ++i)
        jobs[i] = {small[i], large[i]};
      return jobs;
    }

    std::vector<RotationJob> rotations(size_t stride = 1) {
      std::vector<RotationJob> jobs(large.size());
      for (size_t i = 0; i < jobs.size(); ++i)
        jobs[i] = {rotated[i], small[i], boxes, {}, stride};
      return jobs;
    }

    Words boxes;
    std::vector<Words> large, small, rotated;
  };

  static double timed(const std::function<void()> &work) {
    auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  Words encryptOne(Torus phase, int secret) {
    const SecretKey &key = secrets.secrets.at(secret);
    SeededCiphertexts seeded = encrypt({&phase, 1}, key, entropy);
    Words words(lweWords(key.parameters));
    expand(words, key.parameters, seeded.seed, 0, seeded.bodies[0]);
    return words;
  }

  void expect(LweView ciphertext, int secret, Torus wanted) const {
    if (phase(ciphertext, secrets.secrets[secret]) - wanted + eighth >= 2 * eighth)
      throw Error("a result is wrong");
  }

  void rotateAndExtract(Batch &jobs) {
    blindRotate(jobs.rotations(), keys.rotations[0], rotationScratch);
    for (size_t i = 0; i < jobs.large.size(); ++i)
      extract(jobs.large[i], jobs.rotated[i], std::array{Tap()});
  }

  void bootstrap(Batch &jobs) {
    keySwitch(jobs.switches(), keys.keySwitches[0], switchScratch);
    rotateAndExtract(jobs);
  }

  Entropy entropy;
  SecretKeys secrets;
  PreparedKeys keys;
  KeySwitchScratch switchScratch;
  RotationScratch rotationScratch;
  unsigned serial = 0;
};

const std::map<std::string, std::function<double(Procedures &, size_t)>> procedures{
    {"gate", &Procedures::gate},
    {"keyswitch", &Procedures::switchKeys},
    {"rotate", &Procedures::rotate},
    {"read", &Procedures::readTables},
    {"circuit", [](Procedures &all, size_t) { return all.makeBit(true); }},
    {"convert", [](Procedures &all, size_t) { return all.makeBit(false); }}};

} // namespace

int main() {
  try {
    std::optional<Procedures> ready;
    std::string name, json;
    for (size_t batch = 0; std::cin >> name >> batch && std::getline(std::cin, json);) {
      if (!procedures.contains(name) || batch == 0)
        throw Error("there is no procedure '" + name + "' for a batch of " + std::to_string(batch));
      KeyParameters parameters = keyParametersFromJson(json);
      if (!ready || ready->parameters() != parameters)
        ready.emplace(parameters);
      std::cout << procedures.at(name)(*ready, batch) << ' ' << ready->rotationKeyBytes() << ' '
                << evaluationKeyBodyBytes(parameters) << '\n'
                << std::flush;
    }
  } catch (const std::exception &error) {
    std::cerr << "error: " << error.what() << '\n';
    return 1;
  }
}
