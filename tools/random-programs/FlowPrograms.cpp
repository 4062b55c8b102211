// Programs on a struct, with methods, nested loops, and exits under encrypted conditions.
#include "tools/random-programs/Flow.h"
#include "tools/random-programs/Generator.h"

namespace lutc {
namespace {

using namespace generator;

/// Where a statement goes on: with the next, or after a jump to the function's end or to a loop.
struct Jump {
  enum class Kind { None, Return, Break, Continue };

  Kind kind = Kind::None;
  int loop = 0;
};

struct Code {
  std::string text;
  std::function<Jump(Machine &)> run;
};

/// Every function takes a record, `a`, `b` and `xs`, and leaves its result in the record's cells.
enum Cell : size_t { Amount, Count, Kind, Total, A, B, Sum, FirstCounter, FirstElement = 10 };
constexpr int deepestLoop = FirstElement - FirstCounter;
constexpr size_t rowCount = 16;

class FlowWriter : Terms {
public:
  explicit FlowWriter(uint64_t seed) : Terms(seed) {
    amountType = oneIn(3) ? Type::interval(0, between(2, 100))
                          : Type::sized(false, between(2, oneIn(6) ? 12 : 5));
    int least = between(-4, 2);
    countType = Type::interval(least, least + between(1, 7));
    for (int i = 0, count = between(2, 3); i < count; ++i)
      elements.push_back(place("xs[" + std::to_string(i) + "]", FirstElement + i, amountType).term);
  }

  RandomProgram write(int length) {
    std::string parameters = "mut a: Amount, mut b: Amount, xs: [Amount; " +
                             std::to_string(elements.size()) + "]) -> Record ";
    RandomProgram program;
    program.source = "type Amount = " + amountType.text + ";\nenum Kind { Low, Mid, High }\n" +
                     "struct Record { amount: Amount, count: " + countType.text +
                     ", kind: Kind, total: i8 }\n";
    if (oneIn(2)) {
      method = function("self", 3);
      program.source += "impl Record { fn step(mut self, " + parameters + method->text + " }\n";
    }
    Code main = function("r", 6 + 3 * (length - 1));
    program.source += "fn main(mut r: Record, " + parameters + main.text + "\n";

    for (size_t row = 0; row < rowCount; ++row) {
      Machine machine{std::vector<long>(FirstElement + elements.size()),
                      &program.printed.emplace_back()};
      auto draw = [&](size_t cell, const Type &type) {
        return BigInt(machine.cells[cell] = valueIn(type.domain).get_num().get_si());
      };
      Row &inputs =
          program.rows.emplace_back(Row{{draw(Amount, amountType), draw(Count, countType),
                                         draw(Kind, Type::interval(0, 2)), draw(Total, totalType)},
                                        {draw(A, amountType)},
                                        {draw(B, amountType)},
                                        {}});
      for (size_t i = 0; i < elements.size(); ++i)
        inputs.back().push_back(draw(FirstElement + i, amountType));
      main.run(machine);
      program.expected.emplace_back(machine.cells.begin(), machine.cells.begin() + A);
    }
    return program;
  }

private:
  static Place place(const std::string &text, size_t index, const Type &type) {
    Range range = type.domain.range();
    return {cell(text, index, range.lo.get_si(), range.hi.get_si()), index, type.text};
  }

  static Code sequence(std::vector<Code> steps, const std::string &indent) {
    std::string text = "{\n";
    for (const Code &step : steps)
      text += indent + "    " + step.text + "\n";
    return {text + indent + "}", [steps = std::move(steps)](Machine &machine) {
              for (const Code &step : steps)
                if (Jump jump = step.run(machine); jump.kind != Jump::Kind::None)
                  return jump;
              return Jump();
            }};
  }

  static Code assignment(const std::string &text, size_t index, const Term &value, int keeps = 0,
                         int sign = 1) {
    return {text + value.text + ";", [=](Machine &machine) {
              long given = value.run(machine);
              machine.cells[index] = keeps * machine.cells[index] + sign * given;
              return Jump();
            }};
  }

  Code function(const std::string &recordName, int statements) {
    record = recordName;
    places = {place(record + ".amount", Amount, amountType), place("a", A, amountType),
              place("b", B, amountType), place(record + ".count", Count, countType)};
    kind = cell(record + ".kind", Kind, 0, 2);
    // It has no declared type, and the budget keeps it far inside these bounds.
    sum = cell("sum", Sum, -(1L << 40), 1L << 40);
    readable = {choose(elements)};
    budget = statements;
    std::vector<Code> steps{assignment("let mut sum = ", Sum, constant(0))};
    while (budget > 0)
      steps.push_back(statement());
    steps.push_back(result(""));
    return sequence(std::move(steps), "");
  }

  Code result(const std::string &keyword) {
    Term amount = fitted(term(1), places[0]), total = fitted(sum, place("", Total, totalType));
    std::string text = (record == "self" ? "Self" : "Record") + (" { amount: " + amount.text) +
                       ", total: " + total.text + ", .." + record + " }";
    return {keyword + text + (keyword.empty() ? "" : ";"), [=](Machine &machine) {
              long first = amount.run(machine);
              machine.cells[Total] = total.run(machine);
              machine.cells[Amount] = first;
              return Jump{Jump::Kind::Return};
            }};
  }

  Code exit() {
    if (loops == 0 || oneIn(4))
      return result("return ");
    Jump jump{oneIn(2) ? Jump::Kind::Break : Jump::Kind::Continue,
              oneIn(3) ? between(0, loops - 1) : loops - 1};
    std::string label = jump.loop + 1 < loops ? " 'l" + std::to_string(jump.loop) : "";
    return {(jump.kind == Jump::Kind::Break ? "break" : "continue") + label + ";",
            [jump](Machine &) { return jump; }};
  }

