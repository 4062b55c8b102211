#include "frontend/Values/Indexing.h"

namespace lutc::frontend {

namespace {

size_t firstColumnAt(const Type *shape, Path path) {
  size_t column = 0;
  for (const Step &step : path) {
    column += shape->firstColumnOf(step.first);
    shape = shape->member(step.first);
  }
  return column;
}

} // namespace

Value Indexing::read(Value whole, Path path) {
  for (; !path.empty() && !path.front().index; path = path.drop_front())
    whole = values.element(whole, path.front().first);
  if (path.empty())
    return whole;
  Value part = readParameter(whole, path);
  return part ? part : readVariable(whole, path);
}

Value Indexing::readParameter(const Value &array, Path path) {
  // The optimiser sees more in a few separate entries.
  constexpr size_t smallestRead = 32;
  const PendingInput *place = array.aggregate().input.get();
  size_t candidates = 1;
  for (const Step &step : path)
    candidates *= step.last - step.first + 1;
  if (!place || place->isPublic || candidates < smallestRead)
    return {};
  llvm::SmallVector<lut::Subscript> subscripts;
  llvm::SmallVector<Step> toFirst;
  const Type *shape = array.shape();
  for (const Step &step : path) {
    size_t first = step.index ? 0 : step.first;
    if (step.index)
      subscripts.push_back({circuit.emit(arithmetic.linear({Term{step.index, 1}}, 0, 0)),
                            int64_t(shape->member(0)->leaves), int64_t(shape->length)});
    toFirst.push_back({first, first});
    shape = shape->member(first);
  }
  // A new copy of element 0, whose leaves still know their places.
  Value example = read(values.input(*place->type, *place), Path(toFirst).drop_front());
  return values.mapLeaves(example, false, [&](const Value &leaf, size_t) {
    size_t first = std::get<PendingInput>(leaf.scalar().source).firstLeaf;
    return circuit.adopt(
        circuit.builder.read(circuit.here(), subscripts, place->parameter, first, leaf.range()),
        leaf.shape(), leaf.fraction());
  });
}

std::vector<Value> Indexing::reachable(const Value &array, Path path) {
  std::vector<Value> candidates{array};
  for (const Step &step : path) {
    std::vector<Value> inner;
    for (const Value &candidate : candidates)
      for (size_t i = step.first; i <= step.last; ++i) {
        values.context.spend();
        inner.push_back(values.element(candidate, i));
      }
    candidates = std::move(inner);
  }
  return candidates;
}

Value Indexing::zip(llvm::ArrayRef<Value> candidates, size_t column, Chooser choose) {
  values.context.spend(candidates.size());
  const Value &example = candidates.front();
  if (!example.isAggregate())
    return choose(candidates, column);
  std::vector<Value> parts, inner(candidates.size());
  for (size_t child = 0; child < values.children(example).size(); ++child) {
    for (size_t i = 0; i < candidates.size(); ++i)
      inner[i] = values.children(candidates[i])[child];
    parts.push_back(zip(inner, column, choose));
    column += example.isArray() ? 0 : inner.front().shape()->columns;
  }
  return values.withChildren(example, std::move(parts));
}

lut::TableOp Indexing::tableOf(llvm::ArrayRef<Value> constants, unsigned fraction) {
  std::vector<BigInt> entries;
  entries.reserve(constants.size());
  for (const Value &constant : constants)
    entries.emplace_back(constant.range().lo << (fraction - constant.fraction()));
  return circuit.builder.table(circuit.here(), entries);
}

/// All the indexes of the path together make one index into the parts that they can reach.
Value Indexing::readVariable(const Value &array, Path path) {
  std::vector<Term> terms;
  std::vector<size_t> bounds;
  BigInt offset, stride = 1;
  for (const Step &step : llvm::reverse(path)) {
    bounds.insert(bounds.end(), {step.first, step.last});
    if (!step.index)
      continue;
    terms.push_back({step.index, stride});
    offset -= stride * step.first;
    stride *= step.last - step.first + 1;
  }
  mlir::Value index = circuit.emit(arithmetic.linear(terms, offset, 0));
  Aggregate::Summary summary = values.summarize(array);
  size_t firstColumn = firstColumnAt(array.shape(), path);
  auto lookUp = [&](lut::TableOp table, const Value &example, size_t column) {
    return circuit.adopt(circuit.builder.lookup(circuit.here(), table, index), example.shape(),
                         summary.finest[column]);
  };

  auto key = std::pair(array.get(), std::move(bounds));
  if (auto known = tablesByRead.find(key); known != tablesByRead.end()) {
    auto table = known->second.tables.begin();
    return zip(known->second.example, firstColumn,
               [&](llvm::ArrayRef<Value> leaves, size_t column) {
                 return lookUp(*table++, leaves.front(), column);
               });
  }

  std::vector<Value> candidates = reachable(array, path);
  std::vector<lut::TableOp> tables;
  Value result = zip(candidates, firstColumn, [&](llvm::ArrayRef<Value> leaves, size_t column) {
    unsigned fraction = summary.finest[column];
    for (const Value &leaf : leaves)
      values.requireBinary(leaf);
    if (llvm::all_of(leaves, [](const Value &leaf) { return leaf.range().isSingle(); }))
      return lookUp(tables.emplace_back(tableOf(leaves, fraction)), leaves.front(), column);
    std::vector<mlir::Value> entries;
    entries.reserve(leaves.size());
    for (const Value &leaf : leaves)
      entries.push_back(circuit.emit(arithmetic.rescale(leaf, fraction)));
    return circuit.adopt(circuit.builder.pick(circuit.here(), index, entries),
                         leaves.front().shape(), fraction);
  });
  // A small table is made again faster than it is found.
  constexpr size_t smallestKept = 16;
  if (!summary.hasVariable && candidates.size() >= smallestKept)
    tablesByRead.emplace(std::move(key), Tables{array, candidates.front(), std::move(tables)});
  return result;
}

Value Indexing::write(const Value &whole, Path path, const Value &part) {
  return change(whole, path, part, false);
}

Value Indexing::addAt(const Value &whole, Path path, const Value &amount) {
  return change(whole, path, amount, true);
}

Value Indexing::change(const Value &whole, Path path, const Value &part, bool adds) {
  if (path.empty())
    return part;
  if (size_t first = path.front().first; !path.front().index)
    return values.withElement(whole, first,
                              change(values.element(whole, first), path.drop_front(), part, adds));

  llvm::SmallVector<uint16_t, 4> steps = values.summarize(part).finest;
  size_t firstColumn = firstColumnAt(whole.shape(), path);
  // The old value would have been read at its column's finest step.
  if (adds)
    steps[0] = std::max(steps[0], values.summarize(whole).finest[firstColumn]);
  Value raised = values.mapLeaves(whole, false, [&](const Value &leaf, size_t column) {
    if (leaf.isDecimal() || column < firstColumn || column >= firstColumn + steps.size())
      return leaf;
    return arithmetic.rescale(leaf,
                              std::max<unsigned>(leaf.fraction(), steps[column - firstColumn]));
  });

  std::vector<std::vector<Value>> matches(path.size());
  for (auto [step, conditions] : llvm::zip_equal(path, matches))
    for (size_t i = step.first; step.index && i <= step.last; ++i)
      conditions.push_back(logic.equal(step.index, values.constant(i)));
  Value zero = values.constant(0);
  return updateAll(raised, path, matches, values.boolean(true),
                   [&](const Value &old, const Value &isChosen) {
                     if (!adds)
                       return values.withoutConstants(logic.select(isChosen, part, old));
                     values.requireBinary(old);
                     Value gain = values.withoutConstants(logic.select(isChosen, part, zero));
                     return arithmetic.add(old, gain);
                   });
}

Value Indexing::updateAll(const Value &whole, Path path, llvm::ArrayRef<std::vector<Value>> matches,
                          const Value &isChosen, Update update) {
  if (path.empty())
    return update(whole, isChosen);
  const Step &step = path.front();
  auto inner = [&](const Value &part, const Value &condition) {
    return updateAll(part, path.drop_front(), matches.drop_front(), condition, update);
  };
  if (!step.index)
    return values.withElement(whole, step.first,
                              inner(values.element(whole, step.first), isChosen));
  // Elements out of the index's reach are selected too, so that ranges do not decide which of them
  // stay constants.
  Value never = values.known(values.types.boolean(), 0, 0);
  std::vector<Value> parts = values.elements(whole);
  for (size_t i = 0; i < parts.size(); ++i)
    parts[i] = inner(parts[i], i < step.first || i > step.last
                                   ? never
                                   : logic.join(isChosen, matches.front()[i - step.first], true));
  return values.array(std::move(parts));
}

} // namespace lutc::frontend
