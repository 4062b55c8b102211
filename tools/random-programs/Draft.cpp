#include "tools/random-programs/Draft.h"

namespace lutc::generator {

static Leaves leavesAt(const Expressions &expressions, size_t row) {
  Leaves leaves;
  for (const Expression &expression : expressions)
    leaves.push_back(expression.domain.inSteps(expression.at(row)));
  return leaves;
}

void Draft::addParameter(const std::string &declaration, const Expressions &leaves) {
  parameters.push_back(declaration);
  for (size_t row = 0; row < rows.size(); ++row)
    rows[row].push_back(leavesAt(leaves, row));
}

RandomProgram Draft::finish(const Expressions &results) const {
  std::vector<std::string> types;
  for (const Expression &result : results)
    types.push_back(Type::around(result.domain).text);
  auto tuple = [&](const std::string &list) {
    return results.size() > 1 ? "(" + list + ")" : list;
  };

  RandomProgram program{.rows = rows};
  program.source = items + "fn main(" + join(parameters) + ") -> " + tuple(join(types)) + " {\n" +
                   body + "    " + tuple(listOf(results)) + "\n}\n";
  for (size_t row = 0; row < rows.size(); ++row)
    program.expected.push_back(leavesAt(results, row));
  return program;
}

} // namespace lutc::generator
