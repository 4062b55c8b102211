#include "compiler/Calibration/CostsFile.h"

#include "compiler/Calibration/Coefficients.h"
#include "runtime/base/Error.h"
#include "runtime/io/data/Text.h"
#include "runtime/model/JsonObject.h"

#include <sstream>

namespace lutc {
namespace {

using reading::Json;

constexpr const char *formatName = "lutc-costs";
/// Changes whenever a coefficient is added or changes its meaning.
constexpr int formatVersion = 1;

std::ostringstream numberStream() {
  std::ostringstream out;
  out.precision(4);
  return out;
}

void checkFormat(const Json &file) {
  if (!file.contains("format") || file["format"] != formatName)
    throw Error("it is not a costs file");
  if (!file.contains("version") || !file["version"].is_number())
    throw Error("it has no version number");
  if (file["version"] != formatVersion)
    throw Error("it has version " + file["version"].dump() + ", but this lutc reads version " +
                std::to_string(formatVersion));
  if (!file.contains("costs") || !file["costs"].is_object())
    throw Error("it has no object 'costs'");
}

void readCoefficient(const Coefficient &coefficient, const Json &given) {
  std::string name = quote(coefficient.name);
  auto found = given.find(coefficient.name);
  if (found == given.end())
    throw Error(name + " is missing");
  if (!found->is_number())
    throw Error(name + " must be a number, not a JSON " + found->type_name());
  double value = *coefficient.value = found->get<double>();
  if (value < coefficient.least || value > coefficient.most) {
    std::ostringstream message = numberStream();
    message << name << " is " << value << ", but must be from " << coefficient.least << " to "
            << coefficient.most;
    throw Error(message.str());
  }
}

Costs costsOf(const Json &file) {
  checkFormat(file);
  Costs costs;
  std::vector<Coefficient> coefficients = coefficientsOf(costs);
  const Json &given = file["costs"];
  for (const Coefficient &coefficient : coefficients)
    readCoefficient(coefficient, given);
  for (const auto &item : given.items())
    if (std::ranges::count(coefficients, item.key(), &Coefficient::name) == 0)
      throw Error("there is no cost " + quote(item.key()));
  return costs;
}

} // namespace

std::string formatCosts(const Calibration &calibration) {
  std::ostringstream out = numberStream();
  out << "{\n  \"format\": \"" << formatName << "\",\n  \"version\": " << formatVersion
      << ",\n  \"costs\": {";
  Costs costs = calibration.costs;
  const char *separator = "";
  for (const Coefficient &coefficient : coefficientsOf(costs))
    out << std::exchange(separator, ",") << "\n    \"" << coefficient.name
        << "\": " << *coefficient.value;
  out << "\n  },\n  \"fit\": {\n    \"timings\": " << calibration.timings
      << ",\n    \"median_error\": " << calibration.medianError
      << ",\n    \"rms_error\": " << calibration.rmsError
      << ",\n    \"worst_error\": " << calibration.worstError << "\n  }\n}\n";
  return out.str();
}

Costs parseCosts(std::string_view text, const std::string &name) {
  try {
    return costsOf(reading::parseTyped(text));
  } catch (const Error &error) {
    throw Error("cannot use the costs in '" + name + "': " + error.what() +
                "\nnote: 'lutc calibrate -o FILE' writes such a file");
  }
}

Costs readCosts(const std::string &path) {
  return parseCosts(decodeText(readBytes(path), path), path);
}

} // namespace lutc
