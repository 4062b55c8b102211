// The techniques that `--use`, `--avoid` and reports name.
#pragma once

#include "compiler/Circuit/Zone.h"
#include "runtime/model/Interface.h"

#include <array>
#include <optional>
#include <span>
#include <string_view>

namespace lutc {

enum class Technique : char {
  Direct,
  ManyLut,
  MultiValue,
  MultiValueExtract,
  MultiValueUnfolded,
  MultiValueGgsw,
  Tree,
  Chain,
  EvalFunc,
  FullDomainChain,
  FullDomainPubMux,
  FullDomainProduct,
  TensorProduct,
  Slice,
  HomFloor,
  HomFloorAlt,
  HomSign,
  DigitDecomp,
  CircuitTrace,
  CircuitKeySwitch,
  VerticalPacking,
  CmuxDiagram,
  InputGlwePacked,
  InputGgsw,
  InputGgswPacked,
  InputGgswLevels,
  PackBaseAware,
  PackTrace,
  KeySwitchLookup,
  KeySwitchRing,
  SeededKeySwitch,
  Ginx,
  GinxTernary,
  Unfolded,
  Automorphism,
  AutomorphismSparse,
  Fft,
  Fftw,
  SplitFft,
  Ntt16,
};
inline constexpr size_t techniqueCount = size_t(Technique::Ntt16) + 1;

struct TechniqueInfo {
  Technique technique;
  std::string_view name;
  /// A lowering, an input encoding, a rotation, a key switch or a ring back end.
  std::string_view kind;
  std::string_view summary;
  /// Where it is published.
  std::string_view source;
  /// A program that it applies to, from the project's root.
  std::string_view example;
};

/// In the order of the enumeration.
std::span<const TechniqueInfo> allTechniques();
std::string_view nameOf(Technique technique);
std::optional<Technique> techniqueNamed(std::string_view name);

Technique techniqueOf(PackingKind kind);
Technique techniqueOf(RotationKind kind);
Technique techniqueOf(RingBackend backend, Limbs limbs = {});
/// Not for `Product`.
Technique techniqueOf(KeySwitchKind kind);
/// Not for `Never`.
Technique techniqueOf(FullDomain method);
/// Not for `None`.
Technique techniqueOf(SharedPicks method);
/// Not for `Given`.
Technique techniqueOf(GgswKind kind);
/// Not for `Lwe`.
Technique techniqueOf(Form form);

class TechniqueSet {
public:
  constexpr TechniqueSet(std::initializer_list<Technique> members = {}) {
    for (Technique each : members)
      insert(each);
  }

  constexpr void insert(Technique technique) { bits |= uint64_t(1) << int(technique); }
  bool contains(Technique technique) const { return bits >> int(technique) & 1; }
  bool meets(TechniqueSet other) const { return bits & other.bits; }
  constexpr TechniqueSet operator|(TechniqueSet other) const {
    other.bits |= bits;
    return other;
  }
  bool empty() const { return bits == 0; }

private:
  static_assert(techniqueCount <= 64);
  uint64_t bits = 0;
};

/// How often a circuit uses each technique.
struct TechniqueCounts {
  std::array<size_t, techniqueCount> counts{};

  size_t &operator[](Technique technique) { return counts[size_t(technique)]; }
  size_t operator[](Technique technique) const { return counts[size_t(technique)]; }
};

} // namespace lutc
