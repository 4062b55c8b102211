// `match`: what each pattern tests, and the proof that the arms leave no value out.
#include "frontend/Elaborator/Elaborator.h"
#include "runtime/io/data/Text.h"

namespace lutc::frontend {

namespace {

using Box = std::vector<Range>;

/// Completes `point` to one in `whole` that none of the boxes holds, if there is one. They all hold
/// it as far as it goes.
bool findGap(std::vector<BigInt> &point, const Box &whole, std::vector<const Box *> boxes,
             Context &context) {
  size_t axis = point.size();
  context.spend(1 + boxes.size());
  if (axis == whole.size())
    return boxes.empty();
  llvm::SaveAndRestore depth = context.descend(context.site);
  // The first gap lies at the start, or just after the end of some box.
  std::set<BigInt> starts{whole[axis].lo};
  for (const Box *box : boxes)
    if (BigInt after = (*box)[axis].hi + 1; whole[axis].contains(after))
      starts.insert(std::move(after));
  llvm::sort(boxes, [&](const Box *a, const Box *b) { return (*a)[axis].lo > (*b)[axis].lo; });
  std::vector<const Box *> holding;
  for (const BigInt &start : starts) {
    for (; !boxes.empty() && (*boxes.back())[axis].lo <= start; boxes.pop_back())
      holding.push_back(boxes.back());
    std::erase_if(holding, [&](const Box *box) { return (*box)[axis].hi < start; });
    point.push_back(start);
    if (findGap(point, whole, holding, context))
      return true;
    point.pop_back();
  }
  return false;
}

/// Whether a pattern other than `_` can match it.
bool isCountable(const Value &value) { return value.isScalar() && value.fraction() == 0; }

std::string spellPoint(Values &values, const Value &subject, const BigInt *&next) {
  if (subject.shape()->isTuple()) {
    std::string text;
    for (const Value &member : values.children(subject))
      text += (text.empty() ? "" : ", ") + spellPoint(values, member, next);
    return "(" + text + ")";
  }
  const BigInt &value = *next++;
  if (!isCountable(subject))
    return "_";
  if (const Names *names = subject.shape()->names)
    return names->type + "::" + names->labels[value.get_ui()];
  return !subject.isBool() ? value.get_str() : value != 0 ? "true" : "false";
}

} // namespace

BigInt Elaborator::patternValue(const Value &subject, const ast::Expr &expr) {
  if (const auto *name = expr.as<ast::Name>();
      name && name->slot == ast::noSlot && !find(name->text)) {
    if (subject.shape()->isEnum() && subject.shape()->names->positions.contains(name->text))
      failAtName(*name, expr.span);
    requireNotLost(name->text);
    context.fail(expr.span, "cannot find the constant " + inQuotes(name->text),
                 {Note("a new name is in lower case, with no '|' or '..' around it; or write '_'")
                      .withFix("Write '_'", expr.span, "_")});
  }
  if (!isCountable(subject))
    context.fail(expr.span, "only '_' can match here, since this is no integer, bool or variant",
                 {subject.shape()->isTuple() ? "or write a tuple of patterns" : "write 'if'"});
  if (subject.isNumber())
    return constantInteger(expr, "a pattern");
  Value value = evaluate(expr);
  if (value.shape() != subject.shape())
    context.fail(expr.span, "this pattern is " + describeShape(*value.shape()) +
                                ", but the subject is " + describeShape(*subject.shape()));
  if (!value.isConstant())
    context.fail(expr.span, "a pattern must be a constant, but " + context.quote(expr.span) +
                                " depends on an input");
  return value.range().lo;
}

std::pair<std::optional<BigInt>, std::optional<BigInt>>
Elaborator::patternBounds(const Value &subject, const ast::Pattern &pattern) {
  std::optional<BigInt> first, last;
  if (pattern.first)
    first = patternValue(subject, *pattern.first);
  if (!pattern.isRange)
    return {first, first};
  if (!subject.isNumber())
    context.fail(pattern.span,
                 "a range matches integers, but the subject is " + describeShape(*subject.shape()),
                 {"list the values with '|'"});
  if (pattern.last)
    last = patternValue(subject, *pattern.last) - int(!pattern.includesLast);
  if (first && last && *first > *last)
    context.fail(pattern.span, "this range holds no value");
  return {first, last};
}

void Elaborator::requireMembers(const Value &subject, const ast::Pattern &pattern) {
  if (!subject.shape()->isTuple() || subject.shape()->length != pattern.members.size())
    context.fail(pattern.span, "this pattern takes a tuple of " +
                                   countOf(pattern.members.size(), "member") +
                                   ", but the subject is " + describeShape(*subject.shape()));
}

/// A name matches every value, unless it is a constant's.
bool Elaborator::matchesAll(const ast::Pattern &pattern) {
  if (pattern.binding.slot == ast::noSlot)
    return pattern.isWildcard();
  Definition *item = find(pattern.first->as<ast::Name>()->text);
  return !item || item->item->kind != ast::Item::Kind::Constant;
}

/// `subject` may be null, or of another shape than the patterns, which `matches` reports.
void Elaborator::bindNames(const Value &subject, const ast::Alternatives &patterns) {
  const ast::Pattern &pattern = patterns.front();
  if (pattern.binding.slot != ast::noSlot)
    bind(pattern.binding, matchesAll(pattern) ? subject : evaluate(*pattern.first), nullptr);
  bool fits =
      subject && subject.shape()->isTuple() && subject.shape()->length == pattern.members.size();
  for (auto [index, member] : llvm::enumerate(pattern.members))
    bindNames(fits ? values.element(subject, index) : nullptr, member);
}

Value Elaborator::matches(const Value &subject, const ast::Pattern &pattern) {
  if (matchesAll(pattern))
    return values.summarize(subject).hasVariable ? values.known(values.types.boolean(), 1, 0)
                                                 : values.boolean(true);
  std::vector<Value> tests;
  if (!pattern.members.empty()) {
    requireMembers(subject, pattern);
    for (auto [member, patterns] : llvm::zip_equal(values.children(subject), pattern.members))
      tests.push_back(matches(member, patterns));
  } else {
    auto [first, last] = patternBounds(subject, pattern);
    if (subject.isBool())
      return *first != 0 ? subject : logic.negate(subject);
    if (!pattern.isRange)
      return logic.equal(subject, values.constant(*first));
    if (first)
      tests.push_back(logic.less(values.constant(*first - 1), subject));
    if (last)
      tests.push_back(logic.less(subject, values.constant(*last + 1)));
  }
  return reduceBalanced(std::move(tests),
                        [&](const Value &a, const Value &b) { return logic.join(a, b, true); });
}

Value Elaborator::matches(const Value &subject, const ast::Alternatives &patterns) {
  std::vector<Value> alternatives;
  for (const ast::Pattern &pattern : patterns)
    alternatives.push_back(matches(circuit.refine(subject), pattern));
  return reduceBalanced(std::move(alternatives),
                        [&](const Value &a, const Value &b) { return logic.join(a, b, false); });
}

Box Elaborator::boxOf(const Value &subject) {
  context.spend();
  if (!subject.shape()->isTuple())
    return {isCountable(subject) ? circuit.refine(subject).range() : Range{0, 0}};
  Box box;
  for (const Value &member : values.children(subject))
    llvm::append_range(box, boxOf(member));
  return box;
}

std::vector<Box> Elaborator::boxesOf(const Value &subject, const ast::Alternatives &patterns) {
  // A box takes far more memory than a step otherwise stands for.
  constexpr uint64_t stepsPerRange = 16;
  std::vector<Box> boxes;
  for (const ast::Pattern &pattern : patterns) {
    if (pattern.members.empty()) {
      Range &range = boxes.emplace_back(boxOf(subject)).front();
      if (matchesAll(pattern))
        continue;
      auto [first, last] = patternBounds(subject, pattern);
      range = {first.value_or(range.lo), last.value_or(range.hi)};
      continue;
    }
    requireMembers(subject, pattern);
    std::vector<Box> products(1);
    for (auto [member, inner] : llvm::zip_equal(values.children(subject), pattern.members)) {
      std::vector<Box> longer;
      for (const Box &tail : boxesOf(member, inner))
        for (const Box &head : products) {
          context.spend(stepsPerRange * (head.size() + tail.size()));
          llvm::append_range(longer.emplace_back(head), tail);
        }
      products = std::move(longer);
    }
    std::ranges::move(products, std::back_inserter(boxes));
  }
  return boxes;
}

void Elaborator::requireCovered(const Value &subject, const ast::Match &match, Span span) {
  std::vector<Box> boxes;
  bool isKnown = true;
  for (size_t arm = 0; arm < match.patterns.size(); ++arm)
    if (!match.guards[arm])
      isKnown &= context.attempt(
          [&] { llvm::append_range(boxes, boxesOf(subject, match.patterns[arm])); });
  std::vector<const Box *> all;
  all.reserve(boxes.size());
  for (const Box &box : boxes)
    all.push_back(&box);
  std::vector<BigInt> point;
  bool needsNoProof =
      circuit.isDead() && values.summarize(subject).hasVariable && !match.bodies.empty();
  if (!isKnown)
    throw Failure();
  if (needsNoProof || !findGap(point, boxOf(subject), all, context))
    return;
  const BigInt *next = point.data();
  std::string missing = spellPoint(values, subject, next);
  context.fail(span.to(match.subject->span), "this 'match' has no arm for " + missing,
               {"add '" + missing + " => ...', or '_ => ...' for all other values"});
}

Value Elaborator::evaluate(const ast::Match &match, const ast::Expr &expr, Hint hint) {
  Value subject;
  context.attempt([&] {
    Operand given = operand(*match.subject);
    const Type &shape = *requireValue(given).shape();
    if (shape.isStruct() || given.value.isArray())
      context.fail(given.span,
                   "'match' takes an integer, a bool, a variant or a tuple, but this is " +
                       describeShape(shape),
                   {"match a tuple of its parts, or compare it with '=='"});
    subject = shape.isNumber() ? requireInteger(given, "the subject of 'match'") : given.value;
  });
  size_t count = match.bodies.size(), wildcard = 0;
  context.spend(count);
  while (wildcard < count && (match.guards[wildcard] || llvm::none_of(
                                                            match.patterns[wildcard],
                                                            [&](const ast::Pattern &pattern) {
                                                              return matchesAll(pattern);
                                                            })))
    ++wildcard;
  if (wildcard + 1 < count && match.patterns[wildcard].front().binding.slot == ast::noSlot)
    context.diagnostics.warning(match.patterns[wildcard + 1].front().span,
                                "this arm comes after '_', so it never applies");
  bool isSound = subject && (wildcard < count ||
                             context.attempt([&] { requireCovered(subject, match, expr.span); }));
  if (count == 0)
    throw Failure();

  auto bindName = [&](size_t arm) {
    const ast::Pattern &pattern = match.patterns[arm].front();
    if (pattern.binding.slot != ast::noSlot && arm == wildcard && arm + 1 < count) {
      requireNotLost(context.sources.textOf(pattern.span));
      context.fail(
          pattern.span, "cannot find the constant " + context.quote(pattern.span),
          {"as a new name it would match every value, so the arms after it would never apply"});
    }
    bindNames(subject, match.patterns[arm]);
  };
  auto condition = [&](size_t arm) {
    bindName(arm);
    Value isMatch;
    if (subject)
      context.attempt([&] { isMatch = matches(subject, match.patterns[arm]); });
    return match.guards[arm] ? shortCircuit(isMatch, true, *match.guards[arm], match.assigned)
                             : isMatch;
  };
  auto body = [&](size_t arm, Hint inner) -> Operand {
    if (arm + 1 == count)
      bindName(arm);
    // The last arm needs no test, but what it would have shown holds there.
    if (arm + 1 == count && wildcard == count)
      circuit.enterBranch(isSound ? matches(subject, match.patterns[arm]) : nullptr, true);
    return {flow(*match.bodies[arm], inner), resultSpanOf(*match.bodies[arm])};
  };
  Value result = choose({count - 1, match.assigned, condition, body}, hint);
  if (!isSound)
    throw Failure();
  bool isChosen = result != values.never() && values.summarize(subject).hasVariable;
  return isChosen ? values.withoutConstants(result) : result;
}

} // namespace lutc::frontend
