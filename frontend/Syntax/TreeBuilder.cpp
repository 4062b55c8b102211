#include "frontend/Syntax/TreeBuilder.h"

#include "frontend/Syntax/Literals.h"
#include "frontend/Syntax/Scopes.h"
#include "frontend/Syntax/Shorthands.h"
#include "frontend/Syntax/Tokens.h"

#include <charconv>
#include <span>

namespace lutc::frontend {

namespace {

using antlr4::ParserRuleContext;
using ast::Expr;
using ast::Operator;
using Grammar = grammar::LutParser;

struct OperatorInfo {
  std::string_view spelling;
  Operator op;
  /// Higher binds tighter.
  int precedence;
};

constexpr OperatorInfo operators[] = {
    {"*", Operator::Multiply, 9},    {"/", Operator::Divide, 9},
    {"%", Operator::Remainder, 9},   {"+", Operator::Add, 8},
    {"-", Operator::Subtract, 8},    {"<<", Operator::ShiftLeft, 7},
    {">>", Operator::ShiftRight, 7}, {"&", Operator::BitAnd, 6},
    {"^", Operator::BitXor, 5},      {"|", Operator::BitOr, 4},
    {"==", Operator::Equal, 3},      {"!=", Operator::NotEqual, 3},
    {"<", Operator::Less, 3},        {"<=", Operator::LessEqual, 3},
    {">", Operator::Greater, 3},     {">=", Operator::GreaterEqual, 3},
    {"&&", Operator::And, 2},        {"||", Operator::Or, 1}};

const OperatorInfo &operatorSpelled(std::string_view spelling) {
  return *std::ranges::find(operators, spelling, &OperatorInfo::spelling);
}

/// Builds one item. Everything is visited in the order in which it is evaluated, since that decides
/// what each name means.
class TreeBuilder {
public:
  /// `impl` is the name of the type whose `impl` the item is in.
  TreeBuilder(const SourceFile &file, const ParseContext &context, const antlr4::Token *impl)
      : file(file), context(context) {
    if (impl)
      owner = namedType(spanOf(*impl, file));
  }

  ast::Item build(ParserRuleContext *rule) {
    ast::Item item;
    item.span = item.heading = span(rule);
    size_t sizeBefore = context.program.arena.expressions.size();
    if (auto *import = dynamic_cast<Grammar::ImportItemContext *>(rule)) {
      const antlr4::Token &path = *import->STRING()->getSymbol();
      item.kind = ast::Item::Kind::Import;
      item.nameSpan = spanOf(path, file);
      item.name = readString(textOf(path, file), item.nameSpan, context.diagnostics);
    } else if (auto *constant = dynamic_cast<Grammar::ConstantContext *>(rule)) {
      item.kind = ast::Item::Kind::Constant;
      item.name = text(constant->name());
      item.nameSpan = span(constant->name());
      item.type = type(constant->type());
      item.body = expression(constant->expression());
    } else if (auto *declared = dynamic_cast<Grammar::DeclarationContext *>(rule)) {
      declaration(item, *declared);
    } else {
      function(item, static_cast<Grammar::FunctionContext &>(*rule));
    }
    if (owner)
      item.name = std::string(owner->name) + "::" + item.name;
    item.owner = owner;
    item.locals = scopes.takeLocals();
    item.size = context.program.arena.expressions.size() - sizeBefore;
    return item;
  }

private:
  /// Operands and operators that are still to be grouped: each operator precedes its operand.
  using Rest = std::span<antlr4::tree::ParseTree *const>;

  /// Where a type may be marked `lasting`.
  enum class Lasting { Never, Whole, OrMembers };

  Span span(ParserRuleContext *rule) const {
    return spanOf(*rule->start, file).to(spanOf(*rule->stop, file));
  }

  std::string_view text(ParserRuleContext *rule) const { return file.textOf(span(rule)); }

  ast::Label label(ParserRuleContext *rule) const { return {text(rule), span(rule)}; }

