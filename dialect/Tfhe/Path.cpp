#include "dialect/Tfhe/Path.h"

namespace lutc::tfhe {

Path::Path(DiagramOp op, llvm::function_ref<bool(mlir::Value)> isSet) {
  for (; op; op = leaf.getDefiningOp<DiagramOp>()) {
    for (auto [bit, each] : llvm::zip(op.getTurningBits(), op.getDistances())) {
      cmuxes.push_back({bit, isSet(bit)});
      distance += cmuxes.back().isSet ? each : 0;
    }
    leaf = op.getLeaves()[op.view().follow([&](DiagramView::Node node) {
      mlir::Value bit = op.getBits()[node.bit];
      cmuxes.push_back({bit, isSet(bit)});
      distance += cmuxes.back().isSet ? node.turn : 0;
      return cmuxes.back().isSet;
    })];
  }
}

Torus Path::coefficient(int position, int degree, llvm::ArrayRef<std::vector<Torus>> inputs,
                        const Leaves &publicSlots) const {
  size_t moved = (position + distance) & (2 * degree - 1), index = moved % degree;
  Torus value = 0;
  if (auto clear = leaf.getDefiningOp<CoefficientsOp>()) {
    if (index < clear.getValues().size())
      value = Torus(uint8_t(clear.getValues()[index])) << 56;
  } else if (auto table = leaf.getDefiningOp<PublicCoefficientsOp>()) {
    if (index < table.getSlots().size())
      value = table.at(index).phaseOf(int32_t(publicSlots[table.at(index).slot].get_si()));
  } else {
    auto input = leaf.getDefiningOp<InputGlweOp>();
    const std::vector<Torus> &phases = inputs[input.getParameter()];
    if (size_t at = size_t(input.getPolynomial()) * degree + index; at < phases.size())
      value = phases[at];
  }
  return moved == index ? value : -value;
}

} // namespace lutc::tfhe
