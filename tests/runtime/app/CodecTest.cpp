#include "runtime/app/Codec.h"
#include "tests/runtime/app/Fixture.h"

namespace lutc::sample {
namespace {

void expectRoundTrip(const Shape &shape, const Encoding &encoding, const std::vector<Row> &rows) {
  Entropy entropy = Entropy::insecureForTests(1);
  SecretKeys keys = generateSecretKeys(sampleInterface().keys, entropy);
  CiphertextLayout layout{keys.parameters.secrets, {{"x", shape, encoding}}};
  auto seeded =
      std::make_shared<SeededRows>(encryptRows(layout, {"f", {{"x", shape}}}, rows, keys, entropy));
  EXPECT_EQ(seeded->columns[0].bodies.size(),
            rows.size() * seededWords(layout.columns[0], layout.secrets));
  for (size_t i = 0; i < rows.size(); ++i)
    ASSERT_TRUE(decryptValue(shape, rowOf(layout, seeded, i)[0], keys) == rows[i][0]);
}

TEST(Codec, EveryValueSurvivesInDigitsOfEveryWidth) {
  BigInt huge = powerOfTwo(255);
  for (int bits : {1, 2, 3, 7})
    for (const Range &range : std::vector<Range>{{-37, 90}, {5, 5}, {-huge, -huge + 20}}) {
      std::vector<Row> rows;
      for (BigInt value = range.lo; value <= range.hi; ++value)
        rows.push_back({{value, ~value}});
      expectRoundTrip(tuple({integer(range.lo, range.hi), signedBits(256)}),
                      {.digitBits = bits, .phaseBits = bits + 1}, rows);
    }
}

TEST(Codec, ValuesSurviveInEveryForm) {
  Shape shape = tuple({boolean(), array(tuple({signedBits(5), unsignedBits(3)}), 37)});
  std::vector<Row> rows(3, Row{{1}});
  for (int row = 0; row < 3; ++row)
    for (int i = 0; i < 37; ++i)
      rows[row][0].insert(rows[row][0].end(), {(7 * i + row) % 32 - 16, (i + row) % 8});
  expectRoundTrip(shape, {.digitBits = 2, .phaseBits = 3, .form = Form::GlwePacked}, rows);
  for (Form form : {Form::Ggsw, Form::GgswPacked, Form::GgswLevels})
    expectRoundTrip(shape, {.digitBits = 1, .phaseBits = 3, .form = form, .gadget = {7, 3}}, rows);
}

} // namespace
} // namespace lutc::sample
