#pragma once

#include "compiler/Rules/Registry.h"

namespace lutc {

/// What the options leave to the rules.
struct RuleLimits {
  RuleSet allowed = RuleSet().set();
  TechniqueSet use, avoid;

  bool isForced(const Rule &rule) const {
    return use.meets(rule.techniques) || use.meets(rule.forcedBy);
  }
  bool canPack() const {
    return !avoid.contains(Technique::PackTrace) || !avoid.contains(Technique::PackBaseAware);
  }
};

/// Which jobs an operation had, and the rules that did them.
struct RuleUsage {
  JobSet jobs;
  RuleSet rules;

  void add(const RuleUsage &other) {
    jobs |= other.jobs;
    rules |= other.rules;
  }
};

/// A circuit builder that hands each job to the rule that the present operation has for it.
class RuleBuilder : public CircuitBuilder {
public:
  RuleBuilder(Circuit &circuit, const Zone &zone, SelectorFinder &finder, const RuleLimits &limits)
      : CircuitBuilder(circuit, zone, finder, limits.canPack()), limits(limits) {}

  const RuleLimits &limits;
  Recipe recipe;
  /// How many operations of the program are like the present one.
  size_t instances = 1;
  RuleUsage usage;
  /// Decisions with several users, which are too large to run again in each.
  llvm::DenseSet<NodeId> sealed;

  /// Notes that the operation's cost depends on its rule for this job.
  const Rule &ruleFor(Job job) {
    usage.jobs.set(size_t(job));
    return ruleOf(recipe[job]);
  }

  /// Tries the recipe's rule, any that are forced, its fallbacks, and then the job's rules on
  /// digits.
  template <Job Task, class... Arguments>
  auto run(const Arguments &...arguments) {
    size_t before = rotationsAsked();
    auto tryRule =
        [&](RuleId id) -> decltype(std::get<size_t(Task)>(Build())(*this, arguments...)) {
      if (!limits.allowed[id])
        return std::nullopt;
      auto result = std::get<size_t(Task)>(ruleOf(id).build)(*this, arguments...);
      // Most values that are brought to normal form have no carries.
      if (result && (Task != Job::Carry || rotationsAsked() > before)) {
        usage.jobs.set(size_t(Task));
        usage.rules.set(id);
      }
      return result;
    };
    auto result = tryRule(recipe[Task]);
    for (RuleId id : rulesFor(Task))
      if (!result && limits.isForced(ruleOf(id)))
        result = tryRule(id);
    for (const Rule *next = ruleOf(recipe[Task]).fallback; !result && next; next = next->fallback)
      result = tryRule(idOf(*next));
    for (RuleId id : rulesFor(Task))
      if (!result && ruleOf(id).form == ValueForm::Digits)
        result = tryRule(id);
    if (!result)
      throw Unfit("the options leave no rule for an operation");
    return std::move(*result);
  }
};

} // namespace lutc
