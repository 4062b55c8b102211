#include "compiler/Keys/ExistingInterface.h"

#include "compiler/Keys/Quantities.h"
#include "runtime/base/Error.h"
#include "runtime/io/data/Format.h"
#include "runtime/model/Ckks.h"
#include "runtime/model/Columns.h"
#include "runtime/model/FileSize.h"
#include "runtime/model/Generations.h"
#include "runtime/model/KeySize.h"
#include "runtime/model/Names.h"
#include "runtime/model/Sharing.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace lutc {
namespace {

using enum Technique;

/// The results come first.
std::vector<Column> lastingColumns(const Interface &interface) {
  std::vector<Column> columns = allColumns(interface);
  std::erase_if(columns, [&](const Column &column) { return !interface.lasts(column.encoding); });
  for (Column &column : columns)
    column.encoding = column.encoding.unshrunk();
  return columns;
}

/// The lasting columns, and then all results that stay in their zones.
std::vector<Column> resultLikes(const Interface &interface) {
  std::vector<Column> columns = lastingColumns(interface);
  for (const EntryInterface &entry : interface.entries)
    llvm::append_range(columns, resultColumns(entry));
  std::erase_if(columns, [&](const Column &each) {
    return each.encoding.secret == interface.keys.handoverSecret();
  });
  return columns;
}

std::optional<Encoding> firstUnder(llvm::ArrayRef<Column> columns, int secret) {
  for (const Column &column : columns)
    if (column.encoding.secret == secret)
      return column.encoding;
  return std::nullopt;
}

bool hasPlannersShape(const Interface &interface) {
  const KeyParameters &keys = interface.keys;
  auto isRing = [&](int secret) { return isRingSecret(keys.secrets[secret]); };
  bool holds = isRing(0);
  for (const KeySwitchParameters &key : keys.keySwitches)
    holds &= isRing(key.from) && !isRing(key.to);
  std::map<int, Encoding> firsts;
  for (const auto &[name, shape, result] : resultLikes(interface)) {
    const Encoding &first = firsts.try_emplace(result.secret, result).first->second;
    holds &= isRing(result.secret) && result.digitBits < result.phaseBits &&
             result.phaseBits <= maxSelectorBits + 1 &&
             (interface.lasts(result) ? result.unshrunk() == first : result.hasDigitsOf(first));
  }
  for (const EntryInterface &entry : interface.entries)
    for (const Encoding &parameter : entry.parameters)
      holds &= isRing(parameter.secret);
  return holds;
}

/// The techniques that the keys of lookups and circuit bootstraps cannot do without.
TechniqueSet builtIn(const KeyParameters &keys) {
  TechniqueSet set;
  for (const RotationParameters &key : keys.rotations)
    if (key.sumsSpectra())
      set.insert(Unfolded);
  for (const KeySwitchParameters &keySwitch : keys.keySwitches) {
    auto rotation = std::ranges::find(keys.rotations, keySwitch.to, &RotationParameters::from);
    if (rotation == keys.rotations.end())
      continue;
    set.insert(techniqueOf(rotation->kind));
    set.insert(techniqueOf(rotation->backend, rotation->limbs));
    if (keySwitch.kind != KeySwitchKind::Product)
      set.insert(techniqueOf(keySwitch.kind));
    if (keys.secrets[keySwitch.to].degree > 1)
      set.insert(KeySwitchRing);
  }
  return set;
}

/// Those that a circuit may use or not, and that have their keys.
TechniqueSet onOffer(const KeyParameters &keys) {
  TechniqueSet set;
  for (int secret : llvm::seq(int(keys.secrets.size())))
    for (int generation : generationsUnder(keys, secret))
      if (int packing = rolesOf(keys, secret, 2, generation).packing;
          packing != noKey && keys.secrets[secret].distribution == Distribution::Binary)
        set.insert(techniqueOf(keys.packings[packing].kind));
  for (const GgswParameters &key : keys.ggsws) {
    if (key.kind != GgswKind::Product)
      set = set | TechniqueSet{VerticalPacking, CmuxDiagram};
    if (key.kind != GgswKind::Given)
      set.insert(techniqueOf(key.kind));
  }
  for (const RotationParameters &key : keys.rotations)
    if (key.kind == RotationKind::Unfolded || key.monomial.levels > 0)
      set.insert(key.monomial.levels > 0 ? MultiValueGgsw : MultiValueUnfolded);
  return set;
}

const EntryInterface *entryLike(const Interface &existing, const Signature &signature) {
  auto found = llvm::find_if(existing.entries, [&](const EntryInterface &entry) {
    return entry.signature.name == signature.name;
  });
  return found == existing.entries.end() ? nullptr : &*found;
}

bool isSameValue(const Parameter &a, const Parameter &b) {
  return a.name == b.name && a.shape == b.shape && a.isPublic == b.isPublic;
}

} // namespace

