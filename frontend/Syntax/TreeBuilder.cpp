#include "frontend/Syntax/TreeBuilder.h"

#include "frontend/Syntax/Literals.h"
#include "frontend/Syntax/Scopes.h"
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
  TreeBuilder(const SourceFile &file, const ParseContext &context) : file(file), context(context) {}

  ast::Item build(Grammar::ItemContext &rule) {
    ast::Item item;
    size_t sizeBefore = context.arena.expressions.size();
    if (auto *import = rule.importItem()) {
      const antlr4::Token &path = *import->STRING()->getSymbol();
      item.kind = ast::Item::Kind::Import;
      item.nameSpan = spanOf(path, file);
      item.name = readString(textOf(path, file), item.nameSpan, context.diagnostics);
    } else if (auto *constant = rule.constant()) {
      item.kind = ast::Item::Kind::Constant;
      item.name = text(constant->name());
      item.nameSpan = span(constant->name());
      item.type = type(constant->type());
      item.body = expression(constant->expression());
    } else {
      function(item, *rule.function());
    }
    item.locals = scopes.takeLocals();
    item.size = context.arena.expressions.size() - sizeBefore;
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

  template <class Node>
  Expr *make(Span at, Node node) {
    return &context.arena.expressions.emplace_back(Expr{at, std::move(node)});
  }

  void function(ast::Item &item, Grammar::FunctionContext &rule) {
    item.kind = rule.LUT() ? ast::Item::Kind::Table : ast::Item::Kind::Function;
    item.name = text(rule.name());
    item.nameSpan = span(rule.name());
    item.isEntryPoint = rule.PUB() || (item.name == "main" && !rule.LUT());
    Scopes::Mark start = scopes.mark();
    for (Grammar::ParameterContext *parameter : rule.parameter()) {
      const ast::TypeExpr *declared =
          type(parameter->type(), item.isEntryPoint ? Lasting::Whole : Lasting::Never);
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
    item.body = block(rule.block());
  }

  /// A name may be bound only once since `start`.
  ast::Binding binding(Grammar::BindingContext *rule, const Scopes::Mark &start) {
    ast::Binding result{span(rule)};
    if (Grammar::NameContext *name = rule->name()) {
      if (scopes.find(text(name)) >= start.next)
        context.diagnostics.error(span(name), inQuotes(text(name)) + " is bound twice");
      result.slot = scopes.declare(text(name), span(name), rule->MUT());
    }
    for (Grammar::BindingContext *member : rule->binding())
      result.members.push_back(binding(member, start));
    if (result.members.size() == 1 && rule->COMMA().empty())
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
    Scopes::Mark start = scopes.mark();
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
      if (tuple->COMMA().empty())
        return type(tuple->type(0), allowed);
      result.kind = Kind::Tuple;
      for (Grammar::TypeContext *member : tuple->type())
        result.members.push_back(
            type(member, allowed == Lasting::OrMembers ? Lasting::Whole : Lasting::Never));
    }
    result.readsLocals = scopes.readSince(start);
    return &context.arena.types.emplace_back(std::move(result));
  }

  Expr *block(Grammar::BlockContext *rule) {
    Scopes::Mark start = scopes.mark();
    ast::Block result;
    std::vector<Grammar::StatementsContext *> runs = rule->statements();
    for (Grammar::StatementsContext *run : runs) {
      for (antlr4::tree::ParseTree *child : run->children) {
        Scopes::Mark before = scopes.mark();
        const Expr *built = statement(static_cast<ParserRuleContext *>(child));
        bool hasSemicolon = run != runs.back() && child == run->children.back();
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
    result.declared = scopes.leave(start);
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
    result.binding = binding(rule->binding(), scopes.mark());
    result.body = block(rule->block());
    scopes.leave(start);
    return make(span(rule), std::move(result));
  }

  Expr *simple(Grammar::SimpleContext *rule) {
    Grammar::AssignOperatorContext *assignment = rule->assignOperator();
    Rest rest = Rest(rule->children).first(rule->children.size() - (assignment ? 2 : 0));
    Expr *target = group(rest, 0);
    if (!assignment)
      return target;
    const Expr *root = target;
    while (const auto *access = root->as<ast::Access>())
      root = access->base;
    if (const auto *name = root->as<ast::Name>(); name && name->slot != ast::noSlot)
      scopes.assign(name->slot);
    std::string_view spelling = text(assignment);
    spelling.remove_suffix(1);
    std::optional<Operator> op;
    if (!spelling.empty())
      op = operatorSpelled(spelling).op;
    return make(span(rule), ast::Assign{target, op, expression(rule->expression())});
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

  Expr *selection(Grammar::SelectionContext *rule) {
    Scopes::Mark start = scopes.mark();
    ast::Match result{expression(rule->expression())};
    for (Grammar::ArmContext *arm : rule->arm()) {
      std::vector<ast::Pattern> &patterns = result.patterns.emplace_back();
      for (Grammar::PatternContext *pattern : arm->pattern())
        patterns.push_back({span(pattern), expression(pattern->bound(0)),
                            expression(pattern->bound(1)), pattern->THROUGH() != nullptr});
      result.bodies.push_back(arm->control() ? control(arm->control()) : simple(arm->simple()));
    }
    result.assigned = scopes.assignedSince(start);
    return make(span(rule), std::move(result));
  }

  /// `rule` is an `expression`, a `bound`, or null.
  Expr *expression(ParserRuleContext *rule) {
    if (!rule)
      return nullptr;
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
    size_t levels = 1 + prefixes.size() + casts.size();
    depth += levels;
    if (depth > context.limits.nesting)
      context.stopAtNesting(span(rule));

    Expr *result = rule->atom() ? atom(rule->atom()) : control(rule->control());
    ast::Access access{result};
    for (Grammar::SuffixContext *next : rule->suffix())
      suffix(access.suffixes, next);
    if (!access.suffixes.empty()) {
      Span whole = result->span.to(access.suffixes.back().span);
      result = make(whole, std::move(access));
    }
    for (size_t i = prefixes.size(); i-- > 0;)
      result = make(span(prefixes[i]).to(result->span), ast::Unary{text(prefixes[i])[0], result});
    for (Grammar::TypeContext *cast : casts)
      result = make(result->span.to(span(cast)), ast::Cast{result, type(cast)});
    depth -= levels;
    return result;
  }

  void suffix(std::vector<ast::Suffix> &suffixes, Grammar::SuffixContext *rule) {
    using Kind = ast::Suffix::Kind;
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
      auto *call = static_cast<Grammar::NameOrCallContext *>(rule);
      if (!call->arguments())
        return make(at, scopes.read(text(rule)));
      return make(at, ast::Call{text(call->name()), span(call->name()), type(call->type()),
                                expressions(call->arguments()->expression())});
    }
  }

  Expr *parenthesized(Grammar::ParenthesizedContext *rule) {
    if (rule->COMMA(0))
      return make(span(rule), ast::List{true, expressions(rule->expression())});
    Expr *inner = expression(rule->expression(0));
    if (!inner)
      return make(span(rule), ast::Block());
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

  const SourceFile &file;
  const ParseContext &context;
  Scopes scopes;
  uint64_t depth = 0;
};

} // namespace

std::vector<ast::Item> buildItems(Grammar::FileContext &tree, const SourceFile &file,
                                  const ParseContext &context) {
  std::vector<ast::Item> items;
  for (Grammar::ItemContext *item : tree.item())
    items.push_back(TreeBuilder(file, context).build(*item));
  return items;
}

} // namespace lutc::frontend
