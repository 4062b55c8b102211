#include "runtime/io/files/CkksFiles.h"

#include "runtime/io/files/Container.h"
#include "runtime/model/Json.h"
#include "runtime/model/JsonObject.h"

#include <filesystem>

namespace lutc {
namespace {

using namespace reading;

std::string nameOfFile(const std::string &path) { return path == "-" ? "<stdin>" : path; }

ByteSource openJson(const std::string &path, std::string_view wanted) {
  refuseContainer(path, wanted);
  return openBytes(path);
}

template <class Parse>
auto parseFile(const std::string &path, std::string_view wanted, Parse parse) {
  ByteSource source = openJson(path, wanted);
  try {
    TextStream text(source);
    return parse(text.ahead(std::numeric_limits<size_t>::max()));
  } catch (const Malformed &error) {
    throw Error(nameOfFile(path) + ": " + error.fault);
  } catch (const Error &error) {
    throw Error(nameOfFile(path) + ": " + error.what());
  }
}

std::string readKeyName(const Object &object) {
  std::string name = object.text("key");
  require(isCkksKeyName(name), "'key' must be a name of 1 to " + std::to_string(maxCkksKeyName) +
                                   " printable ASCII characters");
  return name;
}

void requireSame(const std::string &what, const auto &found, const auto &wanted) {
  if (found != wanted)
    throw Error("wrong " + what + ": it has " + Json(found).dump() +
                ", but the program was built for " + Json(wanted).dump());
}

std::vector<uint64_t> readPolynomial(const Object &object, const std::string &key,
                                     const RlweLabel &label) {
  std::vector<uint64_t> words =
      object.list(key, [&](const Json &item) { return wordOf(item).value_or(label.modulus); });
  require(std::ssize(words) == label.degree,
          "'" + key + "' has " + countOf(words.size(), "coefficient") + ", but the degree is " +
              std::to_string(label.degree));
  require(std::ranges::max(words) < label.modulus,
          "each coefficient of '" + key +
              "' must be an integer from 0 to the modulus less 1, with all its digits");
  return words;
}

RlweCiphertext readRlwe(const Json &json, const RlweLabel &expected) {
  require(!json.is_array(),
          "it is a list; write the ciphertexts one after another, with no commas");
  require(json.contains("c0"), "it is not a CKKS ciphertext, which has 'c0' and 'c1'");
  Object object(json, {"degree", "modulus", "scale", "key", "c0", "c1"});
  requireSame("degree", object.word("degree"), uint64_t(expected.degree));
  requireSame("modulus", object.word("modulus"), expected.modulus);
  if (double scale = object.positive("scale");
      std::abs(scale / expected.scale - 1) > ckksScaleTolerance)
    requireSame("scale", scale, expected.scale);
  if (std::string key = readKeyName(object); key != expected.key)
    throw Error("wrong key: it is under the CKKS key " + Json(key).dump() +
                ", but the switching key was made from " + Json(expected.key).dump());
  return {readPolynomial(object, "c0", expected), readPolynomial(object, "c1", expected)};
}

} // namespace

bool isCkksKeyName(std::string_view name) {
  return !name.empty() && name.size() <= maxCkksKeyName &&
         std::ranges::all_of(name, [](char c) { return c >= ' ' && c <= '~'; });
}

CkksDescription readCkksDescription(const std::string &path) {
  return parseFile(path, "a description of CKKS ciphertexts", ckksDescriptionFromJson);
}

CkksSecret readCkksSecret(const std::string &path, int degree) {
  return parseFile(path, "a CKKS secret as JSON", [&](std::string_view text) {
    Json json = parseTyped(text);
    require(json.contains("coefficients"), "it is not a CKKS secret, which has 'coefficients'");
    Object object(json, {"key", "coefficients"});
    const Json &given = object["coefficients"];
    require(given.is_array(), "'coefficients' must be a list");
    requireSame("degree", given.size(), size_t(degree));
    SecretVector<uint8_t> coefficients;
    coefficients.reserve(degree);
    for (const Json &item : given)
      coefficients.push_back(item == 0 || item == 1 || (!item.is_number_unsigned() && item == -1)
                                 ? item.get<int8_t>()
                                 : 2);
    return CkksSecret{readKeyName(object), checkedCkksSecret(std::move(coefficients))};
  });
}

bool resemblesCkksSecret(const std::string &path) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored) || kindOfFile(path))
    return false;
  try {
    ByteSource source = openBytes(path);
    // Only the key's name can come before them.
    return TextStream(source).ahead(blockBytes).find("\"coefficients\"") != std::string::npos;
  } catch (const Error &) {
    return false;
  }
}

std::string formatRlwe(const RlweLabel &label, const RlweCiphertext &ciphertext) {
  return nlohmann::ordered_json{{"degree", label.degree}, {"modulus", label.modulus},
                                {"scale", label.scale},   {"key", label.key},
                                {"c0", ciphertext.c0},    {"c1", ciphertext.c1}}
             .dump() +
         "\n";
}

RlweReader::RlweReader(const std::string &path, RlweLabel expected)
    : name(nameOfFile(path)), expected(std::move(expected)),
      source(openJson(path, "a CKKS ciphertext as JSON")) {}

RlweReader::int_type RlweReader::underflow() {
  piece = text.ahead();
  text.skip(piece.size());
  setg(piece.data(), piece.data(), piece.data() + piece.size());
  return piece.empty() ? traits_type::eof() : traits_type::to_int_type(piece.front());
}

std::optional<RlweCiphertext> RlweReader::next() {
  auto fault = [&](const std::string &reason) {
    return Error(name + (count > 1 ? ", ciphertext " + std::to_string(count) : "") + ": " + reason);
  };
  std::istream in(this);
  in.exceptions(std::ios::badbit);
  try {
    if ((in >> std::ws).eof()) {
      if (count == 0)
        throw Error("it holds no ciphertext");
      return std::nullopt;
    }
    ++count;
    Json json;
    in >> json;
    return readRlwe(json, expected);
  } catch (const Malformed &error) {
    throw fault(error.fault);
  } catch (const Error &error) {
    throw fault(error.what());
  } catch (const Json::exception &) {
    throw fault(in.eof() ? "its JSON does not end; copy it again" : "it is not valid JSON");
  }
}

} // namespace lutc
