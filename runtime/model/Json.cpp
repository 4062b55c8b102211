#include "runtime/model/Json.h"

#include "runtime/model/Chance.h"
#include "runtime/model/Columns.h"
#include "runtime/model/Generations.h"
#include "runtime/model/JsonObject.h"
#include "runtime/model/KeySize.h"
#include "runtime/model/Names.h"

#include <set>

namespace lutc {
namespace {

using namespace reading;

constexpr int maxShapeDepth = 1000;
constexpr int64_t maxShapeSize = int64_t(1) << 32;
constexpr int maxDimension = 1 << 20;
constexpr auto shapeKindNames =
    std::to_array<std::string_view>({"bool", "number", "array", "tuple"});

template <class T>
Json writeList(const std::vector<T> &items);

Json write(const Shape &shape) {
  if (shape.isEnum())
    return {{"kind", "enum"}, {"name", shape.name}, {"variants", shape.labels}};
  if (shape.isStruct()) {
    Json fields = Json::array();
    for (size_t i = 0; i < shape.members.size(); ++i)
      fields.push_back({{"name", shape.labels.at(i)}, {"shape", write(shape.members[i])}});
    return {{"kind", "struct"}, {"name", shape.name}, {"fields", fields}};
  }
  Json json{{"kind", shapeKindNames.at(size_t(shape.kind))}};
  if (shape.kind == Shape::Kind::Number) {
    json["lo"] = shape.range.lo.get_str();
    json["hi"] = shape.range.hi.get_str();
    json["fraction_bits"] = shape.fractionBits;
  } else if (shape.kind == Shape::Kind::Array) {
    json["length"] = shape.length;
    json["element"] = write(shape.members.at(0));
  } else if (shape.kind == Shape::Kind::Tuple) {
    json["members"] = writeList(shape.members);
  }
  return json;
}

Json withLasting(Json json, bool isLasting) {
  if (isLasting)
    json["lasting"] = true;
  return json;
}

Json write(const Parameter &parameter) {
  return withLasting(
      {{"name", parameter.name}, {"shape", write(parameter.shape)}, {"public", parameter.isPublic}},
      parameter.isLasting);
}

Json write(const Signature &signature) {
  Json json{{"name", signature.name},
            {"parameters", writeList(signature.parameters)},
            {"result", write(signature.result)}};
  if (!signature.lastingResults.empty())
    json["lasting_results"] = signature.lastingResults;
  return json;
}

Json write(Gadget gadget) { return {{"base_log", gadget.baseLog}, {"levels", gadget.levels}}; }

Json withLimbs(Json key, Limbs limbs) {
  if (limbs.isSplit())
    key["limbs"] = {{"count", limbs.count}, {"upper_bits", limbs.upperBits}};
  return key;
}

Json write(const SecretParameters &secret) {
  Json json{{"rank", secret.rank},
            {"degree", secret.degree},
            {"distribution", nameOf(secret.distribution)},
            {"log2_modulus", secret.log2Modulus},
            {"log2_sigma", secret.log2Sigma}};
  if (secret.normBound)
    json["norm_bound"] = *secret.normBound;
  return json;
}

Json write(const KeySwitchParameters &key) {
  Json json{{"from", key.from}, {"to", key.to}, {"gadget", write(key.gadget)}};
  if (key.kind != KeySwitchKind::Product)
    json["kind"] = nameOf(key.kind);
  return json;
}

Json write(const RotationParameters &key) {
  Json json{{"from", key.from},         {"to", key.to},
            {"kind", nameOf(key.kind)}, {"backend", nameOf(key.backend)},
            {"mask", write(key.mask)},  {"body", write(key.body)}};
  if (key.hasLargeModulus())
    json.update({{"log2_modulus", key.log2Modulus}, {"log2_sigma", key.log2Sigma}});
  if (key.window > 0)
    json["window"] = key.window;
  if (key.monomial.levels > 0)
    json["monomial"] = write(key.monomial);
  return withLimbs(json, key.limbs);
}

Json write(const PackingParameters &key) {
  return withLimbs({{"secret", key.secret},
                    {"kind", nameOf(key.kind)},
                    {"backend", nameOf(key.backend)},
                    {"gadget", write(key.gadget)},
                    {"boxes", key.boxes}},
                   key.limbs);
}

Json write(const GgswParameters &key) {
  return withLimbs({{"secret", key.secret},
                    {"kind", nameOf(key.kind)},
                    {"backend", nameOf(key.backend)},
                    {"gadget", write(key.gadget)},
                    {"conversion", write(key.conversion)},
                    {"scheme_switch", write(key.schemeSwitch)}},
                   key.limbs);
}

Json write(const KeyCounts &counts) {
  return {{"secrets", counts.secrets},
          {"key_switches", counts.keySwitches},
          {"rotations", counts.rotations},
          {"packings", counts.packings},
          {"ggsws", counts.ggsws}};
}

Json write(const KeyParameters &keys) {
  Json json{{"secrets", writeList(keys.secrets)},
            {"key_switches", writeList(keys.keySwitches)},
            {"rotations", writeList(keys.rotations)},
            {"packings", writeList(keys.packings)}};
  if (!keys.ggsws.empty())
    json["ggsws"] = writeList(keys.ggsws);
  if (keys.hasPublicKey)
    json["public_key"] = true;
  if (keys.sharedSecret)
    json["shared_secret"] = *keys.sharedSecret;
  if (keys.exportSecret)
    json["export_secret"] = *keys.exportSecret;
  if (!keys.extensions.empty())
    json["extensions"] = writeList(keys.extensions);
  return json;
}

Json write(const Encoding &encoding) {
  Json json{{"secret", encoding.secret},
            {"digit_bits", encoding.digitBits},
            {"phase_bits", encoding.phaseBits},
            {"max_variance", encoding.maxVariance.value}};
  if (encoding.maxTail.value > 0)
    json["max_tail"] = encoding.maxTail.value;
  if (encoding.form != Form::Lwe)
    json["form"] = nameOf(encoding.form);
  if (encoding.gadget.levels > 0)
    json["gadget"] = write(encoding.gadget);
  if (encoding.isShrunk())
    json["shrinking"] = {{"bits", encoding.shrinking.bits},
                         {"packed", encoding.shrinking.isPacked}};
  return withLasting(json, encoding.isLasting);
}

Json write(const EntryInterface &entry) {
  Json json{{"signature", write(entry.signature)}, {"parameters", writeList(entry.parameters)}};
  if (entry.results.size() == 1)
    json["result"] = write(entry.results.front());
  else
    json["result_members"] = writeList(entry.results);
  return json;
}

Json write(const Column &column) {
  return {
      {"name", column.name}, {"shape", write(column.shape)}, {"encoding", write(column.encoding)}};
}

template <class T>
Json writeList(const std::vector<T> &items) {
  Json list = Json::array();
  for (const T &item : items)
    list.push_back(write(item));
  return list;
}

/// Names are printed into JSON and C as they are, so they must be what a program could have
/// written.
bool isName(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) {
    return c == '_' || (c >= '0' && c <= '9') || ((c | ' ') >= 'a' && (c | ' ') <= 'z');
  });
}

