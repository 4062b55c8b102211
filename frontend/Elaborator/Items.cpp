// Constants, tables, entry points and calls.
#include "frontend/Elaborator/Elaborator.h"
#include "frontend/Elaborator/RealFunction.h"
#include "runtime/io/data/Text.h"
#include "runtime/model/Json.h"

#include <llvm/Support/SaveAndRestore.h>

namespace lutc::frontend {

using ItemKind = ast::Item::Kind;
using llvm::SaveAndRestore;

Elaborator::Elaborator(Context &context, mlir::ModuleOp module)
    : context(context), values(context), module(module), circuit(values, module),
      arithmetic(values, circuit), logic(values, circuit, arithmetic),
      indexing(values, circuit, arithmetic, logic) {}

void Elaborator::elaborate(const ast::Program &program) {
  declare(program);
  // Every constant comes first, so that none is ever evaluated inside a branch.
  for (bool entryPoints : {false, true}) {
    for (const ast::Item &item : program.items) {
      Definition &definition = *find(item.name);
      if (definition.item != &item || item.isEntryPoint != entryPoints)
        continue;
      context.site = item.nameSpan;
      context.attempt([&] {
        if (item.kind == ItemKind::Constant)
          constantOf(definition, item.nameSpan);
        else if (item.kind == ItemKind::Table)
          tableOf(definition, item.nameSpan);
        else if (item.isEntryPoint)
          buildEntryPoint(definition);
      });
    }
  }
  if (llvm::none_of(program.items, [](const ast::Item &item) { return item.isEntryPoint; }))
    context.report(context.sources.all().front().span(0, 0), "this program has no entry point",
                   {"add 'fn main(...) -> ...', or mark a function 'pub fn'"});
}

void Elaborator::declare(const ast::Program &program) {
  for (auto [position, item] : llvm::enumerate(program.items)) {
    circuit.addItem(item.nameSpan);
    auto [known, isNew] = definitions.try_emplace(item.name, Definition{&item, position});
    if (!isNew)
      context.report(item.nameSpan, inQuotes(item.name) + " is defined twice",
                     {{"the first definition is here", known->second.item->nameSpan}});
  }
}

Definition *Elaborator::find(std::string_view name) {
  auto found = definitions.find(name);
  return found == definitions.end() ? nullptr : &found->second;
}

void Elaborator::requireCallDepth(Span span) {
  if (callDepth > context.limits.callDepth)
    context.stop(span, pastLimit("this chain of calls", context.limits.callDepth, "levels"));
}

void Elaborator::define(Definition &definition, Span use, llvm::function_ref<void()> work) {
  if (definition.isUnderWay)
    context.fail(use, inQuotes(definition.item->name) + " is defined in terms of itself");
  if (std::exchange(definition.isEvaluated, true))
    return;
  SaveAndRestore depth(callDepth, callDepth + 1);
  requireCallDepth(use);
  Frame own(definition);
  SaveAndRestore current(frame, &own);
  SaveAndRestore underWay(definition.isUnderWay, true);
  SaveAndRestore site(context.site, definition.item->nameSpan);
  // An error in the item is the same whoever asked for it first.
  SaveAndRestore trace(context.trace, {});
  work();
}

const Value &Elaborator::constantOf(Definition &definition, Span use) {
  define(definition, use, [&] {
    const ast::Item &item = *definition.item;
    Value value = evaluateAs(*item.body, item.type ? typeOf(*item.type) : nullptr, "the type");
    definition.value = requireValue({value, item.body->span});
  });
  if (!definition.value)
    throw Failure();
  return definition.value;
}

const Table &Elaborator::tableOf(Definition &definition, Span use) {
  define(definition, use, [&] { buildTable(definition); });
  if (!definition.table)
    throw Failure();
  return *definition.table;
}

void Elaborator::buildTable(Definition &definition) {
  const ast::Item &item = *definition.item;
  const SourceLimits &limits = context.limits;
  auto declared = [&](const ast::TypeExpr *type, Span owner, const std::string &what) {
    if (!type)
      context.fail(owner, what + " of a 'lut fn' needs a type",
                   {"the types decide the size and the precision of its table"});
    if (type->readsLocals)
      context.fail(type->span, "a type in a 'lut fn' cannot depend on its parameters");
    return numberType(*type);
  };
  Table table;
  BigInt size = 1;
  for (const ast::Parameter &parameter : item.parameters) {
    table.parameters.push_back(declared(parameter.type, parameter.binding.span, "a parameter"));
    if (!parameter.binding.members.empty())
      context.fail(parameter.binding.span, "a parameter of a 'lut fn' must be one name");
    size *= table.parameters.back()->range.size();
    if (size > limits.tableEntries)
      context.fail(item.nameSpan,
                   pastLimit("the table of " + inQuotes(item.name), limits.tableEntries, "entries"),
                   {"it has an entry for every combination of arguments: use narrower types, and "
                    "'saturate' at the call"});
  }
  table.result = declared(item.type, item.nameSpan, "the result");
  tableEntries += size.get_ui();
  if (tableEntries > limits.allTableEntries)
    context.stop(item.nameSpan,
                 pastLimit("this table", limits.allTableEntries, "entries in all tables together"));
  if (size * item.size + tableSteps > limits.tableSteps)
    context.stop(item.nameSpan, pastLimit("this table", limits.tableSteps, "table steps"));
  std::vector<BigInt> entries = tabulate(*this, item, table, tableSteps);
  table.entries = circuit.builder.table(circuit.locationOf(item.nameSpan), entries);
  definition.table = std::make_unique<Table>(std::move(table));
}

void Elaborator::buildEntryPoint(Definition &definition) {
  const ast::Item &item = *definition.item;
  Frame own(definition);
  SaveAndRestore current(frame, &own);
  SaveAndRestore underWay(definition.isUnderWay, true);
  auto function = mlir::func::FuncOp::create(circuit.locationOf(item.nameSpan), item.name,
                                             mlir::FunctionType::get(module.getContext(), {}, {}));
  module.push_back(function);
  mlir::Block &block = *function.addEntryBlock();
  circuit.startBlock(block);

  Signature signature{item.name};
  for (const ast::Parameter &parameter : item.parameters) {
    context.attempt([&] {
      Span span = parameter.binding.span;
      if (parameter.binding.slot == ast::noSlot)
        context.fail(span, "a parameter of an entry point must be one name",
                     {"input rows give their values by name"});
      const ast::Local &local = item.locals[parameter.binding.slot];
      if (!parameter.type)
        context.fail(span, "a parameter of an entry point needs a type",
                     {"write, for example, '" + std::string(local.name) + ": u8'"});
      if (!local.isRead && !local.name.starts_with('_'))
        context.diagnostics.warning(
            local.span, "the input " + inQuotes(local.name) + " is never used",
            {"remove it, or name it '_" + std::string(local.name) + "' if that is meant"});
      const Type *type = typeOf(*parameter.type);
      PendingInput place{signature.parameters.size(), 0, parameter.isPublic, type, local.span};
      signature.parameters.push_back(
          {std::string(local.name), toShape(*type), parameter.isPublic, parameter.type->isLasting});
      bind(parameter.binding, values.input(*type, place), type);
    });
  }
  const Type *resultType = nullptr;
  context.attempt([&] {
    if (!item.type)
      context.fail(item.nameSpan, "an entry point needs a result type",
                   {"write it after the parameters, as in '-> u8'"});
    resultType = typeOf(*item.type);
  });
  Value result = evaluateAs(*item.body, resultType, "the result type");
  if (!resultType)
    return;
  signature.result = toShape(*resultType);
  if (item.type->isLasting)
    signature.lastingResults = {true};
  else if (llvm::any_of(item.type->members, std::mem_fn(&ast::TypeExpr::isLasting)))
    for (const ast::TypeExpr *member : item.type->members)
      signature.lastingResults.push_back(member->isLasting);

  const ast::Expr *last = item.body->as<ast::Block>()->result;
  context.site = last ? last->span : item.nameSpan;
  llvm::SmallVector<mlir::Value> leaves;
  values.forEachLeaf(result, [&](const Value &leaf) { leaves.push_back(circuit.emit(leaf)); });
  mlir::OpBuilder builder = mlir::OpBuilder::atBlockEnd(&block);
  mlir::func::ReturnOp::create(builder, circuit.here(), leaves);
  function.setType(builder.getFunctionType({}, mlir::ValueRange(leaves).getTypes()));
  function->setAttr(lut::signatureAttrName, builder.getStringAttr(toJson(signature)));
}

Value Elaborator::evaluate(const ast::Call &node, const ast::Expr &expr, Hint hint) {
  Definition *callee = find(node.name);
  if (!callee || callee->item->kind == ItemKind::Constant)
    return builtIn(node, expr.span, hint);
  if (node.typeArgument)
    context.fail(node.typeArgument->span, inQuotes(node.name) + " takes no type argument",
                 {{"it is defined here", callee->item->nameSpan}});
  const Definition &caller = frame->owner;
  if (caller.item->kind == ItemKind::Constant && callee->position > caller.position)
    context.fail(node.nameSpan, "a constant may call only functions declared before it",
                 {{"move " + inQuotes(node.name) + " above " + inQuotes(caller.item->name),
                   callee->item->nameSpan}});
  requireArguments(node, expr.span, callee->item->parameters.size());
  if (callee->item->kind == ItemKind::Table)
    return lookUp(tableOf(*callee, node.nameSpan), node, expr.span);
  return call(*callee, node, expr.span);
}

void Elaborator::requireArguments(const ast::Call &call, Span span, size_t count) {
  if (call.arguments.size() != count)
    context.fail(span, inQuotes(call.name) + " takes " + countOf(count, "argument") + ", not " +
                           std::to_string(call.arguments.size()));
}

Value Elaborator::call(Definition &callee, const ast::Call &call, Span span) {
  const ast::Item &item = *callee.item;
  if (callee.isUnderWay)
    context.fail(span, inQuotes(item.name) + " calls itself, but there is no recursion",
                 {"write it as a 'for' loop with constant bounds"});
  if (++calls > context.limits.calls)
    context.stop(span, pastLimit("the unrolled program", context.limits.calls, "calls"));
  context.spend(item.locals.size() / 8);

  Frame own(callee);
  bool isBound = true;
  for (auto [parameter, argument] : llvm::zip_equal(item.parameters, call.arguments)) {
    isBound &= context.attempt([&] {
      // A parameter's type may use the parameters before it, so it belongs to the callee.
      const Type *type = nullptr;
      if (parameter.type) {
        SaveAndRestore inCallee(frame, &own);
        type = typeOf(*parameter.type);
      }
      Value value = evaluateAs(*argument, type, "the parameter type");
      SaveAndRestore inCallee(frame, &own);
      bind(parameter.binding, requireValue({value, argument->span}), type);
    });
  }
  if (!isBound)
    throw Failure();

  SaveAndRestore depth(callDepth, callDepth + 1);
  requireCallDepth(span);
  SaveAndRestore current(frame, &own);
  SaveAndRestore underWay(callee.isUnderWay, true);
  Traced traced(context, {Activity::Kind::Call, span, item.name});
  return evaluateAs(*item.body, item.type ? typeOf(*item.type) : nullptr, "the result type");
}

Value Elaborator::lookUp(const Table &table, const ast::Call &call, Span span) {
  std::vector<Term> terms;
  BigInt offset;
  bool isBound = true;
  for (auto [type, argument] : llvm::zip_equal(table.parameters, call.arguments)) {
    for (Term &term : terms)
      term.weight *= type->range.size();
    offset = offset * type->range.size() - type->range.lo;
    isBound &= context.attempt(
        [&] { terms.push_back({evaluateAs(*argument, type, "the parameter type"), 1}); });
  }
  if (!isBound)
    throw Failure();
  Value index = arithmetic.linear(terms, offset, 0);
  lut::TableOp entries = table.entries;
  if (index.isConstant())
    return values.constant(entries.entry(index.range().lo.get_ui()), table.result->fraction);
  return circuit.adopt(
      circuit.builder.lookup(circuit.locationOf(span), entries, circuit.emit(index)),
      table.result->shape, table.result->fraction);
}

void Elaborator::failAtName(const ast::Name &name, Span span) {
  if (find(name.text))
    context.fail(span, inQuotes(name.text) + " is a function, not a value",
                 {"call it: '" + std::string(name.text) + "(...)'"});
  if (name.text == "PI")
    context.fail(span, "'PI' exists only inside a 'lut fn'",
                 {"write 'const PI: ufix<2, 16> = 3.14159265;' for a fixed-point value"});
  std::vector<std::string_view> candidates;
  const std::vector<ast::Local> &locals = frame->owner.item->locals;
  for (ast::Slot slot = name.scope; slot != ast::noSlot; slot = locals[slot].previous)
    candidates.push_back(locals[slot].name);
  size_t localCount = candidates.size();
  for (const auto &[key, definition] : definitions)
    if (definition.item->kind == ItemKind::Constant)
      candidates.emplace_back(key);
  std::sort(candidates.begin() + localCount, candidates.end());
  candidates.insert(candidates.end(), {"true", "false"});
  context.spend(candidates.size());
  context.fail(span, "cannot find " + inQuotes(name.text),
               {name.text == "return"
                    ? "there is no 'return': a function's last expression is its result"
                : name.text == "break" || name.text == "continue"
                    ? "a loop always runs to its end: guard its body with 'if'"
                    : suggestName(name.text, candidates)});
}

void Elaborator::failAtFunction(const ast::Call &call, std::vector<std::string_view> builtIn) {
  if (find(call.name))
    context.fail(call.nameSpan, inQuotes(call.name) + " is a constant, not a function",
                 {"an array is indexed with '[...]'"});
  for (const auto &[key, definition] : definitions)
    if (definition.item->kind != ItemKind::Constant)
      builtIn.emplace_back(key);
  llvm::sort(builtIn);
  context.spend(builtIn.size());
  context.fail(call.nameSpan, "cannot find the function " + inQuotes(call.name),
               {suggestName(call.name, builtIn)});
}

} // namespace lutc::frontend
