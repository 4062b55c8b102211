#include "runtime/io/files/InterfaceFile.h"

#include "runtime/io/data/Text.h"
#include "runtime/io/files/CiphertextFiles.h"
#include "runtime/model/Ckks.h"
#include "runtime/model/Json.h"
#include "runtime/model/JsonObject.h"
#include "runtime/model/KeySize.h"
#include "runtime/model/PublicKey.h"
#include "runtime/model/Security.h"
#include "runtime/model/Shrinking.h"

namespace lutc {
namespace {

using reading::Json;

constexpr std::string_view formatName = "lutc-interface";
constexpr int formatVersion = 1;
/// Above what the deepest type takes, and low enough for recursion.
constexpr int maxDepth = 2100;

void addValue(ChecksumChain &chain, const Json &json) {
  auto add = [&](const std::string &text) { chain.add(bytesOf(text)); };
  if (json.is_object()) {
    add("{");
    for (const auto &item : json.items()) {
      add('"' + item.key() + '\0');
      addValue(chain, item.value());
    }
    add("}");
  } else if (json.is_array()) {
    add("[");
    for (const Json &item : json)
      addValue(chain, item);
    add("]");
  } else if (json.is_number()) {
    add("#");
    // Adding zero drops the sign of a zero, which tools do not all keep.
    chain.add(bytesOf(std::array{json.get<double>() + 0.0}));
  } else {
    add(json.is_string() ? '"' + json.get<std::string>() + '\0' : json.dump());
  }
}

/// It covers the values and not their spelling, so the file survives an editor or a JSON tool.
std::string checksumOf(const Json &json) {
  ChecksumChain chain;
  addValue(chain, json);
  return hexOf(chain.endLink());
}

[[noreturn]] void failForeign(const std::string &name) {
  throw Error(name + " is not a lutc interface, or its start is damaged; a built program writes "
                     "one with its command 'interface'");
}

Json parse(const std::string &name, std::string bytes) {
  if (std::optional<FileKind> kind = kindOfBytes(bytes))
    failWrongKind(name, kind, "an interface");
  std::string text = decodeText(std::move(bytes), name);
  if (!trim(text).empty() && !trim(text).starts_with('{'))
    failForeign(name);
  reading::FieldNames names;
  auto check = [&](int depth, Json::parse_event_t event, const Json &parsed) {
    if (depth > maxDepth)
      throw Error(name + " is malformed: it is nested too deeply");
    if (names.isRepeated(event, parsed))
      throw Error(name + " is damaged: " + quote(parsed.get<std::string>()) +
                  " is there twice; copy it again");
    return true;
  };
  try {
    return Json::parse(text, check);
  } catch (const Json::parse_error &error) {
    if (error.byte > text.size())
      throw Error(name + " is truncated: its JSON does not end; copy it again");
    size_t line = 1 + std::ranges::count(std::string_view(text).substr(0, error.byte - 1), '\n');
    throw Error(name + " is damaged: line " + std::to_string(line) +
                " is not valid JSON; copy it again");
  } catch (const Json::out_of_range &) {
    throw Error(name + " is damaged: a number is too large; copy it again");
  }
}

void validate(const Interface &interface) {
  validateKeyParameters(interface.keys);
  validateCkks(interface);
  if (interface.entries.empty())
    throw Error("bad description: there is no entry point");
  for (const EntryInterface &entry : interface.entries) {
    validateLayout(
        {interface.keys.secrets, resultColumns(entry), /*isResult=*/true, interface.composable});
    for (const Encoding &result : entry.results)
      if (result.shrinking.isPacked)
        resultPackingKey(interface.keys, result);
    CiphertextLayout layout{interface.keys.secrets, parameterColumns(entry)};
    validateLayout(layout);
    if (interface.keys.hasPublicKey && !suitsPublicKey(layout))
      throw Error("bad description: a public key cannot encrypt an input in its form");
  }
}

} // namespace

std::string formatInterfaceFile(const Interface &interface) {
  Json body = Json::parse(toJson(interface)), whole = body;
  whole.update({{"format", formatName}, {"version", formatVersion}});
  // These three go first, for whoever opens the file.
  return "{\n  \"format\": " + whole["format"].dump() +
         ",\n  \"version\": " + whole["version"].dump() + ",\n  \"checksum\": \"" +
         checksumOf(whole) + "\"," + body.dump(2).substr(1);
}

Interface parseInterfaceFile(const std::string &name, std::string bytes) {
  Json json = parse(name, std::move(bytes));
  if (json["format"] != formatName)
    failForeign(name);
  Json stored = std::move(json["checksum"]);
  json.erase("checksum");
  // This comes first, so that a flipped bit is not taken for a later version.
  if (stored != checksumOf(json))
    throw Error(name + " is damaged: its checksum fails; copy it again, and do not edit it");
  if (json["version"] != formatVersion)
    throw Error(name + " has format version " + json["version"].dump(-1, ' ', true).substr(0, 20) +
                ", but this program reads only version " + std::to_string(formatVersion) +
                "; use a later lutc");
  json.erase("format");
  json.erase("version");
  try {
    Interface interface = interfaceFromJson(json.dump());
    validate(interface);
    return interface;
  } catch (const Error &error) {
    throw Error(name + ": " + error.what());
  }
}

Interface readInterfaceFile(const std::string &path) {
  refuseContainer(path, "an interface");
  return parseInterfaceFile(path == "-" ? "<stdin>" : path, readBytes(path));
}

Interface readSecureInterfaceFile(const std::string &path) {
  Interface interface = readInterfaceFile(path);
  if (!hasSecureKeys(interface.keys))
    throw Error(path + " asks for keys with less than 128 bits of security, which no plan of "
                       "lutc's has; do not encrypt anything for it");
  return interface;
}

} // namespace lutc
