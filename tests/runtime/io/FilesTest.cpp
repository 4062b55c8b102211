#include "runtime/io/files/CiphertextFiles.h"
#include "runtime/io/files/InterfaceFile.h"
#include "runtime/io/files/KeyFiles.h"
#include "runtime/model/Json.h"
#include "tests/runtime/io/Shapes.h"
#include "tests/runtime/io/Support.h"

#include <csignal>

namespace lutc {
namespace {

using namespace shapes;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::UnorderedElementsAre;

/// Far too small to be secure, so that every byte of each file can be tried.
const KeyParameters tiny{
    .secrets = {{.rank = 8, .log2Sigma = -40}, {.rank = 4, .log2Modulus = 16, .log2Sigma = -12}},
    .keySwitches = {{.from = 0, .to = 1, .gadget = {4, 2}}}};
const Encoding twoBits{.digitBits = 2, .phaseBits = 3, .maxVariance = {1e-9}};
const CiphertextLayout layout{tiny.secrets,
                              {{"a", unsignedBits(3), twoBits}, {"b", boolean(), twoBits}}};
const KeySetId id{1, 2, 3};
constexpr size_t wordsPerDigit = 9;

template <class Write>
void save(const std::string &path, Write write, OutputFile::Options options = {}) {
  OutputFile file(path, options);
  write(file);
  file.commit();
}

Torus digitPhase(Torus digit) { return digit << 61; }

std::vector<Torus> decryptRow(const CiphertextRow &row, const SecretKey &key) {
  std::vector<Torus> digits;
  for (const EncryptedValue &value : row)
    for (Torus noisy : phasesOf(value, key))
      digits.push_back((noisy + digitPhase(1) / 2) >> 61);
  return digits;
}

class Files : public InScratchFolder {
protected:
  void SetUp() override {
    InScratchFolder::SetUp();
    save("secret", [&](OutputFile &file) { writeSecretKey(file, id, secrets); },
         {.isSecret = true});
    save("eval", [&](OutputFile &file) { writeEvalKey(file, id, keys); });
    auto fresh = [&](std::vector<Torus> digits) {
      std::ranges::transform(digits, digits.begin(), digitPhase);
      return encrypt(digits, secrets.secrets[0], entropy);
    };
    SeededRows two{2, {fresh({3, 1, 2, 0}), fresh({0, 1})}};
    std::vector<std::vector<Torus>> first(1, std::vector<Torus>(3 * wordsPerDigit));
    for (size_t i = 0; i < 3; ++i)
      expand(std::span(first[0]).subspan(i * wordsPerDigit, wordsPerDigit), tiny.secrets[0],
             two.columns[i / 2].seed, i % 2, two.columns[i / 2].bodies[i % 2]);
    save("rows", [&](OutputFile &file) {
      CiphertextWriter writer(file, id, layout);
      writer.writeSeeded(two);
      writer.writeWhole(first);
      writer.finish();
    });
  }

  /// What the reader of the file `kind` says about these bytes.
  static std::string faultIn(const std::string &kind, const std::string &bytes) {
    writeFile("bad", bytes);
    return errorOf([&] {
      if (kind == "secret")
        readSecretKey("bad", tiny);
      else if (kind == "eval")
        readEvalKey("bad", tiny);
      else if (kind == "public")
        readPublicKey("bad");
      else
        CiphertextReader reader("bad");
    });
  }

  /// What the reader says about a ciphertext file with one well-framed section.
  static std::string faultInSection(const std::string &tag, const std::vector<uint64_t> &words) {
    save("made", [&](OutputFile &file) {
      ContainerWriter writer(file, FileKind::Ciphertexts, id, toJson(layout));
      writer.writeSection(tag, {bytesOf(words)});
      writer.finish();
    });
    return faultIn("rows", readFile("made"));
  }

