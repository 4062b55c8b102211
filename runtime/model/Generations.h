// An interface's first keys are generation 0, and each extension appends another. The secrets that
// an extension adds are temporary: no file holds them, and no parameter or result is under them.
// They are drawn afresh for each evaluation key, so a secret key never has to change.
#pragma once

#include "runtime/model/Parameters.h"

namespace lutc {

KeyCounts countsOf(const KeyParameters &keys);

inline int generationCount(const KeyParameters &keys) { return int(keys.extensions.size()) + 1; }

/// What lies before a generation, which may be the one after the last.
KeyCounts countsBefore(const KeyParameters &keys, int generation);

/// The secrets that a secret key holds, which come first.
std::vector<SecretParameters> heldSecrets(const KeyParameters &keys);

/// The keys as they were when they had only so many generations.
KeyParameters firstGenerations(KeyParameters keys, int count);

/// Whether `later` is `earlier`, or came from it by extensions.
bool includesKeys(const KeyParameters &later, const KeyParameters &earlier);

} // namespace lutc
