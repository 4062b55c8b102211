// The built-in functions of integer and fixed-point code.
#pragma once

#include <algorithm>
#include <string_view>

namespace lutc::frontend {

enum class Builtin {
  Abs,
  AbsDiff,
  All,
  Any,
  Argmax,
  Argmin,
  Clamp,
  Contains,
  Copy,
  Dbg,
  Div,
  Dot,
  Enumerate,
  Ilog2,
  Isqrt,
  Len,
  Load,
  Max,
  Min,
  Popcount,
  Pow,
  Rev,
  Rotl,
  Rotr,
  Saturate,
  Sign,
  Sort,
  Sum,
  Zip
};

struct BuiltinInfo {
  std::string_view name;
  Builtin kind;
  /// 0 for any number but none.
  size_t arguments;
  /// A call to show, and what it gives.
  std::string_view example, meaning;

  bool takesType() const { return example[name.size()] == '<'; }
};

inline constexpr BuiltinInfo builtins[] = {
    {"abs", Builtin::Abs, 1, "abs(x)", "the size of x"},
    {"abs_diff", Builtin::AbsDiff, 2, "abs_diff(a, b)", "abs(a - b)"},
    {"all", Builtin::All, 1, "all(a)", "whether every bool is true"},
    {"any", Builtin::Any, 1, "any(a)", "whether some bool is true"},
    {"argmax", Builtin::Argmax, 1, "argmax(a)", "the index of the first largest element"},
    {"argmin", Builtin::Argmin, 1, "argmin(a)", "the index of the first smallest element"},
    {"clamp", Builtin::Clamp, 3, "clamp(x, lo, hi)", "min(max(x, lo), hi)"},
    {"clone", Builtin::Copy, 1, "clone(x)", "x"},
    {"cloned", Builtin::Copy, 1, "cloned(a)", "a"},
    {"contains", Builtin::Contains, 2, "contains(a, x)", "whether some element equals x"},
    {"copied", Builtin::Copy, 1, "copied(a)", "a"},
    {"dbg", Builtin::Dbg, 1, "dbg(x)", "x, which --mode clear also prints"},
    {"div", Builtin::Div, 2, "div<fix<8, 8>>(a, b)", "the type's nearest value to a / b"},
    {"dot", Builtin::Dot, 2, "dot(a, b)", "the sum of the elements' products"},
    {"enumerate", Builtin::Enumerate, 1, "enumerate(a)", "a pair (i, a[i]) for each element"},
    {"ilog2", Builtin::Ilog2, 1, "ilog2(x)", "the logarithm to base 2, rounded down"},
    {"into_iter", Builtin::Copy, 1, "into_iter(a)", "a"},
    {"isqrt", Builtin::Isqrt, 1, "isqrt(x)", "the square root, rounded down"},
    {"iter", Builtin::Copy, 1, "iter(a)", "a"},
    {"len", Builtin::Len, 1, "len(a)", "the number of elements"},
    {"load", Builtin::Load, 1, "load(\"file.csv\")", "a data file's numbers, as constants"},
    {"max", Builtin::Max, 0, "max(a, b)", "the largest of some numbers, or of an array"},
    {"min", Builtin::Min, 0, "min(a, b)", "the smallest of some numbers, or of an array"},
    {"popcount", Builtin::Popcount, 1, "popcount(x)", "the number of one bits"},
    {"pow", Builtin::Pow, 2, "pow(x, k)", "x to a constant power"},
    {"rev", Builtin::Rev, 1, "rev(a)", "the elements from the last to the first"},
    {"rotl", Builtin::Rotl, 2, "rotl<u32>(x, k)", "x rotated left by k bits"},
    {"rotr", Builtin::Rotr, 2, "rotr<u32>(x, k)", "x rotated right by k bits"},
    {"saturate", Builtin::Saturate, 1, "saturate<u8>(x)", "the type's nearest value to x"},
    {"sign", Builtin::Sign, 1, "sign(x)", "-1, 0 or 1"},
    {"sort", Builtin::Sort, 1, "sort(a)", "the numbers in ascending order"},
    {"sum", Builtin::Sum, 1, "sum(a)", "the sum of the elements"},
    {"zip", Builtin::Zip, 2, "zip(a, b)", "the pairs (a[i], b[i]), as far as both go"}};

/// Null if there is none of this name.
inline const BuiltinInfo *findBuiltIn(std::string_view name) {
  const BuiltinInfo *found = std::ranges::find(builtins, name, &BuiltinInfo::name);
  return found == std::end(builtins) ? nullptr : found;
}

} // namespace lutc::frontend