  void addLabel(std::vector<ast::Label> &labels, std::set<std::string_view> &seen,
                Grammar::NameContext *name) const {
    labels.push_back(label(name));
    if (!seen.insert(text(name)).second)
      context.diagnostics.error(span(name), inQuotes(text(name)) + " is listed twice");
  }

  ast::TypeExpr *namedType(Span at) {
    std::string_view name = file.textOf(at);
    return &context.program.arena.types.emplace_back(ast::TypeExpr{
        ast::TypeExpr::Kind::Named, at, name == "Self" && owner ? owner->name : name});
  }

  void declaration(ast::Item &item, Grammar::DeclarationContext &rule) {
    using Kind = ast::Item::Kind;
    item.kind = rule.TYPE() ? Kind::Alias : rule.STRUCT() ? Kind::Struct : Kind::Enum;
    item.nameSpan = spanOf(*rule.IDENTIFIER()->getSymbol(), file);
    item.name = file.textOf(item.nameSpan);
    item.type = type(rule.type());
    for (antlr4::tree::TerminalNode *derived : rule.DERIVE())
      item.isOrdered |= textOf(*derived->getSymbol(), file).find("PartialOrd") != std::string::npos;
    std::set<std::string_view> seen;
    for (Grammar::FieldContext *field : rule.field()) {
      addLabel(item.labels, seen, field->name());
      item.fieldTypes.push_back(type(field->type()));
    }
    for (Grammar::NameContext *variant : rule.name())
      addLabel(item.labels, seen, variant);
    if (!item.type && item.labels.empty())
      context.diagnostics.error(item.nameSpan, inQuotes(item.name) + " needs at least one " +
                                                   (rule.STRUCT() ? "field" : "variant"));
  }

  template <class Node>
  Expr *make(Span at, Node node) {
    return &context.program.arena.expressions.emplace_back(Expr{at, std::move(node)});
  }

  void function(ast::Item &item, Grammar::FunctionContext &rule) {
    item.kind = rule.LUT() ? ast::Item::Kind::Table : ast::Item::Kind::Function;
    item.name = text(rule.name());
    item.nameSpan = span(rule.name());
    item.heading.end = spanOf(*rule.block()->start, file).begin;
    item.isEntryPoint = !owner && (rule.PUB() || (item.name == "main" && !rule.LUT()));
    Scopes::Mark start = scopes.mark();
    for (Grammar::ParameterContext *parameter : rule.parameter()) {
      const ast::TypeExpr *declared =
          type(parameter->type(), item.isEntryPoint ? Lasting::Whole : Lasting::Never);
      if (Grammar::BindingContext *bound = parameter->binding();
          owner && item.parameters.empty() && bound->name() && text(bound->name()) == "self") {
        item.takesSelf = true;
        declared = declared ? declared : owner;
      }
      if (parameter->PUBLIC() && declared->isLasting)
        context.diagnostics.error(span(parameter->type()), "a public parameter cannot be 'lasting'",
                                  {"only encrypted values are kept from one call to the next"});
      item.parameters.push_back(
          {binding(parameter->binding(), start), declared, parameter->PUBLIC() != nullptr});
      if (parameter->PUBLIC() && !item.isEntryPoint)
        context.diagnostics.error(spanOf(*parameter->PUBLIC()->getSymbol(), file),
                                  "only a parameter of an entry point can be 'public'",
                                  {"remove it: this function accepts public arguments anyway"});
    }
    item.type = type(rule.type(), item.isEntryPoint ? Lasting::OrMembers : Lasting::Never);
    reach.hasFunction = true;
    item.body = block(rule.block());
  }

  /// A name may be bound only once since `start`.
  template <class Rule>
  ast::Slot declare(Rule &rule, const Scopes::Mark &start) {
    ast::Label name = label(rule.name());
    if (scopes.find(name.text) >= start.next)
      context.diagnostics.error(name.span, inQuotes(name.text) + " is bound twice");
    return scopes.declare(name.text, name.span, rule.MUT());
  }

