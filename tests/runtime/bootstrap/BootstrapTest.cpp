#include "runtime/bootstrap/Extraction.h"
#include "runtime/bootstrap/Packing.h"
#include "runtime/core/KeySwitch.h"
#include "tests/runtime/Crypto.h"

using namespace lutc;
using namespace lutc::test;

namespace {

constexpr double tolerance = 0x1p-14;

KeyParameters quietKeys(int rank, int degree, RingBackend backend, int log2Modulus = 32) {
  lutc_register_fftw();
  return {.secrets = {ringSecret(rank, degree, -55), smallSecret(21, log2Modulus, -log2Modulus)},
          .keySwitches = {{0, 1, {2, 7}}},
          .rotations = {{1, 0, RotationKind::Ginx, backend, {12, 3}, {22, 1}}},
          .packings = {{0, backend, {12, 3}}}};
}

Torus centreOfBox(size_t box, size_t boxes) { return (Torus{1} << 63) / boxes * box; }

Torus valueOfBox(const Words &boxes, size_t box) {
  Torus value = boxes[box % boxes.size()];
  return box / boxes.size() % 2 ? -value : value;
}

double errorAt(const Words &rotated, std::vector<Tap> taps, Torus expected, const SecretKey &key) {
  Words lwe(lweWords(key.parameters));
  extract(lwe, rotated, taps);
  return std::abs(toReal(phase(lwe, key) - expected));
}

/// Looks up every box, each in a table of its own, with more jobs than fit in one batch.
void expectLookups(const KeyParameters &parameters, size_t boxes) {
  Entropy entropy = Entropy::insecureForTests(1);
  KeySet keys(parameters, entropy);
  int degree = parameters.secrets[0].degree;
  size_t count = 4 * boxes + 3;
  std::vector<Words> inputs(count), tables(count);
  std::vector selectors(count, Words(lweWords(parameters.secrets[1])));
  std::vector rotated(count, Words(parameters.secrets[0].dimension() + degree));
  std::vector<KeySwitchJob> switches(count);
  std::vector<RotationJob> rotations(count);
  for (size_t i = 0; i < count; ++i) {
    inputs[i] = encryptOne(centreOfBox(i, boxes), keys[0], entropy);
    tables[i] = randomWords(boxes, entropy);
    switches[i] = {selectors[i], inputs[i]};
    rotations[i] = {rotated[i], selectors[i], tables[i], {}};
  }
  KeySwitchScratch switchScratch(keys.prepared.keySwitches[0]);
  keySwitch(switches, keys.prepared.keySwitches[0], switchScratch);
  RotationScratch scratch(keys.prepared.rotations[0]);
  blindRotate(rotations, keys.prepared.rotations[0], scratch);

  int64_t width = degree / boxes;
  for (size_t i = 0; i < count; ++i) {
    auto box = [&](size_t offset) { return valueOfBox(tables[i], i + offset); };
    EXPECT_LT(errorAt(rotated[i], {{0, 1}}, box(0), keys[0]), tolerance);
    EXPECT_LT(errorAt(rotated[i], {{width, 3}, {3 * width, -2}}, 3 * box(1) - 2 * box(3), keys[0]),
              tolerance);
  }
}

TEST(Bootstrap, LooksUpEveryBoxOnEveryTarget) {
  forEachTarget([](const char *) {
    expectLookups(quietKeys(1, 2048, RingBackend::Fft), 8);
    expectLookups(quietKeys(3, 256, RingBackend::Fft, 16), 4);
  });
}

TEST(Bootstrap, LooksUpEveryBoxWithFftw) { expectLookups(quietKeys(2, 512, RingBackend::Fftw), 8); }

/// A selector without a mask has no noise, so it finds the exact edges of the boxes.
template <class MakeJob>
void expectEdges(const KeySet &keys, const Words &boxes, MakeJob makeJob) {
  const RotationKey &key = keys.prepared.rotations[0];
  RotationScratch scratch(key);
  Words selector(lweWords(key.from)), rotated(key.ggsws.ring->glweWords());
  Torus halfBox = centreOfBox(1, 2 * boxes.size());
  for (size_t box = 0; box < 2 * boxes.size(); box += 1 + boxes.size() / 8) {
    for (Torus offset : {-halfBox, halfBox - 1}) {
      selector.back() = centreOfBox(box, boxes.size()) + offset;
      blindRotate(std::array{makeJob(rotated, selector)}, key, scratch);
      EXPECT_LT(errorAt(rotated, {{}}, valueOfBox(boxes, box), keys[0]), tolerance)
          << "box " << box << " of " << boxes.size();
    }
  }
}

TEST(Rotation, ClearBoxesReachHalfABoxEachWay) {
  Entropy entropy = Entropy::insecureForTests(2);
  KeySet keys(quietKeys(1, 256, RingBackend::Fft), entropy);
  for (size_t count : {1, 2, 16, 128}) {
    Words boxes = randomWords(count, entropy);
    expectEdges(keys, boxes, [&](GlweRef out, LweView selector) {
      return RotationJob{out, selector, boxes, {}};
    });
  }
}

TEST(Packing, MakesATableWithTheSameBoxes) {
  Entropy entropy = Entropy::insecureForTests(3);
  for (RingBackend backend : {RingBackend::Fft, RingBackend::Fftw}) {
    KeySet keys(quietKeys(2, 256, backend), entropy);
    PackingScratch scratch(keys.prepared.packings[0]);
    for (auto [count, used] :
         {std::pair{1, 1}, {2, 2}, {4, 0}, {8, 1}, {8, 5}, {16, 16}, {128, 128}}) {
      Words boxes = randomWords(used, entropy), table(3 * 256, 1);
      std::vector<Words> entries(used);
      for (int i = 0; i < used; ++i)
        entries[i] = encryptOne(boxes[i], keys[0], entropy);
      boxes.resize(count);
      pack(table, std::vector<LweView>(entries.begin(), entries.end()), count,
           keys.prepared.packings[0], scratch);
      expectEdges(keys, boxes, [&](GlweRef out, LweView selector) {
        return RotationJob{out, selector, {}, table};
      });
    }
  }
}

TEST(Packing, ABaseAwareKeyMakesTheSameTableOnEveryInstructionSet) {
  Entropy entropy = Entropy::insecureForTests(8);
  struct Case {
    int boxes, used;
    Gadget gadget;
  };
  // The last has boxes narrower than a vector, and the one before it a gadget of all 64 bits.
  for (auto [count, used, gadget] : {Case{1, 1, {26, 1}},
                                     {4, 0, {26, 1}},
                                     {8, 5, {14, 2}},
                                     {2, 2, {16, 4}},
                                     {128, 128, {26, 1}}}) {
    KeyParameters parameters = quietKeys(2, 256, RingBackend::Fft);
    parameters.packings = {{.gadget = gadget, .kind = PackingKind::BaseAware, .boxes = count}};
    KeySet keys(parameters, entropy);
    PackingScratch scratch(keys.prepared.packings[0]);
    Words boxes = randomWords(used, entropy), table(3 * 256, 1), again = table;
    std::vector<Words> entries(used);
    for (int i = 0; i < used; ++i)
      entries[i] = encryptOne(boxes[i], keys[0], entropy);
    boxes.resize(count);
    std::vector<LweView> views(entries.begin(), entries.end());
    pack(table, views, count, keys.prepared.packings[0], scratch);
    expectEdges(keys, boxes, [&](GlweRef out, LweView selector) {
      return RotationJob{out, selector, {}, table};
    });
    forEachTarget([&](const char *) {
      pack(again, views, count, keys.prepared.packings[0], scratch);
      EXPECT_EQ(again, table);
    });
  }
}

TEST(Packing, AnEncryptedSelectorPicksAnEncryptedEntryInPlace) {
  Entropy entropy = Entropy::insecureForTests(4);
  KeySet keys(quietKeys(1, 1024, RingBackend::Fft), entropy);
  PackingScratch packingScratch(keys.prepared.packings[0]);
  RotationScratch scratch(keys.prepared.rotations[0]);
  Words boxes = randomWords(8, entropy), table(2048);
  std::vector<Words> entries(boxes.size());
  for (size_t i = 0; i < boxes.size(); ++i)
    entries[i] = encryptOne(boxes[i], keys[0], entropy);
  for (size_t box = 0; box < 16; ++box) {
    pack(table, std::vector<LweView>(entries.begin(), entries.end()), 8, keys.prepared.packings[0],
         packingScratch);
    Words selector = encryptOne(centreOfBox(box, 8), keys[1], entropy);
    blindRotate(std::array{RotationJob{table, selector, {}, table}}, keys.prepared.rotations[0],
                scratch);
    EXPECT_LT(errorAt(table, {{}}, valueOfBox(boxes, box), keys[0]), tolerance);
  }
}

TEST(Extraction, GivesExactlyTheWeightedSumOfCoefficients) {
  Entropy entropy = Entropy::insecureForTests(5);
  SecretKey key = generateSecretKey(ringSecret(3, 256, -50), entropy);
  Words glwe = randomWords(4 * 256, entropy), phases = phaseOfGlwe(glwe, key);
  EXPECT_EQ(errorAt(glwe, {}, 0, key), 0);
  EXPECT_EQ(errorAt(glwe, {{0, 1}, {255, -7}, {100, 5}, {100, 1}},
                    phases[0] - 7 * phases[255] + 6 * phases[100], key),
            0);
}

} // namespace
