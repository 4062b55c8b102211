#include "frontend/Values/Circuit.h"

#include "dialect/Lut/SourceRange.h"

namespace lutc::frontend {

namespace {

/// A sum of up to this many terms is copied into each sum that uses it.
constexpr unsigned largestCopiedSum = 8;

/// A sum whose terms have been flattened, and which waits for some of them to be emitted.
struct FlatSum {
  const Scalar *scalar;
  std::vector<Term> terms;
  BigInt offset;
  std::vector<lut::Term> emitted;
};

/// A long sum that something else holds too stays one term. Otherwise each of the n running totals
/// of a loop would be spelled out in full.
FlatSum flatten(const Scalar &scalar, Context &context) {
  FlatSum flat{&scalar};
  struct Visit {
    const PendingSum *sum;
    BigInt weight;
    size_t next = 0;
  };
  std::vector<Visit> stack{{&std::get<PendingSum>(scalar.source), 1}};
  while (!stack.empty()) {
    Visit &visit = stack.back();
    if (visit.next == visit.sum->terms.size()) {
      flat.offset += visit.weight * visit.sum->offset;
      stack.pop_back();
      continue;
    }
    context.spend();
    const Term &term = visit.sum->terms[visit.next++];
    BigInt weight = visit.weight * term.weight;
    const auto *inner = std::get_if<PendingSum>(&term.value.scalar().source);
    if (inner && (inner->size <= largestCopiedSum || term.value.useCount() == 1))
      stack.push_back({inner, std::move(weight)});
    else
      flat.terms.push_back({term.value, std::move(weight)});
  }
  return flat;
}

} // namespace

Circuit::Circuit(Values &values, mlir::ModuleOp module)
    : values(values), context(values.context), opBuilder(module.getContext(), this),
      builder(opBuilder, module) {}

void Circuit::startBlock(mlir::Block &block) {
  opBuilder.setInsertionPointToEnd(&block);
  relations = lut::Relations(/*trustsNarrows=*/true);
}

mlir::Location Circuit::locationOf(Span span) {
  span = context.visible(span);
  mlir::LocationAttr &location = locations[{span.begin, span.end}];
  if (!location) {
    Position start = context.sources.positionOf(span);
    Position end = context.sources.positionOf({span.end, span.end});
    location = lut::locationOf(opBuilder.getContext(),
                               {.file = start.file->name,
                                .function = std::prev(itemNames.upper_bound(span.begin))->second,
                                .line = start.line,
                                .column = start.bytesBefore + 1,
                                .endLine = end.line,
                                .endColumn = end.bytesBefore + 1});
  }
  return location;
}

void Circuit::notifyOperationInserted(mlir::Operation *op, mlir::OpBuilder::InsertPoint) {
  ++operations;
  hasExtremes |= mlir::isa<lut::MinOp, lut::MaxOp>(op);
  operands += op->getNumOperands();
}

void Circuit::checkSize() {
  const SourceLimits &limits = context.limits;
  if (operations > limits.operations)
    context.stop(context.site, pastLimit("the unrolled program", limits.operations, "operations"));
  if (operands > limits.operands)
    context.stop(context.site, pastLimit("the unrolled program", limits.operands, "operands"));
}

mlir::Value Circuit::emit(const Value &value) {
  const Scalar &scalar = value.scalar();
  if (scalar.range.isSingle()) {
    // Constants outlive an entry point, so they must not remember its values.
    mlir::Value constant = builder.constant(here(), scalar.range.lo);
    operations += constant.use_empty();
    checkSize();
    return constant;
  }
  if (scalar.emitted)
    return scalar.emitted;
  if (const auto *input = std::get_if<PendingInput>(&scalar.source))
    scalar.emitted = builder.input(locationOf(input->span), input->parameter, input->firstLeaf,
                                   scalar.range, input->isPublic);
  else if (const auto *narrowing = std::get_if<Narrowing>(&scalar.source))
    scalar.emitted = builder.narrow(here(), emit(narrowing->root), scalar.range);
  else
    emitSums(scalar);
  checkSize();
  return scalar.emitted;
}

void Circuit::emitSums(const Scalar &root) {
  std::vector<FlatSum> stack;
  stack.push_back(flatten(root, context));
  while (!stack.empty()) {
    FlatSum &sum = stack.back();
    if (sum.emitted.size() < sum.terms.size()) {
      auto &[value, weight] = sum.terms[sum.emitted.size()];
      if (std::holds_alternative<PendingSum>(value.scalar().source))
        stack.push_back(flatten(value.scalar(), context));
      else
        sum.emitted.push_back({emit(value), std::move(weight)});
      continue;
    }
    auto &pending = std::get<PendingSum>(sum.scalar->source);
    sum.scalar->emitted = builder.sum(locationOf(pending.span), sum.emitted, sum.offset);
    sum.scalar->source = std::monostate();
    stack.pop_back();
    checkSize();
  }
}

Value Circuit::adopt(mlir::Value value, const Type *shape, unsigned fraction) {
  checkSize();
  auto *scalar = new Scalar(shape, lut::rangeOf(value), fraction);
  scalar->emitted = value;
  return scalar;
}

Value Circuit::adopt(mlir::Value value, const Type *shape, unsigned fraction, const Range &range) {
  if (branches.empty())
    return adopt(builder.assume(value, range), shape, fraction);
  // The two can be disjoint only in a branch that no input takes.
  Range common = lut::intersect(range, lut::rangeOf(value)).value_or(Range{range.lo, range.lo});
  if (common.isSingle())
    return values.known(shape, common.lo, fraction);
  return values.narrowed(adopt(value, shape, fraction), std::move(common));
}

Value Circuit::tighter(const Value &value, const Value &other) {
  if (other.range().contains(value.range()))
    return value;
  if (value.range().contains(other.range()))
    return other;
  std::optional<Range> common = lut::intersect(value.range(), other.range());
  return values.narrowed(value, common.value_or(value.range()));
}

bool Circuit::addForm(lut::LinearForm &form, const Value &value, const BigInt &weight,
                      unsigned &visitsLeft) {
  if (visitsLeft == 0)
    return false;
  --visitsLeft;
  const Scalar &root = rootOf(value).scalar();
  if (value.range().isSingle()) {
    form.offset += weight * value.range().lo;
  } else if (const auto *sum = std::get_if<PendingSum>(&root.source)) {
    form.offset += weight * sum->offset;
    return llvm::all_of(sum->terms, [&](const Term &term) {
      return addForm(form, term.value, weight * term.weight, visitsLeft);
    });
  } else {
    form.add(root.emitted ? relations.formOf(root.emitted) : relations.unknown(&root, root.range),
             weight);
  }
  return true;
}

/// Nothing for a sum that is too long.
std::optional<lut::LinearForm> Circuit::formOf(const Value &sum) {
  const auto *pending = std::get_if<PendingSum>(&rootOf(sum).scalar().source);
  lut::LinearForm form;
  unsigned visitsLeft = 3 * lut::LinearForm::mostTerms;
  if ((pending && pending->size > lut::LinearForm::mostTerms) || !addForm(form, sum, 1, visitsLeft))
    return std::nullopt;
  return form;
}

static std::optional<lut::Relations::Bound> ifTighter(std::optional<lut::Relations::Bound> bound,
                                                      const Range &range) {
  std::optional<Range> common = bound ? lut::intersect(bound->range, range) : std::nullopt;
  if (!common || *common == range)
    return std::nullopt;
  return {{std::move(*common), bound->isAssumed}};
}

std::optional<lut::Relations::Bound> Circuit::boundOf(const Value &sum, bool chains) {
  if ((relations.size() == 0 && !hasExtremes) || sum.range().isSingle())
    return std::nullopt;
  const Scalar &root = rootOf(sum).scalar();
  if (!std::holds_alternative<PendingSum>(root.source) &&
      !(root.emitted && root.emitted.getDefiningOp<lut::SumOp>()))
    return std::nullopt;
  std::optional<lut::LinearForm> form = formOf(sum);
  return form ? ifTighter(relations.bound(*form, chains), sum.range()) : std::nullopt;
}

std::optional<lut::Relations::Bound> Circuit::boundOfDifference(const Value &difference,
                                                                const Value &a, const Value &b) {
  std::optional<lut::LinearForm> form =
      difference.range().isSingle() ? std::nullopt : formOf(difference);
  if (!form)
    return std::nullopt;
  std::optional<lut::Relations::Bound> bound = relations.bound(*form);
  auto termsIn = [&](const Value &side) {
    return formOf(side).value_or(lut::LinearForm()).terms.size();
  };
  if (!bound && form->terms.size() < termsIn(a) + termsIn(b))
    bound = {form->range(), true};
  return ifTighter(std::move(bound), difference.range());
}

Value Circuit::relate(const Value &value) {
  std::optional<lut::Relations::Bound> bound =
      relations.size() ? boundOf(value, false) : std::nullopt;
  return bound ? values.narrowed(value, std::move(bound->range)) : value;
}

Value Circuit::refine(const Value &value) {
  if (branches.empty() || !value.isScalar())
    return value;
  auto view = views.find(rootOf(value).get());
  return relate(view == views.end() ? value : tighter(view->second, value));
}

Value Circuit::refine(const Value &scalar, const Value &condition, bool outcome) {
  const Knowledge &known = factsWhen(condition, outcome);
  size_t before = relations.size();
  for (const lut::Difference &difference : known.differences)
    relations.assume(difference);
  Value result = branches.empty() ? relate(scalar) : refine(scalar);
  relations.truncate(before);
  for (const Value &fact : known.ranges)
    if (rootOf(fact) == rootOf(scalar))
      result = tighter(result, fact);
  return result;
}

void Circuit::enterBranch(const Value &condition, bool outcome) {
  branches.push_back({condition, outcome,
                      isDead() || !condition || !condition.range().contains(int(outcome)),
                      relations.size()});
  if (!condition)
    return;
  const Knowledge &known = factsWhen(condition, outcome);
  context.spend(known.ranges.size());
  for (const lut::Difference &difference : known.differences)
    relations.assume(difference);
  for (const Value &fact : known.ranges) {
    const Node *root = rootOf(fact).get();
    Value &view = views[root];
    branches.back().replaced.emplace_back(root, view);
    if (view && !lut::intersect(view.range(), fact.range()))
      branches.back().isDead = true;
    view = view ? tighter(view, fact) : fact;
  }
}

void Circuit::leaveTo(size_t depth) {
  for (; branches.size() > depth; branches.pop_back()) {
    relations.truncate(branches.back().relations);
    for (auto &[root, view] : llvm::reverse(branches.back().replaced)) {
      if (view)
        views[root] = std::move(view);
      else
        views.erase(root);
    }
  }
}

size_t Circuit::recordTurns(std::vector<Turn> &turns) {
  size_t next = branches.size();
  while (next > 0 && branches[next - 1].turn == 0)
    --next;
  size_t turn = next > 0 ? branches[next - 1].turn : 0;
  for (Branch &branch : llvm::drop_begin(branches, next)) {
    turns.push_back({branch.condition, branch.outcome, turn});
    turn = branch.turn = turns.size();
  }
  return turn;
}

} // namespace lutc::frontend