  ast::Binding binding(Grammar::BindingContext *rule, const Scopes::Mark &start) {
    ast::Binding result{span(rule)};
    if (rule->FIELDS_OPEN()) {
      result.type = namedType(span(rule->name()));
      std::set<std::string_view> seen;
      for (Grammar::FieldBindingContext *field : rule->fieldBinding()) {
        result.hasRest |= field->UNTIL() != nullptr;
        if (!field->name())
          continue;
        addLabel(result.fields, seen, field->name());
        result.members.push_back(field->binding()
                                     ? binding(field->binding(), start)
                                     : ast::Binding{span(field), declare(*field, start)});
      }
      return result;
    }
    if (rule->name())
      result.slot = declare(*rule, start);
    for (Grammar::BindingContext *member : rule->binding())
      result.members.push_back(binding(member, start));
    result.isArray = rule->OPEN_BRACKET();
    if (result.members.size() == 1 && rule->COMMA().empty() && !result.isArray)
      return std::move(result.members.front());
    return result;
  }

  ast::TypeExpr *lastingType(Grammar::LastingTypeContext &rule, Lasting allowed) {
    if (allowed == Lasting::Never)
      context.diagnostics.error(spanOf(*rule.start, file), "this type cannot be 'lasting'",
                                {"it marks a whole parameter of an entry point, its result, or a "
                                 "member of a tuple result"});
    ast::TypeExpr *marked = type(rule.type());
    marked->isLasting = true;
    return marked;
  }

  ast::TypeExpr *type(Grammar::TypeContext *rule, Lasting allowed = Lasting::Never) {
    using Kind = ast::TypeExpr::Kind;
    if (!rule)
      return nullptr;
    if (auto *lasting = dynamic_cast<Grammar::LastingTypeContext *>(rule))
      return lastingType(*lasting, allowed);
    if (auto *reference = dynamic_cast<Grammar::ReferenceTypeContext *>(rule))
      return type(reference->type());
    if (dynamic_cast<Grammar::NamedTypeContext *>(rule))
      return namedType(span(rule));
    Scopes::Mark start = scopes.mark();
    Reach outer = std::exchange(reach, {});
    ast::TypeExpr result{Kind::Named, span(rule)};
    if (auto *number = dynamic_cast<Grammar::NumberTypeContext *>(rule)) {
      result.kind = number->INT() ? Kind::Int : number->FIX() ? Kind::Fix : Kind::Ufix;
      for (Grammar::BoundContext *bound : number->bound())
        result.arguments.push_back(expression(bound));
    } else if (auto *array = dynamic_cast<Grammar::ArrayTypeContext *>(rule)) {
      result.kind = Kind::Array;
      result.members.push_back(type(array->type()));
      result.arguments.push_back(expression(array->expression()));
    } else if (auto *tuple = dynamic_cast<Grammar::TupleTypeContext *>(rule)) {
      if (tuple->COMMA().empty()) {
        reach = std::move(outer);
        return type(tuple->type(0), allowed);
      }
      result.kind = Kind::Tuple;
      for (Grammar::TypeContext *member : tuple->type())
        result.members.push_back(
            type(member, allowed == Lasting::OrMembers ? Lasting::Whole : Lasting::Never));
    }
    reach = std::move(outer);
    result.readsLocals = scopes.readSince(start);
    return &context.program.arena.types.emplace_back(std::move(result));
  }

