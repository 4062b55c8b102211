#include "compiler/Planner/Candidates.h"

#include "compiler/Lowering/Wide.h"
#include "dialect/Lut/Lut.h"
#include "runtime/base/Error.h"
#include "runtime/model/Names.h"

namespace lutc {

using Choice = Configuration::Choice;
using FullDomain = Configuration::FullDomain;
using Clearing = Configuration::Clearing;
using WideInputs = Configuration::WideInputs;
using enum Technique;

/// Wider selectors cost so much that they are tried only when `--digit-bits` asks for them.
constexpr int searchedSelectorBits = 6;
/// A table of fewer entries takes at most a few rotations, and one of more than the second number
/// is read among packed inputs wherever that is allowed.
constexpr size_t smallestCmuxTable = 33, largestUnpackedRead = 1 << 16;
constexpr int maxBitsPerRotation = 3;
/// Products are read from tables only if one has so many pairs of bits. The widest limbs' table is
/// hundreds of polynomials, which makes too much code for a program with more pairs in all.
constexpr size_t leastPairsForLimbs = 36, mostPairsForWidestLimbs = 1 << 15;
/// A sum of fewer terms, counting each bit of a weight as one, is cheaper in digits.
constexpr size_t shortestWideSum = 4;
/// In the order of `Clearing`.
constexpr std::array clearings{Slice, HomFloor, HomFloorAlt};
/// Each of the last two is slower than one before it.
constexpr std::initializer_list<FullDomain> fullDomainMethods{
    FullDomain::Chain, FullDomain::PubMux, FullDomain::EvalFunc, FullDomain::Product};
constexpr std::array inputForms{Form::GlwePacked, Form::Ggsw, Form::GgswPacked};

static void checkOptions(const PlanOptions &options) {
  auto quoted = [](Technique technique) { return "'" + std::string(nameOf(technique)) + "'"; };
  for (const TechniqueInfo &info : allTechniques())
    if (options.use.contains(info.technique) && options.avoid.contains(info.technique))
      throw UsageError(quoted(info.technique) + " is named by both --use and --avoid");
  auto forcedAmong = [&](std::initializer_list<Technique> group) {
    return llvm::filter_to_vector(group,
                                  [&](Technique each) { return options.use.contains(each); });
  };
  for (auto forced :
       {forcedAmong({Fft, Fftw, SplitFft, Ntt16}),
        forcedAmong({Ginx, GinxTernary, Unfolded, Automorphism, AutomorphismSparse}),
        forcedAmong({KeySwitchLookup, SeededKeySwitch}),
        forcedAmong({Slice, HomFloor, HomFloorAlt}), forcedAmong({PackBaseAware, PackTrace}),
        forcedAmong({EvalFunc, FullDomainChain, FullDomainPubMux, FullDomainProduct}),
        forcedAmong({MultiValueUnfolded, MultiValueGgsw}),
        forcedAmong({CircuitTrace, CircuitKeySwitch}), forcedAmong({InputGgsw, InputGgswPacked}),
        forcedAmong({Direct, ManyLut}), forcedAmong({Direct, MultiValue})})
    if (forced.size() > 1)
      throw UsageError(quoted(forced[0]) + " and " + quoted(forced[1]) +
                       " do the same job, so --use can force only one");
  if (auto forced = forcedAmong(
          {Unfolded, Automorphism, AutomorphismSparse, MultiValueUnfolded, MultiValueGgsw});
      !forced.empty() && options.use.contains(SplitFft))
    throw UsageError(quoted(forced[0]) +
                     " cannot go with 'split-fft', whose keys are only for plain CMUXes");
  if (auto forced = forcedAmong({Fft, Fftw, SplitFft}); options.deterministic && !forced.empty())
    throw UsageError(
        quoted(forced[0]) +
        " cannot go with --deterministic, since its rounding differs between processors");
  if (options.deterministic && options.avoid.contains(Ntt16))
    throw UsageError("--deterministic needs 'ntt16', the only exact back end");
  if (options.rotationKinds().empty())
    throw UsageError("--avoid leaves no kind of rotation: allow one, such as 'ginx'");
  for (Form form : inputForms)
    if (options.composable && options.use.contains(techniqueOf(form)))
      throw UsageError(quoted(techniqueOf(form)) +
                       " cannot go with --composable, under which inputs have the form of results");
  if (auto forced = forcedAmong({InputGgsw, InputGgswPacked}); options.publicKey && !forced.empty())
    throw UsageError(quoted(forced[0]) +
                     " cannot go with --public-key, whose noise is too much for GGSW inputs");
  if (options.avoid.contains(Fft) && options.avoid.contains(Fftw) &&
      options.avoid.contains(SplitFft) && options.avoid.contains(Ntt16))
    throw UsageError(
        "--avoid leaves no ring back end: allow 'fft', 'fftw', 'split-fft' or 'ntt16'");
}

static bool isLongSum(lut::SumOp sum) {
  size_t terms = 0;
  for (auto [i, operand] : llvm::enumerate(sum->getOperands()))
    if (!lut::isPublic(operand))
      terms += mpz_popcount(BigInt(abs(sum.getWeight(i))).get_mpz_t());
  return terms >= shortestWideSum;
}

/// Its users may need only its low bits.
static bool isShortProduct(lut::MulOp product) {
  auto isShort = [](mlir::Operation *op) {
    return op->getNumResults() == 1 && spanBits(lut::rangeOf(op->getResult(0))) <= maxProductBits;
  };
  return isShort(product) || llvm::all_of(product->getUsers(), isShort);
}

Candidates::Candidates(mlir::ModuleOp program, const PlanOptions &options) : options(options) {
  checkOptions(options);
  program.walk([&](mlir::Operation *op) {
    hasBitwise |= llvm::isa<lut::AndOp, lut::OrOp, lut::XorOp>(op) &&
                  lut::rangeOf(op->getResult(0)).size() > 2;
    hasProducts |= llvm::isa<lut::MulOp>(op);
    hasTables |= llvm::isa<lut::LookupOp>(op);
    hasPicks |= llvm::isa<lut::PickOp, lut::ReadOp>(op);
    if (op->getNumResults() != 1 || lut::isPublic(op->getResult(0)))
      return;
    if (auto sum = llvm::dyn_cast<lut::SumOp>(op); sum && !hasLongSums)
      hasLongSums = isLongSum(sum);
    if (auto product = llvm::dyn_cast<lut::MulOp>(op);
        product && llvm::none_of(op->getOperands(), lut::isPublic)) {
      hasShortProducts = hasShortProducts || isShortProduct(product);
      size_t pairs =
          size_t(lut::rangeOf(op->getOperand(0)).bits()) * lut::rangeOf(op->getOperand(1)).bits();
      hasLongProducts |= pairs >= leastPairsForLimbs;
      pairsOfBits += pairs;
    }
    hasChoices |= llvm::isa<lut::LessOp, lut::EqualOp, lut::SelectOp, lut::MinOp, lut::MaxOp,
                            lut::NarrowOp, lut::PickOp, lut::ReadOp>(op) ||
                  (llvm::isa<lut::ShlOp, lut::ShrOp, lut::DivOp, lut::RemOp>(op) &&
                   !lut::constantOf(op->getOperand(1)));
    if (llvm::isa<lut::LookupOp, lut::ReadOp>(op)) {
      size_t &largest = llvm::isa<lut::LookupOp>(op) ? largestTable : largestRead;
      largest = std::max<size_t>(largest, lut::rangeOf(op->getOperand(0)).size().get_ui());
    }
  });
}

Configuration Candidates::constrained(Configuration c) const {
  const TechniqueSet &use = options.use, &avoid = options.avoid;
  if (options.composable || options.digitBits)
    c.inputBits = c.digitBits;
  c.multiValue = (c.multiValue || use.contains(MultiValue)) && !avoid.contains(MultiValue) &&
                 !use.contains(Direct);
  bool mustPack = forcesPacking();
  c.packing =
      (c.packing || mustPack) && !(avoid.contains(PackTrace) && avoid.contains(PackBaseAware));
  c.packedSelect = (c.packedSelect || mustPack) && c.packing;
  c.trees = !avoid.contains(Tree);
  if (use.contains(Chain) || avoid.contains(Tree))
    c.tableChains = Choice::Always;
  if (use.contains(Tree) || avoid.contains(Chain))
    c.tableChains = Choice::Never;
  std::vector<FullDomain> methods = options.allowed(fullDomainMethods);
  if (methods.size() == 1 && use.contains(techniqueOf(methods[0])))
    c.fullDomain = methods[0];
  else if (c.fullDomain != FullDomain::Never && !llvm::is_contained(methods, c.fullDomain))
    c.fullDomain = methods.empty() ? FullDomain::Never : methods[0];
  c.packing |= use.contains(FullDomainPubMux);
  if (c.sharedPicks != SharedPicks::None &&
      (!c.packing || avoid.contains(techniqueOf(c.sharedPicks))))
    c.sharedPicks = SharedPicks::None;
  for (SharedPicks method : {SharedPicks::Unfolded, SharedPicks::Ggsw})
    if (use.contains(techniqueOf(method)))
      c.sharedPicks = method;
  constrainCmuxes(c);
  constrainWide(c);
  return c;
}

bool Candidates::forcesPacking() const {
  return llvm::any_of(std::array{PackTrace, PackBaseAware, MultiValueUnfolded, MultiValueGgsw},
                      [&](Technique each) { return options.use.contains(each); });
}

bool Candidates::forcesWide() const {
  return llvm::any_of(std::array{TensorProduct, Slice, HomFloor, HomFloorAlt, HomSign, DigitDecomp},
                      [&](Technique each) { return options.use.contains(each); });
}

void Candidates::constrainWide(Configuration &c) const {
  const TechniqueSet &use = options.use, &avoid = options.avoid;
  for (size_t tries = 1; tries < clearings.size() && avoid.contains(clearings[size_t(c.clearing)]);
       ++tries)
    c.clearing = Clearing((size_t(c.clearing) + 1) % clearings.size());
  for (auto [i, technique] : llvm::enumerate(clearings))
    if (use.contains(technique))
      c.clearing = Clearing(i);
  c.tensorProducts =
      (c.tensorProducts || use.contains(TensorProduct)) && !avoid.contains(TensorProduct);
  if (forcesWide()) {
    c.wideSums = Choice::Always;
    c.wideInputs = WideInputs::Whole;
  }
  if (c.wideSums == Choice::Never) {
    c.wideInputs = WideInputs::Never;
    c.clearing = Clearing::Slice;
    c.equalWindows = c.tensorProducts = false;
  } else if (options.composable) {
    c.wideInputs = WideInputs::Never;
  } else if (c.wideInputs == WideInputs::Never || options.digitBits) {
    c.wideInputs = WideInputs::Digits;
  }
}

std::vector<Configuration> Candidates::wideSeeds() const {
  if (!forcesWide() && !hasLongSums && !hasShortProducts)
    return {};
  std::vector<Configuration> seeds;
  for (auto [selectorBits, bits] : {std::pair{4, 4}, {4, 2}, {3, 3}, {2, 2}}) {
    int digitBits = options.digitBits.value_or(bits);
    seeds.push_back({.selectorBits = std::max(selectorBits, digitBits),
                     .digitBits = digitBits,
                     .inputBits = 1,
                     .columnBits = std::min(digitBits, 2),
                     .wideSums = Choice::IfCheaper,
                     .wideInputs = WideInputs::Whole,
                     .tensorProducts = hasShortProducts});
  }
  return seeds;
}

void Candidates::constrainCmuxes(Configuration &c) const {
  const TechniqueSet &use = options.use, &avoid = options.avoid;
  for (Form form : inputForms)
    if (use.contains(techniqueOf(form)))
      c.inputForm = form;
  bool givesBits = c.inputForm == Form::Ggsw || c.inputForm == Form::GgswPacked;
  bool mustBootstrap = use.contains(CircuitTrace) || use.contains(CircuitKeySwitch);
  bool hasBits = givesBits || !options.ggswKinds().empty();
  bool mustRotate = use.contains(Tree) || use.contains(Chain) || forcesPacking();

  if (!hasBits || avoid.contains(VerticalPacking) ||
      (!use.contains(VerticalPacking) && (mustRotate || use.contains(CmuxDiagram))))
    c.verticalPacking = Choice::Never;
  else if (use.contains(VerticalPacking) || mustBootstrap)
    c.verticalPacking = Choice::Always;
  if (!hasBits || avoid.contains(VerticalPacking) || use.contains(TensorProduct) ||
      (mustRotate && !use.contains(VerticalPacking)))
    c.limbBits = 0;
  else if (pairsOfBits > mostPairsForWidestLimbs)
    c.limbBits = std::min(c.limbBits, 6);
  if (use.contains(CmuxDiagram))
    c.diagrams = Choice::Always;
  else if (!hasBits || avoid.contains(CmuxDiagram) || mustRotate)
    c.diagrams = Choice::Never;

  bool mayPack = largestRead > 0 && hasBits && !options.composable &&
                 !avoid.contains(InputGlwePacked) && !avoid.contains(VerticalPacking);
  c.packedTables =
      mayPack && (c.inputForm != Form::Lwe || use.contains(VerticalPacking) ||
                  largestRead > largestUnpackedRead || (c.packedTables && !mustRotate));
  c.bitsPerRotation = c.usesCmuxes() && !avoid.contains(MultiValue)
                          ? std::min(c.bitsPerRotation, c.selectorBits)
                          : 1;
}

/// Circuit bootstraps want narrow selectors, which the search would not reach one step at a time.
std::vector<Configuration> Candidates::cmuxSeeds() const {
  bool isForced = llvm::any_of(std::array{CircuitTrace, CircuitKeySwitch, VerticalPacking,
                                          CmuxDiagram, InputGgsw, InputGgswPacked},
                               [&](Technique each) { return options.use.contains(each); });
  if (!isForced && std::max(largestTable, largestRead) < smallestCmuxTable)
    return {};
  std::vector<Configuration> seeds;
  for (int bits : {2, 1, 3, 4}) {
    int digitBits = options.digitBits.value_or(bits);
    seeds.push_back({.selectorBits = std::max(bits, digitBits),
                     .digitBits = digitBits,
                     .inputBits = digitBits,
                     .columnBits = digitBits,
                     .bitwiseInBits = hasBitwise && digitBits == 1,
                     .verticalPacking = hasTables ? Choice::IfCheaper : Choice::Never,
                     .diagrams = largestRead > 0 ? Choice::IfCheaper : Choice::Never,
                     .bitsPerRotation = std::min(bits, 2),
                     .packedTables = true});
    if (isForced) {
      seeds.push_back(seeds.back());
      seeds.back().diagrams = Choice::Always;
    }
  }
  return seeds;
}

std::vector<Configuration> Candidates::limbSeeds() const {
  if (!hasLongProducts)
    return {};
  std::vector<Configuration> seeds;
  for (auto [selectorBits, bits] : {std::pair{4, 2}, {3, 1}, {2, 2}}) {
    int digitBits = options.digitBits.value_or(bits);
    seeds.push_back({.selectorBits = std::max(selectorBits, digitBits),
                     .digitBits = digitBits,
                     .inputBits = digitBits,
                     .columnBits = digitBits,
                     .limbBits = 8,
                     .bitsPerRotation = 2});
  }
  return seeds;
}

/// Each style of circuit, from the fastest to the quietest, with each way to encode inputs.
std::vector<Configuration> Candidates::seedsFor(const Interface &existing) const {
  const Encoding &result = existing.entries.front().result;
  Configuration plain{.selectorBits = result.phaseBits - 1,
                      .digitBits = result.digitBits,
                      .columnBits = result.digitBits,
                      .bitwiseInBits = hasBitwise && result.digitBits == 1};
  std::vector<Configuration> styles{plain};
  auto add = [&](Configuration from) -> Configuration & { return styles.emplace_back(from); };
  for (Choice diagrams : {Choice::IfCheaper, Choice::Always}) {
    add(plain).diagrams = hasChoices ? diagrams : Choice::Never;
    styles.back().verticalPacking = hasTables ? diagrams : Choice::Never;
    styles.back().limbBits = hasLongProducts ? 6 : 0;
    styles.back().bitsPerRotation = diagrams == Choice::Always ? 1 : 2;
  }
  for (WideInputs inputs : {WideInputs::Whole, WideInputs::Digits})
    if (hasLongSums || hasShortProducts || !existing.composable) {
      add(plain).wideSums = Choice::IfCheaper;
      styles.back().wideInputs = inputs;
      styles.back().tensorProducts = hasShortProducts;
    }
  add(plain).packing = false;
  add(styles.back()).multiValue = false;
  add(styles.back()).columnBits = 1;

  llvm::SmallVector<Form> forms{Form::Lwe};
  for (const EntryInterface &entry : existing.entries)
    for (const Encoding &encoding : entry.parameters)
      if (!llvm::is_contained(forms, encoding.form))
        forms.push_back(encoding.form);
  std::vector<Configuration> seeds;
  for (Configuration seed : styles)
    for (Form form : forms)
      for (int inputBits : {result.digitBits, 1})
        for (bool packedTables : {false, true}) {
          std::tie(seed.inputForm, seed.inputBits, seed.packedTables) =
              std::tie(form, inputBits, packedTables);
          if (!llvm::is_contained(seeds, constrained(seed)))
            seeds.push_back(constrained(seed));
        }
  return seeds;
}

std::vector<Configuration> Candidates::seeds() const {
  if (options.interface)
    return seedsFor(*options.interface);
  std::vector<Configuration> seeds;
  auto add = [&](Configuration seed) {
    if (seed = constrained(seed); !llvm::is_contained(seeds, seed))
      seeds.push_back(seed);
  };
  llvm::for_each(cmuxSeeds(), add);
  llvm::for_each(wideSeeds(), add);
  llvm::for_each(limbSeeds(), add);
  for (int selectorBits : {4, 3, 2, 1, 5, 6, maxSelectorBits})
    for (int digitBits : {2, 1, 3, 4, 5, 6, maxSelectorBits}) {
      if (digitBits > selectorBits || digitBits != options.digitBits.value_or(digitBits) ||
          (selectorBits > searchedSelectorBits && digitBits < searchedSelectorBits))
        continue;
      Configuration seed{.selectorBits = selectorBits,
                         .digitBits = digitBits,
                         .inputBits = 1,
                         .columnBits = digitBits,
                         .bitwiseInBits = hasBitwise && digitBits == 1};
      add(seed);
      // These two techniques often apply only once another choice has been made.
      seed.linearRemainder = options.use.contains(MultiValueExtract);
      seed.multiValue = !options.use.contains(ManyLut);
      add(seed);
    }
  return seeds;
}

std::vector<Configuration> Candidates::neighbours(const Configuration &from) const {
  // No other choice would make the technique apply.
  if (options.use.contains(TensorProduct) && !hasProducts)
    return {};
  std::vector<Configuration> found;
  auto vary = [&]<class T>(T Configuration::*choice, std::type_identity_t<T> value) {
    Configuration next = from;
    next.*choice = value;
    if (next = constrained(next); next != from)
      found.push_back(next);
  };
  auto flip = [&](bool Configuration::*choice) { vary(choice, !(from.*choice)); };

  if (hasLongSums || hasShortProducts)
    vary(&Configuration::wideSums,
         from.wideSums == Choice::Never ? Choice::IfCheaper : Choice::Never);
  if (from.wideSums != Choice::Never) {
    vary(&Configuration::clearing,
         from.clearing == Clearing::Slice ? Clearing::Floor : Clearing::Slice);
    flip(&Configuration::equalWindows);
    vary(&Configuration::wideInputs,
         from.wideInputs == WideInputs::Whole ? WideInputs::Digits : WideInputs::Whole);
    if (hasShortProducts)
      flip(&Configuration::tensorProducts);
  }
  if (from.usesCmuxes())
    for (int bits = 1; bits <= maxBitsPerRotation; ++bits)
      vary(&Configuration::bitsPerRotation, bits);
  if (hasBitwise)
    flip(&Configuration::bitwiseInBits);
  for (int bits : {1, 2, from.digitBits})
    vary(&Configuration::columnBits, std::min(bits, from.digitBits));
  if (options.threads > 1)
    flip(&Configuration::shallow);
  if (hasTables || hasPicks)
    flip(&Configuration::wideEntries);
  flip(&Configuration::packedSelect);
  flip(&Configuration::linearRemainder);
  vary(&Configuration::inputBits, from.inputBits == 1 ? from.digitBits : 1);
  flip(&Configuration::multiValue);
  if (hasTables || hasPicks)
    flip(&Configuration::packing);
  if (hasTables) {
    for (Choice choice : {Choice::Never, Choice::IfCheaper, Choice::Always})
      vary(&Configuration::tableChains, choice);
    for (FullDomain method : {FullDomain::Never, FullDomain::Chain, FullDomain::PubMux})
      vary(&Configuration::fullDomain, method);
  }
  for (Choice choice : {Choice::Never, Choice::IfCheaper, Choice::Always}) {
    if (largestTable >= smallestCmuxTable)
      vary(&Configuration::verticalPacking, choice);
    if (hasChoices)
      vary(&Configuration::diagrams, choice);
  }
  if (hasLongProducts)
    for (int bits : {0, 4, 6, 8})
      vary(&Configuration::limbBits, bits);
  flip(&Configuration::packedTables);
  // Where many tables share a selector, its bits as GGSW ciphertexts do better than either of
  // these.
  if ((hasTables || hasPicks) && options.ggswKinds().empty())
    for (SharedPicks method : {SharedPicks::None, SharedPicks::Unfolded, SharedPicks::Ggsw})
      vary(&Configuration::sharedPicks, method);
  // CMUXes may pay only once bits share a circuit bootstrap, so those two choices also go together.
  if (!from.usesCmuxes())
    for (Configuration next : std::vector(found))
      if (next.bitsPerRotation = 2; next.usesCmuxes())
        found.push_back(constrained(next));
  return found;
}

std::string describe(const Configuration &c) {
  std::string text =
      llvm::formatv("{0}-bit digits, {1}-bit selectors", c.digitBits, c.selectorBits);
  auto mention = [&](bool applies, const std::string &what) { text += applies ? ", " + what : ""; };
  mention(c.inputBits != c.digitBits, "inputs in bits");
  mention(c.columnBits != c.digitBits, "sums in " + std::to_string(c.columnBits) + "-bit columns");
  mention(!c.multiValue, "no multi-value");
  mention(c.linearRemainder, "digits by subtraction");
  mention(!c.packing, "no packing");
  mention(c.packing && !c.packedSelect, "selections by lookups");
  mention(c.bitwiseInBits, "bitwise code in bits");
  mention(c.wideEntries, "tables read in digits as wide as a selector");
  mention(c.tableChains == Choice::Never, "tables as trees");
  mention(c.tableChains == Choice::Always, "tables as chains");
  mention(c.shallow, "carry lookahead");
  if (c.fullDomain != FullDomain::Never)
    mention(true, "tables by " + std::string(nameOf(techniqueOf(c.fullDomain))));
  if (c.sharedPicks != SharedPicks::None)
    mention(true, std::string(nameOf(techniqueOf(c.sharedPicks))));
  mention(c.verticalPacking == Choice::IfCheaper, "large tables by CMUXes");
  mention(c.verticalPacking == Choice::Always, "all tables by CMUXes");
  mention(c.diagrams == Choice::IfCheaper, "some choices by CMUXes");
  mention(c.diagrams == Choice::Always, "all choices by CMUXes");
  mention(c.limbBits > 0, "products of " + std::to_string(c.limbBits) + "-bit limbs by CMUXes");
  mention(c.bitsPerRotation > 1, std::to_string(c.bitsPerRotation) + " bits a circuit bootstrap");
  mention(c.packedTables, "packed input tables");
  mention(c.inputForm != Form::Lwe, "inputs as " + std::string(nameOf(c.inputForm)));
  mention(c.wideSums == Choice::IfCheaper, "long sums wide");
  mention(c.wideSums == Choice::Always, "all sums wide");
  mention(c.wideInputs == WideInputs::Whole, "whole inputs");
  mention(c.clearing != Clearing::Slice, std::string(nameOf(clearings[size_t(c.clearing)])));
  mention(c.equalWindows, "equal windows");
  mention(c.tensorProducts, "tensor products");
  return text;
}

} // namespace lutc
