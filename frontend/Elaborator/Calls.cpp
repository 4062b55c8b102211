// Calls of functions, methods and tables.
#include "frontend/Elaborator/Elaborator.h"
#include "runtime/io/data/Text.h"

#include <llvm/Support/SaveAndRestore.h>

namespace lutc::frontend {

using ItemKind = ast::Item::Kind;
using llvm::SaveAndRestore;

void Elaborator::requireCallDepth(Span span) {
  if (callDepth > context.limits.callDepth)
    context.stop(span, pastLimit("this chain of calls", context.limits.callDepth, "levels"));
}

void Elaborator::requireArguments(const ast::Call &call, Span span, size_t count) {
  size_t unwritten = call.isMethod;
  if (call.arguments.size() != count)
    context.fail(span, inQuotes(call.name) + " takes " + countOf(count - unwritten, "argument") +
                           ", not " + std::to_string(call.arguments.size() - unwritten));
}

/// Null for a built-in function.
Definition *Elaborator::calleeOf(const ast::Call &call, const Value &receiver) {
  const Type *owner = call.owner ? typeOf(*call.owner) : receiver ? receiver.shape() : nullptr;
  if (!owner) {
    Definition *found = call.nameSpan.begin < context.libraryStart ? find(call.name) : nullptr;
    if (!found && program->lostNames.contains(call.name))
      throw Failure();
    return found && found->item->isCallable() ? found : nullptr;
  }
  if (call.isMethod && !owner->names)
    return nullptr;
  Definition *found = findMember(*owner, call.name);
  if (!found && call.isMethod && (call.name == "dbg" || call.name == "clone"))
    return nullptr;
  if (!found || !found->item->isCallable())
    failAtMember(*owner, {call.name, call.nameSpan}, call.isMethod ? "method" : "function");
  if (call.isMethod && !found->item->takesSelf)
    context.fail(call.nameSpan, inQuotes(call.name) + " has no 'self', so it is not a method",
                 {"call it as '" + found->item->name + "(...)'"});
  if (call.isInPlace)
    context.fail(call.nameSpan, "this call has no effect, since a method takes a copy of 'self'",
                 {"assign its result, as in 'a = a.sort();'"});
  return found;
}

Value Elaborator::evaluate(const ast::Call &node, const ast::Expr &expr, Hint hint) {
  Value receiver;
  Definition *callee = nullptr;
  bool isResolved = context.attempt([&] {
    if (node.isMethod)
      receiver = requireValue(operand(*node.arguments.front()));
    callee = calleeOf(node, receiver);
    if (!callee)
      return checkBuiltIn(node, expr.span);
    if (node.typeArgument)
      context.fail(node.typeArgument->span, inQuotes(node.name) + " takes no type argument",
                   {{"it is defined here", callee->item->nameSpan}});
    const Definition &caller = frame->owner;
    if (caller.item->kind == ItemKind::Constant && callee->position > caller.position)
      context.fail(node.nameSpan, "a constant may call only functions declared before it",
                   {{"move " + inQuotes(node.name) + " above " + inQuotes(caller.item->name),
                     callee->item->nameSpan}});
    requireArguments(node, expr.span, callee->item->parameters.size());
  });
  if (!isResolved) {
    checkOnly(llvm::ArrayRef(node.arguments).drop_front(node.isMethod));
    throw Failure();
  }
  if (!callee)
    return builtIn(node, expr.span, hint, receiver);
  if (callee->item->kind != ItemKind::Table)
    return call(*callee, node, expr.span, receiver);

  const Table &table = tableOf(*callee, node.nameSpan);
  std::vector<Value> arguments(table.parameters.size());
  for (size_t i = 0; i < arguments.size(); ++i)
    context.attempt([&] { arguments[i] = argumentOf(node, i, table.parameters[i], receiver); });
  return lookUp(table, std::move(arguments), expr.span);
}

Value Elaborator::argumentOf(const ast::Call &call, size_t index, const Type *type,
                             const Value &receiver) {
  const ast::Expr &argument = *call.arguments[index];
  Value value = index == 0 && receiver ? receiver : evaluate(argument, {type});
  return requireValue(
      {type ? fit(value, *type, argument, "the parameter type") : value, argument.span});
}

Value Elaborator::call(Definition &callee, const ast::Call &call, Span span,
                       const Value &receiver) {
  const ast::Item &item = *callee.item;
  if (callee.isUnderWay)
    context.fail(span, inQuotes(item.name) + " calls itself, but there is no recursion",
                 {"write it as a 'for' loop with constant bounds"});
  Frame own(callee);
  bool isBound = true;
  for (size_t i = 0; i < item.parameters.size(); ++i) {
    const ast::Parameter &parameter = item.parameters[i];
    isBound &= context.attempt([&] {
      // A parameter's type may use the parameters before it, so it belongs to the callee.
      const Type *type = nullptr;
      if (parameter.type) {
        SaveAndRestore inCallee(frame, &own);
        context.attempt([&] { type = typeOf(*parameter.type); });
      }
      Value value = argumentOf(call, i, type, receiver);
      if (parameter.type && !type)
        throw Failure();
      SaveAndRestore inCallee(frame, &own);
      bind(parameter.binding, std::move(value), type);
    });
  }
  // The body may have errors that have nothing to do with the argument that failed.
  Value result = enter(own, callee, span);
  if (!isBound)
    throw Failure();
  if (result == values.unit() && llvm::any_of(item.parameters, [&](const ast::Parameter &given) {
        return given.binding.slot != ast::noSlot && item.locals[given.binding.slot].isMutable;
      }))
    context.diagnostics.warning(span, inQuotes(item.name) + " changes only its own copy",
                                {{"return what it changed, and assign the result", item.nameSpan}});
  return result;
}

Value Elaborator::enter(Frame &own, Definition &callee, Span span) {
  const ast::Item &item = *callee.item;
  if (++calls > context.limits.calls)
    context.stop(span, pastLimit("the unrolled program", context.limits.calls, "calls"));
  context.spend(item.locals.size() / 8);
  callee.isCalled = true;
  SaveAndRestore depth(callDepth, callDepth + 1);
  requireCallDepth(span);
  SaveAndRestore current(frame, &own);
  SaveAndRestore underWay(callee.isUnderWay, true);
  Traced traced(context, {Activity::Kind::Call, span, item.name});
  const Type *resultType = nullptr;
  bool isTyped = context.attempt([&] { resultType = item.type ? typeOf(*item.type) : nullptr; });
  Value result = evaluateBody(*item.body, resultType);
  if (!isTyped)
    throw Failure();
  return result;
}

Value Elaborator::lookUp(const Table &table, std::vector<Value> arguments, Span span) {
  std::vector<Term> terms;
  BigInt offset;
  for (auto [type, argument] : llvm::zip_equal(table.parameters, arguments)) {
    if (!argument)
      throw Failure();
    for (Term &term : terms)
      term.weight *= type->range.size();
    offset = offset * type->range.size() - type->range.lo;
    terms.push_back({std::move(argument), 1});
  }
  Value index = arithmetic.linear(terms, offset, 0);
  lut::TableOp entries = table.entries;
  if (index.isConstant())
    return values.constant(entries.entry(index.range().lo.get_ui()), table.result->fraction);
  return circuit.adopt(
      circuit.builder.lookup(circuit.locationOf(span), entries, circuit.emit(index)),
      table.result->shape, table.result->fraction);
}

} // namespace lutc::frontend
