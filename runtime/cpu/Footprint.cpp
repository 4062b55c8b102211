#include "runtime/cpu/Footprint.h"

#include "runtime/exec/Backend.h"

namespace lutc {
namespace {

using enum Access;
using enum CellKind;

struct Footprint {
  void read(abi::Words operands) const {
    for (uint32_t operand : operands)
      visit(Read, Lwe, operand);
  }

  void write(const abi::Extracts &extracts) const {
    extracts.forEach([&](uint32_t output, abi::List) { visit(Write, Lwe, output); });
  }

  void of(abi::LinearJob job) const {
    visit(Write, Lwe, job.output);
    if (job.kind == LUTC_LINEAR_SUM)
      read(abi::Terms{job.in}.operands);
    else if (job.kind != LUTC_LINEAR_PUBLIC)
      visit(Read, Lwe, job.in.words(job.kind == LUTC_LINEAR_SCALE ? 2 : 1).back());
  }

  void of(const abi::KeySwitchJob &job) const {
    read(job.terms.operands);
    visit(Write, Selector, job.selector);
  }

  void of(const abi::PackJob &job) const {
    read(job.entries);
    visit(Write, Table, job.table);
  }

  void of(const abi::RotateJob &job) const {
    visit(Read, Selector, job.selector);
    if (!job.isClear())
      visit(Read, Table, job.table);
    write(job.extracts);
  }

  void of(abi::GgswJob job, size_t levels) const {
    read(job.in.words(levels));
    visit(Write, Bit, job.bit);
  }

  void of(const abi::DiagramJob &job) const {
    for (int32_t bit : job.bits)
      if (bit >= 0)
        visit(Read, Bit, bit);
    for (size_t i = 0; i < job.leafCount; ++i)
      if (auto [kind, first, second] = job.leaf(i);
          kind == LUTC_LEAF_LWE || kind == LUTC_LEAF_TABLE)
        visit(Read, kind == LUTC_LEAF_LWE ? Lwe : Table, first);
    if (job.kept)
      visit(Write, Table, job.kept - 1);
    write(job.extracts);
  }

  void of(const abi::ProductJob &job) const {
    read(job.left);
    read(job.right);
    write(job.extracts);
  }

  const CellVisitor &visit;
};

} // namespace

void forEachCell(uint32_t stageKind, abi::Reader job, size_t levels, const CellVisitor &visit) {
  Footprint footprint{visit};
  switch (stageKind) {
  case LUTC_STAGE_LINEAR:
    return footprint.of(abi::LinearJob{job});
  case LUTC_STAGE_KEY_SWITCH:
    return footprint.of(abi::KeySwitchJob{job});
  case LUTC_STAGE_PACK:
    return footprint.of(abi::PackJob{job});
  case LUTC_STAGE_ROTATE:
    return footprint.of(abi::RotateJob{job});
  case LUTC_STAGE_INPUT:
    return visit(Write, Lwe, abi::InputJob{job}.output);
  case LUTC_STAGE_INPUT_GGSW:
    return visit(Write, Bit, abi::InputJob{job}.output);
  case LUTC_STAGE_GGSW:
    return footprint.of(abi::GgswJob{job}, levels);
  case LUTC_STAGE_DIAGRAM:
    return footprint.of(abi::DiagramJob{job});
  case LUTC_STAGE_PRODUCT:
    return footprint.of(abi::ProductJob{job});
  default:
    refuseUnknownStage();
  }
}

} // namespace lutc
