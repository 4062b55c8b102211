#include "compiler/Mapper/Menu.h"

#include "compiler/Keys/ExistingInterface.h"

namespace lutc {

using enum Technique;

/// Wider selectors cost so much that they are tried only for digits that need them.
constexpr int searchedSelectorBits = 6;
constexpr int maxBitsPerBootstrap = 3, usualBitsPerBootstrap = 2;
/// Each of the last two is slower than one before it.
constexpr std::initializer_list<FullDomain> fullDomainMethods{
    FullDomain::Chain, FullDomain::PubMux, FullDomain::EvalFunc, FullDomain::Product};

Menu::Menu(const PlanOptions &options)
    : limits{.use = options.use, .avoid = options.avoid}, options(options) {
  checkOptions(options);
  for (size_t id = 0; id < ruleCount; ++id)
    limits.allowed[id] = isAllowed(ruleOf(id));
  for (auto [job, list] : llvm::enumerate(choices)) {
    llvm::copy_if(rulesFor(Job(job)), std::back_inserter(list),
                  [&](RuleId id) { return limits.allowed[id]; });
    auto isForced = [&](RuleId id) { return limits.isForced(ruleOf(id)); };
    if (llvm::any_of(list, isForced))
      std::erase_if(list, std::not_fn(isForced));
  }
}

bool Menu::isAllowed(const Rule &rule) const {
  bool hasBits = options.use.meets({InputGgsw, InputGgswPacked, InputGgswLevels}) ||
                 !options.ggswKinds().empty();
  if (options.avoid.meets(rule.techniques | rule.needs) ||
      (rule.isOnRequest && !limits.isForced(rule)) || (rule.needsThreads && options.width() == 1) ||
      (rule.takesBits() && !hasBits))
    return false;
  if (rule.job() != Job::Input)
    return true;
  if (options.composable)
    return &rule == &inputFixed;
  if (&rule == &inputTable && options.avoid.contains(InputGlwePacked))
    return false;
  // A GPU is sent each level with its mask, and rotates so quickly that this would hold it up.
  if (&rule == &inputGgswLevels && !limits.isForced(rule))
    return !options.digitBits && !options.publicKey && options.device() == Device::Cpu;
  return !options.digitBits || (&rule != &inputBits && &rule != &inputWhole);
}

Recipe Menu::recipeFor(ValueForm form) const {
  Recipe recipe;
  for (llvm::ArrayRef<RuleId> list : choices) {
    auto rank = [&](RuleId id) {
      // A chain of XORs is free before a circuit bootstrap only in digits.
      ValueForm wanted =
          form == ValueForm::Bits && ruleOf(id).job() == Job::Bitwise ? ValueForm::Digits : form;
      return std::tuple(!ruleOf(id).isOnRequest, ruleOf(id).form != wanted,
                        form == ValueForm::Decisions && ruleOf(id).form != ValueForm::Bits,
                        ruleOf(id).form != ValueForm::Digits);
    };
    if (!list.empty())
      recipe.set(*std::ranges::min_element(list, {}, rank));
  }
  return recipe;
}

bool Menu::allowsWidths(const Zone &zone) const {
  if (std::optional<Encoding> result = resultUnder(options, zone.secret))
    return zone.selectorBits == result->phaseBits - 1 &&
           (zone.digitBits == result->digitBits ||
            (!options.composable && zone.digitBits >= 1 && zone.digitBits <= zone.selectorBits));
  return zone.digitBits >= 1 && zone.digitBits <= zone.selectorBits &&
         zone.selectorBits <=
             std::clamp(zone.digitBits + 1, searchedSelectorBits, maxSelectorBits) &&
         zone.digitBits == options.digitBits.value_or(zone.digitBits);
}

Zone Menu::constrained(Zone zone) const {
  const TechniqueSet &use = options.use, &avoid = options.avoid;
  zone.multiValue = (zone.multiValue || use.contains(MultiValue)) && !avoid.contains(MultiValue) &&
                    !use.contains(Direct);
  zone.bitsPerBootstrap =
      avoid.contains(MultiValue) ? 1 : std::min(zone.bitsPerBootstrap, zone.selectorBits);
  std::vector<FullDomain> methods = options.allowed(fullDomainMethods);
  if (methods.size() == 1 && use.contains(techniqueOf(methods[0])))
    zone.fullDomain = methods[0];
  else if (zone.fullDomain != FullDomain::Never && !llvm::is_contained(methods, zone.fullDomain))
    zone.fullDomain = methods.empty() ? FullDomain::Never : methods[0];
  if (zone.sharedPicks != SharedPicks::None && avoid.contains(techniqueOf(zone.sharedPicks)))
    zone.sharedPicks = SharedPicks::None;
  for (SharedPicks method : {SharedPicks::Unfolded, SharedPicks::Ggsw})
    if (use.contains(techniqueOf(method)))
      zone.sharedPicks = method;
  return zone;
}

std::vector<Probe> Menu::probes(int secret) const {
  std::vector<Probe> found;
  std::vector<int> generations{0};
  if (options.interface && !options.extends)
    generations = generationsUnder(options.interface->keys, secret);
  auto add = [&](int selectorBits, int digitBits, ValueForm form) {
    Zone zone = constrained({.selectorBits = selectorBits,
                             .digitBits = digitBits,
                             .bitsPerBootstrap = usualBitsPerBootstrap,
                             .secret = secret,
                             .generation = generations.front()});
    llvm::SmallVector<Recipe, 2> recipes{recipeFor(form)};
    // Gates are fastest in a small ring.
    if (form == ValueForm::Decisions && selectorBits == 1 &&
        recipes[0][Job::Carry] == idOf(carryTally))
      recipes[0].set(carryTally512);
    // Other inputs lead to such different circuits that tuning would not find its way to them.
    const Rule &other = form == ValueForm::Decisions ? inputDigits : inputBits;
    if (form != ValueForm::Bits && (digitBits > 1 || form != ValueForm::Digits) &&
        llvm::is_contained(choicesFor(Job::Input), idOf(other)))
      recipes.push_back(Recipe(recipes[0]).set(other));
    for (const Recipe &recipe : recipes)
      if (allowsWidths(zone) && llvm::none_of(found, [&](const Probe &probe) {
            return probe.zone == zone && probe.recipe == recipe;
          }))
        found.push_back({zone, form, recipe});
  };
  // CMUXes come first, since a large table takes far longer to lower by rotations.
  bool isSettled = options.hasKeys() || resultUnder(options, secret);
  for (auto [selectorBits, digitBits] :
       {std::pair{4, 2}, {2, 2}, {3, 3}, {4, 4}, {1, 1}, {4, 1}, {3, 1}, {2, 1}})
    for (ValueForm form :
         {ValueForm::Bits, ValueForm::Decisions, ValueForm::Digits, ValueForm::Wide})
      if (form != ValueForm::Decisions || digitBits > 1 || selectorBits == 1)
        add(selectorBits, digitBits, form);
  for (int selectorBits : {4, 3, 2, 1, 5, 6, maxSelectorBits})
    for (int digitBits : {2, 1, 3, 4, 5, 6, maxSelectorBits})
      for (ValueForm form :
           {ValueForm::Bits, ValueForm::Decisions, ValueForm::Digits, ValueForm::Wide})
        if (form == ValueForm::Digits || isSettled ||
            (options.digitBits && selectorBits <= std::max(digitBits, 4)))
          add(selectorBits, digitBits, form);
  size_t latest = found.size();
  for (int generation : llvm::drop_begin(generations))
    for (size_t i = 0; i < latest; ++i)
      found.emplace_back(Probe(found[i])).zone.generation = generation;
  return found;
}

std::vector<Zone> Menu::neighbours(const Zone &zone, const RuleUsage &usage) const {
  std::vector<Zone> found;
  auto add = [&](Zone next) {
    if (next = constrained(next);
        next != zone && allowsWidths(next) && !llvm::is_contained(found, next))
      found.push_back(next);
  };
  auto vary = [&]<class T>(T Zone::*field, std::initializer_list<std::type_identity_t<T>> values) {
    for (T value : values) {
      Zone next = zone;
      next.*field = value;
      add(next);
    }
  };
  if (llvm::any_of(llvm::seq(ruleCount),
                   [&](size_t id) { return usage.rules[id] && ruleOf(id).takesBits(); }))
    vary(&Zone::bitsPerBootstrap, {1, 2, maxBitsPerBootstrap});
  vary(&Zone::multiValue, {!zone.multiValue});
  for (auto [selector, digit] : {std::pair{-1, 0}, {0, 1}, {0, -1}, {1, 0}, {-1, -1}, {1, 1}}) {
    Zone next = zone;
    next.selectorBits += selector;
    next.digitBits += digit;
    add(next);
  }
  if (usage.jobs[size_t(Job::Table)])
    vary(&Zone::fullDomain, {FullDomain::Never, FullDomain::Chain, FullDomain::PubMux});
  // Where many tables share a selector, its bits as GGSW ciphertexts do better than either of
  // these.
  if ((usage.jobs[size_t(Job::Table)] || usage.jobs[size_t(Job::Pick)]) &&
      options.ggswKinds().empty())
    vary(&Zone::sharedPicks, {SharedPicks::None, SharedPicks::Unfolded, SharedPicks::Ggsw});
  return found;
}

} // namespace lutc
