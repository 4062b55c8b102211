// Constants, tables and entry points.
#include "frontend/Elaborator/Elaborator.h"
#include "frontend/Elaborator/MethodAdvice.h"
#include "frontend/Elaborator/RealFunction.h"
#include "runtime/model/Json.h"

#include <llvm/Support/SaveAndRestore.h>

namespace lutc::frontend {

using ItemKind = ast::Item::Kind;
using llvm::SaveAndRestore;

Elaborator::Elaborator(Context &context, mlir::ModuleOp module, ElaborationOptions options)
    : context(context), values(context), options(std::move(options)), module(module),
      circuit(values, module), arithmetic(values, circuit), logic(values, circuit, arithmetic),
      indexing(values, circuit, arithmetic, logic) {}

void Elaborator::elaborate(const ast::Program &program) {
  this->program = &program;
  declare(program);
  // Every constant and type comes first, so that none is ever evaluated inside a branch.
  for (bool entryPoints : {false, true}) {
    if (entryPoints && buildHelper())
      return;
    for (const ast::Item &item : program.items) {
      Definition &definition = *find(item.name);
      if (definition.item != &item || item.isEntryPoint != entryPoints)
        continue;
      context.site = item.nameSpan;
      context.attempt([&] {
        if (item.owner)
          checkOwner(item);
        if (item.isType())
          declaredType(definition, item.nameSpan);
        else if (item.kind == ItemKind::Constant)
          constantOf(definition, item.nameSpan);
        else if (item.kind == ItemKind::Table)
          tableOf(definition, item.nameSpan);
        else if (item.isEntryPoint)
          buildEntryPoint(definition);
      });
    }
  }
  if (options.triesUncalled)
    tryUncalled();
  else if (program.lostNames.empty() && !program.lacksFile &&
           llvm::none_of(program.items, [](const ast::Item &item) { return item.isEntryPoint; }))
    context.report(context.sources.all().front().span(0, 0), "this program has no entry point",
                   {"add 'fn main(...) -> ...', or mark a function 'pub fn'"});
}

bool Elaborator::buildHelper() {
  Definition *helper = find(options.helper);
  if (!helper || !helper->item->isCallable() || helper->item->isEntryPoint)
    return false;
  context.site = helper->item->nameSpan;
  context.attempt([&] { buildEntryPoint(*helper); });
  return true;
}

void Elaborator::tryUncalled() {
  // A caller's arguments may be narrower than the types, so a fault here need not be one.
  SaveAndRestore lenient(context.diagnostics.makesWarnings, true);
  // From the last, since a function tends to come after those that it calls.
  for (const ast::Item &item : llvm::reverse(program->items)) {
    Definition &definition = *find(item.name);
    if (definition.item != &item || item.kind != ItemKind::Function || item.isEntryPoint ||
        definition.isCalled || !item.type ||
        !llvm::all_of(item.parameters, [](const ast::Parameter &parameter) {
          return parameter.type && parameter.binding.slot != ast::noSlot;
        }))
      continue;
    context.site = item.nameSpan;
    context.attempt([&] { buildEntryPoint(definition); });
  }
}

void Elaborator::requireNotLost(std::string_view name) const {
  if (program->mayHaveLost(name))
    throw Failure();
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
    if (parameter.binding.takesApart())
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
  if (options.debugLines)
    shown.emplace();
  std::string role = item.isEntryPoint ? "an entry point" : "a function that is run alone";

  Signature signature{item.name};
  for (const ast::Parameter &parameter : item.parameters) {
    context.attempt([&] {
      Span span = parameter.binding.span;
      if (parameter.binding.slot == ast::noSlot)
        context.fail(span, "a parameter of " + role + " must be one name",
                     {"input rows give their values by name"});
      const ast::Local &local = item.locals[parameter.binding.slot];
      if (!parameter.type)
        context.fail(span, "a parameter of " + role + " needs a type",
                     {"write, for example, '" + std::string(local.name) + ": u8'"});
      if (item.isEntryPoint && local.uses.empty() && !local.name.starts_with('_'))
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
      context.fail(item.nameSpan, role + " needs a result type",
                   {"write it after the parameters, as in '-> u8'"});
    resultType = typeOf(*item.type);
  });
  Value result;
  if (item.kind == ItemKind::Table) {
    std::vector<Value> arguments;
    for (const ast::Parameter &parameter : item.parameters)
      if (parameter.binding.slot != ast::noSlot)
        arguments.push_back(own.variables[parameter.binding.slot].value);
    if (!definition.table || arguments.size() < item.parameters.size())
      return;
    result = lookUp(*definition.table, std::move(arguments), item.nameSpan);
  } else {
    result = evaluateBody(*item.body, resultType);
  }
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
  if (options.debugLines && !context.diagnostics.hasErrors())
    (*options.debugLines)[item.name] = finishDebugLines(leaves);
  mlir::OpBuilder builder = mlir::OpBuilder::atBlockEnd(&block);
  mlir::func::ReturnOp::create(builder, circuit.here(), leaves);
  function.setType(builder.getFunctionType({}, mlir::ValueRange(leaves).getTypes()));
  function->setAttr(lut::signatureAttrName, builder.getStringAttr(toJson(signature)));
}

void Elaborator::failAtName(const ast::Name &name, Span span) {
  requireNotLost(name.text);
  if (Definition *found = find(name.text); found && found->item->isType())
    context.fail(span, inQuotes(name.text) + " is a type, not a value");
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
  for (const ast::Item &item : program->items) {
    if (item.kind == ItemKind::Constant)
      candidates.emplace_back(item.name);
    bool isField = frame->owner.item->takesSelf && item.name == frame->owner.item->owner->name;
    if ((item.kind != ItemKind::Enum && !isField) ||
        !llvm::is_contained(llvm::map_range(item.labels, std::mem_fn(&ast::Label::text)),
                            name.text))
      continue;
    std::string meant =
        (item.kind == ItemKind::Enum ? item.name + "::" : "self.") + std::string(name.text);
    context.fail(
        span, "cannot find " + inQuotes(name.text),
        {Note("write " + inQuotes(meant)).withFix("Write " + inQuotes(meant), span, meant)});
  }
  std::sort(candidates.begin() + localCount, candidates.end());
  candidates.insert(candidates.end(), {"true", "false"});
  context.spend(candidates.size());
  context.fail(span, "cannot find " + inQuotes(name.text),
               {suggestName(name.text, span, candidates)});
}

void Elaborator::failAtFunction(const ast::Call &call, std::vector<std::string_view> builtIn) {
  requireNotLost(call.name);
  Definition *found = find(call.name);
  if (call.isMethod)
    context.fail(call.nameSpan, "there is no built-in method " + inQuotes(call.name),
                 {found && found->item->isCallable()
                      ? Note("call your own function as '" + std::string(call.name) + "(...)'")
                  : !adviceForMethod(call.name).empty()
                      ? Note(std::string(adviceForMethod(call.name)))
                      : suggestName(call.name, call.nameSpan, builtIn)});
  if (found && found->item->isType())
    context.fail(
        call.nameSpan, inQuotes(call.name) + " is a type, not a function",
        {"a struct is built as 'Name { field: value }', and a number converted with 'as'"});
  if (found)
    context.fail(call.nameSpan, inQuotes(call.name) + " is a constant, not a function",
                 {"an array is indexed with '[...]'"});
  for (const auto &[key, definition] : definitions)
    if (definition.item->isCallable())
      builtIn.emplace_back(key);
  llvm::sort(builtIn);
  context.spend(builtIn.size());
  context.fail(call.nameSpan, "cannot find the function " + inQuotes(call.name),
               {suggestName(call.name, call.nameSpan, builtIn)});
}

} // namespace lutc::frontend
