// Shares, parts and their combination, on results that are encrypted directly.
#include "runtime/app/Holders.h"

#include "runtime/model/Digits.h"
#include "runtime/model/Sharing.h"
#include "tests/runtime/Crypto.h"
#include "tests/runtime/io/Shapes.h"
#include "tests/runtime/io/Support.h"

#include <bit>
#include <map>
#include <numeric>

using namespace lutc;
using namespace lutc::test;
using testing::HasSubstr;

namespace {

class Holders : public InScratchFolder {
protected:
  const KeyParameters parameters{
      .secrets = {ringSecret(1, 256, -40), ringSecret(1, 256, -58), smallSecret(8, 32, -20)},
      .rotations = {{.from = 2, .to = 1, .mask = {16, 2}, .body = {16, 2}}},
      .hasPublicKey = true,
      .sharedSecret = 1};
  const Encoding final{.secret = 1, .digitBits = 3, .phaseBits = 3};
  const Encoding lasting{.digitBits = 2, .phaseBits = 4, .isLasting = true};
  const Shape word = shapes::unsignedBits(32);
  Entropy entropy = Entropy::insecureForTests(1);
  const SecretKeys secrets = generateSecretKeys(parameters, entropy);

  /// Each column of a row has the same value.
  void writeResults(const std::string &path, const std::vector<Encoding> &encodings,
                    const std::vector<uint32_t> &values, bool isResult = true, KeySetId id = {}) {
    CiphertextLayout layout{parameters.secrets, {}, isResult};
    for (const Encoding &encoding : encodings)
      layout.columns.push_back({"", word, encoding});
    std::vector<Words> rows;
    for (uint32_t value : values)
      for (Words &row = rows.emplace_back(); const Encoding &encoding : encodings) {
        Words phases(digitCount(word, encoding));
        encodePhases(phases, {"x", word}, encoding, {value});
        for (Torus each : phases)
          std::ranges::copy(encryptOne(each, secrets.secrets[encoding.secret], entropy),
                            std::back_inserter(row));
      }
    OutputFile file(path);
    CiphertextWriter writer(file, id, layout);
    writer.writeWhole(rows);
    writer.finish();
    file.commit();
  }

  static void writePartOf(const KeyShare &share, const std::string &results,
                          const std::string &path, KeySetId id = {}) {
    writePart(path, {id, share}, "the share", results);
  }

  /// Each is named by its holder's number, from 1.
  std::vector<KeyShare> writeParts(Quorum quorum) {
    std::vector<KeyShare> shares = splitSecret(secrets, quorum, entropy);
    for (const KeyShare &share : shares)
      writePartOf(share, "results", std::to_string(share.holder + 1));
    return shares;
  }

