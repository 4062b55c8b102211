#include "compiler/Mapper/Mapping.h"

#include "runtime/base/Error.h"

#include <llvm/ADT/StringExtras.h>

namespace lutc {
namespace {

constexpr llvm::StringLiteral zonesName = "lut.zones", zoneName = "lut.zone",
                              rulesName = "lut.rules", portsName = "lut.ports";

/// Calls `visit` with the name of each field, the field, and the range of its values.
void forEachField(auto &zone, auto visit) {
  visit("selector_bits", zone.selectorBits, 1, maxSelectorBits);
  visit("digit_bits", zone.digitBits, 1, zone.selectorBits);
  visit("bits_per_bootstrap", zone.bitsPerBootstrap, 1, zone.selectorBits);
  visit("multi_value", zone.multiValue, 0, 1);
  visit("full_domain", zone.fullDomain, 0, int(FullDomain::Product));
  visit("shared_picks", zone.sharedPicks, 0, int(SharedPicks::Ggsw));
}

int numberIn(mlir::DictionaryAttr fields, llvm::StringRef name, int least, int most) {
  auto number = fields ? fields.getAs<mlir::IntegerAttr>(name) : nullptr;
  if (!number || number.getInt() < least || number.getInt() > most)
    throw Error(llvm::formatv("a recorded choice needs '{0}', from {1} to {2}", name, least, most));
  return int(number.getInt());
}

Choice readChoice(mlir::DictionaryAttr fields, size_t zones) {
  Choice choice{numberIn(fields, zoneName, 0, int(zones) - 1)};
  auto names = fields.getAs<mlir::StringAttr>(rulesName);
  for (llvm::StringRef name : llvm::split(names ? names.getValue() : "", ", "))
    if (std::optional<RuleId> rule = ruleNamed(name))
      choice.recipe.set(*rule);
    else if (!name.empty())
      throw Error("there is no rule '" + name.str() + "'");
  return choice;
}

/// The classes of an entry point's encrypted parameters, and then of its result's parts.
llvm::SmallVector<int> portsOf(const EntryPoint &entry) {
  auto ports = llvm::filter_to_vector(entry.parameterClasses, [](int id) { return id >= 0; });
  for (const ResultPart &part : entry.results)
    ports.push_back(part.classId);
  return ports;
}

} // namespace

std::string describe(const Zone &zone, const RuleSet &used) {
  std::string text =
      llvm::formatv("{0}-bit digits, {1}-bit selectors", zone.digitBits, zone.selectorBits);
  auto mention = [&](std::string_view what) { (text += ", ") += what; };
  bool hasBits = false;
  for (size_t id = 0; id < ruleCount; ++id)
    if (used[id] && Recipe()[ruleOf(id).job()] != id) {
      mention(nameOfRule(id));
      hasBits |= ruleOf(id).takesBits();
    }
  if (hasBits && zone.bitsPerBootstrap > 1)
    mention(std::to_string(zone.bitsPerBootstrap) + " bits a circuit bootstrap");
  if (!zone.multiValue)
    mention("no multi-value");
  if (zone.fullDomain != FullDomain::Never)
    mention(nameOf(techniqueOf(zone.fullDomain)));
  if (zone.sharedPicks != SharedPicks::None)
    mention(nameOf(techniqueOf(zone.sharedPicks)));
  return text;
}

void recordMapping(const Program &program, const Mapping &mapping,
                   llvm::ArrayRef<RuleUsage> usage) {
  mlir::Builder builder(program.module);
  llvm::SmallVector<mlir::Attribute> zones;
  for (const Zone &zone : mapping.zones) {
    mlir::NamedAttrList fields;
    forEachField(zone, [&](llvm::StringRef name, auto value, int, int) {
      fields.set(name, builder.getI64IntegerAttr(int(value)));
    });
    zones.push_back(fields.getDictionary(builder.getContext()));
  }
  program.module->setAttr(zonesName, builder.getArrayAttr(zones));

  // Where a class fell back on other rules for some of its operations, its recipe says so again.
  std::vector<mlir::DictionaryAttr> choices;
  for (auto [choice, used] : llvm::zip(mapping.choices, usage)) {
    RuleSet rules;
    for (size_t job = 0; job < jobCount; ++job) {
      auto own =
          llvm::filter_to_vector(rulesFor(Job(job)), [&](RuleId id) { return used.rules[id]; });
      if (own.size() == 1)
        rules.set(own[0]);
      else if (used.jobs[job] && (!own.empty() || choice.recipe[Job(job)] != Recipe()[Job(job)]))
        rules.set(choice.recipe[Job(job)]);
    }
    mlir::NamedAttrList fields;
    fields.set(zoneName, builder.getI64IntegerAttr(choice.zone));
    if (rules.any())
      fields.set(rulesName, builder.getStringAttr(listOf(rules)));
    choices.push_back(fields.getDictionary(builder.getContext()));
  }
  for (const EntryPoint &entry : program.entries) {
    for (const Site &site : entry.sites)
      site.op->setDiscardableAttrs(choices[site.classId]);
    auto ports =
        llvm::map_to_vector(portsOf(entry), [&](int id) -> mlir::Attribute { return choices[id]; });
    entry.function->setAttr(portsName, builder.getArrayAttr(ports));
  }
}

std::optional<Mapping> recordedMapping(const Program &program) {
  auto zones = program.module->getAttrOfType<mlir::ArrayAttr>(zonesName);
  if (!zones)
    return std::nullopt;
  Mapping mapping{.choices = std::vector<Choice>(program.classes.size())};
  for (mlir::Attribute fields : zones)
    forEachField(mapping.zones.emplace_back(), [&]<class T>(llvm::StringRef name, T &value,
                                                            int least, int most) {
      value = T(numberIn(llvm::dyn_cast<mlir::DictionaryAttr>(fields), name, least, most));
    });
  for (const EntryPoint &entry : program.entries) {
    for (const Site &site : entry.sites)
      mapping.choices[site.classId] = readChoice(site.op->getRawDictionaryAttrs(), zones.size());
    auto ports = entry.function->getAttrOfType<mlir::ArrayAttr>(portsName);
    if (!ports || ports.size() != portsOf(entry).size())
      throw Error("a recorded choice needs one of 'lut.ports' for each parameter and result");
    for (auto [id, fields] : llvm::zip(portsOf(entry), ports))
      mapping.choices[id] = readChoice(llvm::dyn_cast<mlir::DictionaryAttr>(fields), zones.size());
  }
  return mapping;
}

} // namespace lutc
