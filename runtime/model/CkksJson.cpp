// The description of CKKS ciphertexts, as users write it and as an interface holds it.
#include "runtime/model/Ckks.h"
#include "runtime/model/Json.h"
#include "runtime/model/JsonObject.h"

namespace lutc {
namespace {

using namespace reading;

using Arrays = std::map<std::string, CkksArray>;

Json write(const Arrays &arrays) {
  Json json = Json::object();
  for (const auto &[name, array] : arrays)
    json[name] = {{"scale", array.scale}, {"error", array.error}, {"stride", array.stride}};
  return json;
}

Arrays readArrays(const Object &description, const std::string &key, int degree) {
  Arrays arrays;
  if (!description.has(key))
    return arrays;
  require(description[key].is_object(), "'" + key + "' must be an object, with a field for each");
  for (const auto &item : description[key].items()) {
    Object array(item.value(), {"scale", "error", "stride"});
    arrays[item.key()] = {array.positive("scale"), array.positive("error"),
                          array.has("stride") ? array.powerOfTwo("stride", 1, degree) : 1};
  }
  return arrays;
}

} // namespace

std::string toJson(const CkksDescription &ckks) {
  return Json{{"degree", ckks.degree},
              {"modulus", std::to_string(ckks.modulus)},
              {"parameters", write(ckks.parameters)},
              {"results", write(ckks.results)}}
      .dump();
}

CkksDescription ckksDescriptionFromJson(std::string_view text) {
  const std::string empty = "a description needs something in 'parameters' or in 'results'";
  Json json = parseTyped(text);
  require(json.contains("parameters") || json.contains("results"), empty);
  Object object(json, {"degree", "modulus", "parameters", "results"});
  int degree = object.powerOfTwo("degree", minCkksDegree, maxCkksDegree);
  CkksDescription ckks{degree, object.word("modulus"), readArrays(object, "parameters", degree),
                       readArrays(object, "results", degree)};
  require(ckks.modulus >= 2, "'modulus' must be at least 2");
  require(!ckks.parameters.empty() || !ckks.results.empty(), empty);
  return ckks;
}

} // namespace lutc
