// Types that have names: the built-in ones, aliases, structs and enums, and what is in them.
#include "frontend/Elaborator/Elaborator.h"

#include <llvm/ADT/StringExtras.h>

namespace lutc::frontend {

using ItemKind = ast::Item::Kind;

static bool isIntegerType(llvm::StringRef name) {
  return (name[0] == 'u' || name[0] == 'i') && name.size() > 1 &&
         llvm::all_of(name.drop_front(), llvm::isDigit);
}

const Type *Elaborator::declaredType(Definition &definition, Span use) {
  define(definition, use, [&] {
    const ast::Item &item = *definition.item;
    if (item.name == "bool" || item.name == "Self" || isIntegerType(item.name))
      context.fail(item.nameSpan, inQuotes(item.name) + " is a built-in type's name",
                   {"choose another"});
    // Each may use the one before it twice, so a few lines could spell a vast interface.
    auto requireSmall = [&](const Type *type) {
      if (type->parts > context.limits.typeParts)
        context.fail(item.nameSpan,
                     pastLimit(inQuotes(item.name), context.limits.typeParts, "parts"),
                     {"use an array for many members of one type"});
      return type;
    };
    if (item.kind == ItemKind::Alias) {
      definition.type = requireSmall(typeOf(*item.type));
      return;
    }
    std::vector<const Type *> fields;
    for (const ast::TypeExpr *field : item.fieldTypes)
      context.attempt([&] { fields.push_back(typeOf(*field)); });
    if (fields.size() < item.fieldTypes.size())
      throw Failure();
    std::vector<std::string> labels;
    labels.reserve(item.labels.size());
    for (const ast::Label &label : item.labels)
      labels.emplace_back(label.text);
    definition.type = requireSmall(values.types.named(item.name, std::move(labels), fields));
  });
  if (!definition.type)
    throw Failure();
  return definition.type;
}

const Type *Elaborator::namedType(const ast::TypeExpr &type) {
  llvm::StringRef name = type.name;
  if (name == "bool")
    return values.types.boolean();
  if (isIntegerType(name)) {
    unsigned bits = 0;
    if (name.drop_front().getAsInteger(10, bits) || bits < 1 || bits > widestType)
      context.fail(type.span, "there is no type " + inQuotes(name),
                   {"integers have from 1 to 256 bits"});
    return values.types.number(name[0] == 'i' ? lut::signedRange(bits) : lut::unsignedRange(bits),
                               0);
  }
  if (Definition *definition = find(name); definition && definition->item->isType())
    return declaredType(*definition, type.span);

  if (name == "usize" || name == "isize")
    return values.types.number(name[0] == 'i' ? lut::signedRange(64) : lut::unsignedRange(64), 0);

  requireNotLost(name);
  std::vector<std::string_view> candidates{"bool"};
  for (const ast::Item &item : program->items)
    if (item.isType())
      candidates.emplace_back(item.name);
  context.spend(program->items.size());
  Note advice = suggestName(name, type.span, candidates);
  if (name == "f32" || name == "f64" || name == "float" || name == "double")
    advice = "there are no floating-point types: use fixed point, like 'fix<8, 8>'";
  else if (advice.text.empty())
    advice = "the types are bool, uN, iN, int<LO, HI>, ufix<I, F>, fix<I, F>, arrays, tuples, and "
             "those that 'type', 'struct' and 'enum' declare";
  context.fail(type.span, "there is no type " + inQuotes(name), {advice});
}

const Type &Elaborator::structType(const ast::TypeExpr &type) {
  const Type &found = *typeOf(type);
  if (!found.isStruct())
    context.fail(type.span, context.quote(type.span) + " is not a struct");
  return found;
}

void Elaborator::checkOwner(const ast::Item &item) {
  const Type &type = *typeOf(*item.owner);
  if (!type.names || type.names->type != item.owner->name)
    context.fail(item.owner->span,
                 "an 'impl' needs the name of a struct or an enum, but " +
                     context.quote(item.owner->span) + " is another name for " + nameOf(type),
                 {type.names ? "write 'impl " + nameOf(type) + "'" : "write plain functions"});
  std::string name = context.textOf(item.nameSpan);
  if (type.isEnum() && type.names->positions.contains(name))
    context.fail(item.nameSpan, inQuotes(name) + " is a variant of " + nameOf(type) + " already");
}

Definition *Elaborator::findMember(const Type &owner, std::string_view name) {
  return owner.names ? find(owner.names->type + "::" + std::string(name)) : nullptr;
}

void Elaborator::failAtMember(const Type &owner, const ast::Label &label, const char *kind) {
  requireNotLost(label.text);
  std::vector<std::string_view> candidates;
  if (owner.names)
    llvm::append_range(candidates, owner.names->labels);
  for (const ast::Item &item : program->items)
    if (owner.names && item.owner && item.owner->name == owner.names->type)
      candidates.push_back(context.sources.textOf(item.nameSpan));
  context.spend(program->items.size() + candidates.size());
  Definition *member = findMember(owner, label.text);
  Note advice = suggestName(label.text, label.span, candidates);
  if (llvm::is_contained(candidates, label.text))
    advice = !member                      ? (owner.isEnum() ? "it is a variant" : "it is a field")
             : member->item->isCallable() ? "it is a function: call it with '(...)'"
                                          : "it is the constant '" + member->item->name + "'";
  else if (advice.text.empty() && !candidates.empty())
    advice = "it has " + llvm::join(llvm::ArrayRef(candidates).take_front(20), ", ");
  context.fail(label.span, nameOf(owner) + " has no " + kind + " " + inQuotes(label.text),
               {advice});
}

size_t Elaborator::positionOf(const Type &type, const ast::Label &label) {
  auto found = type.names->positions.find(label.text);
  if (found == type.names->positions.end())
    failAtMember(type, label, type.isEnum() ? "variant" : "field");
  return found->second;
}

Value Elaborator::evaluate(const ast::Path &path, const ast::Expr &expr, Hint) {
  const Type &type = *typeOf(*path.owner);
  std::string_view name = path.name.text;
  if (Definition *member = findMember(type, name); member && !member->item->isCallable())
    return constantOf(*member, expr.span);
  if (type.isEnum())
    return values.variant(type, positionOf(type, path.name));
  if (!type.isNumber() || (name != "MIN" && name != "MAX"))
    failAtMember(type, path.name, "constant");
  return values.constant(name == "MIN" ? type.range.lo : type.range.hi, type.fraction);
}

void Elaborator::requireAllFields(const Type &type, llvm::ArrayRef<ast::Label> fields, Span span,
                                  const char *remedy) {
  if (fields.size() == type.length)
    return;
  std::vector<bool> isGiven(type.length);
  for (const ast::Label &field : fields)
    isGiven[positionOf(type, field)] = true;
  std::string missing;
  for (auto [label, given] : llvm::zip_equal(type.names->labels, isGiven))
    missing += given ? "" : (missing.empty() ? "" : "', '") + label;
  context.fail(span,
               "this " + nameOf(type) + " lacks the field" +
                   (type.length - fields.size() > 1 ? "s " : " ") + inQuotes(missing),
               {remedy});
}

Value Elaborator::evaluate(const ast::Construction &construction, const ast::Expr &, Hint) {
  const Type *type = nullptr;
  if (!context.attempt([&] { type = &structType(*construction.type); })) {
    checkOnly(construction.values);
    throw Failure();
  }
  context.spend(type->length);
  std::vector<Value> members(type->length);
  bool isSound = true;
  for (size_t i = 0; i < construction.fields.size(); ++i) {
    size_t position = 0;
    bool isField = context.attempt([&] { position = positionOf(*type, construction.fields[i]); });
    isSound &= context.attempt([&] {
      members[position] = evaluateAs(*construction.values[i],
                                     isField ? type->member(position) : nullptr, "the field type");
    }) && isField;
  }
  if (construction.base) {
    Value base = evaluateAs(*construction.base, type, "the type");
    for (auto [position, member] : llvm::enumerate(members))
      member = member ? member : values.element(base, position);
  } else {
    requireAllFields(*type, construction.fields, construction.type->span,
                     "give every field, or end with '..other' to take the rest from another");
  }
  if (!isSound)
    throw Failure();
  return new Aggregate(type, 1, std::move(members));
}

} // namespace lutc::frontend
