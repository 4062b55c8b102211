// JSON text for signatures and interfaces, as the IR, built programs and files hold them.
#pragma once

#include "runtime/model/Interface.h"

#include <string_view>

namespace lutc {

std::string toJson(const Signature &signature);
std::string toJson(const Interface &interface);
std::string toJson(const KeyParameters &keys);
std::string toJson(const CiphertextLayout &layout);
std::string toJson(const CkksDescription &ckks);

/// These throw `Error` unless the text is well formed and every size and index is within bounds.
Signature signatureFromJson(std::string_view text);
Interface interfaceFromJson(std::string_view text);
KeyParameters keyParametersFromJson(std::string_view text);
CiphertextLayout ciphertextLayoutFromJson(std::string_view text);
CkksDescription ckksDescriptionFromJson(std::string_view text);

} // namespace lutc
