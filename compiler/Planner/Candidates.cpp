#include "compiler/Planner/Candidates.h"

#include "dialect/Lut/Lut.h"
#include "runtime/base/Error.h"

namespace lutc {

using Choice = Configuration::Choice;
using FullDomain = Configuration::FullDomain;
using enum Technique;

/// Wider selectors cost so much that they are tried only when `--digit-bits` asks for them.
constexpr int searchedSelectorBits = 6;

static void checkOptions(const PlanOptions &options) {
  auto quoted = [](Technique technique) { return "'" + std::string(nameOf(technique)) + "'"; };
  for (const TechniqueInfo &info : allTechniques())
    if (options.use.contains(info.technique) && options.avoid.contains(info.technique))
      throw UsageError(quoted(info.technique) + " is named by both --use and --avoid");
  for (auto [a, b] : {std::pair{Fft, Fftw},
                      {PackBaseAware, PackTrace},
                      {EvalFunc, FullDomainChain},
                      {Direct, ManyLut},
                      {Direct, MultiValue}})
    if (options.use.contains(a) && options.use.contains(b))
      throw UsageError(quoted(a) + " and " + quoted(b) +
                       " do the same job, so --use can force only one");
  if (options.avoid.contains(Fft) && options.avoid.contains(Fftw))
    throw UsageError("--avoid leaves no ring back end: allow 'fft' or 'fftw'");
}

Candidates::Candidates(mlir::ModuleOp program, const PlanOptions &options) : options(options) {
  checkOptions(options);
  program.walk([&](mlir::Operation *op) {
    hasBitwise |= llvm::isa<lut::AndOp, lut::OrOp, lut::XorOp>(op) &&
                  lut::rangeOf(op->getResult(0)).size() > 2;
    hasTables |= llvm::isa<lut::LookupOp>(op);
    hasPicks |= llvm::isa<lut::PickOp>(op);
  });
}

Configuration Candidates::constrained(Configuration c) const {
  const TechniqueSet &use = options.use, &avoid = options.avoid;
  if (options.composable || options.digitBits)
    c.inputBits = c.digitBits;
  c.multiValue = (c.multiValue || use.contains(MultiValue)) && !avoid.contains(MultiValue) &&
                 !use.contains(Direct);
  bool mustPack = use.contains(PackTrace) || use.contains(PackBaseAware);
  c.packing =
      (c.packing || mustPack) && !(avoid.contains(PackTrace) && avoid.contains(PackBaseAware));
  c.packedSelect = (c.packedSelect || mustPack) && c.packing;
  c.trees = !avoid.contains(Tree);
  if (use.contains(Chain) || avoid.contains(Tree))
    c.tableChains = Choice::Always;
  if (use.contains(Tree) || avoid.contains(Chain))
    c.tableChains = Choice::Never;
  if (use.contains(EvalFunc) || use.contains(FullDomainChain))
    c.fullDomain = use.contains(EvalFunc) ? FullDomain::EvalFunc : FullDomain::Chain;
  else if (c.fullDomain == FullDomain::Chain && avoid.contains(FullDomainChain))
    c.fullDomain = avoid.contains(EvalFunc) ? FullDomain::Never : FullDomain::EvalFunc;
  return c;
}

std::vector<Configuration> Candidates::seeds() const {
  std::vector<Configuration> seeds;
  auto add = [&](Configuration seed) {
    if (seed = constrained(seed); !llvm::is_contained(seeds, seed))
      seeds.push_back(seed);
  };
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
  std::vector<Configuration> found;
  auto vary = [&]<class T>(T Configuration::*choice, std::type_identity_t<T> value) {
    Configuration next = from;
    next.*choice = value;
    if (next = constrained(next); next != from)
      found.push_back(next);
  };
  auto flip = [&](bool Configuration::*choice) { vary(choice, !(from.*choice)); };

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
    vary(&Configuration::fullDomain,
         from.fullDomain == FullDomain::Never ? FullDomain::Chain : FullDomain::Never);
  }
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
  mention(c.wideEntries, "wide table entries");
  mention(c.tableChains == Choice::Never, "tables as trees");
  mention(c.tableChains == Choice::Always, "tables as chains");
  mention(c.shallow, "carry lookahead");
  mention(c.fullDomain != FullDomain::Never, "full-domain tables");
  return text;
}

} // namespace lutc