  static std::string combined(const std::vector<std::string> &parts) {
    std::string text;
    std::string fault = errorOf([&] {
      Combination combination("results", parts);
      for (size_t row = 0; row < combination.rowCount(); ++row)
        text += combination.formatRow(row) + ";";
    });
    return text.empty() ? fault : text;
  }
};

TEST_F(Holders, EverySetThatIsLargeEnoughDecrypts) {
  writeResults("results", {final}, {0, 4294967295, 123456789});
  for (Quorum quorum : {Quorum{2, 2}, {3, 2}, {5, 3}, {6, 6}}) {
    writeParts(quorum);
    for (unsigned set = 1; set < 1U << quorum.holders; ++set) {
      std::vector<std::string> parts;
      for (int holder = quorum.holders; holder-- > 0;)
        if (set >> holder & 1)
          parts.push_back(std::to_string(holder + 1));
      EXPECT_THAT(combined(parts),
                  HasSubstr(std::popcount(set) < quorum.needed ? "too few parts"
                                                               : "0;4294967295;123456789;"));
    }
  }
  writeParts({10, 6});
  EXPECT_EQ(combined({"10", "8", "7", "3", "2", "1"}), "0;4294967295;123456789;");
}

TEST_F(Holders, ASmallerSetLacksAUniformTerm) {
  Quorum quorum{5, 3};
  std::vector<KeyShare> shares = splitSecret(secrets, quorum, entropy);
  size_t words = termWords(parameters), size = secrets.secrets[1].coefficients.size();
  MeanSquare distance;
  for (int one = 0; one < 5; ++one)
    for (int other = 0; other < one; ++other) {
      std::map<size_t, const Torus *> known;
      for (int holder : {one, other})
        for (size_t place = 0; size_t term : quorum.termsOf(holder))
          known[term] = &shares[holder].terms[words * place++];
      ASSERT_EQ(known.size(), quorum.terms().size() - 1);
      for (size_t i = 0; i < size; ++i) {
        Torus rest = secrets.secrets[1][i];
        for (auto [term, coefficients] : known)
          rest -= coefficients[i];
        distance.add(rest);
      }
    }
  EXPECT_NEAR(distance.over({1.0 / 12}), 1, 0.1);
}

TEST_F(Holders, FloodingIsAsLargeAsTheModelSays) {
  size_t mostTerms = 0;
  for (int needed = 2; needed <= maxHolders; ++needed)
    mostTerms = std::max(mostTerms, Quorum{maxHolders, needed}.terms().size());
  EXPECT_EQ(mostTerms, size_t(maxShareTerms));

  // Two of these holders have three terms, of which the first holder lacks the first.
  std::vector<KeyShare> shares = splitSecret(secrets, {3, 2}, entropy);
  double most = std::exp2(log2Flooding), largest = 0;
  MeanSquare each, total;
  for (int i = 0; i < 4000; ++i) {
    Words ciphertext = encryptOne(0, secrets.secrets[1], entropy), first(2), second(2), again(2);
    decryptPartly(first, ciphertext, shares[0]);
    decryptPartly(second, ciphertext, shares[1]);
    total.add(ciphertext.back() - second[0] - first[0] - first[1]);
    Torus flooding = first[0] - std::inner_product(ciphertext.begin(), ciphertext.end() - 1,
                                                   shares[0].terms.begin(), Torus());
    each.add(flooding);
    largest = std::max(largest, std::abs(toReal(flooding)));
    // Neither asking again nor changing the body gives anything new.
    ciphertext.back() += i % 2;
    decryptPartly(again, ciphertext, shares[0]);
    ASSERT_EQ(again, first);
  }
  EXPECT_NEAR(each.over({most * most / 3}), 1, 0.07);
  EXPECT_NEAR(total.over({most * most}), 1, 0.1);
  EXPECT_NEAR(largest / most, 0.995, 0.005);
}

TEST_F(Holders, OnlyFinalResultsOpen) {
  writeResults("results", {lasting, final}, {7});
  KeyShare share = writeParts({2, 2})[0];
  EXPECT_EQ(combined({"1", "2"}), "[null, 7];");
  auto refusal = [&] { return errorOf([&] { writePartOf(share, "other", "part"); }); };
  writeResults("other", {lasting}, {7});
  EXPECT_THAT(refusal(), HasSubstr("other holds lasting state, but a shared key opens only final"));
  writeResults("other", {final}, {7}, /*isResult=*/false);
  EXPECT_THAT(refusal(), HasSubstr("other holds inputs"));
  writeResults("other", {final}, {7}, /*isResult=*/true, {1});
  EXPECT_THAT(refusal(), HasSubstr("wrong key"));
}

TEST_F(Holders, EachWrongPartHasItsOwnMessage) {
  writeResults("results", {final}, {7, 8});
  std::vector<KeyShare> shares = writeParts({5, 3});
  EXPECT_THAT(combined({"1", "2"}),
              HasSubstr("it takes 3 of the 5 holders, but there are 2 parts"));
  writeFile("copy", readFile("2"));
  EXPECT_THAT(combined({"1", "2", "copy"}), HasSubstr("2 and copy are both from holder 2"));
  writeResults("other", {final}, {7, 8});
  writePartOf(shares[2], "other", "part");
  EXPECT_THAT(combined({"1", "2", "part"}),
              HasSubstr("part was made for another file than results"));
  writeResults("other", {final}, {7, 8}, /*isResult=*/true, {1});
  writePartOf(shares[2], "other", "part", {1});
  EXPECT_THAT(combined({"1", "2", "part"}), HasSubstr("part was made with a share of another key"));
  writeFile("part", readFile("3").substr(0, readFile("3").size() - 9));
  EXPECT_THAT(combined({"1", "2", "part"}), HasSubstr("part is truncated"));
  EXPECT_THAT(combined({"1", "2", "results"}), HasSubstr("wrong kind of file"));
}

TEST_F(Holders, APartThatDisagreesIsReported) {
  writeResults("results", {final}, {7});
  std::vector<KeyShare> shares = writeParts({5, 3});
  for (size_t term = 0; term < 6; ++term) {
    KeyShare altered = shares[1];
    ++altered.terms[term * termWords(parameters)];
    writePartOf(altered, "results", "2");
    EXPECT_THAT(combined({"1", "2", "3", "4", "5"}), HasSubstr("2 differs from the others"));
    EXPECT_THAT(combined({"1", "2", "3", "4"}), testing::ContainsRegex("disagree.*2 "));
  }
}

} // namespace
