// Reads the names that the dialect's attributes give to the model's enumerations.
#pragma once

#include "runtime/model/Names.h"

#include <algorithm>
#include <optional>
#include <span>

namespace lutc::tfhe {

inline std::span<const std::string_view> allNames(Distribution) { return distributionNames; }
inline std::span<const std::string_view> allNames(RotationKind) { return rotationKindNames; }
inline std::span<const std::string_view> allNames(KeySwitchKind) { return keySwitchKindNames; }
inline std::span<const std::string_view> allNames(PackingKind) { return packingKindNames; }
inline std::span<const std::string_view> allNames(GgswKind) { return ggswKindNames; }
inline std::span<const std::string_view> allNames(Form) { return formNames; }
inline std::span<const std::string_view> allNames(RingBackend) { return ringBackendNames; }

template <class Enum>
std::optional<Enum> spelled(std::string_view name) {
  std::span<const std::string_view> names = allNames(Enum{});
  auto found = std::ranges::find(names, name);
  if (found == names.end())
    return std::nullopt;
  return static_cast<Enum>(found - names.begin());
}

} // namespace lutc::tfhe
