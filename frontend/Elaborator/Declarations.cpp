// Declared types, and the proof that a value fits one.
#include "frontend/Elaborator/Elaborator.h"
#include "runtime/io/data/Format.h"

#include <llvm/ADT/StringExtras.h>

namespace lutc::frontend {

const Type *Elaborator::typeOf(const ast::TypeExpr &type) {
  if (const Type *known = fixedTypes.lookup(&type))
    return known;
  llvm::SaveAndRestore site(context.site, type.span);
  llvm::SaveAndRestore depth = context.descend(type.span);
  context.spend();
  const Type *built = buildType(type);
  if (!type.readsLocals)
    fixedTypes[&type] = built;
  return built;
}

const Type *Elaborator::buildType(const ast::TypeExpr &type) {
  using Kind = ast::TypeExpr::Kind;
  if (type.kind == Kind::Named)
    return namedType(type);
  std::vector<const Type *> members;
  for (const ast::TypeExpr *member : type.members)
    context.attempt([&] { members.push_back(typeOf(*member)); });
  if (members.size() < type.members.size())
    throw Failure();
  if (type.kind == Kind::Tuple)
    return values.types.tuple(std::move(members));
  if (type.kind == Kind::Array)
    return values.types.array(members.front(), arrayLength(*type.arguments[0]));

  BigInt first = constantInteger(*type.arguments[0], "a type's argument");
  BigInt second = constantInteger(*type.arguments[1], "a type's argument");
  if (type.kind == Kind::Int) {
    if (first > second)
      context.fail(type.span, "this type holds no value, since " + first.get_str() +
                                  " is greater than " + second.get_str());
    return values.types.number({first, second}, 0);
  }
  BigInt bits = first + second;
  if (first < 0 || second < 0 || bits < 1 || bits > widestType)
    context.fail(type.span,
                 "a fixed-point type cannot have " + first.get_str() + " integer and " +
                     second.get_str() + " fraction bits",
                 {"neither may be negative, and together they must be from 1 to 256"});
  return values.types.number(type.kind == Kind::Fix ? lut::signedRange(bits.get_ui())
                                                    : lut::unsignedRange(bits.get_ui()),
                             second.get_ui());
}

const Type *Elaborator::numberType(const ast::TypeExpr &type) {
  const Type *result = typeOf(type);
  if (!result->isNumber())
    context.fail(type.span, "expected a number type, not " + context.quote(type.span));
  return result;
}

Value Elaborator::evaluateAs(const ast::Expr &expr, const Type *type, const char *role) {
  Value value = evaluate(expr, {type});
  return type ? fit(value, *type, expr, role) : value;
}

Value Elaborator::fit(const Value &value, const Type &type, const ast::Expr &source,
                      const char *role) {
  llvm::SaveAndRestore site(context.site, source.span);
  if (Value fitted = tryFit(value, type))
    return fitted;
  reportMisfit(value, &type, &source, role);
  throw Failure();
}

Value Elaborator::tryFit(const Value &value, const Type &type) {
  if (value.shape() != type.shape)
    return nullptr;
  // The parts of a long array have no types of their own, so arrays go by their element type.
  auto fitParts = [&](auto &self, const Value &whole, const Type &key) -> Value {
    const Aggregate &node = whole.aggregate();
    if (node.fittedType == &key)
      return node.fitted ? node.fitted : whole;
    uint64_t standInsBefore = standIns;
    const std::vector<Value> &children = values.children(whole);
    context.spend(children.size());
    std::vector<Value> parts;
    parts.reserve(children.size());
    for (const Value &child : children) {
      parts.push_back(node.childLength > 1
                          ? self(self, child, key)
                          : tryFit(child, whole.isArray() ? key : *key.member(parts.size())));
      if (!parts.back())
        return nullptr;
    }
    Value result = values.withChildren(whole, std::move(parts));
    if (standIns == standInsBefore) {
      node.fittedType = &key;
      node.fitted = result == whole ? nullptr : result;
    }
    return result;
  };
  if (type.isLeaf())
    return tryFitLeaf(value, type);
  return fitParts(fitParts, value, value.isArray() ? *type.member(0) : type);
}

Value Elaborator::tryFitLeaf(const Value &leaf, const Type &type) {
  // Outside its structs, a shape declares nothing.
  if (&type == values.types.numberShape())
    return leaf;
  if (leaf.isDecimal()) {
    BigInt units = nearestUnits(leaf.decimal().value, type.fraction);
    return type.fraction > 0 && type.range.contains(units) ? values.constant(units, type.fraction)
                                                           : nullptr;
  }
  if (leaf.fraction() > type.fraction)
    return nullptr;
  Value result = arithmetic.rescale(leaf, type.fraction);
  if (type.range.contains(result.range()))
    return result.scalar().looksDecimal ? values.constant(result.range().lo) : result;
  if (leaf.isConstant())
    return nullptr;
  // What follows holds only in the current branches.
  ++standIns;
  result = arithmetic.rescale(circuit.refine(leaf), type.fraction);
  if (type.range.contains(result.range()))
    return result;
  if (!circuit.isDead())
    return nullptr;
  return values.known(type.shape, type.range.lo, type.fraction);
}

void Elaborator::reportMisfit(Value value, const Type *type, const ast::Expr *source,
                              const char *role) {
  const ast::Block *block = source->as<ast::Block>();
  for (; block && block->result; block = source->as<ast::Block>())
    source = block->result;
  if (block) {
    Span last = block->statements.empty() ? source->span : block->statements.back().expr->span;
    return context.report(last,
                          role + (" is " + nameOf(*type)) + ", but the block ends without a value",
                          {"a block's value is its last expression, with no ';' after it"});
  }

  const auto *list = source->as<ast::List>();
  if (list && !type->names && value.shape()->kind == type->kind &&
      list->elements.size() == type->length) {
    for (auto [index, element] : llvm::enumerate(list->elements))
      if (Value part = values.element(value, index); !tryFit(part, *type->member(index)))
        reportMisfit(part, type->member(index), element,
                     value.isArray() ? "the element type" : "the member type");
    return;
  }
  if (value.shape() != type->shape)
    return context.report(
        source->span,
        context.quote(source->span) + (value == values.unit() ? " gives " : " is ") +
            describeShape(*value.shape()) + ", but " + role + " is " + nameOf(*type),
        {value.isBool() && type->isNumber()
             ? Note("convert it with 'as u1'")
                   .withFix("Convert it with 'as u1'", source->span,
                            asOperand(context.textOf(source->span)) + " as u1")
         : value.isNumber() && type->kind == Type::Kind::Bool
             ? Note("compare it with '!= 0'")
                   .withFix("Compare it with 0", source->span,
                            asOperand(context.textOf(source->span)) + " != 0")
         : type->isEnum() ? Note("write a variant, like '" + nameOf(*type) +
                                 "::" + type->names->labels.front() + "'")
                          : Note("")});
  std::string path;
  while (!type->isLeaf()) {
    size_t index = 0;
    while (tryFit(values.element(value, index), *type->member(index)))
      ++index;
    path += spellStep(*type, index);
    role = value.isArray() ? "the element type"
           : type->names   ? "the field type"
                           : "the member type";
    value = values.element(value, index);
    type = type->member(index);
  }
  reportMisfitLeaf(value, *type, *source, path, role);
}

void Elaborator::reportMisfitLeaf(const Value &leaf, const Type &type, const ast::Expr &source,
                                  const std::string &path, const char *role) {
  Span span = source.span;
  bool isAssignment = source.as<ast::Assign>();
  std::string text = context.sources.excerpt(span), name = nameOf(type);
  std::string subject = (isAssignment ? "the result of " : "") + inQuotes(text);
  if (!path.empty())
    subject = "element " + path + " of " + subject;
  std::string but = std::string(", but ") + role + " " + name;
  if (leaf.isDecimal() && type.fraction == 0)
    return context.report(span, subject + " is not an integer" + but + " holds only integers",
                          {"use a fixed-point type, like 'fix<8, 8>'"});
  Value value =
      leaf.isDecimal()
          ? values.constant(nearestUnits(leaf.decimal().value, type.fraction), type.fraction)
          : leaf;

  bool isTooFine = value.fraction() > type.fraction;
  std::string message;
  if (isTooFine) {
    message = subject + " has the step " + describeStep(value.fraction()) + but + " has the step " +
              describeStep(type.fraction);
  } else {
    bool isTooLarge = arithmetic.rescale(value, type.fraction).range().hi > type.range.hi;
    if (path.empty() && text == formatNumber(value.range().lo, value.fraction()))
      subject = "this value";
    message = describeReach(subject, value, isTooLarge ? value.range().hi : value.range().lo) +
              but + (isTooLarge ? " holds at most " : " holds at least ") +
              formatNumber(isTooLarge ? type.range.hi : type.range.lo, type.fraction);
  }

  Notes notes;
  std::string wider = narrowestTypeFor(value.range(), value.fraction());
  if (!value.range().isSingle())
    notes.emplace_back("its range is " + formatNumber(value.range().lo, value.fraction()) + " to " +
                       formatNumber(value.range().hi, value.fraction()) +
                       (wider.empty() ? "" : ", which fits " + wider));
  if (!path.empty() || isAssignment)
    text = "...";
  bool needsParentheses =
      source.as<ast::Chain>() || source.as<ast::If>() || source.as<ast::Match>();
  notes.emplace_back("write '" + (needsParentheses ? "(" + text + ")" : text) + " as " + name +
                     (isTooFine ? "' to round down and wrap" : "' to wrap") + " or 'saturate<" +
                     name + ">(" + text + (isTooFine ? ")' to round and clamp" : ")' to clamp"));
  if (path.empty()) {
    const auto *assignment = source.as<ast::Assign>();
    std::string whole = context.textOf(span), before;
    if (assignment) {
      // `x += e` becomes `x = ...(x + e)`.
      std::string target = context.textOf(assignment->target->span);
      llvm::StringRef op =
          context.sources.textOf({assignment->target->span.end, assignment->value->span.begin});
      before = target + " = ";
      whole = target + " " + op.rsplit('=').first.ltrim().str() + " " +
              asOperand(context.textOf(assignment->value->span));
    } else if (source.isShorthand) {
      before = whole + ": ";
    }
    notes.back().fixes = {
        {"Clamp with 'saturate<" + name + ">'", span,
         before + "saturate<" + name + ">(" + whole + ")"},
        {"Wrap with 'as " + name + "'", span, before + asOperand(whole) + " as " + name}};
  }
  context.report(span, message, std::move(notes));
}

} // namespace lutc::frontend
