#include "compiler/Report/WorkCounter.h"

#include <llvm/ADT/TypeSwitch.h>

namespace lutc {

static std::optional<KeyRole> roleOf(const ZoneKeys &zone, int KeySet::*kind, int key) {
  for (KeyRole role : keyRoles)
    if (zone.sets[role].*kind == key)
      return role;
  return std::nullopt;
}

static void addRotation(BatchWork &work, const ZoneKeys &zone, int key, bool repeatsSelector) {
  if (std::optional<KeyRole> role = roleOf(zone, &KeySet::rotation, key)) {
    ++work.rotations[*role];
    work.repeats[*role] += repeatsSelector;
  } else if (key == zone.sharedPicks) {
    ++work.sharedPicks;
    work.repeatedPicks += repeatsSelector;
  } else {
    ++work.lifts[int(llvm::find(zone.lifts, key) - zone.lifts.begin())];
  }
}

/// A key switch is in the zone that it leads to.
size_t WorkCounter::zoneOf(mlir::Operation *op) const {
  int secret = declarations.secretOf(op->getResult(0));
  if (llvm::isa<tfhe::KeySwitchOp>(op))
    secret = std::ranges::find(keys.rotations, secret, &RotationParameters::from)->to;
  return std::ranges::find(zones, secret, &ZoneKeys::secret) - zones.begin();
}

void WorkCounter::add(ZoneWork &all, mlir::Operation *op, bool repeatsSelector) const {
  all.resize(zones.size());
  size_t zone = zoneOf(op);
  BatchWork &work = all[zone];
  llvm::TypeSwitch<mlir::Operation *>(op)
      .Case([&](tfhe::InputOp) { ++work.inputs; })
      .Case([&](tfhe::InputGgswOp) { ++work.givenGgsws; })
      .Case([&](tfhe::GgswOp) { ++work.ggsws; })
      .Case([&](tfhe::KeySwitchOp keySwitch) {
        int key = declarations.indexOf(keySwitch.getKeyAttr());
        // A crossing costs about what the zone's own key switch does.
        ++work.keySwitches[roleOf(zones[zone], &KeySet::keySwitch, key).value_or(Lookups)];
        ++work.outputs;
        if (!schedule.places.contains(keySwitch.getInput()))
          work.terms += keySwitch.getInput().getDefiningOp()->getNumOperands();
      })
      .Case([&](tfhe::PackOp packing) {
        ++work.packings;
        work.packedEntries += double(packing.getEntries().size());
      })
      .Case([&](tfhe::RotateOp rotation) {
        addRotation(work, zones[zone], declarations.indexOf(rotation.getKeyAttr()),
                    repeatsSelector);
      })
      .Case([&](tfhe::DiagramOp diagram) {
        mlir::ValueRange bits = diagram.getBits();
        work.addDiagram(
            diagram.view(), bits.size(), diagram.getDistances().size(),
            [&](size_t bit) { return llvm::isa<tfhe::PublicBitOp>(bits[bit].getDefiningOp()); });
      })
      .Case([&](tfhe::ProductOp product) { work.addProduct(product.pairs()); })
      .Default([&](mlir::Operation *sum) {
        work.terms += std::max(sum->getNumOperands(), 1U);
        ++work.outputs;
      });
  for (mlir::Operation *user : op->getUsers())
    if (auto extract = llvm::dyn_cast<tfhe::ExtractOp>(user)) {
      work.taps += double(extract.getPositions().size());
      ++work.outputs;
    }
}

ZoneWork WorkCounter::of(const Batch &batch) const {
  ZoneWork work(zones.size());
  auto addAll = [&](const auto &...lists) {
    (llvm::for_each(lists, [&](mlir::Operation *op) { add(work, op); }), ...);
  };
  addAll(batch.inputs, batch.inputBits, batch.linear, batch.keySwitches, batch.packings,
         batch.ggsws, batch.products, batch.diagrams);
  std::vector<mlir::Value> last(keys.rotations.size());
  for (tfhe::RotateOp op : batch.rotations)
    add(work, op,
        std::exchange(last[declarations.indexOf(op.getKeyAttr())], op.getSelector()) ==
            op.getSelector());
  return work;
}

std::vector<double> WorkCounter::secondsOf(llvm::ArrayRef<ZoneWork> batches, unsigned threads,
                                           unsigned rows) const {
  std::vector<double> seconds;
  for (auto [i, zone] : llvm::enumerate(zones)) {
    Workload work;
    for (const ZoneWork &batch : batches)
      if (!batch.empty())
        work.add(batch[i], threads, 1.0 / rows);
    seconds.push_back(totalSeconds(costs, work, keys, zone));
  }
  return seconds;
}

} // namespace lutc
