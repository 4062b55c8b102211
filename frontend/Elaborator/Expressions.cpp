// Literals, names, and making and taking apart arrays and tuples.
#include "frontend/Builtins.h"
#include "frontend/Elaborator/Elaborator.h"
#include "runtime/io/data/Text.h"

#include <llvm/Support/SaveAndRestore.h>

namespace lutc::frontend {

Value Elaborator::flow(const ast::Expr &expr, Hint hint) {
  llvm::SaveAndRestore site(context.site, expr.span);
  llvm::SaveAndRestore depth = context.descend(expr.span);
  context.spend();
  Value value;
  try {
    value = std::visit([&](const auto &node) { return evaluate(node, expr, hint); }, expr.node);
  } catch (const Left &) {
    return values.never();
  }
  if (value.isScalar())
    value = requireWidth(circuit.refine(value), expr.span);
  if (!expr.as<ast::Block>())
    watch(expr.span, value);
  return value;
}

Value Elaborator::evaluate(const ast::Expr &expr, Hint hint) {
  Value value = flow(expr, hint);
  if (value == values.never())
    throw Left();
  return value;
}

void Elaborator::watch(Span span, const Value &value) {
  if (options.watch && !circuit.isDead())
    options.watch->see(span, value, values);
}

void Elaborator::checkOnly(llvm::ArrayRef<const ast::Expr *> exprs) {
  for (const ast::Expr *expr : exprs)
    if (expr)
      tryEvaluate(*expr);
}

Value Elaborator::tryEvaluate(const ast::Expr &expr, Hint hint) {
  Value value;
  context.attempt([&] { value = evaluate(expr, hint); });
  return value;
}

std::vector<Operand> Elaborator::evaluateAll(llvm::ArrayRef<const ast::Expr *> exprs, Hint hint) {
  std::vector<Operand> operands;
  operands.reserve(exprs.size());
  for (const ast::Expr *expr : exprs)
    operands.push_back({tryEvaluate(*expr, hint.member(operands.size())), expr->span});
  if (llvm::any_of(operands, [](const Operand &operand) { return !operand.value; })) {
    // The list will never meet its type as a whole, so its other elements do so here.
    for (size_t i = 0; i < operands.size(); ++i)
      if (const Type *type = hint.member(i).type; type && operands[i].value)
        context.attempt([&] {
          fit(operands[i].value, *type, *exprs[i],
              hint.type->kind == Type::Kind::Array ? "the element type" : "the member type");
        });
    throw Failure();
  }
  for (const Operand &operand : operands)
    requireValue(operand);
  return operands;
}

Value Elaborator::literal(const mpq_class &value, bool isDecimal, Hint hint) {
  unsigned fraction = hint.type ? hint.type->fraction : 0;
  if (fraction > 0 && !(hint.isSelected && lut::exactLog2(value.get_den())))
    return values.constant(nearestUnits(value, fraction), fraction);
  return values.literal(value, isDecimal, context.site);
}

Value Elaborator::evaluate(const ast::Number &number, const ast::Expr &, Hint hint) {
  return literal(number.value, number.isDecimal, hint);
}

Value Elaborator::evaluate(const ast::Bool &boolean, const ast::Expr &, Hint) {
  return values.boolean(boolean.value);
}

Value Elaborator::evaluate(const ast::String &string, const ast::Expr &expr, Hint) {
  if (string.bytes.empty())
    context.fail(expr.span, "a string cannot be empty", {"an array has at least one element"});
  std::vector<Value> bytes;
  bytes.reserve(string.bytes.size());
  for (char byte : string.bytes)
    bytes.push_back(values.constant(static_cast<unsigned char>(byte)));
  return values.array(std::move(bytes));
}

Value Elaborator::evaluate(const ast::Name &name, const ast::Expr &expr, Hint) {
  if (name.slot != ast::noSlot) {
    if (const Value &value = frame->variables[name.slot].value)
      return value;
    throw Failure();
  }
  Definition *definition = find(name.text);
  if (!definition || definition->item->kind != ast::Item::Kind::Constant)
    failAtName(name, expr.span);
  return constantOf(*definition, expr.span);
}

Value Elaborator::makeArray(std::vector<Operand> elements) {
  if (elements.empty())
    context.fail(context.site, "an array needs at least one element");
  const Type *shape = elements.front().value.shape();
  std::vector<Value> parts;
  parts.reserve(elements.size());
  for (Operand &element : elements) {
    if (element.value.shape() != shape)
      context.fail(element.span,
                   "this element is " + describeShape(*element.value.shape()) +
                       ", but the first is " + describeShape(*shape),
                   {"the elements of an array have one shape; a tuple may mix them"});
    parts.push_back(std::move(element.value));
  }
  return values.array(std::move(parts));
}

Value Elaborator::evaluate(const ast::List &list, const ast::Expr &, Hint hint) {
  std::vector<Operand> elements = evaluateAll(list.elements, hint);
  if (!list.isTuple)
    return makeArray(std::move(elements));
  std::vector<Value> members;
  members.reserve(elements.size());
  for (Operand &element : elements)
    members.push_back(std::move(element.value));
  return values.tuple(std::move(members));
}

Value Elaborator::evaluate(const ast::Repeat &repeat, const ast::Expr &, Hint hint) {
  Value element = tryEvaluate(*repeat.element, hint.member(0));
  BigInt count = arrayLength(*repeat.count);
  if (!element)
    throw Failure();
  requireValue({element, repeat.element->span});
  return values.repeat(element, values.types.array(element.shape(), count)->length);
}

Value Elaborator::evaluate(const ast::Interval &, const ast::Expr &expr, Hint) {
  context.fail(expr.span, context.quote(expr.span) + " is a range, not a value",
               {"a range has 'contains', and after 'for ... in' also 'rev' and 'step_by'; "
                "'[for i in 0..n { i }]' makes an array of one"});
}

void Elaborator::checkIndexes(llvm::ArrayRef<ast::Suffix> suffixes) {
  for (const ast::Suffix &suffix : suffixes)
    checkOnly({suffix.first, suffix.last});
}

Value Elaborator::evaluate(const ast::Access &access, const ast::Expr &, Hint) {
  Value whole;
  llvm::SmallVector<Step, 2> path;
  llvm::ArrayRef<ast::Suffix> rest = access.suffixes;
  bool isInside = context.attempt([&] {
    whole = evaluate(*access.base);
    const Type *shape = whole.shape();
    for (Span span = access.base->span; !rest.empty();) {
      const ast::Suffix &suffix = rest.consume_front();
      if (suffix.kind == ast::Suffix::Kind::Slice) {
        whole = slice(requireArray({indexing.read(whole, path), span}), suffix);
        shape = whole.shape();
        path.clear();
      } else {
        path.push_back(stepInto(*shape, suffix, span));
        shape = shape->member(path.back().first);
      }
      span = span.to(suffix.span);
      if (options.watch && !rest.empty() && options.watch->isWanted(span))
        watch(span, circuit.refine(indexing.read(whole, path)));
    }
  });
  if (isInside)
    return indexing.read(std::move(whole), path);
  checkIndexes(rest);
  throw Failure();
}

Step Elaborator::stepInto(const Type &shape, const ast::Suffix &suffix, Span whole) {
  using Kind = ast::Suffix::Kind;
  bool isField = suffix.kind == Kind::Field, isMember = suffix.kind == Kind::Member;
  if (isField ? !shape.isStruct() : isMember ? !shape.isTuple() : shape.kind != Type::Kind::Array)
    context.fail(whole.to(suffix.span),
                 context.quote(whole) + " is " + describeShape(shape) + ", not " +
                     (isField    ? "a struct"
                      : isMember ? "a tuple"
                                 : "an array"),
                 {isField && findBuiltIn(suffix.field.text) ? "a method is called with '(...)'"
                  : shape.isLeaf()                          ? ""
                  : shape.isStruct()
                      ? "a field is read by its name, like '" + spellStep(shape, 0) + "'"
                  : shape.isTuple() ? "the members of a tuple are '.0', '.1' and so on"
                                    : "an array is indexed with '[...]'"});
  if (isField) {
    size_t position = positionOf(shape, suffix.field);
    return {position, position};
  }
  if (isMember) {
    if (suffix.member >= shape.length)
      context.fail(suffix.span, context.quote(whole) + " has only " +
                                    countOf(shape.length, "member") + ", numbered from 0");
    return {suffix.member, suffix.member};
  }

  Value index = requireInteger(operand(*suffix.first), "an index");
  if (const Range &range = index.range(); range.lo < 0 || range.hi >= shape.length) {
    std::string text = context.sources.excerpt(suffix.first->span);
    std::string last = std::to_string(shape.length - 1);
    std::string guard = range.lo < 0 ? text + " >= 0" : "";
    if (range.hi >= shape.length)
      guard += (guard.empty() ? "" : " && ") + text + " <= " + last;
    index = rangeFault(
        index, 0, suffix.first->span,
        describeReach("the index " + inQuotes(text), index, range.lo < 0 ? range.lo : range.hi) +
            ", but the indexes of " + context.quote(whole) + " are 0 to " + last,
        {index.isConstant()
             ? Note("")
             : Note((suffix.first->as<ast::Name>()
                         ? "guard the access with 'if " + guard + "', or write '"
                         : "write '") +
                    "clamp(" + text + ", 0, " + last + ")'")
                   .withFix("Clamp the index", suffix.first->span,
                            "clamp(" + context.textOf(suffix.first->span) + ", 0, " + last + ")")});
  }
  return {index.range().lo.get_ui(), index.range().hi.get_ui(),
          index.isConstant() ? nullptr : index};
}

Value Elaborator::slice(const Value &array, const ast::Suffix &suffix) {
  size_t length = array.shape()->length;
  BigInt first = suffix.first ? constantInteger(*suffix.first, "a slice's bound") : BigInt(0);
  BigInt end = suffix.last ? constantInteger(*suffix.last, "a slice's bound") : BigInt(length);
  end += int(suffix.includesLast);
  std::string subject = "the slice " + first.get_str() + ".." + end.get_str();
  if (first < 0 || end > length)
    context.fail(suffix.span, subject + " is not inside an array of " + countOf(length, "element"));
  if (first >= end)
    context.fail(suffix.span, subject + " is empty", {"an array has at least one element"});
  if (end - first == length)
    return array;
  std::vector<Value> elements;
  for (size_t i = first.get_ui(); i < end; ++i)
    elements.push_back(values.element(array, i));
  return values.array(std::move(elements));
}

} // namespace lutc::frontend