  Expr *block(Grammar::BlockContext *rule) {
    Scopes::Mark start = scopes.mark();
    ast::Block result;
    std::vector<Grammar::StatementsContext *> runs = rule->statements();
    for (Grammar::StatementsContext *run : runs) {
      for (antlr4::tree::ParseTree *child : run->children) {
        Scopes::Mark before = scopes.mark();
        Expr *built = statement(static_cast<ParserRuleContext *>(child));
        bool hasSemicolon = run != runs.back() && child == run->children.back();
        // Its receiver is evaluated twice, so it must change nothing.
        if (hasSemicolon && scopes.mark().assignments == before.assignments)
          built = shorthands.sortInPlace(built);
        result.statements.push_back({built, hasSemicolon, scopes.assignedSince(before)});
      }
    }
    if (!runs.back()->children.empty()) {
      const Expr *last = result.statements.back().expr;
      if (last->as<ast::Let>())
        context.diagnostics.error({last->span.end, last->span.end}, "expected ';', found '}'");
      const auto *loop = last->as<ast::Loop>();
      if (loop ? loop->collects : !last->as<ast::Assign>()) {
        result.result = last;
        result.statements.pop_back();
      }
    }
    result.declared = scopes.leave(start, span(rule));
    return make(span(rule), std::move(result));
  }

  Expr *statement(ParserRuleContext *rule) {
    switch (rule->getRuleIndex()) {
    case Grammar::RuleControl:
      return control(static_cast<Grammar::ControlContext *>(rule));
    case Grammar::RuleLoop:
      return loop(static_cast<Grammar::LoopContext *>(rule), false);
    case Grammar::RuleSimple:
      return simple(static_cast<Grammar::SimpleContext *>(rule));
    default:
      auto *let = static_cast<Grammar::LetContext *>(rule);
      const ast::TypeExpr *declared = type(let->type());
      const Expr *value = expression(let->expression());
      return make(span(rule), ast::Let{binding(let->binding(), scopes.mark()), declared, value});
    }
  }

  Expr *loop(Grammar::LoopContext *rule, bool collects) {
    Scopes::Mark start = scopes.mark();
    ast::Loop result;
    result.first = expression(rule->expression(0));
    result.last = expression(rule->expression(1));
    result.includesLast = rule->THROUGH();
    result.collects = collects;
    result.repeatsAlike = !collects && !scopes.readSince(start) &&
                          dynamic_cast<Grammar::LoopContext *>(rule->parent->parent->parent);
    result.header = span(rule).to((result.last ? result.last : result.first)->span);
    Shorthands::takeRange(result);
    result.binding = binding(rule->binding(), scopes.mark());
    result.target = 2 * reach.loops.size() + 1;
    reach.loops.push_back({&result, rule->LABEL() ? textOf(*rule->start, file) : ""});
    size_t exitsBefore = exits;
    result.body = block(rule->block());
    reach.loops.pop_back();
    result.mayEndEarly = exits != exitsBefore;
    if (result.isTarget)
      result.assigned = scopes.assignedSince(start);
    scopes.leave(start, span(rule));
    return make(span(rule), std::move(result));
  }

  Expr *exit(Grammar::ExitContext *rule) {
    ++exits;
    std::string word = inQuotes(textOf(*rule->start, file));
    if (rule->RETURN()) {
      if (!reach.hasFunction)
        context.diagnostics.error(span(rule), word + " must be in the body of a function");
      return make(span(rule), ast::Exit{0, expression(rule->expression())});
    }
    std::string_view name = rule->LABEL() ? textOf(*rule->stop, file) : "";
    auto found = std::find_if(reach.loops.rbegin(), reach.loops.rend(), [&](const OpenLoop &open) {
      return name.empty() || open.label == name;
    });
    if (found == reach.loops.rend()) {
      context.diagnostics.error(span(rule), name.empty() ? word + " must be in the body of a loop"
                                                         : "no loop around this has the label " +
                                                               std::string(name));
      return make(span(rule), ast::Exit{});
    }
    if (found->loop->collects)
      context.diagnostics.error(span(rule), word + " would leave '[for ...]' short of an element",
                                {"fill a 'let mut' array in a plain 'for' loop"});
    found->loop->isTarget = true;
    return make(span(rule), ast::Exit{found->loop->target + (rule->CONTINUE() ? 1 : 0)});
  }

