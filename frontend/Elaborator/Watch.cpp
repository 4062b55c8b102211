#include "frontend/Elaborator/Watch.h"

#include "dialect/Lut/Ranges.h"
#include "runtime/io/data/Format.h"

#include <llvm/Support/Format.h>

namespace lutc::frontend {

bool Watch::isWanted(Span other) const {
  return other.begin <= focus.begin && focus.end <= other.end &&
         (!shape || other.end - other.begin <= span.end - span.begin);
}

void Watch::see(Span other, const Value &value, Values &values) {
  if (!isWanted(other) || value.shape() == values.types.unit())
    return;
  if (!shape || other.begin != span.begin || other.end != span.end) {
    span = other;
    shape = value.shape();
    hasOtherShapes = false;
    columns.assign(shape->columns, {});
  } else if (value == last) {
    return;
  }
  last = value;
  hasOtherShapes |= value.shape() != shape;
  if (value.shape() != shape)
    return;
  values.mapLeaves(value, false, [&](const Value &leaf, size_t index) {
    auto &[range, fraction, decimals] = columns[index];
    if (leaf.isDecimal()) {
      const mpq_class &number = leaf.decimal().value;
      decimals = {decimals ? std::min(decimals->first, number) : number,
                  decimals ? std::max(decimals->second, number) : number};
      return leaf;
    }
    unsigned finest = std::max(fraction, leaf.fraction());
    Range own = lut::scaleRange(leaf.range(), powerOfTwo(finest - leaf.fraction()));
    range = range ? lut::hull(own, lut::scaleRange(*range, powerOfTwo(finest - fraction))) : own;
    fraction = finest;
    return leaf;
  });
}

std::string Watch::spell(const Type &type, size_t column) const {
  if (type.names || type.kind == Type::Kind::Bool)
    return nameOf(type);
  if (type.kind == Type::Kind::Array)
    return "[" + spell(*type.member(0), column) + "; " + std::to_string(type.length) + "]";
  if (type.isTuple()) {
    std::string text;
    for (const Type *member : type.members) {
      text += (text.empty() ? "" : ", ") + spell(*member, column);
      column += member->columns;
    }
    return "(" + text + ")";
  }
  const auto &[range, fraction, decimals] = columns[column];
  if (decimals)
    return "decimal";
  std::string narrowest = narrowestTypeFor(*range, fraction);
  if (fraction == 0 && (!shape->isLeaf() || narrowest.empty()))
    return formatShape({.range = *range});
  return narrowest.empty() ? "number" : narrowest;
}

std::optional<Watch::Summary> Watch::summarize() const {
  if (!shape)
    return std::nullopt;
  Summary summary{span, spell(*shape, 0) + (hasOtherShapes ? ", among other shapes" : "")};
  summary.owner = shape->names ? shape->names->type : "";
  const Type *leaf = shape;
  while (leaf->kind == Type::Kind::Array)
    leaf = leaf->member(0);
  if (!leaf->isLeaf())
    return summary;
  const auto &[range, fraction, decimals] = columns.front();
  auto spellUnits = [&, &fraction = fraction](const BigInt &units) -> std::string {
    if (leaf->names)
      return leaf->names->labels[units.get_ui()];
    return leaf->isNumber() ? formatNumber(units, fraction) : units != 0 ? "true" : "false";
  };
  std::string lo, hi;
  if (decimals) {
    auto [least, greatest] = *decimals;
    if (range) {
      least = std::min<mpq_class>(least, mpq_class(range->lo) >> fraction);
      greatest = std::max<mpq_class>(greatest, mpq_class(range->hi) >> fraction);
    }
    llvm::raw_string_ostream(lo) << llvm::format("%.15g", least.get_d());
    llvm::raw_string_ostream(hi) << llvm::format("%.15g", greatest.get_d());
  } else {
    lo = spellUnits(range->lo);
    hi = spellUnits(range->hi);
    summary.step = leaf->isNumber() ? describeStep(fraction) : "";
  }
  summary.range = lo == hi ? lo : lo + " to " + hi;
  return summary;
}

} // namespace lutc::frontend