std::string readName(const Json &json) {
  require(json.is_string() && isName(json.get<std::string>()),
          "the name of a type, a field or a variant must be letters, digits and underscores");
  return json.get<std::string>();
}

Shape readShape(const Json &json, int depth, double &size);

Shape readNamedShape(const Json &json, int depth, double &size) {
  Shape shape;
  if (json["kind"] == "enum") {
    shape.labels = Object(json, {"kind", "name", "variants"}).list("variants", readName);
    shape.range = {0, BigInt(shape.labels.size()) - 1};
    ++size;
  } else {
    shape.kind = Shape::Kind::Tuple;
    shape.labels = Object(json, {"kind", "name", "fields"}).list("fields", [&](const Json &item) {
      Object field(item, {"name", "shape"});
      shape.members.push_back(readShape(field["shape"], depth + 1, size));
      return readName(field["name"]);
    });
  }
  shape.name = readName(json.value("name", Json()));
  require(!shape.labels.empty() &&
              std::set(shape.labels.begin(), shape.labels.end()).size() == shape.labels.size(),
          "'" + shape.name + "' needs at least one field or variant, and no two of one name");
  require(size <= maxShapeSize, "a type has too many values");
  return shape;
}

/// Adds to `size` the number of steps that a walk over the shape's leaves takes.
Shape readShape(const Json &json, int depth, double &size) {
  require(depth <= maxShapeDepth, "a type is nested too deeply");
  if (json.contains("kind") && (json["kind"] == "struct" || json["kind"] == "enum"))
    return readNamedShape(json, depth, size);
  Shape shape;
  shape.kind = Object(json, {"kind", "lo", "hi", "fraction_bits", "length", "element", "members"})
                   .choice<Shape::Kind>("kind", shapeKindNames);
  double inner = 0;
  if (shape.kind == Shape::Kind::Bool) {
    require(json.size() == 1, "a bool has no fields");
    shape.range = {0, 1};
  } else if (shape.kind == Shape::Kind::Number) {
    Object object(json, {"kind", "lo", "hi", "fraction_bits"});
    shape.range = {object.bigInteger("lo"), object.bigInteger("hi")};
    require(shape.range.lo <= shape.range.hi, "a range is empty");
    shape.fractionBits = object.integer("fraction_bits", 0, maxBits);
  } else if (shape.kind == Shape::Kind::Array) {
    Object object(json, {"kind", "length", "element"});
    shape.length = object.integer<int64_t>("length", 1, maxShapeSize);
    shape.members.push_back(readShape(object["element"], depth + 1, inner));
    inner *= double(shape.length);
  } else {
    shape.members = Object(json, {"kind", "members"}).list("members", [&](const Json &member) {
      return readShape(member, depth + 1, inner);
    });
  }
  size += std::max(inner, 1.0);
  require(size <= maxShapeSize, "a type has too many values");
  return shape;
}