  Expr *simple(Grammar::SimpleContext *rule) {
    if (rule->exit())
      return exit(rule->exit());
    Grammar::AssignOperatorContext *assignment = rule->assignOperator();
    Rest rest = Rest(rule->children).first(rule->children.size() - (assignment ? 2 : 0));
    Expr *target = group(rest, 0);
    if (!assignment)
      return target;
    shorthands.noteAssignment(*target);
    std::string_view spelling = text(assignment);
    spelling.remove_suffix(1);
    std::optional<Operator> op;
    if (!spelling.empty())
      op = operatorSpelled(spelling).op;
    const Expr *value = expression(rule->expression());
    if (!op && target->as<ast::List>())
      return shorthands.assignMembers(span(rule), *target, *value);
    return make(span(rule), ast::Assign{target, op, value});
  }

  Expr *control(Grammar::ControlContext *rule) {
    if (rule->block())
      return block(rule->block());
    return rule->conditional() ? conditional(rule->conditional()) : selection(rule->selection());
  }

  Expr *conditional(Grammar::ConditionalContext *rule) {
    Scopes::Mark start = scopes.mark();
    ast::If result;
    std::vector<Grammar::ExpressionContext *> conditions = rule->expression();
    for (Grammar::BlockContext *body : rule->block()) {
      if (result.bodies.size() < conditions.size())
        result.conditions.push_back(expression(conditions[result.bodies.size()]));
      result.bodies.push_back(block(body));
    }
    result.assigned = scopes.assignedSince(start);
    return make(span(rule), std::move(result));
  }

  /// The elements, if `rule` is nothing but a tuple.
  static Grammar::ParenthesizedContext *tupleIn(antlr4::tree::ParseTree *rule) {
    while (rule && rule->children.size() == 1)
      rule = rule->children.front();
    auto *tuple = dynamic_cast<Grammar::ParenthesizedContext *>(rule);
    return tuple && tuple->COMMA(0) ? tuple : nullptr;
  }

  ast::Pattern tuplePattern(Grammar::ParenthesizedContext *rule) {
    ast::Pattern result{span(rule)};
    for (Grammar::ElementContext *element : rule->element())
      result.members.push_back(memberPattern(element));
    return result;
  }

  ast::Alternatives memberPattern(Grammar::ElementContext *rule) {
    if (Grammar::ParenthesizedContext *tuple = tupleIn(rule))
      return {tuplePattern(tuple)};
    ast::Pattern whole{span(rule), expression(rule->expression())};
    if (Grammar::SliceEndContext *end = rule->sliceEnd())
      whole = {whole.span, whole.first, expression(end->expression()), true,
               end->THROUGH() != nullptr};
    // The parser has read a '|' here as the operator.
    for (const Expr *part : {whole.first, whole.last}) {
      const auto *chain = part ? part->as<ast::Chain>() : nullptr;
      if (!chain || chain->links.front().op != Operator::BitOr)
        continue;
      if (whole.isRange)
        context.diagnostics.error(whole.span, "inside a tuple, '|' can join only single values",
                                  {"repeat the tuple, as in '(0..3, _) | (7, _)'"});
      ast::Alternatives alternatives{{chain->first->span, chain->first}};
      for (const ast::Chain::Link &link : chain->links)
        alternatives.push_back({link.operand->span, link.operand});
      return alternatives;
    }
    return {whole};
  }

  ast::Pattern pattern(Grammar::PatternContext *rule) {
    if (Grammar::ParenthesizedContext *tuple = tupleIn(rule))
      return tuplePattern(tuple);
    Grammar::PatternEndContext *end = rule->patternEnd();
    return {span(rule), expression(rule->bound()), end ? expression(end->bound()) : nullptr,
            end != nullptr, end && end->THROUGH()};
  }

