// Gathers a report from the final IR, so that it describes what will run.
#include "compiler/Report/Report.h"

#include "compiler/Codegen/Schedule.h"
#include "compiler/Planner/ParameterSearch.h"
#include "dialect/Digit/Digit.h"
#include "runtime/model/Digits.h"
#include "runtime/model/KeySize.h"

namespace lutc {
namespace {

void addRotation(BatchWork &work, tfhe::RotateOp rotation, const tfhe::Declarations &declarations) {
  ++work.rotations[declarations.indexOf(rotation.getKeyAttr())];
  for (mlir::Operation *user : rotation->getUsers()) {
    work.taps += llvm::cast<tfhe::ExtractOp>(user).getPositions().size();
    ++work.outputs;
  }
}

void addKeySwitch(BatchWork &work, tfhe::KeySwitchOp keySwitch,
                  const tfhe::Declarations &declarations) {
  ++work.keySwitches[declarations.indexOf(keySwitch.getKeyAttr())];
}

void addPacking(BatchWork &work, tfhe::PackOp packing) {
  ++work.packings;
  work.packedEntries += packing.getEntries().size();
}

BatchWork workOf(const Batch &batch, const Schedule &schedule,
                 const tfhe::Declarations &declarations) {
  BatchWork work{.outputs = batch.linear.size() + batch.keySwitches.size()};
  for (mlir::Operation *op : batch.linear)
    work.terms += std::max(op->getNumOperands(), 1U);
  for (tfhe::KeySwitchOp keySwitch : batch.keySwitches) {
    addKeySwitch(work, keySwitch, declarations);
    if (!schedule.places.contains(keySwitch.getInput()))
      work.terms += keySwitch.getInput().getDefiningOp()->getNumOperands();
  }
  for (tfhe::PackOp packing : batch.packings)
    addPacking(work, packing);
  for (tfhe::RotateOp rotation : batch.rotations)
    addRotation(work, rotation, declarations);
  return work;
}

/// In memory a key has its masks too, and a ring key takes a double for each coefficient.
uint64_t preparedKeyBytes(const KeyParameters &keys) {
  uint64_t bytes = 0;
  for (const KeySwitchParameters &key : keys.keySwitches)
    bytes += keySwitchBodyBytes(keys.secrets[key.from], keys.secrets[key.to], key.gadget) *
             (keys.secrets[key.to].dimension() + 1);
  for (const RotationParameters &key : keys.rotations)
    bytes += rotationBodyBytes(keys.secrets[key.from], keys.secrets[key.to], key) *
             (keys.secrets[key.to].rank + 1);
  for (const PackingParameters &key : keys.packings)
    bytes += packingBodyBytes(keys.secrets[key.secret], key) * (keys.secrets[key.secret].rank + 1);
  return bytes;
}

void addSizes(Report &report, const Schedule &schedule, const EntryInterface &entry) {
  const KeyParameters &keys = report.interface.keys;
  const SecretParameters &ring = keys.secrets[entry.result.secret];
  uint64_t ciphertext = sizeof(Torus) * (ring.dimension() + 1);
  size_t results = digitCount(entry.signature.result, entry.result);
  report.inputBytes = sizeof(Torus) * schedule.inputCount;
  report.resultBytes = ciphertext * results;
  report.memoryBytes =
      preparedKeyBytes(keys) +
      ciphertext * (schedule.inputCount + schedule.slotCount + schedule.selectorCount + results) +
      sizeof(Torus) * (ring.dimension() + ring.degree) * schedule.tableCount;
}

void addLines(Report &report, mlir::func::FuncOp digits, const EntryAnalysis &analysis,
              const tfhe::Declarations &declarations) {
  std::map<LineKey, LineReport> lines;
  std::map<LineKey, BatchWork> work;
  for (mlir::Operation &op : digits.front()) {
    countTechniques(&op, report.techniques);
    if (llvm::isa<digit::LookupOp, digit::PickOp>(op))
      countTechniques(&op, lines[lineOf(&op)].techniques);
    if (auto lookup = llvm::dyn_cast<digit::LookupOp>(op))
      report.refreshes += lookup.getRole() == "refresh";
  }
  for (RotationAnalysis rotation : analysis.rotations) {
    LineKey key = lineOf(rotation.op);
    LineReport &line = lines[key];
    double deviations = rotation.margin / std::sqrt(rotation.total.value);
    line.marginDeviations =
        line.rotations++ ? std::min(line.marginDeviations, deviations) : deviations;
    addRotation(work[key], rotation.op, declarations);
    addKeySwitch(work[key], rotation.op.getSelector().getDefiningOp<tfhe::KeySwitchOp>(),
                 declarations);
    if (auto packing = rotation.op.getTable().getDefiningOp<tfhe::PackOp>()) {
      addPacking(work[key], packing);
      Technique technique = techniqueOf(
          report.interface.keys.packings[declarations.indexOf(packing.getKeyAttr())].kind);
      ++line.techniques[technique];
      ++report.techniques[technique];
    }
  }

  double total = 0;
  for (auto &[key, line] : lines) {
    std::tie(line.file, line.line) = key;
    Workload load;
    load.add(work[key], 1);
    total += line.timeShare = totalSeconds(report.options.costs, load, report.interface.keys,
                                           report.configuration.selectorSize());
    report.lines.push_back(line);
  }
  for (LineReport &line : report.lines)
    line.timeShare /= total;
}

} // namespace

LineKey lineOf(mlir::Operation *op) {
  auto place = llvm::dyn_cast<mlir::FileLineColLoc>(op->getLoc());
  return place ? LineKey{place.getFilename().str(), place.getLine()} : LineKey{};
}

void countTechniques(mlir::Operation *op, TechniqueCounts &counts) {
  auto count = [&](std::optional<llvm::StringRef> name) {
    if (auto technique = techniqueNamed(name.value_or("")))
      ++counts[*technique];
  };
  if (auto lookup = llvm::dyn_cast<digit::LookupOp>(op)) {
    count(lookup.getMethod());
    count(lookup.getFullDomain());
    count(lookup.getRole());
  } else if (auto pick = llvm::dyn_cast<digit::PickOp>(op)) {
    count(pick.getRole());
  } else if (auto sum = llvm::dyn_cast<digit::SumOp>(op); sum && sum.getSpread()) {
    counts[Technique::MultiValueExtract] += sum.getSpread()->size();
  }
}

Report makeReport(const CheckedPlan &checked, const PlanOptions &options, size_t entry) {
  const EntryAnalysis &analysis = checked.analysis.entries[entry];
  const Interface &interface = checked.analysis.interface;
  Report report{.entry = interface.entries[entry].signature.name,
                .options = options,
                .configuration = checked.plan.configuration,
                .interface = interface,
                .log2Failure = analysis.log2Failure,
                .rotations = analysis.rotations.size(),
                .keySwitches = analysis.keySwitches,
                .evalKeyBytes = checked.analysis.evalKeyBytes,
                .alternatives = checked.plan.alternatives};

  tfhe::Declarations declarations(*checked.tfhe);
  Schedule schedule = scheduleEntry(declarations, entry, {.threads = options.threads});
  Workload work;
  for (const Batch &batch : schedule.batches) {
    work.add(workOf(batch, schedule, declarations), options.threads);
    report.depth += !batch.rotations.empty();
  }
  report.seconds =
      totalSeconds(options.costs, work, interface.keys, report.configuration.selectorSize());
  addSizes(report, schedule, interface.entries[entry]);
  addLines(report, (*checked.plan.digits).lookupSymbol<mlir::func::FuncOp>(report.entry), analysis,
           declarations);

  for (RotationAnalysis rotation : analysis.rotations) {
    const RotationParameters &key =
        interface.keys.rotations[declarations.indexOf(rotation.op.getKeyAttr())];
    ++report.techniques[Technique::Ginx];
    ++report.techniques[key.backend == RingBackend::Fftw ? Technique::Fftw : Technique::Fft];
  }
  return report;
}

} // namespace lutc
