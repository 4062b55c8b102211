// Gathers a report from the final IR, so that it describes what will run.
#include "compiler/Report/Report.h"

#include "compiler/Report/Breakdown.h"
#include "runtime/model/Digits.h"
#include "runtime/model/FileSize.h"
#include "runtime/model/KeySize.h"
#include "runtime/model/Sharing.h"
#include "runtime/model/Shrinking.h"

#include <numeric>

namespace lutc {
namespace {

constexpr double secondsPerFileByte = 1.0e-9, secondsPerPreparedByte = 0.7e-9;

void addSizes(Report &report, const Schedule &schedule, const EntryInterface &entry) {
  const KeyParameters &keys = report.interface.keys;
  for (const auto &[name, shape, encoding] : parameterColumns(entry)) {
    const SecretParameters &ring = keys.secrets[encoding.secret];
    bool hasMasks = isFromCkks(report.interface.ckks, name);
    report.inputBytes += sizeof(Torus) * ciphertextCount(shape, encoding, ring) *
                         (hasMasks ? ring.dimension() + 1 : bodyWords(encoding, ring));
    if (encoding.form != Form::Lwe)
      ++report.techniques[techniqueOf(encoding.form)];
  }
  for (const auto &[name, shape, encoding] : resultColumns(entry)) {
    const SecretParameters &ring = keys.secrets[encoding.secret];
    size_t bytes = sizeof(Torus) * storedWords(shape, encoding, ring);
    report.resultBytes += bytes;
    if (!report.interface.lasts(encoding))
      continue;
    report.stateBytes += bytes;
    Workload reading;
    reading.add({.inputs = double(digitCount(shape, encoding))}, report.options.width());
    report.unpackSeconds +=
        linearSeconds(report.options.costs, reading, ring) + secondsPerFileByte * double(bytes);
  }
  report.switchKeyBytes = switchKeyBodyBytes(report.interface);
  report.memoryBytes =
      evaluationKeyMemoryBytes(keys) + report.inputBytes + workingBytes(schedule, keys);
  // One thread at a time reads and checks the file, while the others expand and transform.
  double reading = secondsPerFileByte * double(evalKeyFileBytes(keys));
  double preparing = secondsPerPreparedByte * double(evaluationKeyMemoryBytes(keys));
  report.loadSeconds = std::max(reading, (reading + preparing) / report.options.threads);
}

std::vector<CkksReport> ckksValuesOf(const Interface &interface, const Signature &signature) {
  std::vector<CkksReport> values;
  for (const Parameter &parameter : signature.parameters)
    if (std::optional<CkksValue> value = ckksParameter(interface.ckks, parameter))
      values.push_back({parameter.name, *value, value->inputError()});
  if (std::optional<CkksValue> value = ckksResult(interface.ckks, signature))
    values.push_back({"", *value, value->array.error});
  return values;
}

std::vector<KeyUse> keyUsesOf(const ZoneKeys &zone) {
  std::vector<KeyUse> uses;
  auto add = [&](std::string_view role, KeyUse::Kind kind, int key) {
    if (KeyUse use{role, kind, key}; key != noKey && !llvm::is_contained(uses, use))
      uses.push_back(use);
  };
  auto addSet = [&](std::string_view role, const KeySet &set) {
    add(role, KeyUse::KeySwitch, set.keySwitch);
    add(role, KeyUse::Rotation, set.rotation);
  };
  addSet("lookups", zone.sets[Lookups]);
  addSet("narrow lookups", zone.sets[NarrowLookups]);
  addSet("circuit bootstraps", zone.sets[CircuitBootstraps]);
  for (int key : zone.lifts)
    add("lifts", KeyUse::Rotation, key);
  add("shared picks", KeyUse::Rotation, zone.sharedPicks);
  for (int key : zone.crossings)
    add("crossing", KeyUse::KeySwitch, key);
  return uses;
}

/// Adds the time, in all and by zone, and the depth.
void addZones(Report &report, const Schedule &schedule, const WorkCounter &counter) {
  std::vector<ZoneWork> work;
  for (const Batch &batch : schedule.batches) {
    work.push_back(counter.of(batch));
    report.depth += !batch.rotations.empty();
  }
  std::vector<double> byZone = counter.secondsOf(work, report.options.width(), report.options.rows);
  report.seconds = std::reduce(byZone.begin(), byZone.end());
  std::vector<Zone> zones = report.mapping.zones;
  if (report.options.handsOver())
    zones.push_back({.selectorBits = maxSharedDigitBits, .digitBits = maxSharedDigitBits});
  for (auto [zone, keys, seconds] : llvm::zip(zones, report.zoneKeys, byZone))
    report.zones.push_back({.digitBits = zone.digitBits,
                            .selectorBits = zone.selectorBits,
                            .secret = keys.secret,
                            .keys = keyUsesOf(keys),
                            .cost = {.timeShare = report.seconds > 0 ? seconds / report.seconds : 0,
                                     .seconds = seconds}});
}

} // namespace

Report makeReport(const CheckedPlan &checked, const PlanOptions &options, size_t entry,
                  llvm::ArrayRef<SourceText> sources) {
  const EntryAnalysis &analysis = checked.analysis.entries[entry];
  const Interface &interface = checked.analysis.interface;
  Report report{.entry = interface.entries[entry].signature.name,
                .options = options,
                .mapping = checked.plan.mapping,
                .zoneKeys = checked.plan.zones,
                .interface = interface,
                .ckks = ckksValuesOf(interface, interface.entries[entry].signature),
                .log2Failure = analysis.log2Failure,
                .rotations = analysis.rotations.size(),
                .keySwitches = analysis.keySwitches,
                .evalKeyBytes = checked.analysis.evalKeyBytes,
                .alternatives = checked.plan.alternatives};

  tfhe::Declarations declarations(*checked.tfhe);
  Schedule schedule =
      scheduleEntry(declarations, entry, ScheduleOptions::of(options.device(), options.threads));
  WorkCounter counter(declarations, schedule, report.zoneKeys, options.costs);
  addZones(report, schedule, counter);
  addSizes(report, schedule, interface.entries[entry]);
  addBreakdown(report, checked.plan, analysis, counter, sources);

  for (RotationAnalysis rotation : analysis.rotations) {
    const RotationParameters &key =
        interface.keys.rotations[declarations.indexOf(rotation.op.getKeyAttr())];
    ++std::ranges::find(report.zones, key.to, &ZoneReport::secret)->cost.rotations;
    ++report.techniques[techniqueOf(key.kind)];
    ++report.techniques[techniqueOf(key.backend, key.limbs)];
  }
  for (auto op : mlir::func::FuncOp(analysis.function).getOps<tfhe::KeySwitchOp>()) {
    const KeySwitchParameters &key =
        interface.keys.keySwitches[declarations.indexOf(op.getKeyAttr())];
    if (key.kind != KeySwitchKind::Product)
      ++report.techniques[techniqueOf(key.kind)];
    report.techniques[Technique::KeySwitchRing] += interface.keys.secrets[key.to].degree > 1;
  }
  return report;
}

} // namespace lutc