  /// Declares the names in lower case. One that is a local already is compared with, unless
  /// `hides`.
  void declareNames(ast::Alternatives &patterns, bool hides, const Scopes::Mark &start) {
    if (patterns.size() > 1)
      return;
    ast::Pattern &only = patterns.front();
    for (ast::Alternatives &member : only.members)
      declareNames(member, true, start);
    const auto *name = only.first && !only.isRange ? only.first->as<ast::Name>() : nullptr;
    if (!name || (name->slot != ast::noSlot && !hides) || std::isupper(name->text[0]))
      return;
    if (scopes.find(name->text) >= start.next)
      context.diagnostics.error(only.span, inQuotes(name->text) + " is bound twice");
    only.binding = {only.span, scopes.declare(name->text, only.span, false)};
  }

  Expr *selection(Grammar::SelectionContext *rule) {
    Scopes::Mark start = scopes.mark();
    ast::Match result{expression(rule->expression())};
    std::vector<Grammar::ArmContext *> arms = rule->arm();
    for (Grammar::ArmContext *arm : arms) {
      ast::Alternatives &patterns = result.patterns.emplace_back();
      for (Grammar::PatternContext *alternative : arm->pattern())
        patterns.push_back(pattern(alternative));
      Scopes::Mark outside = scopes.mark();
      // Only where a new name would leave no value for the later arms is a local compared with.
      declareNames(patterns, arm->expression() || arm == arms.back(), outside);
      result.guards.push_back(expression(arm->expression()));
      result.bodies.push_back(arm->control() ? control(arm->control()) : simple(arm->simple()));
      scopes.leave(outside, span(arm));
    }
    result.assigned = scopes.assignedSince(start);
    return make(span(rule), std::move(result));
  }

  /// `rule` is an `expression`, a `bound`, or null.
  Expr *expression(ParserRuleContext *rule) {
    if (!rule)
      return nullptr;
    if (auto *leaving = dynamic_cast<Grammar::ExitContext *>(rule->children.front()))
      return exit(leaving);
    Rest rest = rule->children;
    return group(rest, 0);
  }

  /// Takes an operand from `rest`, and every operator that binds tighter than `floor`.
  Expr *group(Rest &rest, int floor) {
    auto take = [&] {
      return static_cast<ParserRuleContext *>(std::exchange(rest, rest.subspan(1)).front());
    };
    auto nextPrecedence = [&] {
      return rest.empty()
                 ? 0
                 : operatorSpelled(text(static_cast<ParserRuleContext *>(rest[0]))).precedence;
    };
    Scopes::Mark start = scopes.mark();
    ParserRuleContext *first = take();
    Expr *left = first->getRuleIndex() == Grammar::RuleOperand
                     ? operand(static_cast<Grammar::OperandContext *>(first))
                     : operand(static_cast<Grammar::LeadingOperandContext *>(first));
    for (int level = nextPrecedence(); level > floor; level = nextPrecedence()) {
      ast::Chain chain{left};
      while (nextPrecedence() == level) {
        ParserRuleContext *spelling = take();
        Operator op = operatorSpelled(text(spelling)).op;
        if (ast::isComparison(op) && chain.links.size() == 1)
          context.diagnostics.error(span(spelling), "comparisons cannot be chained",
                                    {"join them with '&&', as in 'a < b && b < c'"});
        chain.links.push_back({op, group(rest, level)});
      }
      chain.assigned = scopes.assignedSince(start);
      chain.readsLocals = scopes.readSince(start);
      Span whole = left->span.to(chain.links.back().operand->span);
      left = make(whole, std::move(chain));
    }
    return left;
  }

