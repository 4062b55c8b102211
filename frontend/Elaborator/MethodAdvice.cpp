#include "frontend/Elaborator/MethodAdvice.h"

namespace lutc::frontend {

std::string_view adviceForMethod(std::string_view name) {
  // Each is for the names that start so.
  constexpr std::pair<std::string_view, std::string_view> advice[] = {
      {"saturating_", "arithmetic is exact, so name the type: 'saturate<u8>(a - b)'"},
      {"wrapping_", "arithmetic is exact, so name the type: '(a + b) as u8'"},
      {"checked_", "arithmetic is exact, so compare its result: 'a + b <= u8::MAX'"},
      {"count_ones", "write 'popcount(x)'"},
      {"rotate_", "write 'rotl<u32>(x, k)' or 'rotr<u32>(x, k)'"},
      {"signum", "write 'sign(x)'"},
      {"unwrap", "leave it out: no array is empty, so nothing gives an 'Option'"},
      {"into", "leave it out: a number fits any type that holds its range"},
      {"swap", "write '(a[i], a[j]) = (a[j], a[i]);'"},
      {"reverse", "write 'a = a.rev();'"},
      {"sort_", "write 'a.sort();'"},
      {"iter_mut", "write 'for i in 0..a.len()', and assign to 'a[i]'"},
      {"step_by", "write 'for i in (0..a.len()).step_by(2)', and read 'a[i]'"},
      {"skip", "write a slice, like 'a[1..]'"},
      {"take", "write a slice, like 'a[..3]'"},
      {"map", "write '[for x in a { ... }]'"}};
  for (auto [start, text] : advice)
    if (name.starts_with(start))
      return text;
  return {};
}

} // namespace lutc::frontend
