// What reports and files call each choice. Files hold these names, so they never change.
#pragma once

#include "runtime/model/Interface.h"

#include <array>
#include <string_view>

namespace lutc {

/// Each list is in the order of its enumeration.
inline constexpr auto distributionNames =
    std::to_array<std::string_view>({"binary", "ternary", "uniform5", "gaussian3.19"});
inline constexpr auto rotationKindNames =
    std::to_array<std::string_view>({"ginx", "ginx-ternary", "unfolded", "automorphism",
                                     "automorphism-sparse", "unfolded-spectra"});
inline constexpr auto keySwitchKindNames =
    std::to_array<std::string_view>({"product", "lookup", "seeded"});
inline constexpr auto packingKindNames = std::to_array<std::string_view>({"trace", "base-aware"});
inline constexpr auto ggswKindNames =
    std::to_array<std::string_view>({"trace", "keyswitch", "given", "product"});
inline constexpr auto formNames =
    std::to_array<std::string_view>({"lwe", "glwe-packed", "ggsw", "ggsw-packed", "ggsw-levels"});
inline constexpr auto ringBackendNames = std::to_array<std::string_view>({"fft", "fftw", "ntt16"});

inline std::string_view nameOf(Distribution value) { return distributionNames.at(size_t(value)); }
inline std::string_view nameOf(RotationKind value) { return rotationKindNames.at(size_t(value)); }
inline std::string_view nameOf(KeySwitchKind value) { return keySwitchKindNames.at(size_t(value)); }
inline std::string_view nameOf(PackingKind value) { return packingKindNames.at(size_t(value)); }
inline std::string_view nameOf(GgswKind value) { return ggswKindNames.at(size_t(value)); }
inline std::string_view nameOf(Form value) { return formNames.at(size_t(value)); }
inline std::string_view nameOf(RingBackend value) { return ringBackendNames.at(size_t(value)); }
inline std::string_view nameOf(RingBackend value, Limbs limbs) {
  return limbs.isSplit() ? "split-fft" : nameOf(value);
}

} // namespace lutc