Shape readShape(const Json &json) {
  double size = 0;
  return readShape(json, 0, size);
}

Signature readSignature(const Json &json) {
  Object object(json, {"name", "parameters", "result", "lasting_results"});
  std::set<std::string> names;
  auto readParameter = [&](const Json &item) {
    Object parameter(item, {"name", "shape", "public", "lasting"});
    require(names.insert(parameter.text("name")).second, "two parameters have one name");
    return Parameter{parameter.text("name"), readShape(parameter["shape"]),
                     parameter.flag("public"), parameter.isSet("lasting")};
  };
  Signature signature{object.text("name"), object.list("parameters", readParameter),
                      readShape(object["result"])};
  if (object.has("lasting_results")) {
    signature.lastingResults = object.list("lasting_results", [](const Json &item) {
      require(item.is_boolean(), "'lasting_results' must be a list of true and false");
      return item.get<bool>();
    });
    require(suitsResult(signature.result, signature.lastingResults.size()),
            "'lasting_results' needs one flag, or one for each member of a tuple");
  }
  return signature;
}

SecretParameters readSecret(const Json &json) {
  Object object(json,
                {"rank", "degree", "distribution", "log2_modulus", "log2_sigma", "norm_bound"});
  SecretParameters secret;
  secret.degree = object.powerOfTwo("degree", 1, maxDimension);
  secret.rank = object.integer("rank", 1, maxDimension / secret.degree);
  secret.distribution = object.choice<Distribution>("distribution", distributionNames);
  secret.log2Modulus = object.integer("log2_modulus", 1, 64);
  secret.log2Sigma = object.real("log2_sigma", -1000, 0);
  // A bound below the mean would make the secret sparse, and so weak.
  if (object.has("norm_bound"))
    secret.normBound = object.real("norm_bound", 1, 1000);
  return secret;
}

Gadget readGadget(const Json &json, int least = 1) {
  Object object(json, {"base_log", "levels"});
  Gadget gadget{object.integer("base_log", least, 64), object.integer("levels", least, 64)};
  require(gadget.baseLog * gadget.levels <= 64, "a gadget has more than 64 bits");
  return gadget;
}

Limbs readLimbs(const Object &key) {
  if (!key.has("limbs"))
    return {};
  Object limbs(key["limbs"], {"count", "upper_bits"});
  return {limbs.integer("count", 2, maxLimbs), limbs.integer("upper_bits", 1, maxLimbBits)};
}

KeySwitchParameters readKeySwitch(const Json &json, int lastSecret) {
  Object key(json, {"from", "to", "gadget", "kind"});
  return {.from = key.integer("from", 0, lastSecret),
          .to = key.integer("to", 0, lastSecret),
          .gadget = readGadget(key["gadget"]),
          .kind = key.has("kind") ? key.choice<KeySwitchKind>("kind", keySwitchKindNames)
                                  : KeySwitchKind::Product};
}

RotationParameters readRotation(const Json &json, int lastSecret) {
  Object key(json, {"from", "to", "kind", "backend", "mask", "body", "limbs", "log2_modulus",
                    "log2_sigma", "window", "monomial"});
  RotationParameters rotation{.from = key.integer("from", 0, lastSecret),
                              .to = key.integer("to", 0, lastSecret),
                              .kind = key.choice<RotationKind>("kind", rotationKindNames),
                              .backend = key.choice<RingBackend>("backend", ringBackendNames),
                              .mask = readGadget(key["mask"]),
                              .body = readGadget(key["body"]),
                              .limbs = readLimbs(key)};
  if (key.has("log2_modulus") || key.has("log2_sigma")) {
    rotation.log2Modulus = key.integer("log2_modulus", 65, maxKeyModulusBits);
    rotation.log2Sigma = key.real("log2_sigma", -1000, 0);
  }
  if (!rotation.isGinx() || key.has("window"))
    rotation.window = key.integer(
        "window", 1, rotation.usesAutomorphisms() ? maxAutomorphismWindow : maxUnfolding);
  if (key.has("monomial"))
    rotation.monomial = readGadget(key["monomial"]);
  return rotation;
}

