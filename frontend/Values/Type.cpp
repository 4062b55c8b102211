#include "frontend/Values/Type.h"

#include "runtime/io/data/Format.h"

namespace lutc::frontend {

namespace {

void spellShape(std::string &text, const Type &type) {
  constexpr size_t longest = 80;
  if (type.names) {
    text += type.names->type;
    return;
  }
  if (type.isLeaf()) {
    text += type.kind == Type::Kind::Bool ? "bool" : "number";
    return;
  }
  bool isArray = type.kind == Type::Kind::Array;
  text += isArray ? "[" : "(";
  for (size_t i = 0; i < type.members.size(); ++i) {
    text += i ? ", " : "";
    if (text.size() > longest) {
      text += "...";
      break;
    }
    spellShape(text, *type.members[i]);
  }
  text += isArray ? "; " + std::to_string(type.length) + "]" : ")";
}

} // namespace

size_t Type::firstColumnOf(size_t index) const {
  size_t first = 0;
  for (size_t i = 0; kind == Kind::Tuple && i < index; ++i)
    first += members[i]->columns;
  return first;
}

bool Types::Order::operator()(const Type &a, const Type &b) const {
  auto key = [](const Type &type) {
    return std::tie(type.kind, type.length, type.fraction, type.members);
  };
  if (auto order = key(a) <=> key(b); order != 0)
    return order < 0;
  return a.range.lo != b.range.lo ? a.range.lo < b.range.lo : a.range.hi < b.range.hi;
}

Types::Types(Context &context) : context(context) {
  auto ownShape = [&](Type type) {
    const Type *stored = &*interned.insert(std::move(type)).first;
    // The shape takes no part in the order.
    return const_cast<Type *>(stored)->shape = stored;
  };
  boolType = ownShape({.kind = Type::Kind::Bool, .range = {0, 1}});
  anyNumber = ownShape({.kind = Type::Kind::Number});
  unitType = ownShape({.kind = Type::Kind::Tuple});
}

const Type *Types::number(const Range &range, unsigned fraction) {
  Type type{.kind = Type::Kind::Number, .range = range, .fraction = fraction, .shape = anyNumber};
  return &*interned.insert(std::move(type)).first;
}

const Type *Types::array(const Type *element, const BigInt &length) {
  uint64_t limit = context.limits.arrayValues;
  if (length * element->leaves > limit)
    context.fail(context.site, pastLimit("this array", limit, "values"));
  return internAggregate({.kind = Type::Kind::Array,
                          .length = length.get_ui(),
                          .members = {element},
                          .leaves = length.get_ui() * element->leaves,
                          .columns = element->columns});
}

const Type *Types::tuple(std::vector<const Type *> members) {
  Type type{.kind = Type::Kind::Tuple, .length = members.size(), .leaves = 0, .columns = 0};
  for (const Type *member : members) {
    type.leaves += member->leaves;
    type.columns += member->columns;
  }
  if (type.leaves > context.limits.arrayValues)
    context.fail(context.site, pastLimit("this tuple", context.limits.arrayValues, "values"));
  type.members = std::move(members);
  return internAggregate(std::move(type));
}

const Type *Types::named(std::string name, std::vector<std::string> labels,
                         const std::vector<const Type *> &fields) {
  Type plain = fields.empty() ? *number({0, labels.size() - 1}, 0) : *tuple(fields);
  auto &[names, type] = declared.emplace_back(Names{std::move(name), std::move(labels)}, plain);
  for (size_t i = 0; i < names.labels.size(); ++i)
    names.positions[names.labels[i]] = i;
  type.names = &names;
  type.parts += names.labels.size();
  return type.shape = &type;
}

const Type *Types::internAggregate(Type type) {
  if (auto known = interned.find(type); known != interned.end())
    return &*known;
  // Types are kept to the end, so a new one is charged for its memory as well as its time.
  context.spend(64 + type.members.size());
  for (const Type *member : type.members)
    type.parts += member->parts;
  Type shape = type;
  for (const Type *&member : shape.members) {
    type.depth = std::max(type.depth, member->depth + 1);
    member = member->shape;
  }
  if (type.depth > context.limits.nesting)
    context.fail(context.site,
                 pastLimit("this value", context.limits.nesting, "levels of nesting"));
  if (shape.members != type.members)
    type.shape = internAggregate(std::move(shape));
  const Type *stored = &*interned.insert(std::move(type)).first;
  if (!stored->shape)
    const_cast<Type *>(stored)->shape = stored;
  return stored;
}

Shape toShape(const Type &type) {
  Shape shape{type.kind, type.range, type.fraction,
              type.kind == Type::Kind::Array ? type.length : 0};
  for (const Type *member : type.members)
    shape.members.push_back(toShape(*member));
  if (type.names) {
    shape.name = type.names->type;
    shape.labels = type.names->labels;
  }
  return shape;
}

std::string nameOf(const Type &type) {
  return type.names ? type.names->type : formatShape(toShape(type));
}

std::string narrowestTypeFor(const Range &range, unsigned fraction) {
  bool isSigned = range.lo < 0;
  unsigned bits = std::max(range.bits(), fraction);
  if (bits > widestType)
    return "";
  if (fraction == 0)
    return (isSigned ? "i" : "u") + std::to_string(bits);
  return (isSigned ? "fix<" : "ufix<") + std::to_string(bits - fraction) + ", " +
         std::to_string(fraction) + ">";
}

std::string describeStep(unsigned fraction) {
  return fraction == 0 ? "1" : "2^-" + std::to_string(fraction);
}

std::string spellStep(const Type &aggregate, size_t index) {
  if (aggregate.kind == Type::Kind::Array)
    return "[" + std::to_string(index) + "]";
  return "." + (aggregate.names ? aggregate.names->labels[index] : std::to_string(index));
}

std::string describeShape(const Type &type) {
  if (!type.isLeaf() && type.members.empty())
    return "no value";
  if (type.names)
    return (type.isEnum() ? "an enum " : "a struct ") + type.names->type;
  std::string text = type.isLeaf()                    ? "a "
                     : type.kind == Type::Kind::Array ? "an array "
                                                      : "a tuple ";
  spellShape(text, type);
  return text;
}

} // namespace lutc::frontend
