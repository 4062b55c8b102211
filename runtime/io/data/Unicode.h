// Converting between Unicode's encodings. What cannot be decoded becomes U+FFFD.
#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace lutc {

/// Takes the bytes of a text piece by piece, and holds back a character that a piece cuts in two.
using Decoder = std::function<std::u16string(std::string_view bytes, bool isLast)>;

/// For the encoding whose byte-order mark the text starts with, or else for UTF-8.
Decoder decoderFor(std::string_view start);

std::string toUtf8(std::u16string_view units);

/// Valid UTF-8, from bytes that may not be.
std::string mendUtf8(std::string_view bytes);

} // namespace lutc
