#include "runtime/model/JsonObject.h"

#include <bit>
#include <charconv>
#include <cmath>

namespace lutc::reading {

static std::string quoted(const std::string &key) { return Json(key).dump().substr(0, 40); }

bool FieldNames::isRepeated(Json::parse_event_t event, const Json &parsed) {
  if (event == Json::parse_event_t::object_start)
    seen.emplace_back();
  else if (event == Json::parse_event_t::object_end)
    seen.pop_back();
  return event == Json::parse_event_t::key && !seen.back().insert(parsed).second;
}

Json parseTyped(std::string_view text) {
  FieldNames names;
  auto refuseRepeats = [&](int, Json::parse_event_t event, const Json &parsed) {
    if (names.isRepeated(event, parsed))
      throw Error("the field " + quoted(parsed) + " is there twice");
    return true;
  };
  try {
    return Json::parse(text, refuseRepeats);
  } catch (const Json::parse_error &error) {
    std::string_view before = text.substr(0, error.byte - 1);
    throw Error("line " + std::to_string(1 + std::ranges::count(before, '\n')) +
                " is not valid JSON");
  } catch (const Json::out_of_range &) {
    throw Error("it has a number that is too large to be finite");
  }
}

void require(bool condition, const std::string &fault) {
  if (!condition)
    throw Malformed(fault);
}

bool isWhole(const Json &json) {
  if (!json.is_number_float())
    return json.is_number();
  double value = json;
  return value == std::trunc(value) && std::abs(value) < 0x1p53;
}

Object::Object(const Json &json, std::initializer_list<std::string_view> known) : json(json) {
  require(json.is_object(), "an object was expected");
  for (const auto &item : json.items())
    if (std::ranges::find(known, item.key()) == known.end())
      require(false, "the field " + quoted(item.key()) + " is unknown to this version of lutc");
}

const Json &Object::operator[](const std::string &key) const {
  require(has(key), "'" + key + "' is missing");
  return json[key];
}

int Object::powerOfTwo(const std::string &key, int lo, int hi) const {
  int value = integer(key, lo, hi);
  require(std::has_single_bit(unsigned(value)), "'" + key + "' must be a power of two");
  return value;
}

double Object::real(const std::string &key, int lo, int hi) const {
  const Json &value = (*this)[key];
  require(value.is_number() && lo <= value.get<double>() && value.get<double>() <= hi,
          "'" + key + "' must be a number from " + std::to_string(lo) + " to " +
              std::to_string(hi));
  return value.get<double>();
}

double Object::positive(const std::string &key) const {
  const Json &value = (*this)[key];
  double number = value.is_number() ? value.get<double>() : double(wordOf(value).value_or(0));
  require(number > 0, "'" + key + "' must be a number above 0");
  return number;
}

bool Object::flag(const std::string &key) const {
  require((*this)[key].is_boolean(), "'" + key + "' must be true or false");
  return json[key].get<bool>();
}

std::string Object::text(const std::string &key) const {
  require((*this)[key].is_string(), "'" + key + "' must be a string");
  std::string value = json[key].get<std::string>();
  require(std::ranges::none_of(value, [](unsigned char c) { return c < ' '; }),
          "'" + key + "' holds a control character");
  return value;
}

BigInt Object::bigInteger(const std::string &key) const {
  std::string digits = text(key);
  BigInt value;
  require(digits.size() < maxBits && value.set_str(digits, 10) == 0 && value.get_str() == digits &&
              bitLength(value) <= maxBits,
          "'" + key + "' must be a decimal integer of at most " + std::to_string(maxBits) +
              " bits");
  return value;
}

uint64_t Object::word(const std::string &key) const {
  std::optional<uint64_t> value = wordOf((*this)[key]);
  require(value.has_value(), "'" + key + "' must be an integer below 2^64, with all its digits");
  return value.value_or(0);
}

std::optional<uint64_t> wordOf(const Json &json) {
  if (isWhole(json) && json.get<double>() >= 0)
    return json.get<uint64_t>();
  if (!json.is_string())
    return std::nullopt;
  const auto &digits = json.get_ref<const std::string &>();
  const char *end = digits.data() + digits.size();
  uint64_t value = 0;
  auto [stop, fault] = std::from_chars(digits.data(), end, value);
  return fault == std::errc() && stop == end ? std::optional(value) : std::nullopt;
}

} // namespace lutc::reading
