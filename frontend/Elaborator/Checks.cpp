// What operators and built-in functions ask of their operands.
#include "frontend/Elaborator/Elaborator.h"
#include "runtime/io/data/Format.h"

#include <llvm/ADT/StringExtras.h>

namespace lutc::frontend {

std::string asOperand(const std::string &text) {
  int depth = 0;
  for (char c : text) {
    depth += (c == '(' || c == '[') - (c == ')' || c == ']');
    if (depth == 0 && !llvm::isAlnum(c) && !llvm::StringRef("_.:)]").contains(c))
      return "(" + text + ")";
  }
  return text;
}

const Value &Elaborator::requireValue(const Operand &operand) {
  if (operand.value == values.unit())
    context.fail(operand.span, context.quote(operand.span) + " gives no value",
                 {"a block's value is its last expression, with no ';' after it"});
  return operand.value;
}

const Value &Elaborator::requireBool(const Operand &operand) {
  if (!requireValue(operand).isBool())
    context.fail(operand.span,
                 "expected a bool, but " + context.quote(operand.span) + " is " +
                     describeShape(*operand.value.shape()),
                 {operand.value.isNumber()
                      ? Note("compare it with '!= 0'")
                            .withFix("Compare it with 0", operand.span,
                                     "(" + context.textOf(operand.span) + " != 0)")
                      : Note("")});
  return operand.value;
}

const Value &Elaborator::requireNumber(const Operand &operand) {
  if (requireValue(operand).isNumber())
    return operand.value;
  std::string text = context.sources.excerpt(operand.span);
  if (text.find(' ') != std::string::npos && !text.starts_with('('))
    text = "(" + text + ")";
  const Type &shape = *operand.value.shape();
  std::string type = "u" + std::to_string(shape.range.bits());
  context.fail(
      operand.span,
      "expected a number, but " + context.quote(operand.span) + " is " + describeShape(shape),
      {shape.isLeaf()
           ? Note("write '" + text + " as " + type + "' to get " +
                  (shape.isEnum() ? "its position" : "0 or 1"))
                 .withFix("Convert it with 'as " + type + "'", operand.span,
                          "(" + asOperand(context.textOf(operand.span)) + " as " + type + ")")
           : Note(operand.value.isArray() ? "work on its elements, as in '[for x in a { ... }]'"
                                          : "")});
}

const Value &Elaborator::requireScalar(const Operand &operand) {
  values.requireBinary(requireNumber(operand));
  return operand.value;
}

const Value &Elaborator::requireInteger(const Operand &operand, const char *role) {
  const Value &value = requireNumber(operand);
  if (value.isDecimal() || value.fraction() > 0)
    context.fail(operand.span,
                 role + (" must be an integer, but " + context.quote(operand.span)) +
                     (value.isDecimal() ? " is not"
                                        : " has the step 2^-" + std::to_string(value.fraction())),
                 {"round it with 'as' or 'saturate'"});
  return value;
}

const Value &Elaborator::requireArray(const Operand &operand) {
  if (!requireValue(operand).isArray())
    context.fail(operand.span, "expected an array, but " + context.quote(operand.span) + " is " +
                                   describeShape(*operand.value.shape()));
  return operand.value;
}

const Value &Elaborator::requireDivisor(const Operand &operand) {
  if (requireScalar(operand).isConstant() && operand.value.range().lo == 0)
    context.fail(operand.span, "the divisor " + context.quote(operand.span) + " is the constant 0");
  return operand.value;
}

Value Elaborator::requireNotNegative(const Operand &operand, const char *role) {
  const Value &value = requireInteger(operand, role);
  if (value.range().lo >= 0)
    return value;
  std::string text = context.sources.excerpt(operand.span);
  return rangeFault(value, 0, operand.span,
                    describeReach(inQuotes(text), value, value.range().lo) + ", but " + role +
                        " must not be negative",
                    {value.isConstant()
                         ? Note("")
                         : Note("write 'max(" + text + ", 0)', or convert it with 'as'")
                               .withFix("Raise it to at least 0", operand.span,
                                        "max(" + context.textOf(operand.span) + ", 0)")});
}

Value Elaborator::requireWidth(Value value, Span span) {
  uint64_t limit = context.limits.valueBits;
  const Range &range = value.range();
  if (value.fraction() > limit)
    context.fail(span, pastLimit("the step of " + context.quote(span), limit, "fraction bits"),
                 {"round intermediate values with 'as' or 'saturate'"});
  size_t limbs = std::max(mpz_size(range.lo.get_mpz_t()), mpz_size(range.hi.get_mpz_t()));
  if (limbs * GMP_NUMB_BITS < limit || range.bits() <= limit)
    return value;
  return rangeFault(value, 0, span, pastLimit(context.quote(span), limit, "bits"),
                    {"it needs " + std::to_string(range.bits()) +
                     " bits; drop some from intermediate values with 'as' or 'saturate'"});
}

BigInt Elaborator::constantInteger(const ast::Expr &expr, const char *role) {
  Value value = requireInteger(operand(expr), role);
  if (!value.isConstant())
    context.fail(
        expr.span,
        role + (" must be a constant, but " + context.quote(expr.span)) + " depends on an input",
        {std::string_view(role) == "a loop's bound"
             ? "loop up to the largest value that it can take, and leave early with 'break'"
             : ""});
  return value.range().lo;
}

BigInt Elaborator::arrayLength(const ast::Expr &expr) {
  BigInt length = constantInteger(expr, "an array's length");
  if (length < 1)
    context.fail(expr.span, "an array's length must be at least 1, not " + length.get_str());
  return length;
}

Value Elaborator::rangeFault(const Value &value, const BigInt &standIn, Span span,
                             const std::string &message, Notes notes) {
  if (!circuit.isDead() || value.isConstant())
    context.fail(span, message, std::move(notes));
  return values.known(value.shape(), standIn, value.fraction());
}

std::string Elaborator::describeReach(const std::string &subject, const Value &value,
                                      const BigInt &units) {
  return subject + (value.range().isSingle() ? " is " : " can reach ") +
         formatNumber(units, value.fraction());
}

} // namespace lutc::frontend
