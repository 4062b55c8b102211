// What a program must keep of an interface whose keys and ciphertexts exist already.
#pragma once

#include "compiler/Planner/Options.h"

namespace lutc {

/// Makes the options plan for this interface, and forbids what it has no keys for. Throws an
/// `Error` if they ask for something that it cannot give.
void adoptInterface(PlanOptions &options, Interface interface);

/// Throws an `Error` unless the entry takes all that was encrypted for the one of its name.
void requireSameParameters(const Interface &existing, const Signature &signature);

/// How a parameter has been encrypted; null if it is new or public.
const Encoding *existingEncoding(const Interface &existing, const Signature &signature,
                                 size_t parameter);

/// Why those ciphertexts cannot be read as `wanted`; empty if they can. They may have finer phases.
std::string encodingMismatch(const Interface &existing, const Signature &signature,
                             size_t parameter, const Encoding &wanted);

/// Gives a planned interface the encodings that exist.
void keepEncodings(Interface &planned, const Interface &existing);

} // namespace lutc
