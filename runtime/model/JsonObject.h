// Reading JSON that may be malformed. Every fault is thrown as an `Error`.
#pragma once

#include "runtime/base/BigInt.h"
#include "runtime/base/Error.h"

#include <nlohmann/json.hpp>

#include <set>

namespace lutc::reading {

using Json = nlohmann::json;

/// Of any integer in a type.
inline constexpr int maxBits = 1024;

/// Follows a parser's events, since it would keep only the last of two fields with one name.
class FieldNames {
public:
  bool isRepeated(Json::parse_event_t event, const Json &parsed);

private:
  /// Of each object that is open.
  std::vector<std::set<std::string>> seen;
};

/// For a file that people may write themselves: a fault names its line, or a repeated field.
Json parseTyped(std::string_view text);

/// What `require` throws. Its message speaks of a description, and `fault` does not.
struct Malformed : Error {
  explicit Malformed(const std::string &fault) : Error("bad description: " + fault), fault(fault) {}

  std::string fault;
};

void require(bool condition, const std::string &fault);

/// Some tools write every number with a point. From 2^53 on, such a number may have been rounded.
bool isWhole(const Json &json);

/// A JSON object whose fields are checked as they are taken.
class Object {
public:
  /// A field that this version does not know could change what the others mean, so it is refused.
  Object(const Json &json, std::initializer_list<std::string_view> known);

  bool has(const std::string &key) const { return json.contains(key); }
  const Json &operator[](const std::string &key) const;

  template <class T>
  T integer(const std::string &key, T lo, T hi) const {
    const Json &value = (*this)[key];
    require(isWhole(value) && lo <= value.get<double>() && value.get<double>() <= hi,
            "'" + key + "' must be an integer from " + std::to_string(lo) + " to " +
                std::to_string(hi));
    return value.get<T>();
  }

  int powerOfTwo(const std::string &key, int lo, int hi) const;
  double real(const std::string &key, int lo, int hi) const;
  double positive(const std::string &key) const;
  bool flag(const std::string &key) const;
  bool isSet(const std::string &key) const { return has(key) && flag(key); }
  std::string text(const std::string &key) const;
  BigInt bigInteger(const std::string &key) const;
  /// As `wordOf` reads it.
  uint64_t word(const std::string &key) const;

  template <class Enum, size_t Count>
  Enum choice(const std::string &key, const std::array<std::string_view, Count> &names) const {
    std::string name = text(key);
    auto found = std::ranges::find(names, name);
    require(found != names.end(),
            "the " + key + " '" + name.substr(0, 40) + "' is unknown to this version of lutc");
    return Enum(found - names.begin());
  }

  template <class Read>
  auto list(const std::string &key, Read read) const {
    require((*this)[key].is_array(), "'" + key + "' must be a list");
    std::vector<decltype(read(json))> items;
    for (const Json &item : json[key])
      items.push_back(read(item));
    return items;
  }

private:
  const Json &json;
};

/// An integer from 0 to 2^64 - 1. It may be a string of digits, since many tools round numbers
/// above 2^53.
std::optional<uint64_t> wordOf(const Json &json);

} // namespace lutc::reading
