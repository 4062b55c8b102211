#include "runtime/io/data/Unicode.h"

#include "runtime/base/Error.h"

#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include <memory>

namespace lutc {

Decoder decoderFor(std::string_view start) {
  UErrorCode status = U_ZERO_ERROR;
  // With no byte-order mark ICU finds no name, and opens its default, which is UTF-8.
  const char *name = ucnv_detectUnicodeSignature(start.data(), int(start.size()), nullptr, &status);
  std::shared_ptr<UConverter> converter(ucnv_open(name, &status), ucnv_close);
  return [converter](std::string_view bytes, bool isLast) {
    // There is room for what the converter held back from the piece before.
    std::u16string units(2 * bytes.size() + 8, 0);
    const char *in = bytes.data();
    char16_t *out = units.data();
    UErrorCode status = U_ZERO_ERROR;
    ucnv_toUnicode(converter.get(), &out, out + units.size(), &in, in + bytes.size(), nullptr,
                   isLast, &status);
    if (U_FAILURE(status))
      throw Error("this text is in an encoding that cannot be read; save it as UTF-8");
    return units.erase(out - units.data());
  };
}

std::string toUtf8(std::u16string_view units) {
  std::string text;
  return icu::UnicodeString(units.data(), int(units.size())).toUTF8String(text);
}

std::string mendUtf8(std::string_view bytes) {
  std::string text;
  return icu::UnicodeString::fromUTF8(bytes).toUTF8String(text);
}

} // namespace lutc
