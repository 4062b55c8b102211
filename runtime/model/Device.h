#pragma once

#include <array>
#include <string_view>

namespace lutc {

/// What evaluates a program: the processor, or an NVIDIA GPU.
enum class Device { Cpu, Cuda };

inline constexpr std::array<std::string_view, 2> deviceNames{"cpu", "cuda"};

inline std::string_view nameOf(Device device) { return deviceNames[size_t(device)]; }

/// Throws a `UsageError` that lists the names.
Device deviceNamed(std::string_view name);

} // namespace lutc