  Entropy entropy = Entropy::insecureForTests(1);
  SecretKeys secrets = generateSecretKeys(tiny, entropy);
  SeededKeys keys = generateEvaluationKeys(secrets, entropy);
};

TEST_F(Files, WhatWasWrittenIsRead) {
  // The samples were written by the first version of the format, and must stay readable.
  std::string samples = LUTC_SOURCE_DIR "/tests/runtime/io/samples/version1.";
  for (const std::string &prefix : {std::string(), samples}) {
    KeyFile<SecretKeys> secret = readSecretKey(prefix + "secret", tiny);
    EXPECT_EQ(secret.id, id);
    EXPECT_EQ(readEvalKey(prefix + "eval", tiny).id, id);
    CiphertextReader reader(prefix + "rows");
    EXPECT_EQ(reader.keySetId(), id);
    EXPECT_EQ(reader.layout(), layout);
    ASSERT_EQ(reader.rowCount(), 3U);
    EXPECT_THAT(decryptRow(reader.readRow(), secret.keys.secrets[0]), ElementsAre(3, 1, 0));
    EXPECT_THAT(decryptRow(reader.readRow(), secret.keys.secrets[0]), ElementsAre(2, 0, 1));
    EXPECT_THAT(decryptRow(reader.readRow(), secret.keys.secrets[0]), ElementsAre(3, 1, 0));
  }
  EXPECT_EQ(readEvalKey("eval", tiny).keys, keys);
}

TEST_F(Files, TheEvaluationKeyHasThePredictedSize) {
  KeyParameters all = tiny;
  all.secrets[0] = {.rank = 2, .degree = 256, .log2Sigma = -40.125};
  all.rotations = {{.from = 1, .to = 0, .mask = {10, 3}, .body = {20, 1}}};
  all.packings = {{.gadget = {12, 2}},
                  {.gadget = {20, 1}, .kind = PackingKind::BaseAware, .boxes = 16}};
  SeededKeys made = generateEvaluationKeys(generateSecretKeys(all, entropy), entropy);
  save("all", [&](OutputFile &file) { writeEvalKey(file, id, made); });
  EXPECT_EQ(std::filesystem::file_size("all"), evalKeyFileBytes(all));
  EXPECT_EQ(readEvalKey("all", all).keys, made);
}

TEST_F(Files, LoadingChecksTheKeysThatAreNeededAndPassesOverTheOthers) {
  KeyParameters two = tiny;
  two.secrets[0] = {.rank = 1, .degree = 256, .log2Sigma = -40};
  two.rotations.assign(2, {.from = 1, .to = 0, .mask = {10, 2}, .body = {10, 2}});
  SeededKeys made = generateEvaluationKeys(generateSecretKeys(two, entropy), entropy);
  save("two", [&](OutputFile &file) { writeEvalKey(file, id, made); });
  auto load = [&](size_t needed) {
    return prepareKeys(*openEvalKey("two", two).keys, [&](const KeyPlace &place) {
      return place.list == KeyList::Rotations && place.index == needed;
    });
  };
  PreparedKeys whole = prepareKeys(made);
  auto bytesIn = [](const RotationKey &key) {
    return std::vector(key.ggsws.memory.data(), key.ggsws.memory.data() + key.ggsws.memory.size());
  };
  for (size_t needed : {0, 1}) {
    PreparedKeys part = load(needed);
    EXPECT_EQ(bytesIn(part.rotations[needed]), bytesIn(whole.rotations[needed]));
    EXPECT_THAT(bytesIn(part.rotations[1 - needed]), testing::IsEmpty());
  }
  std::fstream("two").seekp(-1000, std::ios::end) << "damage";
  EXPECT_NO_THROW(load(0));
  EXPECT_THAT(errorOf([&] { load(1); }), HasSubstr("two is damaged"));
}

TEST_F(Files, EveryCutAndEveryFlipIsNamed) {
  KeyParameters ring{.secrets = {{.rank = 1, .degree = 256, .log2Sigma = -40}},
                     .hasPublicKey = true};
  PublicKey key = generatePublicKey(generateSecretKeys(ring, entropy), entropy);
  save("public", [&](OutputFile &file) { writePublicKey(file, id, key); });
  EXPECT_EQ(readPublicKey("public", ring).keys, key);
  save("shared", [&](OutputFile &file) {
    CiphertextWriter writer(file, id, {ring.secrets, {{"b", boolean(), twoBits}}});
    auto [masks, bodies] = encrypt(std::array<Torus, 1>{}, key, entropy);
    writer.writeSeeded({1, {{.bodies = bodies}}, {masks}});
    writer.finish();
  });
  save("shrunk", [&](OutputFile &file) {
    Encoding shrunk = twoBits;
    shrunk.shrinking = {7};
    CiphertextWriter writer(file, id, {tiny.secrets, {{"", boolean(), shrunk}}, /*isResult=*/true});
    writer.writeWhole(std::array{std::vector<Torus>{1}}, /*areShrunk=*/true);
    writer.finish();
  });
  for (const char *kind : {"secret", "eval", "rows", "public", "shared", "shrunk"}) {
    ASSERT_EQ(faultIn(kind, readFile(kind)), "no error");
    std::string whole = readFile(kind);
    for (size_t at = 0; at < whole.size(); ++at) {
      ASSERT_THAT(faultIn(kind, whole.substr(0, at)), HasSubstr("bad is truncated")) << kind << at;
      std::string flipped = whole;
      flipped[at] ^= char(1 << at % 8);
      ASSERT_THAT(faultIn(kind, flipped), HasSubstr("is damaged")) << kind << at;
    }
    EXPECT_THAT(faultIn(kind, whole + "\n"), HasSubstr("1 byte after its end"));
  }
}

TEST_F(Files, ALostSectionIsDamage) {
  std::string whole = readFile("rows");
  size_t seeded = whole.find("SEED");
  whole.erase(seeded, whole.find("FULL") - seeded);
  EXPECT_THAT(faultIn("rows", whole), HasSubstr("is damaged"));
}

TEST_F(Files, OtherFilesAreNamed) {
  EXPECT_EQ(faultIn("eval", readFile("secret")),
            "wrong kind of file: bad is a secret key, but an evaluation key is needed");
  EXPECT_THAT(faultIn("secret", readFile("rows")), HasSubstr("bad is a ciphertext file"));
  EXPECT_THAT(faultIn("rows", "a,b\n"), HasSubstr("not a lutc file"));
  EXPECT_THAT(errorOf([] { CiphertextReader reader("none"); }), HasSubstr("cannot read none"));
  EXPECT_THAT(errorOf([] { CiphertextReader reader("."); }), HasSubstr("cannot read ."));
  KeyParameters other = tiny;
  other.keySwitches[0].gadget.baseLog = 5;
  EXPECT_THAT(errorOf([&] { readEvalKey("eval", other); }), HasSubstr("wrong interface"));
  EXPECT_EQ(readSecretKey("secret", other).keys.parameters, other);
  other.secrets[0].log2Sigma -= 1;
  EXPECT_THAT(errorOf([&] { readSecretKey("secret", other); }), HasSubstr("wrong interface"));
}

TEST_F(Files, ALaterVersionIsNotTakenForDamage) {
  std::string whole = readFile("rows");
  whole[12] = 2;
  size_t checked = filePreambleBytes + 12;
  ChecksumChain chain;
  chain.add(bytesOf(whole).first(checked));
  whole.replace(checked, 4, reinterpret_cast<const char *>(chain.endLink().data()), 4);
  EXPECT_THAT(faultIn("rows", whole), HasSubstr("has format version 2"));
}

TEST_F(Files, SizesAreCheckedAndOptionalSectionsSkipped) {
  EXPECT_EQ(faultInSection("note", {7}), "no error");
  EXPECT_THAT(faultInSection("NEXT", {7}), HasSubstr("'NEXT' is unknown to this version"));
  EXPECT_THAT(faultInSection("FULL", {}), HasSubstr("too short"));
  EXPECT_THAT(faultInSection("TINY", {1}), HasSubstr("disagree on whether it is shrunk"));
  EXPECT_THAT(faultInSection("PUBL", {1}), HasSubstr("a public key cannot have encrypted"));
  // The last count makes the block's size overflow to zero.
  for (uint64_t rows : {uint64_t(0), uint64_t(1), uint64_t(1) << 61})
    EXPECT_THAT(faultInSection("FULL", {rows}), HasSubstr("does not fit its count of rows"));
}

TEST_F(Files, ASecretKeyIsPrivateAndKept) {
  using std::filesystem::perms;
  EXPECT_EQ(std::filesystem::status("secret").permissions(),
            perms::owner_read | perms::owner_write);
  auto replace = [](const std::string &path, OutputFile::Options options) {
    return errorOf([&] { save(path, [](OutputFile &file) { file.write("new"); }, options); });
  };
  std::string before = readFile("secret");
  EXPECT_THAT(replace("rows", {.mustBeNew = true}), HasSubstr("rows exists"));
  EXPECT_THAT(replace("secret", {}), HasSubstr("is a secret key"));
  EXPECT_EQ(readFile("secret"), before);
  EXPECT_EQ(replace("secret", {.isSecret = true, .force = true}), "no error");
  EXPECT_EQ(readFile("secret"), "new");

  OutputFile raced("raced", {.mustBeNew = true});
  writeFile("raced", "first");
  EXPECT_THAT(errorOf([&] { raced.commit(); }), HasSubstr("raced exists"));
  EXPECT_EQ(readFile("raced"), "first");
}

TEST_F(Files, AnUnfinishedFileLeavesNoTrace) {
  std::string before = readFile("rows");
  OutputFile("rows").write("half");
  OutputFile("new").write("half");
  EXPECT_EQ(readFile("rows"), before);
  EXPECT_THAT(filesHere(), UnorderedElementsAre("secret", "eval", "rows"));
  EXPECT_THAT(errorOf([] { OutputFile file("no/folder"); }), HasSubstr("cannot write no/folder"));
  EXPECT_THAT(errorOf([] { OutputFile("/dev/full").write("x"); }), HasSubstr("No space left"));
}

TEST_F(Files, ASignalRemovesTemporaryFiles) {
  auto interrupt = [] {
    cleanUpOnSignals();
    TemporaryName name("new");
    writeFile(name.get(), "half");
    std::raise(SIGTERM);
  };
  EXPECT_EXIT(interrupt(), testing::KilledBySignal(SIGTERM), "");
  EXPECT_THAT(filesHere(), UnorderedElementsAre("secret", "eval", "rows"));
}

TEST_F(Files, AKeptFileHasOneWriter) {
  OutputFile first("long"), second("long");
  first.write("first");
  first.keepPartial();
  EXPECT_THAT(errorOf([&] { second.adoptPartial(); }), HasSubstr("another process is writing"));
  EXPECT_THAT(errorOf([&] { second.keepPartial(); }), HasSubstr("another process is writing"));
  writeFile("long.partial", "another job's");
  EXPECT_THAT(errorOf([&] { first.commit(); }), HasSubstr("long.partial was removed"));
  EXPECT_FALSE(std::filesystem::exists("long"));
}

Interface tinyInterface() {
  Signature signature{"main", {{"a", unsignedBits(3)}, {"b", boolean(), true}}, boolean()};
  return {tiny, {{signature, {twoBits, {}}, {twoBits}}}};
}

std::string faultInInterface(const std::string &bytes) {
  return errorOf([&] { parseInterfaceFile("bad", bytes); });
}

TEST(InterfaceFile, ItSurvivesEditorsAndJsonTools) {
  std::string text = formatInterfaceFile(tinyInterface()), windows = "\xEF\xBB\xBF", tight = text;
  for (char c : text + "\n")
    windows += c == '\n' ? "\r\n" : std::string(1, c);
  std::erase_if(tight, [](char c) { return c == ' ' || c == '\n'; });
  tight.replace(tight.find(R"("rank":8)"), 8, R"("rank":8.0)");
  tight.replace(tight.find("-40.0"), 5, "-4e1");
  tight.replace(tight.find(R"("version":1,)"), 12, "").insert(tight.size() - 1, R"(,"version":1)");
  for (const std::string &form : {text, windows, tight})
    EXPECT_EQ(parseInterfaceFile("good", form), tinyInterface());
}

TEST(InterfaceFile, OneOfVersionOneWithEvaluationKeysIsRead) {
  std::string samples = LUTC_SOURCE_DIR "/tests/runtime/io/samples/version1-ledger.";
  Interface interface = readInterfaceFile(samples + "json");
  EXPECT_TRUE(interface.composable);
  EXPECT_EQ(interface.entries.at(1).signature.name, "audit");
  EXPECT_EQ(evalKeyFileBytes(interface.keys), 53'417'478U);
  EXPECT_EQ(readSecretKey(samples + "secret").keys.parameters, interface.keys);
}

TEST(InterfaceFile, EveryCutAndEveryFlipIsNamed) {
  std::string whole = formatInterfaceFile(tinyInterface());
  for (size_t at = 0; at < whole.size(); ++at) {
    ASSERT_THAT(faultInInterface(whole.substr(0, at)), HasSubstr("bad is truncated")) << at;
    for (int bits : {1, 0xFF}) {
      std::string flipped = whole;
      flipped[at] ^= char(bits);
      ASSERT_THAT(faultInInterface(flipped), HasSubstr("is damaged")) << at;
    }
  }
}

TEST_F(Files, AnInterfaceIsCheckedBeyondItsChecksum) {
  auto faultAfter = [](auto change) {
    Interface interface = tinyInterface();
    change(interface);
    return faultInInterface(formatInterfaceFile(interface));
  };
  EXPECT_THAT(faultAfter([](Interface &it) { it.entries.clear(); }), HasSubstr("no entry point"));
  EXPECT_THAT(faultAfter([](Interface &it) { it.keys.secrets[1].log2Modulus = 17; }),
              HasSubstr("bad: unsupported key parameters"));
  EXPECT_THAT(
      faultAfter([](Interface &it) { it.entries[0].parameters[0].form = Form::GlwePacked; }),
      HasSubstr("only LWE ciphertexts"));
  EXPECT_THAT(faultAfter([](Interface &it) { it.entries[0].parameters[0].shrinking = {9}; }),
              HasSubstr("only a result can be shrunk"));
  EXPECT_THAT(faultAfter([](Interface &it) { it.keys.hasPublicKey = true; }),
              HasSubstr("a ring's degree"));
  EXPECT_THAT(faultInInterface(R"({"a": 1})"), HasSubstr("bad is not a lutc interface"));
  EXPECT_THAT(faultInInterface(R"({"a": 1, "a": 1})"), HasSubstr("'a' is there twice"));
  EXPECT_THAT(faultInInterface("{\"a\":" + std::string(100000, '[')), HasSubstr("too deeply"));
  EXPECT_EQ(errorOf([] { readInterfaceFile("eval"); }),
            "wrong kind of file: eval is an evaluation key, but an interface is needed");
  // The checksum is as docs/formats.md defines it, and was worked out apart from this code.
  EXPECT_THAT(faultInInterface(R"({"format": "lutc-interface", "version": 2, "checksum":
      "221d0422b6f36fd81f36bcf65eb7ead3344d7ac086f89962f675e5ff8dcc4735"})"),
              HasSubstr("bad has format version 2"));
}

} // namespace
} // namespace lutc
