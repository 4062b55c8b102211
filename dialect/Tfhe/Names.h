// How the dialect spells the model's enumerations.
#pragma once

#include "runtime/model/Parameters.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <optional>

namespace lutc::tfhe {

/// Each list is in the order of the enumerators.
template <class Enum>
inline constexpr std::nullptr_t spellings = nullptr;
template <>
inline constexpr llvm::StringLiteral spellings<Distribution>[] = {"binary"};
template <>
inline constexpr llvm::StringLiteral spellings<RotationKind>[] = {"ginx"};
template <>
inline constexpr llvm::StringLiteral spellings<RingBackend>[] = {"fft", "fftw"};

template <class Enum>
llvm::StringRef spell(Enum value) {
  return llvm::ArrayRef(spellings<Enum>)[static_cast<size_t>(value)];
}

template <class Enum>
std::optional<Enum> spelled(llvm::StringRef name) {
  const auto *found = std::ranges::find(spellings<Enum>, name);
  if (found == std::end(spellings<Enum>))
    return std::nullopt;
  return static_cast<Enum>(found - spellings<Enum>);
}

} // namespace lutc::tfhe
