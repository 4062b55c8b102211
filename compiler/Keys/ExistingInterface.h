// What a program must keep of an interface whose keys and ciphertexts exist already.
#pragma once

#include "compiler/Circuit/Zone.h"
#include "compiler/Keys/Options.h"

namespace lutc {

/// Makes the options plan for this interface. Throws an `Error` if they ask for something that it
/// cannot give.
void adoptInterface(PlanOptions &options, Interface interface);

/// Makes the options do with the interface's keys, and forbids what it has none for. Throws as
/// above.
void keepToKeys(PlanOptions &options);

/// Throws an `Error` unless the entry takes all that was encrypted for the one of its name.
void requireSameParameters(const Interface &existing, const Signature &signature);

/// How a parameter has been encrypted; nothing if it is new or public.
std::optional<Encoding> existingEncoding(const Interface &existing, const Signature &signature,
                                         size_t parameter);

/// How clients expect a result, or a member of a tuple result; null if its entry or type is new, or
/// if it is handed over, which any digits can be.
const Encoding *formerResult(const Interface &existing, const Signature &signature, size_t member);

/// How an interface encrypts lasting values of a type; nothing if it has none at all. A bool or a
/// number that it lacks has the encoding of the first. A type whose leaves differ lies under the
/// first secret that has any, which all others can cross to.
std::optional<Encoding> lastingEncoding(const Interface &existing, const Shape &shape);

/// That of the lasting values under a ring secret, if the options have an interface with any.
std::optional<Encoding> lastingUnder(const PlanOptions &options, int secret);

/// The same, or else that of a final result there, if results must keep their digits.
std::optional<Encoding> resultUnder(const PlanOptions &options, int secret);

/// The generations that have keys under a ring secret, the latest first; or else just the first.
std::vector<int> generationsUnder(const KeyParameters &keys, int secret);

/// The width of results' digits in a zone. An existing interface fixes it, since its clients expect
/// that width even where the zone computes in another.
int resultDigitBits(const PlanOptions &options, const Zone &zone, bool isHandedOver);

/// For messages.
std::string describe(const Encoding &encoding);

} // namespace lutc
