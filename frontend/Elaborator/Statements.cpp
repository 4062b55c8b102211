// Blocks, bindings and assignments.
#include "frontend/Elaborator/Elaborator.h"
#include "runtime/io/data/Text.h"

#include <llvm/Support/SaveAndRestore.h>

namespace lutc::frontend {

Value Elaborator::evaluate(const ast::Block &block, const ast::Expr &, Hint hint) {
  Value result;
  if (!llvm::all_of(block.statements, [&](const ast::Statement &next) { return execute(next); }))
    result = values.never();
  else
    context.attempt([&] { result = block.result ? flow(*block.result, hint) : values.unit(); });
  // A sum that a finished variable still held would not be merged into its users.
  for (ast::Slot slot : block.declared)
    frame->variables[slot] = {};
  if (!result)
    throw Failure();
  return result;
}

bool Elaborator::execute(const ast::Statement &statement) {
  Value value;
  bool succeeded = context.attempt([&] {
    value = flow(*statement.expr);
    if (!statement.hasSemicolon && value != values.unit() && value != values.never())
      context.fail(statement.expr->span, "the value of this statement is not used",
                   {"put it in parentheses to make it part of what follows, or end it with ';'"});
    if (value != values.unit() && value != values.never())
      warnIfDiscarded(*statement.expr);
  });
  if (!succeeded)
    for (ast::Slot slot : statement.assigned)
      frame->variables[slot].value = nullptr;
  return value != values.never();
}

/// A call changes none of its arguments, though one in Rust may.
void Elaborator::warnIfDiscarded(const ast::Expr &statement) {
  const auto *call = statement.as<ast::Call>();
  if (call && call->name != "dbg")
    context.diagnostics.warning(
        statement.span, "the result of " + inQuotes(call->name) + " is not used",
        {"a call changes none of its arguments: assign its result, or write 'let _ = ...;'"});
}

Value Elaborator::evaluate(const ast::Let &let, const ast::Expr &, Hint) {
  const Type *type = nullptr;
  if (let.type && !context.attempt([&] { type = typeOf(*let.type); })) {
    checkOnly(let.value);
    throw Failure();
  }
  bind(let.binding, requireValue({evaluateAs(*let.value, type, "the type"), let.value->span}),
       type);
  return values.unit();
}

std::string describeList(const ast::Binding &binding) {
  return binding.isArray ? "an array of " + countOf(binding.members.size(), "element")
                         : "a tuple of " + countOf(binding.members.size(), "member");
}

void Elaborator::bind(const ast::Binding &binding, Value value, const Type *declared) {
  if (!binding.takesApart()) {
    if (value)
      watch(binding.span, value);
    if (binding.slot != ast::noSlot)
      frame->variables[binding.slot] = {std::move(value), declared};
    return;
  }
  if (!value) {
    for (const ast::Binding &member : binding.members)
      bind(member, nullptr, nullptr);
    return;
  }
  const Type &shape = *value.shape();
  if (binding.type) {
    const Type &type = structType(*binding.type);
    if (&shape != &type)
      context.fail(binding.span, "this pattern takes " + describeShape(type) +
                                     ", but the value is " + describeShape(shape));
    for (auto [field, member] : llvm::zip_equal(binding.fields, binding.members)) {
      size_t index = positionOf(type, field);
      bind(member, values.element(value, index), type.member(index));
    }
    if (!binding.hasRest)
      requireAllFields(type, binding.fields, binding.span, "add it, or end the pattern with '..'");
    return;
  }
  if (!(binding.isArray ? value.isArray() : shape.isTuple()) ||
      shape.length != binding.members.size())
    context.fail(binding.span, "this pattern takes " + describeList(binding) +
                                   ", but the value is " + describeShape(shape));
  context.spend(shape.length);
  for (auto [index, member] : llvm::enumerate(binding.members))
    bind(member, values.element(value, index), declared ? declared->member(index) : nullptr);
}

ast::Slot Elaborator::assignedVariable(const ast::Expr &target,
                                       std::vector<const ast::Suffix *> &suffixes) {
  if (const auto *access = target.as<ast::Access>()) {
    ast::Slot slot = assignedVariable(*access->base, suffixes);
    for (const ast::Suffix &suffix : access->suffixes) {
      if (suffix.kind == ast::Suffix::Kind::Slice)
        context.fail(suffix.span, "cannot assign to a slice", {"assign its elements in a loop"});
      suffixes.push_back(&suffix);
    }
    return slot;
  }
  const auto *name = target.as<ast::Name>();
  if (!name)
    context.fail(target.span, "cannot assign to " + context.quote(target.span),
                 {"only a variable, or an element or member of one, can be assigned"});
  std::string text(name->text);
  if (name->slot == ast::noSlot) {
    if (!find(text))
      failAtName(*name, target.span);
    context.fail(target.span, "cannot assign to " + inQuotes(text) + ", which is not a variable",
                 {"copy it into one with 'let mut'"});
  }
  if (const ast::Local &local = frame->owner.item->locals[name->slot]; !local.isMutable)
    context.fail(target.span, "cannot assign to " + inQuotes(text) + ", which is not mutable",
                 {Note("declare it as 'mut " + text + "'", local.span)
                      .withFix("Declare it as 'mut " + text + "'", local.span, "mut " + text)});
  return name->slot;
}

Value Elaborator::evaluate(const ast::Assign &assign, const ast::Expr &expr, Hint) {
  bool hasValue = false;
  if (context.attempt([&] { this->assign(assign, expr, hasValue); }))
    return values.unit();
  if (!hasValue)
    checkOnly(assign.value);
  throw Failure();
}

/// Sets `hasValue` once it comes to the right side.
void Elaborator::assign(const ast::Assign &assign, const ast::Expr &expr, bool &hasValue) {
  std::vector<const ast::Suffix *> suffixes;
  ast::Slot slot = assignedVariable(*assign.target, suffixes);
  Variable &variable = frame->variables[slot];
  auto current = [&] {
    if (!variable.value)
      throw Failure();
    return variable.value;
  };

  const Type *type = variable.declared ? variable.declared : current().shape();
  const Type &whole = *type;
  // A field has a declared type, whether or not the variable does.
  bool isDeclared = variable.declared;
  const char *role = "the type";
  llvm::SmallVector<Step, 2> path;
  for (const ast::Suffix *suffix : suffixes) {
    path.push_back(stepInto(*type, *suffix, {assign.target->span.begin, suffix->span.begin}));
    isDeclared |= type->isStruct();
    role = type->isStruct() ? "the field type" : role;
    type = type->member(path.back().first);
  }

  bool isSum = assign.op == ast::Operator::Add || assign.op == ast::Operator::Subtract;
  hasValue = !assign.op || variable.value;
  if (isSum && type->isNumber() &&
      llvm::any_of(path, [](const Step &step) { return bool(step.index); })) {
    Value before = current(), amount = requireScalar(operand(*assign.value));
    if (assign.op == ast::Operator::Subtract)
      amount = arithmetic.negate(amount);
    // If the amount itself assigned the variable, the element that was read comes from before that.
    Value after =
        current() == before
            ? indexing.addAt(before, path, amount)
            : indexing.write(current(), path, arithmetic.add(indexing.read(before, path), amount));
    variable.value = isDeclared ? fit(after, whole, expr, "the type") : after;
    return;
  }

  Value part;
  if (assign.op) {
    Operand old{circuit.refine(indexing.read(current(), path)), assign.target->span};
    part = apply(*assign.op, old, operand(*assign.value));
    if (isDeclared)
      part = fit(part, *type, expr, role);
  } else {
    part = evaluateAs(*assign.value, isDeclared ? type : nullptr, role);
  }
  if (part.shape() != type->shape)
    context.fail(assign.value->span,
                 context.quote(assign.target->span) + " is " + describeShape(*type) +
                     ", but this is " + describeShape(*part.shape()),
                 {"a variable keeps its shape; a new 'let' may reuse its name"});
  // The selection tells assigned parts from untouched ones by their identity.
  if (frame->selected && llvm::binary_search(*frame->selected, slot))
    part = values.withFreshConstants(part);
  variable.value = indexing.write(current(), path, logic.withoutFacts(part));
  watch(assign.target->span, part);
}

} // namespace lutc::frontend
