// Values and types as text.
#pragma once

#include "runtime/model/Signature.h"

namespace lutc {

struct Interface;

/// The exact decimal form of `units` / 2^fractionBits.
std::string formatNumber(const BigInt &units, unsigned fractionBits);

/// One line of JSON, without its line break. Numbers are printed exactly.
std::string formatValue(const Shape &shape, const Leaves &leaves);

/// The type as a program would write it, like `[u8; 4]`.
std::string formatShape(const Shape &shape);

/// For a struct or an enum, like `enum Work { Office, Shift }`.
std::string formatDefinition(const Shape &shape);

/// Each struct and enum that the entry points take or give, after those that it uses.
std::vector<Shape> namedShapesOf(const Interface &interface);

/// A note to end a message with, if two types hold different structs or enums of one name.
std::string describeNamesakes(const Shape &found, const Shape &wanted);

/// Like `main(a: u8, b: public bool) -> u8`.
std::string formatSignature(const Signature &signature);

} // namespace lutc
