// The shapes of whole applications: sums of products, distances, loops that accumulate, searches,
// tables, trees and ciphers, with operands that may be public.
#include "tools/random-programs/Writer.h"

namespace lutc::generator {
namespace {

class Shapes {
public:
  explicit Shapes(Writer &writer) : w(writer), length(w.between(2, w.oneIn(4) ? 40 : 12)) {}

  void write() {
    auto shape = w.choose<void (Shapes::*)()>(
        {&Shapes::products, &Shapes::distance, &Shapes::updates, &Shapes::updates, &Shapes::search,
         &Shapes::nearest, &Shapes::grid, &Shapes::division, &Shapes::trees, &Shapes::cipher});
    (this->*shape)();
  }

private:
  Type integers(int mostBits) { return Type::sized(w.oneIn(3), w.between(1, mostBits)); }
  std::string loop() const { return "for i in 0.." + std::to_string(length); }

  void declare(const std::string &name, const std::string &type, const Expressions &leaves,
               bool mayBePublic) {
    w.draft.addParameter(name + (mayBePublic && w.oneIn(2) ? ": public " : ": ") + type, leaves);
  }

  Expression scalar(const Type &type, bool mayBePublic = false) {
    Expression value = w.input(w.freshName("p"), type);
    declare(value.text, type.text, {value}, mayBePublic);
    return value;
  }

  /// Its elements are written as inside `loop`.
  Array column(const Type &type, bool mayBePublic = false) {
    Array array{w.freshName("p")};
    for (int i = 0; i < length; ++i)
      array.elements.push_back(w.input(array.name + "[i]", type));
    declare(array.name, "[" + type.text + "; " + std::to_string(length) + "]", array.elements,
            mayBePublic);
    return array;
  }

  Expression reduced(const std::string &function, auto termAt) {
    Expressions terms;
    for (int i = 0; i < length; ++i)
      terms.push_back(termAt(i));
    return builtIn(function, terms)
        .written(function + "([" + loop() + " { " + terms[0].text + " }])");
  }

  /// As it is, or as a model or a match would use it.
  void finish(const Expression &total) {
    Expression cut = literal(w.choose(total.values));
    switch (w.between(0, 4)) {
    case 0:
      return w.bools.push_back(w.let(binary(w.choose<std::string>({"<", ">", "=="}), total, cut)));
    case 1:
      return w.keep(saturate(binary(">>", total, literal(w.between(0, 6))), integers(6)));
    case 2:
      return w.keep(w.oneIn(2) ? builtIn("abs", {total}) : cast(total, integers(12)));
    default:
      return w.keep(total);
    }
  }

  void products() {
    Array a = column(integers(w.oneIn(4) ? 24 : 8)),
          b = column(integers(w.oneIn(4) ? 24 : 8), true);
    Expression total = dot(a.elements, b.elements).written("dot(" + a.name + ", " + b.name + ")");
    finish(w.oneIn(2) ? total : binary("+", total, scalar(integers(12), true)));
  }

  void distance() {
    Type type = Type::sized(false, w.between(1, 8));
    Array a = column(type), b = column(type, true);
    std::string op = w.choose<std::string>({"^", "^", "&", "|", "-"});
    finish(reduced("sum", [&](int i) {
      Expression apart = binary(op, a.elements[i], b.elements[i]);
      return op == "-" ? binary("*", apart, apart) : builtIn("popcount", {apart});
    }));
  }

  void updates() {
    Array keys = column(integers(5)), values = column(integers(10), true);
    Expression limit = scalar(integers(5), true), total = w.let(scalar(integers(10)), "let mut ");
    std::string test = w.choose<std::string>({"<", ">=", "==", "!="});
    std::string op = w.choose<std::string>({"+", "+", "-", "^", "|", "&", "min", "max"});
    bool counts = w.oneIn(4), wraps = w.oneIn(4);
    Type type = Type::sized(true, 12);
    std::string body;
    for (int i = 0; i < length; ++i) {
      Expression gain = counts ? literal(1) : values.elements[i];
      Expression next = op.size() > 1 ? builtIn(op, {total, gain}) : binary(op, total, gain);
      next = wraps ? cast(next, type) : next;
      Expression condition = binary(test, keys.elements[i], limit);
      body = "if " + condition.text + " { " + total.text + " = " + next.text + "; }";
      total = pick(condition, {total, next}).written(total.text);
    }
    w.line(loop() + " { " + body + " }");
    finish(total);
  }

