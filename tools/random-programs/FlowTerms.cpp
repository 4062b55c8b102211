// As in Operands.cpp, every random choice is a statement of its own or inside braces.
#include "tools/random-programs/Flow.h"

namespace lutc::generator {
namespace {

/// Runs the terms from left to right, and gives their values to `combine`.
Term combined(std::string text, long lo, long hi, std::vector<Term> parts,
              std::function<long(std::vector<long> &)> combine) {
  return {std::move(text), lo, hi,
          [parts = std::move(parts), combine = std::move(combine)](Machine &machine) {
            std::vector<long> values;
            values.reserve(parts.size());
            for (const Term &part : parts)
              values.push_back(part.run(machine));
            return combine(values);
          }};
}

Term added(const Term &a, const Term &b, int sign) {
  return combined("(" + a.text + (sign > 0 ? " + " : " - ") + b.text + ")",
                  a.lo + (sign > 0 ? b.lo : -b.hi), a.hi + (sign > 0 ? b.hi : -b.lo), {a, b},
                  [sign](auto &v) { return v[0] + sign * v[1]; });
}

bool holds(const std::string &op, std::strong_ordering order) {
  return order == 0 ? op.ends_with('=') && op != "!="
                    : op == "!=" || op[0] == (order < 0 ? '<' : '>');
}

long rootOf(long value) { return BigInt(sqrt(BigInt(value))).get_si(); }

} // namespace

Term Terms::constant(long value) {
  std::string text = std::to_string(value);
  return {value < 0 ? "(" + text + ")" : text, value, value, [value](Machine &) { return value; }};
}

Term Terms::cell(const std::string &text, size_t cell, long lo, long hi) {
  return {text, lo, hi, [cell](Machine &machine) { return machine.cells[cell]; }};
}

Term Terms::shown(const Term &term) {
  return {"dbg(" + term.text + ")", term.lo, term.hi, [term](Machine &machine) {
            long value = term.run(machine);
            machine.printed->emplace_back(value);
            return value;
          }};
}

Term Terms::fitted(const Term &term, const Place &place) {
  long lo = place.term.lo, hi = place.term.hi, size = hi - lo + 1;
  if (lo <= term.lo && term.hi <= hi)
    return term;
  if (oneIn(3))
    return combined("saturate<" + place.type + ">(" + term.text + ")", lo, hi, {term},
                    [=](auto &v) { return std::clamp(v[0], lo, hi); });
  return combined("(" + term.text + " as " + place.type + ")", lo, hi, {term},
                  [=](auto &v) { return lo + ((v[0] - lo) % size + size) % size; });
}

Term Terms::leaf() {
  if (oneIn(5))
    return constant(between(-2, 9));
  return oneIn(3) ? choose(readable) : oneIn(5) ? choose(elements) : choose(places).term;
}

Term Terms::mixture() {
  Term total = choose(places).term;
  for (int count = between(1, oneIn(4) ? 3 : 1); count > 0; --count) {
    Term next = oneIn(4) ? leaf() : choose(places).term;
    total = added(total, next, oneIn(4) ? 1 : -1);
  }
  return total;
}

Term Terms::difference() {
  Term a = places[between(0, amounts - 1)].term;
  Term b = oneIn(3) ? choose(elements) : places[between(0, amounts - 1)].term;
  const std::string &x = a.text, &y = b.text;
  std::string text =
      choose<std::string>({x + " - min(" + x + ", " + y + ")", x + ".max(" + y + ") - " + y,
                           "if " + y + " <= " + x + " { " + x + " - " + y + " } else { 0 }",
                           "if " + x + " < " + y + " { 0 } else { " + x + " - " + y + " }"});
  return combined("(" + text + ")", 0, a.hi, {a, b},
                  [](auto &v) { return std::max(v[0] - v[1], 0L); });
}

Term Terms::builtInTerm() {
  Term a = places[between(0, amounts - 1)].term;
  long last = std::ssize(elements) - 1, place = between(0, last);
  switch (between(0, 5)) {
  case 0:
    return combined(a.text + ".isqrt()", 0, rootOf(a.hi), {a},
                    [](auto &v) { return rootOf(v[0]); });
  case 1:
    return combined("ilog2(" + a.text + ")", 0, bitLength(a.hi / 2), {a},
                    [](auto &v) { return bitLength(v[0] / 2); });
  case 2:
    a = places.back().term;
    return combined("pow(" + a.text + ", 3)", a.lo * a.lo * a.lo, a.hi * a.hi * a.hi, {a},
                    [](auto &v) { return v[0] * v[0] * v[0]; });
  case 3:
    return combined("xs.argmin()", 0, last, elements,
                    [](auto &v) { return std::ranges::min_element(v) - v.begin(); });
  case 4:
    return combined("sort(xs)[" + std::to_string(place) + "]", 0, a.hi, elements, [place](auto &v) {
      std::ranges::sort(v);
      return v[place];
    });
  default:
    return {"(" + kind.text + " as u2)", kind.lo, kind.hi, kind.run};
  }
}

std::vector<std::pair<std::string, long>> Terms::armsFor(const Term &subject) {
  if (subject.text == kind.text && oneIn(2))
    return {{variants[0], 0}, {variants[1], 1}, {variants[2], 2}};
  if (subject.text == kind.text)
    return {{std::string(variants[1]) + " | " + variants[0], 1}, {variants[2], 2}};
  std::vector<std::pair<std::string, long>> arms;
  long first = subject.lo;
  for (int count = between(1, 2); count > 0 && first < subject.hi; --count) {
    long last = between(first, subject.hi - 1);
    std::string start = arms.empty() && oneIn(2) ? "" : std::to_string(first);
    arms.emplace_back(
        start + (oneIn(2) ? "..=" + std::to_string(last) : ".." + std::to_string(last + 1)), last);
    first = last + 1;
  }
  arms.emplace_back(std::to_string(first) + (oneIn(2) ? ".." : "..=" + std::to_string(subject.hi)),
                    subject.hi);
  return arms;
}

Term Terms::selection(int depth) {
  Term subject = oneIn(2) ? kind : choose(places).term,
       result{"(match " + subject.text + " {", LONG_MAX, LONG_MIN};
  std::vector<std::pair<long, Term>> arms;
  for (const auto &[pattern, last] : armsFor(subject)) {
    const Term &value = arms.emplace_back(last, term(depth - 1)).second;
    result = {result.text + " " + pattern + " => " + value.text + ",",
              std::min(result.lo, value.lo), std::max(result.hi, value.hi)};
  }
  result.text += " })";
  result.run = [subject, arms](Machine &machine) {
    return std::ranges::lower_bound(arms, subject.run(machine), {}, &std::pair<long, Term>::first)
        ->second.run(machine);
  };
  return result;
}

Term Terms::term(int depth) {
  if (depth == 0 || oneIn(3))
    return leaf();
  switch (between(0, 7)) {
  case 0:
    return difference();
  case 1:
    return builtInTerm();
  case 2:
    return selection(depth);
  case 3:
  case 4:
    return shown(term(depth));
  default:
    Term a = term(depth - 1), b = term(depth - 1);
    if (!oneIn(3))
      return added(a, b, oneIn(2) ? 1 : -1);
    return combined(a.text + ".min(" + b.text + ")", std::min(a.lo, b.lo), std::min(a.hi, b.hi),
                    {a, b}, [](auto &v) { return std::min(v[0], v[1]); });
  }
}

Term Terms::order() {
  std::string op = choose<std::string>({"<", "<=", ">", ">=", "<", ">", "==", "!="});
  if (oneIn(6)) {
    std::vector<Term> parts{leaf(), leaf(), leaf(), leaf()};
    std::string brackets = oneIn(2) ? "()" : "[]";
    auto pair = [&](size_t i) {
      return brackets[0] + parts[i].text + ", " + parts[i + 1].text + brackets[1];
    };
    return combined(pair(0) + " " + op + " " + pair(2), 0, 1, parts, [op](auto &v) {
      return holds(op, std::pair(v[0], v[1]) <=> std::pair(v[2], v[3]));
    });
  }
  Term a = oneIn(4) ? mixture() : choose(places).term, b = term(oneIn(4));
  return combined(a.text + " " + op + " " + b.text, 0, 1, {a, b},
                  [op](auto &v) { return holds(op, v[0] <=> v[1]); });
}

Term Terms::test(int depth) {
  switch (between(0, 11)) {
  case 0: {
    long variant = between(0, 2);
    bool isEqual = oneIn(2);
    return combined(kind.text + (isEqual ? " == " : " != ") + variants[variant], 0, 1, {kind},
                    [=](auto &v) { return (v[0] == variant) == isEqual; });
  }
  case 1: {
    long limit = between(0, elements[0].hi);
    bool needsAll = oneIn(2);
    return combined(std::string(needsAll ? "all" : "any") + "([for x in xs { x > " +
                        std::to_string(limit) + " }])",
                    0, 1, elements, [=](auto &v) {
                      return (needsAll ? std::ranges::min(v) : std::ranges::max(v)) > limit;
                    });
  }
  case 2:
  case 3:
    if (depth > 0) {
      Term a = test(depth - 1), b = test(depth - 1);
      bool isAnd = oneIn(2), isNegated = oneIn(4);
      return {(isNegated ? "!(" : "(") + a.text + (isAnd ? " && " : " || ") + b.text + ")", 0, 1,
              [=](Machine &machine) {
                return (isAnd ? a.run(machine) && b.run(machine)
                              : a.run(machine) || b.run(machine)) != isNegated;
              }};
    }
    [[fallthrough]];
  default:
    return order();
  }
}

} // namespace lutc::generator