void keepToKeys(PlanOptions &options) {
  const KeyParameters &keys = options.interface.value().keys; // NOLINT(*-optional-access)
  options.extends = false;
  auto require = [&](Technique technique, bool hasKey) {
    if (options.use.contains(technique) && !hasKey)
      throw Error("the interface has no key for '" + std::string(nameOf(technique)) +
                  "'\nnote: --extend adds keys");
  };
  TechniqueSet fixed = builtIn(keys), offered = onOffer(keys);
  for (Technique each : {KeySwitchLookup, KeySwitchRing, SeededKeySwitch, Ginx, GinxTernary,
                         Unfolded, Automorphism, AutomorphismSparse, Fft, Fftw, SplitFft, Ntt16}) {
    require(each, fixed.contains(each));
    if (options.avoid.contains(each) && fixed.contains(each))
      throw Error("the interface's keys are made for '" + std::string(nameOf(each)) +
                  "', so it cannot be avoided");
  }
  for (Technique each : {PackTrace, PackBaseAware, TensorProduct, VerticalPacking, CmuxDiagram,
                         CircuitTrace, CircuitKeySwitch, MultiValueUnfolded, MultiValueGgsw}) {
    require(each, offered.contains(each));
    if (!offered.contains(each))
      options.avoid.insert(each);
  }
}

std::string describe(const Encoding &encoding) {
  return llvm::formatv("{0}-bit digits in {1}-bit phases ({2})", encoding.digitBits,
                       encoding.phaseBits, nameOf(encoding.form));
}

void adoptInterface(PlanOptions &options, Interface interface) {
  if (!hasPlannersShape(interface))
    throw Error("the interface's keys and encodings are not those of any plan of lutc's");
  const KeyParameters &keys = interface.keys;
  auto require = [](bool holds, const std::string &option, const std::string &reason) {
    if (!holds)
      throw Error(option + " cannot go with this interface, " + reason);
  };
  int digitBits = interface.entries.front().results.front().digitBits;
  uint64_t keyBytes = evalKeyFileBytes(keys);
  require(interface.composable || !options.composable, "--composable", "which is not composable");
  require(keys.hasPublicKey || !options.publicKey, "--public-key", "which has no public key");
  require(keys.sharedSecret || !options.sharedKey, "--shared-key", "whose key is not shared");
  require(!options.ckks || options.ckks == interface.ckks, "--ckks",
          interface.ckks ? "which describes other CKKS ciphertexts" : "which takes none from CKKS");
  require(!keys.sharedSecret || !options.extends, "--extend",
          "since no one holds the secrets that more keys would be made from");
  require(!options.deterministic || (!keys.uses(RingBackend::Fft) && !keys.uses(RingBackend::Fftw)),
          "--deterministic", "whose keys are made for floating-point products");
  require(options.digitBits.value_or(digitBits) == digitBits, "--digit-bits",
          llvm::formatv("which has {0}-bit digits", digitBits));
  if (keyBytes > options.maxKeyBytes)
    throw Error(llvm::formatv("the interface's evaluation key takes {0}, but the limit is {1}\n"
                              "note: pass --max-key-size {2}",
                              formatBytes(keyBytes), formatBytes(options.maxKeyBytes),
                              formatSizeOption(keyBytes)));
  for (const EntryInterface &entry : interface.entries)
    options.compactState |= llvm::any_of(entry.results, [&](const Encoding &result) {
      return interface.lasts(result) && result.isShrunk();
    });
  options.digitBits.reset();
  options.composable = interface.composable;
  options.publicKey = keys.hasPublicKey;
  options.sharedKey = keys.sharedSecret.has_value();
  options.ckks = interface.ckks;
  options.interface = std::move(interface);
  if (!options.extends)
    keepToKeys(options);
}

