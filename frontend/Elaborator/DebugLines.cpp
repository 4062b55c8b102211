// `dbg`.
#include "frontend/Elaborator/Elaborator.h"
#include "runtime/io/data/Format.h"

#include <llvm/Support/Format.h>

namespace lutc {

std::string DebugLines::format(const Leaves &results) const {
  std::string text;
  for (const DebugLine &line : all)
    if (results[line.isReached] != 0)
      for (const auto &[before, leaf, result, range] : line.pieces)
        text += before + (leaf ? formatValue(*leaf, {results[result]}) : "");
  return text;
}

namespace frontend {

void Elaborator::show(const Operand &operand, Span call) {
  if (!shown)
    return;
  // Each is kept to the end, so it is charged for its memory.
  context.spend(64 + 16 * operand.value.shape()->leaves);
  shown->push_back({operand, call, circuit.recordTurns(turns)});
}

DebugLines Elaborator::finishDebugLines(llvm::SmallVectorImpl<mlir::Value> &results) {
  std::vector<Value> isTaken{values.boolean(true)};
  for (const auto &[condition, outcome, outer] : std::exchange(turns, {}))
    isTaken.push_back(arithmetic.onUnits(lut::Binary::And, isTaken[outer],
                                         outcome ? condition : logic.negate(condition)));
  auto addResult = [&](const Value &scalar) {
    results.push_back(circuit.emit(scalar));
    return results.size() - 1;
  };

  DebugLines debugLines;
  for (const auto &[operand, call, turn] : *shown) {
    std::vector<DebugLine::Piece> pieces{{"[" + context.sources.placeOf(call) + "] " +
                                          context.sources.excerpt(operand.span, SIZE_MAX) + " = "}};
    auto spell = [&](auto &self, const Value &value) -> void {
      const Type &shape = *value.shape();
      if (value.isDecimal()) {
        llvm::raw_string_ostream(pieces.back().text)
            << llvm::format("%.15g", value.decimal().value.get_d());
      } else if (value.isScalar()) {
        auto [leaf, isNew] = debugLines.leaves.try_emplace({&shape, value.fraction()});
        if (isNew)
          (leaf->second = toShape(shape)).fractionBits = value.fraction();
        pieces.back().leaf = &leaf->second;
        pieces.back().range = value.range();
        pieces.back().result = addResult(value.range().isSingle() ? value : rootOf(value));
        pieces.emplace_back();
      } else {
        pieces.back().text += shape.names ? "{" : "[";
        for (size_t i = 0; i < shape.length; ++i) {
          pieces.back().text += i ? ", " : "";
          pieces.back().text += shape.names ? '"' + shape.names->labels[i] + "\": " : "";
          self(self, values.element(value, i));
        }
        pieces.back().text += shape.names ? "}" : "]";
      }
    };
    spell(spell, operand.value);
    pieces.back().text += '\n';
    debugLines.all.push_back({addResult(isTaken[turn]), std::move(pieces)});
  }
  shown.reset();
  return debugLines;
}

} // namespace frontend
} // namespace lutc