  Code block(int least, bool leaves) {
    indent += "    ";
    std::vector<Code> steps;
    for (int count = between(least, least + 1); count > 0; --count)
      steps.push_back(statement());
    if (leaves)
      steps.push_back(exit());
    indent.resize(indent.size() - 4);
    return sequence(std::move(steps), indent + "    ");
  }

  Code arm() {
    bool leaves = oneIn(2);
    return block(!leaves, leaves);
  }

  static Code branch(const Term &condition, const Code &ifTrue,
                     const std::optional<Code> &ifFalse) {
    return {"if " + condition.text + " " + ifTrue.text + (ifFalse ? " else " + ifFalse->text : ""),
            [=](Machine &machine) {
              return condition.run(machine) ? ifTrue.run(machine)
                     : ifFalse              ? ifFalse->run(machine)
                                            : Jump();
            }};
  }

  Code conditional() {
    Term condition = test();
    Code ifTrue = arm();
    if (oneIn(2))
      return branch(condition, ifTrue, std::nullopt);
    return branch(condition, ifTrue, oneIn(3) && budget > 0 ? conditional() : arm());
  }

  /// A subtraction that needs no `as` only because of the exit before it.
  Code withdrawal() {
    Place from = places[between(0, amounts - 1)];
    Term taken = oneIn(2) ? choose(elements) : places[between(0, amounts - 1)].term,
         held = from.term;
    Term isShort{oneIn(2) ? held.text + " < " + taken.text
                          : "!(" + taken.text + " <= " + held.text + ")",
                 0, 1, [=](Machine &machine) { return held.run(machine) < taken.run(machine); }};
    return sequence({branch(isShort, block(0, true), std::nullopt),
                     assignment(held.text + " -= ", from.cell, taken, 1, -1)},
                    indent + "    ");
  }

  Code selection() {
    Term subject = oneIn(2) ? kind : choose(places).term;
    std::string text = "match " + subject.text + " {";
    std::vector<std::pair<long, Code>> arms;
    for (const auto &[pattern, last] : armsFor(subject))
      text += " " + pattern + " => " + arms.emplace_back(last, arm()).second.text;
    return {text + " }", [=](Machine &machine) {
              return std::ranges::lower_bound(arms, subject.run(machine), {},
                                              &std::pair<long, Code>::first)
                  ->second.run(machine);
            }};
  }

  Code loop() {
    int level = loops++;
    bool isOverArray = oneIn(2);
    long count = isOverArray ? std::ssize(elements) : between(2, loops == 1 ? 4 : 2);
    size_t counter = FirstCounter + level;
    std::string name = "i" + std::to_string(level);
    readable.push_back(cell(name, counter, 0, isOverArray ? elements[0].hi : count - 1));
    budget -= 1;
    Code body = block(2, oneIn(15));
    readable.pop_back();
    --loops;
    return {"'l" + std::to_string(level) + ": for " + name + " in " +
                (isOverArray ? "xs " : "0.." + std::to_string(count) + " ") + body.text,
            [=](Machine &machine) {
              for (long i = 0; i < count; ++i) {
                machine.cells[counter] = isOverArray ? machine.cells[FirstElement + i] : i;
                Jump jump = body.run(machine);
                if (jump.kind == Jump::Kind::Return ||
                    (jump.kind != Jump::Kind::None && jump.loop < level))
                  return jump;
                if (jump.kind == Jump::Kind::Break)
                  break;
              }
              return Jump();
            }};
  }

  Code call() {
    budget -= 3;
    return {"r = r.step(b, a, xs);", [body = *method](Machine &machine) {
              Machine inner = machine;
              std::swap(inner.cells[A], inner.cells[B]);
              body.run(inner);
              std::copy_n(inner.cells.begin(), A, machine.cells.begin());
              return Jump();
            }};
  }

  Code simpleStatement() {
    switch (between(0, 5)) {
    case 0:
    case 1:
      return assignment("sum += ", Sum, oneIn(3) ? constant(between(1, 3)) : term(1), 1);
    case 2: {
      Term value = shown(oneIn(6) ? sum : mixture());
      return {value.text + ";", [value](Machine &machine) {
                value.run(machine);
                return Jump();
              }};
    }
    case 3:
      if (oneIn(3)) {
        int variant = between(0, 2);
        Term value = constant(variant);
        value.text = variants[variant];
        return assignment(kind.text + " = ", Kind, value);
      }
      [[fallthrough]];
    default:
      Place target = choose(places);
      return assignment(target.term.text + " = ", target.cell, fitted(term(), target));
    }
  }

  Code statement() {
    if (--budget < 0)
      return simpleStatement();
    int choice = between(0, 11);
    if (choice < (loops == 1 ? 4 : 3) && loops < deepestLoop && (loops < 2 || oneIn(3)))
      return loop();
    if (choice < 7)
      return conditional();
    if (choice == 7)
      return withdrawal();
    if (choice == 8)
      return selection();
    return method && loops < 2 && oneIn(2) ? call() : simpleStatement();
  }

  Type amountType, countType, totalType = Type::sized(true, 8);
  std::optional<Code> method;
  std::string record, indent;
  Term sum;
  int loops = 0, budget = 0;
};

} // namespace

RandomProgram generateFlowProgram(uint64_t seed, int length) {
  return FlowWriter(seed).write(length);
}

} // namespace lutc