void requireSameParameters(const Interface &existing, const Signature &signature) {
  const EntryInterface *entry = entryLike(existing, signature);
  if (!entry)
    return;
  for (auto [old, encoding] : llvm::zip(entry->signature.parameters, entry->parameters)) {
    if (old.isPublic)
      continue;
    auto now = std::ranges::find(signature.parameters, old.name, &Parameter::name);
    if (now != signature.parameters.end() && isSameValue(*now, old) &&
        (!now->isLasting || existing.lasts(encoding)))
      continue;
    std::string found = now == signature.parameters.end() ? "has no parameter of that name"
                        : now->isPublic                   ? "makes it public"
                        : now->shape == old.shape         ? "makes it lasting"
                                                          : "takes " + formatShape(now->shape);
    throw Error(llvm::formatv(
        "the interface encrypts '{0}' of '{1}' as {2}, but the program {3}\n"
        "note: keep the parameter, or give the entry point a new name{4}",
        old.name, signature.name, formatShape(old.shape), found,
        now == signature.parameters.end() ? "" : describeNamesakes(old.shape, now->shape)));
  }
}

std::optional<Encoding> existingEncoding(const Interface &existing, const Signature &signature,
                                         size_t parameter) {
  const Parameter &wanted = signature.parameters[parameter];
  if (wanted.isPublic)
    return std::nullopt;
  if (const EntryInterface *entry = entryLike(existing, signature))
    for (auto [old, encoding] : llvm::zip(entry->signature.parameters, entry->parameters))
      if (isSameValue(old, wanted))
        return encoding;
  return existing.composable || wanted.isLasting ? lastingEncoding(existing, wanted.shape)
                                                 : std::nullopt;
}

const Encoding *formerResult(const Interface &existing, const Signature &signature, size_t member) {
  const EntryInterface *entry = entryLike(existing, signature);
  if (!entry || entry->signature.result != signature.result || existing.keys.sharedSecret ||
      ckksResult(existing.ckks, signature))
    return nullptr;
  return &entry->results[entry->results.size() == 1 ? 0 : member];
}

std::optional<Encoding> lastingEncoding(const Interface &existing, const Shape &shape) {
  std::vector<Column> known = lastingColumns(existing);
  if (known.empty())
    return std::nullopt;
  if (auto same = std::ranges::find(known, shape, &Column::shape); same != known.end())
    return same->encoding;
  const Encoding &first = known.front().encoding;
  const Encoding &hub = llvm::min_element(known, [](const Column &a, const Column &b) {
                          return a.encoding.secret < b.encoding.secret;
                        })->encoding;
  // What lies under the first secret may only have been mixed there.
  auto encodingOf = [&](const Shape &type) -> const Encoding & {
    const Encoding *found = nullptr;
    for (const Column &each : known)
      if (shareLeafType(each.shape, type) && (!found || *found == hub))
        found = &each.encoding;
    return found ? *found : first;
  };
  std::vector<Shape> types = leafTypes(shape);
  if (types.empty())
    return first;
  const Encoding &own = encodingOf(types.front());
  return llvm::all_of(types, [&](const Shape &type) { return encodingOf(type) == own; }) ? own
                                                                                         : hub;
}

std::optional<Encoding> lastingUnder(const PlanOptions &options, int secret) {
  return options.interface ? firstUnder(lastingColumns(*options.interface), secret) : std::nullopt;
}

std::optional<Encoding> resultUnder(const PlanOptions &options, int secret) {
  return options.interface && options.keepsResults
             ? firstUnder(resultLikes(*options.interface), secret)
             : lastingUnder(options, secret);
}

std::vector<int> generationsUnder(const KeyParameters &keys, int secret) {
  std::vector<int> found;
  for (int generation = generationCount(keys); generation-- > 0;)
    if (ZoneKeys roles = rolesOf(keys, secret, 2, generation);
        roles.sets[Lookups].exists() || roles.bits != noKey || roles.products != noKey ||
        (generation == 0 && found.empty()))
      found.push_back(generation);
  return found;
}

int resultDigitBits(const PlanOptions &options, const Zone &zone, bool isHandedOver) {
  if (isHandedOver)
    return std::min(zone.digitBits, maxSharedDigitBits);
  std::optional<Encoding> old = resultUnder(options, zone.secret);
  return old ? old->digitBits : zone.digitBits;
}

} // namespace lutc
