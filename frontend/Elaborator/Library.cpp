// Calls the built-in functions that Library.lut defines.
#include "frontend/Elaborator/Elaborator.h"

namespace lutc::frontend {

Value Elaborator::callLibrary(std::string_view name, std::vector<Value> arguments) {
  if (library.empty()) {
    for (const ast::Item &item : options.readLibrary().items)
      library.try_emplace(item.name, Definition{&item, 0});
    context.libraryStart = context.sources.all().back().base;
  }
  llvm::SaveAndRestore call(context.libraryCall, context.site);
  Definition &callee = library.find(name)->second;
  Frame own(callee);
  for (auto [parameter, argument] : llvm::zip_equal(callee.item->parameters, arguments))
    own.variables[parameter.binding.slot].value = std::move(argument);
  return enter(own, callee, context.site);
}

Value Elaborator::onArray(std::string_view name, const Operand &array, bool takesBools) {
  const Type &shape = *requireArray(array).shape();
  if (takesBools && shape.member(0) != values.types.boolean())
    context.fail(array.span,
                 "expected an array of bools, but " + context.quote(array.span) + " is " +
                     describeShape(shape),
                 {"make one, as in '[for x in a { x > 0 }]'"});
  if (takesBools)
    return callLibrary(name, {array.value});
  // With one step for all, the steps of the result do not depend on the order.
  std::vector<Value> elements = scalarsOf(array);
  Aggregate::Summary summary = values.summarize(array.value);
  for (Value &element : elements)
    element = arithmetic.rescale(element, summary.finest.front());
  Value result = callLibrary(
      name, {values.array(std::move(elements)), values.constant(llvm::Log2_64_Ceil(shape.length))});
  return summary.hasVariable ? values.withoutConstants(result) : result;
}

/// `range` is all that the function takes for the range of `argument`, which its steps do not show.
Value Elaborator::withRange(const Value &result, const Value &argument, const Range &range) {
  if (argument.isConstant())
    return result;
  if (range.isSingle())
    return values.known(result.shape(), range.lo, result.fraction());
  return circuit.adopt(circuit.emit(result), result.shape(), result.fraction(), range);
}

Value Elaborator::squareRoot(const Operand &operand) {
  Value x = requireNotNegative(operand, "the argument of 'isqrt'");
  Range range{sqrt(x.range().lo), sqrt(x.range().hi)};
  constexpr int smallRoot = 63;
  return withRange(range.hi <= smallRoot
                       ? callLibrary("count_squares", {x, values.constant(range.hi + 1)})
                       : callLibrary("isqrt", {x, values.constant(bitLength(range.hi))}),
                   x, range);
}

Value Elaborator::logarithm(const Operand &operand) {
  Value x = requireNotNegative(operand, "the argument of 'ilog2'");
  Range range{bitLength(x.range().lo / 2), bitLength(x.range().hi / 2)};
  return withRange(callLibrary("ilog2", {x, values.constant(range.hi + 1)}), x, range);
}

Value Elaborator::power(const Operand &base, const Operand &exponent) {
  Value x = requireScalar(base);
  if (!requireInteger(exponent, "an exponent").isConstant())
    context.fail(
        exponent.span,
        "an exponent must be a constant, but " + context.quote(exponent.span) +
            " depends on an input",
        {"write '1 << k' for a power of two, or index a table: '[for k in 0..N { pow(x, k) }]'"});
  BigInt k = requireNotNegative(exponent, "an exponent").range().lo;
  uint64_t limit = context.limits.valueBits;
  Range size = k % 2 == 0 ? lut::absRange(x.range()) : x.range();
  // A larger exponent changes nothing for -1, 0 and 1, and all else is past the limit by then.
  unsigned long capped = k > 2 * limit ? 2 * limit + (k % 2 != 0) : k.get_ui();
  auto raise = [&](const BigInt &value) {
    BigInt result;
    mpz_pow_ui(result.get_mpz_t(), value.get_mpz_t(), capped);
    return result;
  };
  if (k * x.fraction() > limit)
    context.fail(context.site,
                 pastLimit("the step of " + context.quote(context.site), limit, "fraction bits"));
  Range range{raise(size.lo), raise(size.hi)};
  if (range.bits() > limit)
    return rangeFault(arithmetic.rescale(x, k.get_ui() * x.fraction()), 0, context.site,
                      pastLimit(context.quote(context.site), limit, "bits"));
  return withRange(callLibrary("pow", {x, exponent.value, values.constant(bitLength(k))}), x,
                   range);
}

} // namespace lutc::frontend