  template <class Rule>
  Expr *operand(Rule *rule) {
    std::vector<Grammar::PrefixContext *> prefixes = rule->prefix();
    std::vector<Grammar::TypeContext *> casts = rule->type();
    std::vector<Grammar::SuffixContext *> suffixes = rule->suffix();
    size_t levels = 1 + prefixes.size() + casts.size() +
                    std::ranges::count_if(suffixes, std::mem_fn(&Grammar::SuffixContext::call));
    depth += levels;
    if (depth > context.limits.nesting)
      context.stopAtNesting(span(rule));

    Expr *result = rule->atom() ? atom(rule->atom()) : control(rule->control());
    ast::Access access{result};
    auto endAccess = [&] {
      if (!access.suffixes.empty())
        result = make(result->span.to(access.suffixes.back().span), access);
    };
    for (Grammar::SuffixContext *next : suffixes) {
      if (!next->call()) {
        suffix(access.suffixes, next);
        continue;
      }
      endAccess();
      ast::Call method = call(next->name(), next->call());
      method.arguments.insert(method.arguments.begin(), result);
      method.isMethod = true;
      Span whole = result->span.to(span(next));
      const auto *range = result->as<ast::Interval>();
      result = range && method.name == "contains" && method.arguments.size() == 2
                   ? shorthands.rangeContains(whole, *range, *method.arguments.back())
                   : make(whole, std::move(method));
      access = {result};
    }
    endAccess();
    for (size_t i = prefixes.size(); i-- > 0;) {
      Span whole = span(prefixes[i]).to(result->span);
      if (char op = text(prefixes[i])[0]; op == '&' || op == '*')
        result->span = whole;
      else
        result = make(whole, ast::Unary{op, result});
    }
    for (Grammar::TypeContext *cast : casts)
      result = make(result->span.to(span(cast)), ast::Cast{result, type(cast)});
    depth -= levels;
    return result;
  }

  void suffix(std::vector<ast::Suffix> &suffixes, Grammar::SuffixContext *rule) {
    using Kind = ast::Suffix::Kind;
    if (rule->name()) {
      suffixes.push_back({.kind = Kind::Field, .span = span(rule), .field = label(rule->name())});
      return;
    }
    if (!rule->NUMBER()) {
      ast::Suffix result{Kind::Index, span(rule), 0, expression(rule->expression())};
      if (Grammar::SliceEndContext *end = rule->sliceEnd()) {
        result.kind = Kind::Slice;
        result.last = expression(end->expression());
        result.includesLast = end->THROUGH();
      }
      suffixes.push_back(result);
      return;
    }
    // The lexer reads the end of `t.0.1` as one decimal.
    std::string_view digits = textOf(*rule->stop, file);
    for (const char *next = digits.data(), *end = next + digits.size(); next != end;) {
      ast::Suffix result{Kind::Member, span(rule)};
      auto [after, fault] = std::from_chars(next + (*next == '.'), end, result.member);
      if (fault != std::errc())
        return context.diagnostics.error(span(rule), inQuotes(digits) + " is not a member number");
      result.span.end -= end - after;
      suffixes.push_back(result);
      next = after;
    }
  }

  std::vector<const Expr *> expressions(const std::vector<Grammar::ExpressionContext *> &rules) {
    std::vector<const Expr *> result;
    result.reserve(rules.size());
    for (Grammar::ExpressionContext *rule : rules)
      result.push_back(expression(rule));
    return result;
  }

  Expr *atom(Grammar::AtomContext *rule) {
    Span at = span(rule);
    switch (rule->start->getType()) {
    case Grammar::NUMBER:
      return make(at, readNumber(text(rule), at, context.diagnostics));
    case Grammar::STRING:
      return make(at, ast::String{readString(text(rule), at, context.diagnostics)});
    case Grammar::TRUE:
    case Grammar::FALSE:
      return make(at, ast::Bool{rule->start->getType() == Grammar::TRUE});
    case Grammar::OPEN_PAREN:
      return parenthesized(static_cast<Grammar::ParenthesizedContext *>(rule));
    case Grammar::OPEN_BRACKET:
      return array(static_cast<Grammar::ArrayContext *>(rule));
    default:
      if (auto *fields = dynamic_cast<Grammar::ConstructionContext *>(rule))
        return construction(fields);
      return named(static_cast<Grammar::NameOrCallContext *>(rule));
    }
  }

