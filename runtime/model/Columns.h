// An entry point's parameters and result, as values that each have one encoding.
#pragma once

#include "runtime/model/Interface.h"

#include <span>

namespace lutc {

/// One for each parameter that is not public.
std::vector<Column> parameterColumns(const EntryInterface &entry);
/// One for each of the result's encodings. Their digits follow one another.
std::vector<Column> resultColumns(const EntryInterface &entry);
/// The results' of all entry points, and then their parameters'.
std::vector<Column> allColumns(const Interface &interface);

/// The type of the result that has these columns.
Shape resultShape(std::span<const Column> columns);

/// Whether a result of this type can have so many encodings.
bool suitsResult(const Shape &result, size_t encodings);
bool isAnyShrunk(std::span<const Column> columns);

/// Each type of bool or number in it, once.
std::vector<Shape> leafTypes(const Shape &shape);
/// Any two lasting columns that do have one encoding.
bool shareLeafType(const Shape &a, const Shape &b);

} // namespace lutc
