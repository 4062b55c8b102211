#include "runtime/io/data/Item.h"

#include "runtime/base/Error.h"

#include <boost/algorithm/string/replace.hpp>
#include <boost/spirit/home/x3.hpp>
#include <nlohmann/json.hpp>

namespace lutc {
namespace {

/// The parser refuses a number that overflows its float, so that has the widest range there is.
using Json =
    nlohmann::basic_json<std::map, std::vector, std::string, bool, int64_t, uint64_t, long double>;
using enum Item::Kind;

/// Gives the parser its text, and makes an item of what it reports.
struct ItemBuilder final : std::streambuf, Json::json_sax_t {
  static constexpr size_t maxDepth = 256;
  TextStream &text;
  size_t maxLeaves, leaves = 0;
  const std::function<bool(const std::string &)> &keeps;
  /// The open lists and objects, after one that takes the whole value.
  std::vector<Item> levels{1};
  /// The level whose current member is being passed over, or 0.
  size_t skippedLevel = 0;

  ItemBuilder(TextStream &text, size_t maxLeaves, decltype(keeps) keeps)
      : text(text), maxLeaves(maxLeaves), keeps(keeps) {}

  int uflow() override {
    int next = text.ahead().empty() ? EOF : uint8_t(text.ahead().front());
    text.skip(1);
    return next;
  }

  bool add(Item item) {
    if (skippedLevel > 0)
      return true;
    if (item.items.empty() && ++leaves > maxLeaves)
      throw Error("there are more than the limit of " + countOf(maxLeaves, "value"));
    item.line = text.lastLine;
    // An open object keeps its current member's key as its text.
    item.key = std::exchange(levels.back().text, {});
    levels.back().items.push_back(std::move(item));
    return true;
  }

  bool open(Item::Kind kind) {
    if (levels.size() > maxDepth)
      throw Error("brackets are nested past the limit of " + std::to_string(maxDepth));
    levels.push_back({kind});
    return true;
  }

  bool end_array() override {
    Item closed = std::move(levels.back());
    levels.pop_back();
    skippedLevel = skippedLevel == levels.size() ? 0 : skippedLevel;
    return add(std::move(closed));
  }

  bool key(std::string &name) override {
    if (size_t level = levels.size() - 1; skippedLevel == 0 || skippedLevel == level)
      skippedLevel = level > 1 || !keeps || keeps(name) ? 0 : level;
    levels.back().text = name;
    return true;
  }

  bool number_float(long double, const std::string &written) override {
    // The parser has put the locale's decimal mark in the place of the point.
    return add({Word, boost::replace_first_copy(written, std::localeconv()->decimal_point, ".")});
  }

  bool null() override { return add({Word, "null"}); }
  bool boolean(bool value) override { return add({Word, value ? "true" : "false"}); }
  bool number_integer(int64_t value) override { return add({Word, std::to_string(value)}); }
  bool number_unsigned(uint64_t value) override { return add({Word, std::to_string(value)}); }
  bool string(std::string &value) override { return add({String, value}); }
  bool binary(Json::binary_t &) override { return false; }
  bool start_array(size_t) override { return open(List); }
  bool start_object(size_t) override { return open(Object); }
  bool end_object() override { return end_array(); }

  bool parse_error(size_t, const std::string &token, const Json::exception &error) override {
    if (dynamic_cast<const Json::out_of_range *>(&error))
      throw Error("the number " + quote(token) + " is too large");
    if (std::string_view(error.what()).find("unexpected end of input") != std::string::npos)
      throw Error("the text ends in the middle of a JSON value");
    throw Error("this is not JSON, at " + quote(token + std::string(text.ahead(20).substr(0, 20))) +
                "; JSON has straight double quotes around keys and text, no comma before a "
                "closing bracket, and no NaN");
  }
};

} // namespace

char peekJson(TextStream &text) {
  for (;; text.skip(1)) {
    std::string_view next = text.ahead(2);
    if (next.starts_with("//") || next.starts_with("# "))
      text.takeLine();
    else if (next.empty() || uint8_t(next.front()) > ' ')
      return next.empty() ? '\0' : next.front();
  }
}

Item readJson(TextStream &text, size_t maxLeaves,
              const std::function<bool(const std::string &)> &keeps) {
  ItemBuilder builder(text, maxLeaves, keeps);
  std::istream in(&builder);
  Json::sax_parse(in, &builder, Json::input_format_t::json, /*strict=*/!keeps,
                  /*ignore_comments=*/true);
  return std::move(builder.levels.front().items.front());
}

/// Spells each token as JSON does, and leaves the structure to the JSON parser.
Item parseLiteral(std::string_view text) {
  using namespace boost::spirit::x3;
  std::string json;
  auto spell = [&](const auto &parser, auto spelling) {
    return raw[parser][([&json, spelling](const auto &match) {
      json += spelling(std::string(_attr(match).begin(), _attr(match).end()));
    })];
  };
  auto inside = [](char mark) { return *(('\\' >> char_) | ~char_(mark)); };
  auto asString = [](const std::string &word) { return '"' + word + '"'; };
  auto word = raw[+(lit("::") | ~char_(", \t\n[](){}:\"'"))];
  auto token = spell(-((alpha | '_') >> *(alnum | '_') >> *lit(' ')) >> '{',
                     [](const auto &) { return '{'; }) |
               spell(-(',' >> *lit(' ')) >> '}', [](const auto &) { return '}'; }) |
               spell(char_("[("), [](const auto &) { return '['; }) |
               spell(-(',' >> *lit(' ')) >> char_(")]"), [](const auto &) { return ']'; }) |
               spell(char_(",: \t\n") | ('"' >> inside('"') >> '"'), std::identity()) |
               ('\'' >> spell(inside('\''), asString) >> '\'') |
               spell(word, [&](const std::string &bare) {
                 return Json::accept(bare) ? bare : asString(bare);
               });
  if (!parse(text.begin(), text.end(), *token >> eoi) || !Json::accept(json))
    throw Error(quote(text) +
                " is not a list, an object or a string; check its brackets, commas and quotes");
  ByteSource source = bytesInMemory(json);
  TextStream stream(source);
  return readJson(stream, SIZE_MAX);
}

} // namespace lutc