PackingParameters readPacking(const Json &json, int lastSecret) {
  Object key(json, {"secret", "kind", "backend", "gadget", "boxes", "limbs"});
  return {.secret = key.integer("secret", 0, lastSecret),
          .backend = key.choice<RingBackend>("backend", ringBackendNames),
          .gadget = readGadget(key["gadget"]),
          .kind = key.choice<PackingKind>("kind", packingKindNames),
          .boxes = key.integer("boxes", 0, maxRingDegree / 2),
          .limbs = readLimbs(key)};
}

GgswParameters readGgsw(const Json &json, int lastSecret) {
  Object key(json, {"secret", "kind", "backend", "gadget", "conversion", "scheme_switch", "limbs"});
  return {.secret = key.integer("secret", 0, lastSecret),
          .kind = key.choice<GgswKind>("kind", ggswKindNames),
          .backend = key.choice<RingBackend>("backend", ringBackendNames),
          .gadget = readGadget(key["gadget"]),
          .conversion = readGadget(key["conversion"], /*least=*/0),
          .schemeSwitch = readGadget(key["scheme_switch"], /*least=*/0),
          .limbs = readLimbs(key)};
}

/// Each lies between the one before it and `all`.
KeyCounts readCounts(const Json &json, const KeyCounts &before, const KeyCounts &all) {
  Object counts(json, {"secrets", "key_switches", "rotations", "packings", "ggsws"});
  return {counts.integer("secrets", before.secrets, all.secrets),
          counts.integer("key_switches", before.keySwitches, all.keySwitches),
          counts.integer("rotations", before.rotations, all.rotations),
          counts.integer("packings", before.packings, all.packings),
          counts.integer("ggsws", before.ggsws, all.ggsws)};
}

KeyParameters readKeys(const Json &json) {
  Object object(json, {"secrets", "key_switches", "rotations", "packings", "ggsws", "public_key",
                       "shared_secret", "export_secret", "extensions"});
  KeyParameters keys;
  keys.hasPublicKey = object.isSet("public_key");
  keys.secrets = object.list("secrets", readSecret);
  int lastSecret = int(keys.secrets.size()) - 1;
  if (object.has("shared_secret"))
    keys.sharedSecret = object.integer("shared_secret", 0, lastSecret);
  if (object.has("export_secret"))
    keys.exportSecret = object.integer("export_secret", 0, lastSecret);
  auto list = [&](const std::string &name, auto read) {
    return object.list(name, [&](const Json &item) { return read(item, lastSecret); });
  };
  keys.keySwitches = list("key_switches", readKeySwitch);
  keys.rotations = list("rotations", readRotation);
  keys.packings = list("packings", readPacking);
  if (object.has("ggsws"))
    keys.ggsws = list("ggsws", readGgsw);
  if (KeyCounts last{.secrets = 1}; object.has("extensions"))
    keys.extensions = object.list("extensions", [&](const Json &item) {
      return last = readCounts(item, last, countsOf(keys));
    });
  return keys;
}

/// An unused encoding, as a public parameter has, may be all zeros.
Encoding readEncoding(const Json &json, size_t secretCount, bool isUsed = true) {
  Object object(json, {"secret", "digit_bits", "phase_bits", "max_variance", "max_tail", "form",
                       "gadget", "shrinking", "lasting"});
  Encoding encoding;
  encoding.secret = object.integer("secret", 0, std::max(int(secretCount), int(!isUsed)) - 1);
  encoding.digitBits = object.integer("digit_bits", int(isUsed), 63);
  encoding.phaseBits = object.integer("phase_bits", encoding.digitBits, 63);
  encoding.maxVariance = {object.real("max_variance", 0, 1)};
  if (object.has("max_tail"))
    encoding.maxTail = {object.real("max_tail", 0, 1)};
  if (object.has("form"))
    encoding.form = object.choice<Form>("form", formNames);
  bool isGgsw = encoding.isGgsw();
  require(isGgsw == object.has("gadget") && (!isGgsw || encoding.digitBits == 1),
          "the GGSW forms, and no others, have a gadget and digits of one bit");
  if (isGgsw)
    encoding.gadget = readGadget(object["gadget"]);
  if (object.has("shrinking")) {
    Object shrinking(object["shrinking"], {"bits", "packed"});
    encoding.shrinking = {shrinking.integer("bits", std::max(encoding.phaseBits, 1), 63),
                          shrinking.flag("packed")};
  }
  encoding.isLasting = object.isSet("lasting");
  return encoding;
}