  ast::Call call(Grammar::NameContext *name, Grammar::CallContext *rule) {
    if (rule->BANG() && text(name) != "dbg")
      context.diagnostics.error(
          span(name), "there is no macro '" + std::string(text(name)) + "!'",
          {text(name) == "matches" ? "write 'match', or compare with '=='"
           : text(name) == "vec"   ? "write an array, like '[0; 4]'"
                                   : "to see a value, write 'dbg(x)' and run with '--mode clear'"});
    return {text(name), span(name), type(rule->type()), expressions(rule->expression())};
  }

  Expr *named(Grammar::NameOrCallContext *rule) {
    Grammar::NameContext *name = rule->name().back();
    const ast::TypeExpr *prefix = rule->PATH() ? namedType(span(rule->name(0))) : nullptr;
    if (!rule->call())
      return prefix ? make(span(rule), ast::Path{prefix, label(name)})
                    : make(span(rule), scopes.read(text(name), span(name)));
    ast::Call result = call(name, rule->call());
    result.owner = prefix;
    return make(span(rule), std::move(result));
  }

  Expr *construction(Grammar::ConstructionContext *rule) {
    ast::Construction result{namedType(span(rule->name()))};
    std::set<std::string_view> seen;
    for (Grammar::FieldValueContext *field : rule->fieldValue()) {
      if (result.base)
        context.diagnostics.error(span(field), "'..' must come after all the fields");
      if (!field->name()) {
        result.base = expression(field->expression());
        continue;
      }
      addLabel(result.fields, seen, field->name());
      Expr *value = field->expression() ? expression(field->expression())
                                        : make(span(field), scopes.read(text(field), span(field)));
      value->isShorthand = !field->expression();
      result.values.push_back(value);
    }
    return make(span(rule), std::move(result));
  }

  Expr *parenthesized(Grammar::ParenthesizedContext *rule) {
    if (Grammar::ElementContext *only = rule->COMMA(0) ? nullptr : rule->element(0);
        only && only->sliceEnd())
      return make(span(rule), ast::Interval{expression(only->expression()),
                                            expression(only->sliceEnd()->expression()),
                                            only->sliceEnd()->THROUGH() != nullptr});
    std::vector<Grammar::ExpressionContext *> members;
    for (Grammar::ElementContext *element : rule->element()) {
      if (element->expression() && !element->sliceEnd())
        members.push_back(element->expression());
      else
        context.diagnostics.error(span(element), inQuotes(text(element)) + " is not a value");
    }
    if (rule->COMMA(0))
      return make(span(rule), ast::List{true, expressions(members)});
    if (members.empty())
      return make(span(rule), ast::Block());
    Expr *inner = expression(members.front());
    inner->span = span(rule);
    return inner;
  }

  Expr *array(Grammar::ArrayContext *rule) {
    if (rule->loop()) {
      Expr *result = loop(rule->loop(), true);
      result->span = span(rule);
      return result;
    }
    std::vector<const Expr *> parts = expressions(rule->expression());
    if (rule->SEMICOLON())
      return make(span(rule), ast::Repeat{parts[0], parts[1]});
    return make(span(rule), ast::List{false, std::move(parts)});
  }

  struct OpenLoop {
    ast::Loop *loop;
    std::string_view label;
  };

  /// What an exit may leave from here.
  struct Reach {
    bool hasFunction = false;
    std::vector<OpenLoop> loops;
  };

  const SourceFile &file;
  const ParseContext &context;
  Scopes scopes;
  Shorthands shorthands{context.program.arena, scopes};
  Reach reach;
  uint64_t depth = 0;
  size_t exits = 0;
  const ast::TypeExpr *owner = nullptr;
};

} // namespace

void buildItems(std::vector<ast::Item> &items, Grammar::ItemContext &rule, const SourceFile &file,
                const ParseContext &context) {
  Grammar::ImplementationContext *impl = rule.implementation();
  for (antlr4::tree::ParseTree *child : impl ? impl->children : rule.children)
    if (auto *item = dynamic_cast<ParserRuleContext *>(child))
      items.push_back(
          TreeBuilder(file, context, impl ? impl->IDENTIFIER()->getSymbol() : nullptr).build(item));
}

} // namespace lutc::frontend
