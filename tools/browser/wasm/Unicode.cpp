// Boost.Locale's conversions need no library, unlike ICU's.
#include "runtime/io/data/Unicode.h"

#include <boost/locale/utf.hpp>

namespace lutc {
namespace {

namespace utf = boost::locale::utf;

/// Appends to `out`, and returns how many units it took: all but those of a cut character.
template <class To, class From>
size_t convert(std::basic_string<To> &out, std::basic_string_view<From> units, bool isLast) {
  for (auto next = units.begin(); next != units.end();) {
    auto start = next;
    utf::code_point point = utf::utf_traits<From>::decode(next, units.end());
    if (point == utf::incomplete && !isLast)
      return start - units.begin();
    // The unit that showed the fault may start another character.
    if (point == utf::illegal)
      next = start + 1;
    utf::utf_traits<To>::encode(utf::is_valid_codepoint(point) ? point : 0xFFFD,
                                std::back_inserter(out));
  }
  return units.size();
}

template <class Unit>
Decoder decoderOf(bool isBigEndian) {
  return [=, held = std::string()](std::string_view bytes, bool isLast) mutable {
    held += bytes;
    std::basic_string<Unit> units(held.size() / sizeof(Unit), 0);
    for (size_t i = 0; i < units.size() * sizeof(Unit); ++i)
      units[i / sizeof(Unit)] |= uint8_t(held[i]) << 8 * ((isBigEndian ? ~i : i) % sizeof(Unit));
    std::u16string text;
    held.erase(0, sizeof(Unit) * convert<char16_t, Unit>(text, units, isLast));
    return isLast && !held.empty() ? text + u'\uFFFD' : text;
  };
}

} // namespace

Decoder decoderFor(std::string_view start) {
  using namespace std::string_view_literals;
  if (start.starts_with("\xFF\xFE\0\0"sv) || start.starts_with("\0\0\xFE\xFF"sv))
    return decoderOf<char32_t>(/*isBigEndian=*/start[0] == 0);
  if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF"))
    return decoderOf<char16_t>(/*isBigEndian=*/start[0] == '\xFE');
  return decoderOf<char>(/*isBigEndian=*/false);
}

std::string toUtf8(std::u16string_view units) {
  std::string text;
  convert(text, units, /*isLast=*/true);
  return text;
}

std::string mendUtf8(std::string_view bytes) {
  std::string text;
  convert(text, bytes, /*isLast=*/true);
  return text;
}

} // namespace lutc