EntryInterface readEntry(const Json &json, size_t secretCount) {
  Object object(json, {"signature", "parameters", "result", "result_members"});
  EntryInterface entry;
  entry.signature = readSignature(object["signature"]);
  require(object["parameters"].size() == entry.signature.parameters.size(),
          "each parameter needs one encoding");
  auto parameter = entry.signature.parameters.begin();
  entry.parameters = object.list("parameters", [&](const Json &item) {
    return readEncoding(item, secretCount, !(parameter++)->isPublic);
  });
  auto readResult = [&](const Json &item) { return readEncoding(item, secretCount); };
  if (!object.has("result_members")) {
    entry.results = {readResult(object["result"])};
    return entry;
  }
  entry.results = object.list("result_members", readResult);
  require(!object.has("result") && entry.results.size() > 1 &&
              suitsResult(entry.signature.result, entry.results.size()),
          "a result needs one encoding, or one for each member of a tuple");
  return entry;
}

Json parse(std::string_view text) {
  Json json = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  require(!json.is_discarded(), "it is not valid JSON");
  return json;
}

} // namespace

std::string toJson(const Signature &signature) { return write(signature).dump(); }

std::string toJson(const KeyParameters &keys) { return write(keys).dump(); }

std::string toJson(const Interface &interface) {
  Json json{{"keys", write(interface.keys)},
            {"entries", writeList(interface.entries)},
            {"composable", interface.composable}};
  if (interface.log2Failure)
    json["failure_budget_log2"] = *interface.log2Failure;
  if (interface.ckks)
    json["ckks"] = Json::parse(toJson(*interface.ckks));
  return json.dump();
}

std::string toJson(const CiphertextLayout &layout) {
  return Json{{"secrets", writeList(layout.secrets)},
              {"columns", writeList(layout.columns)},
              {"result", layout.isResult},
              {"composable", layout.composable}}
      .dump();
}

Signature signatureFromJson(std::string_view text) { return readSignature(parse(text)); }

KeyParameters keyParametersFromJson(std::string_view text) { return readKeys(parse(text)); }

Interface interfaceFromJson(std::string_view text) {
  Json json = parse(text);
  Object object(json, {"keys", "entries", "composable", "failure_budget_log2", "ckks"});
  Interface interface;
  interface.keys = readKeys(object["keys"]);
  size_t held = heldSecrets(interface.keys).size();
  interface.entries =
      object.list("entries", [&](const Json &item) { return readEntry(item, held); });
  interface.composable = object.flag("composable");
  if (object.has("failure_budget_log2"))
    interface.log2Failure = object.real("failure_budget_log2", leastLog2Chance, 0);
  if (object.has("ckks"))
    interface.ckks = ckksDescriptionFromJson(object["ckks"].dump());
  return interface;
}

CiphertextLayout ciphertextLayoutFromJson(std::string_view text) {
  Json json = parse(text);
  Object object(json, {"secrets", "columns", "result", "composable"});
  CiphertextLayout layout;
  layout.secrets = object.list("secrets", readSecret);
  layout.columns = object.list("columns", [&](const Json &item) {
    Object column(item, {"name", "shape", "encoding"});
    return Column{column.text("name"), readShape(column["shape"]),
                  readEncoding(column["encoding"], layout.secrets.size())};
  });
  layout.isResult = object.flag("result");
  layout.composable = object.flag("composable");
  require(!layout.isResult || !layout.columns.empty(), "a result must have a column");
  std::string owner = layout.columns.size() > 1 ? layout.columns[0].name : "";
  owner.resize(owner.find('.') + 1);
  auto isField = [&](std::string_view name) {
    return name.starts_with(owner) && isName(name.substr(0, owner.size() - 1)) &&
           isName(name.substr(owner.size()));
  };
  for (const Column &column : layout.columns) {
    require(!layout.isResult || (owner.empty() ? column.name.empty() : isField(column.name)),
            "a result's columns have no names, unless they are the fields of one struct");
    require(!layout.isResult || column.encoding.form == Form::Lwe,
            "a result must be LWE ciphertexts");
  }
  return layout;
}

} // namespace lutc
