#include "tools/random-programs/Writer.h"

#include <algorithm>

namespace lutc::generator {

Expression Writer::let(const Expression &value, const char *keyword) {
  std::string name = freshName("v");
  line(keyword + name + " = " + value.text + ";");
  return value.written(name);
}

void Writer::keep(const Expression &value) {
  Expression bounded = tamed(value);
  bool isName = std::ranges::all_of(bounded.text, [](char c) { return std::isalnum(c); });
  numbers.push_back(isName ? bounded : let(bounded));
}

Expression Writer::input(const std::string &text, const Type &type) {
  Expression leaf{text, type.domain, {type.domain.lo, type.domain.hi}};
  while (leaf.values.size() < 6)
    leaf.values.push_back(oneIn(2) ? type.domain.lo : type.domain.hi);
  while (leaf.values.size() < rowCount)
    leaf.values.push_back(valueIn(type.domain));
  return leaf;
}

} // namespace lutc::generator
