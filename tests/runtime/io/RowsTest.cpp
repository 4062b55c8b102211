#include "runtime/io/data/Rows.h"
#include "tests/runtime/io/Shapes.h"
#include "tests/runtime/io/Support.h"

#include <malloc.h>
#include <unistd.h>

#include <numeric>
#include <thread>

namespace lutc {
namespace {

using namespace shapes;
using namespace std::string_literals;
using testing::HasSubstr;
using Cases = std::vector<std::pair<std::string, std::string>>;

const Signature pair{"main", {{"a", signedBits(32)}, {"net_pay", fix(16, 4)}}};
const Signature nested{"main",
                       {{"m", array(array(signedBits(8), 2), 2)},
                        {"t", tuple({boolean(), fix(4, 4)}), /*isPublic=*/true},
                        {"key", array(unsignedBits(8), 3)}}};

std::string show(const Signature &signature, const std::vector<Row> &rows) {
  std::string text;
  for (const Row &row : rows) {
    text += text.empty() ? "" : " | ";
    for (size_t i = 0; i < row.size(); ++i)
      text += (i ? " " : "") + formatValue(signature.parameters[i].shape, row[i]);
  }
  return text;
}

/// The rows, or else the error's message.
std::string read(const Signature &signature, const std::string &bytes,
                 const std::vector<std::string> &assignments = {}, Wanted wanted = Wanted::All) {
  std::ostringstream warnings;
  try {
    return show(signature, parseRows(signature, {assignments, "in"}, bytes, wanted, warnings));
  } catch (const Error &error) {
    return error.what();
  }
}

std::string readValue(const Shape &shape, const std::string &text) {
  Signature signature{"main", {{"x", shape}}};
  try {
    return show(signature, {RowStream(signature, {{"x=" + text}}).front()});
  } catch (const Error &error) {
    return error.what();
  }
}

std::string widen(const std::string &text, size_t width, bool isBigEndian) {
  std::string bytes;
  for (char c : text)
    bytes += isBigEndian ? std::string(width - 1, 0) + c : c + std::string(width - 1, 0);
  return bytes;
}

TEST(Rows, EveryFormOfAFileGivesTheSameRows) {
  std::string csv = "a,net_pay\n1000,1.5\n-2,1234.25\n";
  std::vector<std::string> files{
      csv,
      "\xEF\xBB\xBF" + csv,
      "\xFF\xFE" + widen(csv, 2, false),
      "\xFE\xFF" + widen(csv, 2, true),
      "\xFF\xFE\0\0"s + widen(csv, 4, false),
      "\"a\",\"net_pay\",\"\"\n\"1000\",\"1.5\",\"\"\n,,\n\"-2\",\"1234.25\",\"\"\n",
      "a,net_pay,size\n1000,1.5,5\" nail\n-2,1234.25,\"a \"\"b\"\", c\"\n",
      "a,net_pay\r\n1000,1.5\r\n-2,1234.25",
      "a,net_pay\r1000,1.5\r-2,1234.25\r\x1A",
      "sep=;\na;net_pay\n1.000;1,5\n-2;1.234,25\n",
      "a\tnet_pay\n1,000\t1.5\n-2\t1234.25\n",
      "a|net_pay\n1 000|1.5\n\u22122|1'234.25\n",
      "# a net_pay\n1.0e+03   1.5\n  -2\t1234.25\n",
      "a,net_pay\n\"1,000\",\"1.5\"\n-2,\"1,234.25\"\n",
      "Pay, by a \"rough\" count\n2031\n\n Net Pay , A ,\n\n 1.5 , 1e3 ,\n,,\n1234.25,-2.0\n",
      "Gr\xF6\xDF\n,id,a,NetPay\n0,x,0x3E8,15e-1\n# a note\n1,\"y\nz\",-0b10,+1_234.25\n",
      "a,net_pay\n1000,1.5\n\xEF\xBB\xBF"s + "a,net_pay\n-2,1234.25\n",
      "{\"a\": 1000, \"net_pay\": 1.5}\n\n{\"net_pay\": \"1234.25\", \"A\": -2}\n",
      R"([{"a":1000,"net_pay":1.5,"more":{"b":[null]}},{"\u0061":-2,"net_pay":1234.25}])",
      "[{\"a\":1000,\"net_pay\":1.5,\"Gr\xF6\xDF\":1e400}]\n[{\"a\":-2,\"net_pay\":1234.25}]",
      "// pay\n[{\"a\":1000, /**/ \"net_pay\":1.5}, // {}\n{\"a\":-2,\n\"net_pay\":1234.25},]"};
  for (const std::string &file : files)
    EXPECT_EQ(read(pair, file), "1000 1.5 | -2 1234.25") << file;
}

TEST(Rows, NestedValuesComeFromEveryFormat) {
  std::string first = "[[1, -2], [3, 40]] [true, 1.5] [97, 115, 104]";
  for (const char *name : {"spreadsheet.csv", "rows.json"})
    EXPECT_EQ(read(nested, readFile(LUTC_SOURCE_DIR "/tests/runtime/io/samples/"s + name)),
              first + " | [[127, -128], [0, 0]] [false, -0.125] [111, 97, 107]");
  EXPECT_EQ(read(nested, "m[0],m[1],t,key\n\"[1,-2]\",\"3,40\",\"(True, 1.5)\",ash"), first);
  EXPECT_EQ(read(nested, "m = [[1, -2], [3, 40]]\n# note\nt.0=yes\nt.1=1,5\nkey=\"ash\"\n"), first);
  EXPECT_EQ(read(nested, R"({"m[0]": [1, -2], "t": [1, 1.5]})", {"m[1]=3,40", "key=0x617368"}),
            first);
}

TEST(Rows, FaultsNameThePlaceAndTheCause) {
  for (const auto &[file, message] : Cases{
           {"a,net_pay\n1,2\n\n3,32768", "in:4: row 2: 'net_pay' is '32768', outside the range of "
                                         "fix<16, 4>, -32768 to 32767.9375"},
           {"a,net_pay\n1.5,2", "row 1: 'a' must be an integer, but is '1.5'"},
           {"a,net_pay\n1,\n", "row 1: 'net_pay' has no value"},
           {"a,net_pay\n#N/A,1\n", "'a' has no value: it is '#N/A'"},
           {"a,net_pay\n1,2,5\n", "3 cells for 2 columns"},
           {"a,net_pay\n\"1\"2,5\n", "'a' must be a number"},
           {"a,net_pay\n1,\"5\n", "never closed"},
           {"a,net_pay,A\n1,2,1\n", "'a' is given twice"},
           {"a,net_py\n1,2\n", "is missing; no parameter is named 'net_py'"},
           {"a;net_pay\n1.000;2\n", "'1.000' is ambiguous"},
           {"a;net_pay\n1;1,250\n", "write 1,2500 for the first or 1250 for the second"},
           {"a;net_pay\n1;0.5\n1;0,5\n1;1.250\n", "row 3: 'net_pay' cannot be read"},
           {"1,2\n3,4\n", "a header that names the parameters: main takes a, net_pay"},
           {"1,2\na,net_pay\n3,4\n", "in:1: there are values above the header"},
           {"a,net_pay\n", "in has no rows"},
           {"", "in has no rows"},
           {"a,\0net_pay"s, "not a text file"},
           {"PK\x03\x04\x14\0"s, "save the sheet as CSV"},
           {widen("a,net_pay\n1,2\n", 2, false), "save it as UTF-8"},
           {"```csv\na,net_pay\n1,2\n```\n", "delete the lines of backticks"},
           {"a;net_pay\n1;1\xA0"s + "234,5\n", "is not UTF-8 text; save the file as UTF-8"},
           {"{a: 1}", "in:1: row 1: this is not JSON, at '{a: 1}'"},
           {"{'a': 1}", "double quotes around keys"},
           {R"({"a": 1, "net_pay": 2,})", "no comma before a closing bracket"},
           {"{\"a\": 1, \"net_pay\": 2} /* {\"a\": 1}", "a row must be an object"},
           {"{\n\"net_pay\": 2,\n\"a\": 0.5\n}", "in:3: row 1: 'a' must be an integer"},
           {R"({"a": {"0": 1}, "net_pay": {"0": 2}})", "orient='records'"},
           {R"({"a": 1, "a": 1})", "'a' is given twice"},
           {"{\"a\": 1, \"net_pay\": 2}\n{\"a\": 1}",
            "in:2: row 2: 'net_pay' (fix<16, 4>) is missing"},
           {R"({"a": null})", "'a' has no value"},
           {R"({"a": true})", "'a' must be a number"},
           {R"({"a": [1]})", "'a' must be i32, but is a list"},
           {R"({"a": 1, "net_pay": 2,5})", "this is not JSON"},
           {R"({"a": 1, "net_pay": 2)", "the text ends"},
           {R"([{"a": 1, "net_pay": 2},)", "the text ends"},
           {"[[1, 2]]", "a row must be an object"},
           {R"({"a": 1e999999999999999999999})", "is too large"},
           {R"({"a": 1e1201})", "past the limit of 1200"},
           {"{\"a\": " + std::string(2000, '7') + "}", "limit of 1200 digits"},
           {"{\"other\": " + std::string(100000, '['), "nested past the limit of 256"}})
    EXPECT_THAT(read(pair, file), HasSubstr(message)) << file.substr(0, 80);

  for (const auto &[file, message] :
       Cases{{"m[1][2]\n0", "there is no 'm[1][2]': 'm[1]' is [i8; 2], and indexes start at 0"},
             {"m[x]\n0", "cannot read the index"},
             {"m[0][0],m[0][1],m[1][1]\n0,0,0", "'m[1][0]' (i8) is missing"},
             {"m[0][0],m[0]\n0,\"[0,0]\"", "'m[0][0]' is given twice"},
             {R"({"m": [[1, 2], [3]]})", "'m[1]' takes 2 values, but has 1"},
             {R"({"t": [true, 1, 2]})", "'t' takes 2 values, but has 3"},
             {R"({"t": [2, 1]})", "'t.0' must be true or false"},
             {"m\n\"[[1, 2], [3 4]]\"", "check its brackets, commas and quotes"},
             {"key\n\xE9te", "not UTF-8"}})
    EXPECT_THAT(read(nested, file), HasSubstr(message)) << file;
}

TEST(Rows, ABlockMayEndAnywhere) {
  Signature signature{"main", {{"x", array(unsignedBits(8), 7)}}};
  std::string rows = "[240, 159, 152, 128, 10, 34, 97] | [49, 50, 51, 52, 53, 54, 55]";
  std::u16string wide = u"x\r\n\"\U0001F600\r\n\"\"a\"\r\n# c\r\n1234567";
  for (size_t padding = (1 << 14) - 70; padding <= 1 << 14; ++padding) {
    std::string blank(padding, '\n');
    EXPECT_EQ(read(signature, blank + "x\r\n\"\U0001F600\r\n\"\"a\"\r\n# c\r\n1234567"), rows);
    EXPECT_EQ(read(signature, blank + R"([{"x": "😀\n\"a"}, {"x": /* c */ "1234567"}])"), rows);
    std::u16string units = u'\uFEFF' + std::u16string(padding / 2, u'\n') + wide;
    EXPECT_EQ(read(signature, {reinterpret_cast<char *>(units.data()), 2 * units.size()}), rows);
  }
}

TEST(Rows, SurrogatesAndOverlongFormsAreNotText) {
  for (const char *bytes : {"\xED\xA0\x80", "\xE0\x80\x80"}) {
    EXPECT_THAT(readValue(array(unsignedBits(8), 3), bytes), HasSubstr("not UTF-8"));
    EXPECT_THAT(read(nested, "key\n"s + bytes), HasSubstr("not UTF-8"));
  }
}

TEST(Rows, AnEmptyCellInQuotesIsAMissingValue) {
  Signature one{"main", {{"x", unsignedBits(8)}}};
  EXPECT_EQ(read(one, "x\n1\n\"\"\n3\n"), "in:3: row 2: 'x' has no value");
  EXPECT_EQ(read(one, "x\r\n1\r\n\"\""), "in:3: row 2: 'x' has no value");
  EXPECT_EQ(read(pair, "a,net_pay\n\"\",\"\"\n1,2\n"), "in:2: row 1: 'a' has no value");
  EXPECT_EQ(read(one, "x\n1\n\n3\n"), "1 | 3");
  EXPECT_EQ(read(pair, "a,net_pay\n1,2\n,\n , ,\n3,4\n"), "1 2 | 3 4");
}

TEST(Rows, AHashStartsACommentUnlessTheLineCouldBeARow) {
  for (std::string line : {"# old,5,6", "# 2,5,", "# 2,,6", "# old,5,99999", "# old,N/A,NaN"})
    for (Wanted wanted : {Wanted::All, Wanted::Public})
      EXPECT_THAT(read(pair, "id,a,net_pay\n1,2,3\n" + line + "\n", {}, wanted),
                  HasSubstr("in:3: row 2: this line could be a comment or a row; to make it a row"))
          << line;
  for (std::string line : {"# a note", "#", "# a note,,", "# red, green, blue", "# May, 2031",
                           "# 1,2,3,4", "# say,\"hello", "# old 5 6"})
    EXPECT_EQ(read(pair, "id,a,net_pay\n" + line + "\n1,2,3\n"), "2 3") << line;
  EXPECT_EQ(read(pair, "id,a,net_pay\n\"# old\",5,6\n"), "5 6");
  EXPECT_EQ(read(pair, "a,net_pay\n# 5,6\n1,2\n"), "1 2");
  EXPECT_THAT(read(pair, "id,a,net_pay,note\n# old,5,6\n"), HasSubstr("a comment or a row"));
  // A comment has no say in what the decimal mark is.
  EXPECT_EQ(read(pair, "a;net_pay\n# was;1.5\n1.000;2,5\n"), "1000 2.5");

  Signature text{"main", {{"key", array(unsignedBits(8), 3)}}};
  EXPECT_THAT(read(text, "key\nash\n# a\n"), HasSubstr("a comment or a row"));
  EXPECT_EQ(read(text, "key\nash\n# a note\n"), "[97, 115, 104]");
  EXPECT_THAT(read(text, "key\nash\nkey\n"), HasSubstr("repeats the header, but could also be"));
}

TEST(Rows, ListsInCellsAreReadAsPythonWritesThem) {
  Shape words = array(array(unsignedBits(8), 2), 2);
  EXPECT_EQ(readValue(words, R"(['a,', "b'"])"), "[[97, 44], [98, 39]]");
  EXPECT_THAT(readValue(words, "[12, 34]"), HasSubstr("'x[0]' must be a list"));
  EXPECT_EQ(readValue(tuple({boolean(), array(signedBits(16), 3)}), "(True, (0xF, +1_000, -2,))"),
            "[true, [15, 1000, -2]]");
}

TEST(Rows, OneColumnMayHaveDecimalCommas) {
  EXPECT_EQ(read({"main", {{"x", fix(4, 4)}}}, "x\n1,875\n"), "1.875");
  EXPECT_THAT(read({"main", {{"x", fix(16, 4)}}}, "x\n1,875\n"), HasSubstr("ambiguous"));
}

TEST(Rows, NamesThatDifferOnlyInCaseStayApart) {
  Signature signature{"main", {{"ab", boolean()}, {"AB", boolean()}}};
  EXPECT_EQ(read(signature, "AB,ab\n1,0"), "false true");
  EXPECT_THAT(read(signature, "Ab,ab\n1,0"), HasSubstr("could be 'ab' or 'AB'"));
}

TEST(Rows, DecimalsRoundToNearestWithTiesUp) {
  for (const auto &[text, value] : Cases{{"0.125", "0.25"},
                                         {"-0.125", "0"},
                                         {"-0.375", "-0.25"},
                                         {"0.12499999999999999999999", "0"},
                                         {"-.12500000000000000000001", "-0.25"},
                                         {"1.8", "1.75"},
                                         {"-2.125", "-2"},
                                         {"1e-1200", "0"}})
    EXPECT_EQ(readValue(fix(2, 2), text), value) << text;
  EXPECT_THAT(readValue(fix(2, 2), "1.875"), HasSubstr("fix<2, 2>, -2 to 1.75"));
}

TEST(Rows, LargeIntegersStayExact) {
  std::string largest = BigInt(powerOfTwo(256) - 1).get_str();
  EXPECT_EQ(readValue(unsignedBits(256), largest), largest);
  std::string pastDoubles = BigInt(powerOfTwo(1024) - 1).get_str();
  EXPECT_EQ(read({"main", {{"x", unsignedBits(1024)}}}, "{\"x\": " + pastDoubles + "}"),
            pastDoubles);
  EXPECT_EQ(readValue(unsignedBits(256), "0x" + std::string(64, 'f')), largest);
  EXPECT_EQ(readValue(unsignedBits(64), "9007199254740993.0"), "9007199254740993");
  EXPECT_EQ(readValue(unsignedBits(64), "1.5e18"), "1500000000000000000");
  EXPECT_EQ(readValue(unsignedBits(64), "010"), "10");
  EXPECT_EQ(readValue(signedBits(64), "-0XfF_00"), "-65280");
  EXPECT_EQ(readValue(unsignedBits(64), "0B1_01"), "5");
  for (const char *rounded : {"1.68781E+19", "1.6878110962894604e+19"})
    EXPECT_THAT(readValue(unsignedBits(64), rounded), HasSubstr("looks rounded"));
}

TEST(Rows, BytesAreTextOnlyWhenTheyCannotBeAList) {
  Shape five = array(unsignedBits(8), 5);
  EXPECT_EQ(readValue(five, R"("\ud83d\ude00\n")"), "[240, 159, 152, 128, 10]");
  EXPECT_EQ(readValue(five, "01234"), "[48, 49, 50, 51, 52]");
  EXPECT_EQ(readValue(five, "1,2,3"), "'x' takes 5 values, but has 3");
  EXPECT_THAT(readValue(five, "abc"), HasSubstr("takes 5 bytes, but the text 'abc' has 3"));
  EXPECT_EQ(readValue(array(unsignedBits(8), 1), "7"), "[7]");
}

TEST(Rows, AssignmentsHoldForEveryRow) {
  EXPECT_EQ(read(pair, "a\n1\n2\n", {"net_pay=0.5"}), "1 0.5 | 2 0.5");
  EXPECT_THAT(read(pair, "a,net_pay\n1,2", {"a=1"}), HasSubstr("here and on the command line"));
  EXPECT_THAT(read(pair, "", {"a=1", "a=1"}), HasSubstr("given twice"));
  EXPECT_EQ(read(pair, "", {"b=1"}), "no parameter is named 'b'; main takes a, net_pay");
  EXPECT_THROW(RowStream(pair, {{"a"}}), UsageError);
  EXPECT_THAT(errorOf([] { RowStream(pair, {{"a=1"}}); }), HasSubstr("give it as NAME=VALUE"));
  EXPECT_THAT(errorOf([] { RowStream(pair, {{}, "/no/such.csv"}); }), HasSubstr("cannot read"));
}

TEST(Rows, OnlyWantedParametersAreReadAndOnlyUnknownOnesWarn) {
  std::ostringstream warnings;
  std::string file = R"({"m": "not read", "t": [true, 1], "id": 7})";
  EXPECT_EQ(parseRows(nested, {}, file, Wanted::Public, warnings),
            (std::vector<Row>{{{}, {1, 16}, {}}}));
  EXPECT_EQ(warnings.str(), "warning: <stdin>: ignored values, since no parameter is named 'id' "
                            "(main takes m, t, key)\n");
  EXPECT_EQ(RowStream(pair, {}, Wanted::Public).front(), (Row{{}, {}}));
}

class Stream : public InScratchFolder {
protected:
  /// More than a pipe keeps in memory. Only the last row shows that the commas are decimal.
  static std::string manyRows() {
    std::string text = "a;net_pay;note\n";
    for (int i = 0; i < count - 1; ++i)
      text += std::to_string(i) + ";1,250;\"" + std::string(i % 300, 'x') + "\r\n\"\r\n";
    return text + std::to_string(count - 1) + ";1,25;\n";
  }

  void expectManyRows(const std::string &path) {
    RowStream rows(pair, {{}, path}, Wanted::All, warnings);
    ASSERT_EQ(rows.size(), size_t(count));
    for (int i = 0; i < count; ++i)
      ASSERT_EQ(rows.at(i), (Row{{i}, {20}}));
    EXPECT_EQ(rows.at(7), (Row{{7}, {20}}));
    EXPECT_EQ(std::ranges::count(warnings.str(), '\n'), 1);
  }

  static constexpr int count = 3000;
  std::ostringstream warnings;
};

TEST_F(Stream, AFileIsReadInPieces) {
  writeFile("rows", manyRows());
  expectManyRows("rows");
}

TEST_F(Stream, APipeIsReadMoreThanOnce) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  std::jthread writer([&] {
    std::ofstream("/dev/fd/" + std::to_string(ends[1])) << manyRows();
    close(ends[1]);
  });
  expectManyRows("/dev/fd/" + std::to_string(ends[0]));
  close(ends[0]);
}

TEST_F(Stream, RowsFromAPipeReachTheDiskOnlyEncrypted) {
  auto keptBytes = [&] {
    std::array<int, 2> ends{};
    EXPECT_EQ(pipe(ends.data()), 0);
    std::jthread writer([&] {
      std::ofstream("/dev/fd/" + std::to_string(ends[1])) << manyRows();
      close(ends[1]);
    });
    RowStream rows(pair, {{}, "/dev/fd/" + std::to_string(ends[0])}, Wanted::All, warnings);
    close(ends[0]);
    writer.join();
    std::string kept;
    std::error_code ignored;
    for (const auto &open : std::filesystem::directory_iterator("/proc/self/fd"))
      if (read_symlink(open, ignored).filename().string().starts_with("lutc-"))
        kept += readFile(open.path());
    return kept;
  };
  std::string first = keptBytes(), second = keptBytes();
  ASSERT_GT(first.size(), 100000U);
  EXPECT_EQ(first.find(";1,250;"), first.npos);
  // A key stream that came twice would show where the rows, which are mostly `x`, agree.
  auto agreeing = [&](std::string_view other) {
    return std::inner_product(other.begin(), other.begin() + 10000, first.begin(), 0, std::plus(),
                              std::equal_to());
  };
  EXPECT_LT(agreeing(second), 200);
  EXPECT_LT(agreeing(std::string_view(first).substr(1 << 14)), 200);
}

TEST_F(Stream, AListOfRowsOnOneLineIsNotHeldInMemory) {
  std::ofstream file("rows");
  for (int i = 0; i < count; ++i)
    file << (i ? ',' : '[') << R"({"a":1,"net_pay":2,"note":")" << std::string(1000, 'x') << "\"}";
  file << ']' << std::flush;
  auto inUse = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
  size_t before = inUse();
  RowStream rows(pair, {{}, "rows"}, Wanted::All, warnings);
  EXPECT_EQ(rows.at(count - 1), (Row{{1}, {32}}));
  EXPECT_LT(inUse(), before + 300000);
}

TEST_F(Stream, ALateFaultShowsFirstAndAChangeIsNoticed) {
  writeFile("rows", manyRows() + "x;1\n");
  EXPECT_THAT(errorOf([&] { RowStream(pair, {{}, "rows"}); }),
              HasSubstr("rows:6001: row 3001: 'a' must be a number"));
  writeFile("rows", "a,net_pay\n1,2\n3,4\n5,6\n7,8\n");
  RowStream rows(pair, {{}, "rows"});
  std::filesystem::resize_file("rows", 18);
  EXPECT_EQ(errorOf([&] { rows.at(2); }), "rows changed while it was being read");
}

TEST(Format, EveryFixedPointValueReadsBackExactly) {
  for (int units = -128; units < 128; ++units) {
    std::string text = formatNumber(units, 6);
    EXPECT_EQ(std::stod(text), units / 64.0);
    EXPECT_EQ(readValue(fix(2, 6), text), text);
  }
  EXPECT_EQ(formatNumber(-100, 0), "-100");
  EXPECT_EQ(formatNumber(0, 3), "0");
  EXPECT_EQ(formatShape(tuple({integer(1, 6), array(unsignedBits(1), 2), signedBits(1)})),
            "(int<1, 6>, [u1; 2], i1)");
}

const Shape work = enumeration("Work", {"Office", "NightShift", "None"});
const Shape date = structure("Date", {"year", "leap_day"}, {integer(1990, 2030), boolean()});
const Signature staff{"main",
                      {{"p", structure("Person", {"hired", "work"}, {array(date, 1), work})}}};

TEST(Rows, StructsAndVariantsGoByName) {
  for (
      const char *text :
      {R"({"p": {"name": {"first": "Ann"}, "work": "NightShift", "hired": [{"leap_day": true, "year": 2000}]}})",
       R"({"p.work": "Work::NightShift", "p.hired[0]": {"Leap Day": 1, "year": 2000}})",
       "p.hired[0].year,p.hired.0.leap_day,P.Work,p.name\n2000,yes,night shift,Ann\n",
       "p.hired;p.work\n[{'year': 2000, 'leap_day': True}];NightShift\n",
       "p = Person { hired: [Date { year: 2000, leap_day: true, }], work: Work::NightShift }"})
    EXPECT_EQ(read(staff, text),
              R"({"hired": [{"year": 2000, "leap_day": true}], "work": "NightShift"})")
        << text;
  EXPECT_EQ(readValue(array(work, 2), "None,Office"), R"(["None", "Office"])");
}

TEST(Rows, AVariantIsNotTakenForTheHeader) {
  Signature signature{"main", {{"office", work}}};
  EXPECT_THAT(read(signature, "NightShift\nOffice\nNone\n"), HasSubstr("values above the header"));
  EXPECT_EQ(read(signature, "Staff\noffice\nOffice\n"), R"("Office")");
}

TEST(Rows, FaultsInStructsAndVariants) {
  for (const auto &[text, fault] :
       Cases{{R"({"p": {"work": "Office"}})", "'p.hired' ([Date; 1]) is missing"},
             {R"({"p": {"work": "Night"}})",
              "'p.work' is 'Night', but the variants of Work are Office, NightShift, None"},
             {R"({"p": {"work": 1}})", "'p.work' is '1', but the variants"},
             {R"({"p": {"work": null}})", "'p.work' has no value"},
             {R"({"p": {"work": "Office", "work": "None"}})", "'p.work' is given twice"},
             {R"({"p": {"hired": [{"year": 2000, "leap_day": 0}], "wrok": "Office"}})",
              "'p.work' (Work) is missing; no parameter is named 'p.wrok'"},
             {R"({"p": [[[2000, true]], "Office"]})",
              "'p' must be an object with the fields hired, work"},
             {"p.pay = 1", "'p' has no field 'pay'; the fields of Person are hired, work"}})
    EXPECT_THAT(read(staff, text), HasSubstr(fault));
}

} // namespace
} // namespace lutc
