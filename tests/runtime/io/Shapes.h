// Short ways to write types in tests.
#pragma once

#include "runtime/model/Signature.h"

namespace lutc::shapes {

inline Shape boolean() { return {Shape::Kind::Bool, {0, 1}}; }

inline Shape integer(const BigInt &lo, const BigInt &hi) { return {Shape::Kind::Number, {lo, hi}}; }

inline Shape unsignedBits(unsigned bits) { return integer(0, powerOfTwo(bits) - 1); }

inline Shape fix(unsigned integerBits, unsigned fractionBits) {
  BigInt half = powerOfTwo(integerBits + fractionBits - 1);
  return {Shape::Kind::Number, {-half, half - 1}, fractionBits};
}

inline Shape signedBits(unsigned bits) { return fix(bits, 0); }

inline Shape array(const Shape &element, size_t length) {
  return {.kind = Shape::Kind::Array, .length = length, .members = {element}};
}

inline Shape tuple(std::vector<Shape> members) {
  return {.kind = Shape::Kind::Tuple, .members = std::move(members)};
}

inline Shape enumeration(std::string name, std::vector<std::string> variants) {
  return {
      .range = {0, variants.size() - 1}, .name = std::move(name), .labels = std::move(variants)};
}

inline Shape structure(std::string name, std::vector<std::string> fields,
                       std::vector<Shape> types) {
  return {.kind = Shape::Kind::Tuple,
          .members = std::move(types),
          .name = std::move(name),
          .labels = std::move(fields)};
}

} // namespace lutc::shapes