  void search() {
    Type type = integers(w.oneIn(2) ? 3 : 20);
    Array list = column(type, true);
    Expression wanted = scalar(type), found = w.let(w.condition(), "let mut ");
    std::string op = w.oneIn(2) ? "||" : "&&", test = w.choose<std::string>({"==", "!=", "<"});
    Expression next;
    for (const Expression &entry : list.elements)
      found = (next = binary(op, found, binary(test, entry, wanted))).written(found.text);
    w.line(loop() + " { " + found.text + " = " + next.text + "; }");
    w.bools.push_back(found);
  }

  void nearest() {
    Array list = column(integers(8));
    Expression extreme =
        reduced(w.oneIn(2) ? "min" : "max", [&](int i) { return list.elements[i]; });
    w.bools.push_back(w.let(binary(w.oneIn(2) ? "<" : ">", extreme, scalar(integers(8), true))));
  }

  void grid() {
    Type type = integers(w.oneIn(4) ? 40 : 8);
    int width = w.between(2, 9);
    std::string name = w.freshName("p");
    Expression row = scalar(Type::interval(0, length - 1)),
               place = scalar(Type::interval(0, width - 1));
    Expressions leaves, rows;
    for (int i = 0; i < length; ++i) {
      Expressions cells;
      for (int j = 0; j < width; ++j)
        leaves.push_back(cells.emplace_back(w.input(name, type)));
      rows.push_back(pick(place, cells));
    }
    declare(name,
            "[[" + type.text + "; " + std::to_string(width) + "]; " + std::to_string(length) + "]",
            leaves, true);
    w.keep(pick(row, rows).written(name + "[" + row.text + "][" + place.text + "]"));
  }

  void division() {
    Expression a = scalar(integers(28)), b = scalar(integers(20), true);
    w.keep(w.oneIn(4) ? divide(a, b, Type::sized(true, 34, 3))
                      : binary(w.oneIn(2) ? "/" : "%", a, b));
  }

  Expression tree(const Expressions &features, int depth) {
    if (depth == 0)
      return literal(w.between(-30, 30));
    // A feature's own tests would narrow it, so these compare a copy.
    Expression feature = binary("+", w.choose(features), literal(w.between(1, 9)));
    Expression test = binary("<", feature, literal(w.choose(feature.values)));
    Expression low = tree(features, depth - 1);
    return ifElse(test, low, tree(features, depth - 1));
  }

  void trees() {
    Expressions features{scalar(integers(8)), scalar(integers(8)), scalar(integers(4))};
    Expression total = w.let(tree(features, 3));
    for (int count = w.between(1, 4); count > 0; --count)
      total = binary("+", total, w.let(tree(features, w.between(1, 3))));
    finish(binary("+", total, features[0]));
  }

  void cipher() {
    int bits = w.between(5, 20);
    Type word = Type::sized(false, bits);
    Expression a = scalar(word), b = scalar(word), key = scalar(word, true);
    for (int rounds = w.between(1, 7); rounds > 0; --rounds) {
      Expression sum = binary("+", a, w.oneIn(2) ? b : binary("&", b, key));
      a = w.let(cast(w.oneIn(2) ? sum : binary("+", sum, key), word));
      b = w.let(rotate(true, bits, binary("^", b, a), literal(w.between(1, bits - 1))));
    }
    w.keep(b);
  }

  Writer &w;
  const int length;
};

} // namespace

void writeShape(Writer &writer) { Shapes(writer).write(); }

} // namespace lutc::generator
