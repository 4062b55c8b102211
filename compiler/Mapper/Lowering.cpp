#include "compiler/Mapper/Lowering.h"

#include "compiler/Keys/ExistingInterface.h"
#include "compiler/Rules/Convert/Decisions.h"
#include "compiler/Rules/Input/Parameters.h"
#include "compiler/Rules/Operations.h"
#include "compiler/Rules/Wide.h"
#include "dialect/Lut/Ranges.h"

namespace lutc {

using mlir::Operation;
using mlir::Value;

class Lowering::EntryRun {
public:
  EntryRun(Lowering &lowering, const EntryPoint &entry, const Mapping &mapping,
           const Sample &sample, llvm::ArrayRef<size_t> stepLimits, Coarse &coarse, Lowered &out)
      : program(lowering.program), options(lowering.options), entry(entry), mapping(mapping),
        sample(sample), stepLimits(stepLimits), coarse(coarse), out(out),
        isPartial(llvm::any_of(mapping.choices, [](Choice each) { return each.zone == noZone; })) {
    for (ZoneCircuits &each : out.zones) {
      int size = each.zone.selectorSize();
      builders.emplace_back(each.circuits.emplace_back(), each.zone,
                            lowering.finders.try_emplace(size, size).first->second,
                            lowering.limits);
      for (const ParameterUse &use : entry.parameterUses)
        each.circuits.back().isLastingParameter.push_back(use.isLasting);
    }
  }

  void run(llvm::ArrayRef<Sample::Member> members) {
    std::vector<Encoding> &encodings = out.parameters.emplace_back(entry.parameterClasses.size());
    for (auto [i, id] : llvm::enumerate(entry.parameterClasses))
      if (id >= 0 && zoneOf(id) != noZone)
        guarded(id, nullptr, 1, [&, i = i](RuleBuilder &builder) { openParameter(builder, i); });
    for (const Sample::Member &member : members)
      if (zoneOf(member.site->classId) != noZone)
        lowerMember(member);
    out.results.emplace_back();
    for (const ResultPart &part : entry.results)
      if (zoneOf(part.classId) != noZone)
        lowerResult(part, members);

    for (auto [zone, builder] : llvm::zip(out.zones, builders)) {
      out.steps += builder.steps();
      zone.placers.emplace_back(zone.circuits.back(), zone.zone, options, program.classes.size());
    }
    for (size_t i : llvm::make_first_range(parameters))
      guarded(entry.parameterClasses[i], nullptr, 1,
              [&](RuleBuilder &) { closeParameter(i, encodings[i]); });
  }

private:
  /// A value in one zone.
  struct Held {
    Integer value;
    size_t usesLeft = 0;
    /// The same value, once a user has wanted it wide.
    std::unique_ptr<Integer> wide;
    std::unique_ptr<Factors> factors;
  };

  int zoneOf(int classId) const { return mapping.choices[classId].zone; }

  /// Runs some work for a class, under its recipe. False if that fails.
  bool guarded(int id, Operation *op, float weight, llvm::function_ref<void(RuleBuilder &)> work) {
    if (!out.failures[id].empty())
      return false;
    RuleBuilder &builder = builders[zoneOf(id)];
    size_t before = builder.steps();
    llvm::SaveAndRestore origin(builder.origin, Origin{op, id, weight});
    llvm::SaveAndRestore recipe(builder.recipe, mapping.choices[id].recipe);
    llvm::SaveAndRestore instances(builder.instances, program.classes[id].count);
    llvm::SaveAndRestore usage(builder.usage, RuleUsage());
    llvm::SaveAndRestore limit(builder.stepLimit,
                               stepLimits.empty() ? builder.stepLimit : before + stepLimits[id]);
    try {
      work(builder);
    } catch (const Unfit &reason) {
      out.failures[id] = reason.what();
    } catch (const OutOfSteps &) {
      out.failures[id] = "it takes far more work than another way";
    }
    out.usage[id].add(builder.usage);
    out.mostSteps[id] = std::max(out.mostSteps[id], builder.steps() - before);
    return out.failures[id].empty();
  }

  InputForm formOf(RuleBuilder &builder, size_t number) const {
    const ParameterUse &use = entry.parameterUses[number];
    if (use.fromCkks)
      return {{.digitBits = use.fromCkks->bits, .phaseBits = use.fromCkks->bits},
              /*liftsFreely=*/false,
              /*isApproximate=*/true};
    if (use.isLasting)
      builder.recipe.set(inputFixed);
    InputForm form = builder.run<Job::Input>(use);
    if (use.isLasting)
      form.encoding.digitBits = resultDigitBits(options, builder.zone, /*isHandedOver=*/false);
    if (std::optional<Encoding> old = existingEncodingOf(number))
      form = readingOf(number, *old, form, builder.zone);
    if (options.publicKey && form.encoding.isGgsw())
      throw Unfit("a public key cannot encrypt GGSW inputs");
    return form;
  }

  void openParameter(RuleBuilder &builder, size_t number) {
    const ParameterUse &use = entry.parameterUses[number];
    InputForm form = formOf(builder, number);
    form.encoding.secret = zoneOf(entry.parameterClasses[number]);
    form.encoding.isLasting = use.isLasting;
    out.parameters.back()[number] = form.encoding;
    parameters.try_emplace(number, builder, number, use.shape, form);
  }

  std::optional<Encoding> existingEncodingOf(size_t parameter) const {
    return options.interface ? existingEncoding(*options.interface, entry.signature, parameter)
                             : std::nullopt;
  }

  /// How a zone reads ciphertexts that exist, as nearly as it can in the way that a rule wants.
  InputForm readingOf(size_t number, Encoding old, const InputForm &wanted,
                      const Zone &zone) const {
    int needed = zone.selectorBits + 1;
    if (int level = old.levelFor(needed);
        !wanted.encoding.isGgsw() && level < old.gadget.levels && old.hasLevels())
      return {{.digitBits = 1, .phaseBits = (level + 1) * old.gadget.baseLog}, false};
    if (old.isGgsw())
      old.phaseBits = needed;
    if (old.secret != zone.secret || old.phaseBits < needed)
      throw Unfit(
          llvm::formatv("'{0}' of '{1}' is encrypted as {2}, which {3}-bit selectors cannot read",
                        entry.signature.parameters[number].name, entry.signature.name,
                        describe(old), zone.selectorBits));
    return {old, wanted.liftsFreely && old.form == Form::Lwe && !coarse.contains({&entry, number})};
  }

  /// Wide values may have made its phases finer.
  void closeParameter(size_t number, Encoding &encoding) {
    ZoneCircuits &zone = out.zones[encoding.secret];
    int needed = zone.placers.back().wideScales().inputBits(int(number));
    bool exists = existingEncodingOf(number).has_value();
    if (exists && needed > encoding.phaseBits && !coarse.emplace(&entry, number).second)
      throw Unfit("a parameter's phases are too coarse for what reads them");
    encoding.phaseBits = std::max(encoding.phaseBits, needed);
    zone.hasLasting |= encoding.isLasting;
    zone.inputForms.push_back(encoding.form);
    if (options.ckks && entry.parameterUses[number].fromCkks)
      zone.ckksDegree = options.ckks->degree;
    if ((options.publicKey || options.interface) && !(exists && encoding.isLasting))
      zone.inputPhases = std::max(zone.inputPhases,
                                  phaseCount(entry.signature.parameters[number].shape, encoding));
    if (encoding.gadget.levels == 0)
      return;
    if (zone.inputGadget.levels > 0 && zone.inputGadget != encoding.gadget)
      throw Unfit("its GGSW inputs have different gadgets");
    zone.inputGadget = encoding.gadget;
  }

  static Range heldRangeOf(const Site &site) {
    return site.isTruncated() ? lut::unsignedRange(site.neededBits) : lut::rangeOf(site.value());
  }

  static Integer unknown(RuleBuilder &builder, const Range &range, bool isImported) {
    unsigned width = builder.zone.digitBits;
    DigitLayout layout = digitLayout(range, width);
    Integer value{{}, layout.offset, range};
    for (unsigned shift = 0; shift < layout.count * width; shift += width) {
      BigInt most = std::min<BigInt>((range.hi - layout.offset) >> shift, (1 << width) - 1);
      value.terms.push_back({builder.unknown({0, int(most.get_si())}, isImported), shift});
    }
    return value;
  }

  /// Brings a value into a zone, one digit at a time.
  Integer cross(const Site &site, const Integer &value, int toZone) {
    RuleBuilder &to = builders[toZone];
    Integer moved;
    if (!guarded(site.classId, site.op, 1, [&](RuleBuilder &from) {
          int size = std::min(from.zone.selectorSize(), 1 << to.zone.digitBits);
          auto fits = [&](llvm::ArrayRef<Interval> ranges) { return ranges[0].size() <= size; };
          Integer normal = normalize(from, value);
          moved.range = normal.range;
          for (const DigitColumn &column : align(from, {&normal}, {.fits = fits}))
            moved.terms.push_back(
                {from.cross(column.digits[0], zoneOf(site.classId), to, toZone), column.shift});
        }))
      throw Unfit(out.failures[site.classId]);
    return moved;
  }

  Held &hold(const Site &site, int zone, Integer value) {
    return values[{site.op, zone}] = {std::move(value), site.value().getNumUses()};
  }

  /// Null for a constant or a public value.
  Held *heldIn(RuleBuilder &builder, int zone, Value value) {
    const Site *site = entry.siteOf(value);
    if (!site)
      return nullptr;
    if (auto found = values.find({site->op, zone}); found != values.end())
      return &found->second;
    int own = zoneOf(site->classId);
    llvm::SaveAndRestore weight(
        builder.origin.weight, builder.origin.weight * sample.shareOf(value, builder.origin.owner));
    auto found = values.find({site->op, own});
    auto input = llvm::dyn_cast<lut::InputOp>(site->op);
    Integer made = found != values.end() ? cross(*site, found->second.value, zone)
                   : own == zone && input && parameters.contains(input.getParameter())
                       ? parameters.at(input.getParameter()).leaf(input.getLeaf())
                       : unknown(builder, heldRangeOf(*site), own != zone);
    return &hold(*site, zone, made.isWide() ? made : normalize(builder, made));
  }

  Integer valueIn(RuleBuilder &builder, int zone, Value value) {
    Held *held = heldIn(builder, zone, value);
    if (!held)
      return publicValue(builder, value);
    Integer copy = held->value;
    copy.share = sample.shareOf(value, builder.origin.owner);
    return copy;
  }

  /// Memory follows the program's width, since a value goes once its last user has been lowered.
  void release(Operation *user) {
    for (Value operand : user->getOperands()) {
      const Site *site = entry.siteOf(operand);
      if (!site || entry.coneLeaves.contains(operand))
        continue;
      if (auto found = values.find({site->op, zoneOf(site->classId)});
          found != values.end() && --found->second.usesLeft == 0)
        for (int zone = 0; zone < int(builders.size()); ++zone)
          values.erase({site->op, zone});
    }
  }

  bool isUsedOutside(const Site &site) const {
    return isPartial && llvm::any_of(site.value().getUses(), [&](mlir::OpOperand &use) {
             if (use.getOwner()->getNumResults() == 0) {
               auto after = std::ranges::upper_bound(entry.results, use.getOperandNumber(), {},
                                                     &ResultPart::firstLeaf);
               return zoneOf(after[-1].classId) == noZone;
             }
             const Site *user = entry.siteOf(use.getOwner()->getResult(0));
             return user && zoneOf(user->classId) == noZone;
           });
  }

  static void keep(RuleBuilder &builder, const Integer &value) {
    for (const Term &term : normalize(builder, value).terms)
      builder.keep(term.digit);
  }

  void lowerMember(const Sample::Member &member) {
    const Site &site = *member.site;
    int zone = zoneOf(site.classId);
    Integer value;
    std::unique_ptr<Factors> factors;
    bool isLowered = guarded(site.classId, site.op, member.weight, [&](RuleBuilder &builder) {
      builder.spend(60);
      value = lowerCone(builder, member);
      if (!site.op->hasOneUse() && !value.isWide())
        value = shared(builder, site, value);
      factors = factorsOf(builder, site);
      bool isRoot =
          member.isRoot && (!site.isInsideCone || !builder.ruleFor(Job::Cone).takesBits());
      if (isRoot || isUsedOutside(site))
        keep(builder, value);
    });
    if (!isLowered)
      value = unknown(builders[zone], heldRangeOf(site), false);
    release(site.op);
    hold(site, zone, std::move(value)).factors = std::move(factors);
  }

  /// A value with one user hands on its pending carries. With more, they are paid for once, unless
  /// a few tallies can take its terms as they are.
  static Integer shared(RuleBuilder &builder, const Site &site, const Integer &value) {
    constexpr size_t mostUsers = 3, mostRows = 6;
    bool handsOn = llvm::isa<lut::SumOp>(site.op) && !site.value().hasNUsesOrMore(mostUsers + 1) &&
                   llvm::all_of(site.op->getUsers(), llvm::IsaPred<lut::SumOp>) &&
                   value.terms.size() <= mostRows * value.range.bits() &&
                   ruleOf(builder.recipe[Job::Carry]).form == ValueForm::Decisions;
    if (handsOn)
      builder.usage.jobs.set(size_t(Job::Carry));
    Integer result = handsOn ? value : normalize(builder, value);
    seal(builder, result);
    return result;
  }

  /// What a wide sum may take in place of the site's value.
  std::unique_ptr<Factors> factorsOf(RuleBuilder &builder, const Site &site) {
    int zone = zoneOf(site.classId);
    Operation *op = site.op;
    if (llvm::isa<lut::PopcountOp>(op))
      if (auto found = values.find({op->getOperand(0).getDefiningOp(), zone});
          found != values.end())
        return std::move(found->second.factors);
    std::optional<lut::Binary> kind = kindOfFactors(op);
    if (!kind || llvm::any_of(op->getOperands(), [&](Value operand) {
          const Site *source = entry.siteOf(operand);
          return source && source->isTruncated();
        }))
      return nullptr;
    Integer a = valueIn(builder, zone, op->getOperand(0));
    return std::make_unique<Factors>(*kind, std::move(a),
                                     valueIn(builder, zone, op->getOperand(1)));
  }

  Integer lowerCone(RuleBuilder &builder, const Sample::Member &member) {
    const Site &site = *member.site;
    auto coneIn = [&](const ConeCover &cover) {
      auto found = cover.find(site.op);
      return found == cover.end() ? nullptr : &found->second;
    };
    auto alone = [&] { return lowerAlone(builder, member); };
    auto valueOf = [&](Value leaf) { return valueIn(builder, zoneOf(site.classId), leaf); };
    ConeSite cones{lut::rangeOf(site.value()), coneIn(entry.cmuxCones),
                   coneIn(entry.thresholdsFor(builder.zone.selectorSize())), valueOf, alone};
    if (!cones.byCmuxes && !cones.byLookup)
      return alone();
    return assume(builder.run<Job::Cone>(cones), cones.range);
  }

  /// An input from CKKS as it was rounded, for a user that cannot tell that from its clamped value.
  const Integer *beforeClamp(Operation *user, Value operand, int zone) const {
    auto input = operand.getDefiningOp<lut::InputOp>();
    if (!input || !options.ckks || !ignoresClamp(user, operand) ||
        zoneOf(entry.parameterClasses[input.getParameter()]) != zone)
      return nullptr;
    auto found = parameters.find(input.getParameter());
    return found == parameters.end() ? nullptr : found->second.beforeClamp(input.getLeaf());
  }

  Integer lowerAlone(RuleBuilder &builder, const Sample::Member &member) {
    const Site &site = *member.site;
    Operation *op = site.op;
    int zone = zoneOf(site.classId);
    if (floorOfClamp(op))
      return valueIn(builder, zone, op->getOperand(0));
    bool isShortened = member.operands < op->getNumOperands();
    llvm::SaveAndRestore weight(builder.origin.weight);
    if (isShortened)
      builder.origin.weight *= float(op->getNumOperands()) / float(member.operands);

    bool hasTruncatedOperand = false;
    llvm::SmallVector<Integer, 3> operands;
    unsigned count = isPublicPick(op) ? 1 : std::min(member.operands, op->getNumOperands());
    for (Value operand : op->getOperands().take_front(count)) {
      operands.push_back(valueIn(builder, zone, operand));
      if (const Integer *unclamped = beforeClamp(op, operand, zone))
        operands.back() = *unclamped;
      const Site *source = entry.siteOf(operand);
      hasTruncatedOperand |= source && source->isTruncated();
    }
    unsigned needed = site.neededBits;
    bool truncates = site.isTruncated();
    if (llvm::isa<lut::WrapOp>(op) && hasTruncatedOperand && !truncates)
      needed = bitsNeededOf(op->getOpOperand(0), needed);
    // Where the range already bounds the result, exact operands give a cheaper top digit.
    if (!truncates && !hasTruncatedOperand)
      needed = allBits;

    Integer result = compute(builder, site, operands, needed);
    if (isShortened)
      return standInForSum(builder, site, std::move(result), needed);
    if (needed != allBits)
      return lowBits(builder, std::move(result), needed, heldRangeOf(site));
    return assume(std::move(result), lut::rangeOf(site.value()));
  }

  Integer compute(RuleBuilder &builder, const Site &site, llvm::ArrayRef<Integer> operands,
                  unsigned needed) {
    return llvm::TypeSwitch<Operation *, Integer>(site.op)
        .Case([&](lut::InputOp input) {
          return parameters.at(input.getParameter()).leaf(input.getLeaf());
        })
        .Case([&](lut::ReadOp read) {
          return parameters.at(read.getParameter()).read(read, operands);
        })
        .Case([&](lut::SumOp sum) {
          std::vector<Weighted> terms;
          terms.reserve(operands.size());
          for (auto [i, operand] : llvm::enumerate(operands)) {
            Held *held = heldIn(builder, zoneOf(site.classId), sum.getOperand(i));
            terms.push_back({operand, sum.getWeight(i), held ? &held->wide : nullptr,
                             held ? held->factors.get() : nullptr});
          }
          return builder.run<Job::Sum>(terms, sum.getConstantValue(), needed);
        })
        .Default([&](Operation *op) {
          return lowerOperation(builder, op, operands, needed, program.symbols);
        });
  }

  /// The first terms of a sum stand for all. If it stays wide, it is read once, at its real width.
  static Integer standInForSum(RuleBuilder &builder, const Site &site, Integer first,
                               unsigned needed) {
    Range range = heldRangeOf(site);
    if (first.isWide() && fitsWide(range, needed, first.wide))
      return {.constant = range.lo, .range = range, .validBits = needed, .wide = first.wide};
    if (needed < first.range.bits())
      first = lowBits(builder, std::move(first), needed, lut::unsignedRange(needed));
    keep(builder, first);
    return unknown(builder, range, false);
  }

  void lowerResult(const ResultPart &part, llvm::ArrayRef<Sample::Member> members) {
    int zone = zoneOf(part.classId);
    out.zones[zone].hasLasting |= part.isLasting;
    Circuit &circuit = out.zones[zone].circuits.back();
    std::vector<Digit> &digits = circuit.results;
    size_t before = digits.size(), next = part.firstLeaf;
    unsigned width = resultDigitBits(options, mapping.zones[zone], part.isHandedOver);
    mlir::func::FuncOp function = entry.function;
    mlir::ValueRange returned = function.front().getTerminator()->getOperands();
    part.shape.forEachLeaf([&](const Shape &leaf) {
      Value value = returned[next++];
      const Site *site = entry.siteOf(value);
      const auto *member = std::ranges::lower_bound(members, site, {}, &Sample::Member::site);
      bool isMember = member != members.end() && member->site == site;
      if (!isMember && !sample.isWhole)
        return;
      // Carries that the last operation left are its own.
      int owner = site && zoneOf(site->classId) == zone ? site->classId : part.classId;
      if (!out.failures[owner].empty())
        return;
      guarded(owner, value.getDefiningOp(), isMember ? member->weight : 1,
              [&](RuleBuilder &builder) {
                appendDigits(builder, digits, valueIn(builder, zone, value), leaf.range, width);
              });
    });
    circuit.isLastingResult.resize(digits.size(), part.isLasting);
    circuit.isHandedOver.resize(digits.size(), part.isHandedOver);
    out.results.back().push_back({zone, digits.size() - before});
  }

  static void appendDigits(RuleBuilder &builder, std::vector<Digit> &digits, Integer value,
                           const Range &declared, unsigned width) {
    DigitLayout layout = digitLayout(declared, width);
    unsigned topShift = (layout.count - 1) * width;
    if (declared.bits() > topShift + 16)
      value = weightedSum(builder, {Weighted{value, 1}}, -std::exchange(layout.offset, 0));
    value = normalize(builder, value);
    for (unsigned shift = 0; shift < topShift; shift += width)
      digits.push_back(field(builder, value, shift, shift + width));
    digits.push_back(upper(builder, value, topShift) - BigInt(layout.offset >> topShift).get_si());
  }

  const Program &program;
  const PlanOptions &options;
  const EntryPoint &entry;
  const Mapping &mapping;
  const Sample &sample;
  llvm::ArrayRef<size_t> stepLimits;
  Coarse &coarse;
  Lowered &out;
  /// Whether some classes are left out.
  const bool isPartial;
  std::deque<RuleBuilder> builders;
  std::map<size_t, ParameterDigits> parameters;
  /// By operation and zone. Rules hold pointers into it.
  std::unordered_map<std::pair<Operation *, int>, Held, llvm::pair_hash<Operation *, int>> values;
};

std::string Lowered::firstFailure() const {
  auto found = llvm::find_if(failures, std::not_fn(&std::string::empty));
  return found == failures.end() ? "" : *found;
}

std::unique_ptr<Lowered> Lowering::run(const Mapping &mapping, const Sample &sample,
                                       llvm::ArrayRef<size_t> stepLimits) {
  Coarse coarse;
  for (size_t steps = 0;;) {
    size_t known = coarse.size();
    std::unique_ptr<Lowered> lowered = runOnce(mapping, sample, stepLimits, coarse);
    steps = lowered->steps += steps;
    if (coarse.size() == known)
      return lowered;
  }
}

std::unique_ptr<Lowered> Lowering::runOnce(const Mapping &mapping, const Sample &sample,
                                           llvm::ArrayRef<size_t> stepLimits, Coarse &coarse) {
  auto lowered = std::make_unique<Lowered>();
  for (const Zone &zone : mapping.zones)
    lowered->zones.push_back({zone});
  lowered->usage.resize(program.classes.size());
  lowered->failures.resize(program.classes.size());
  lowered->mostSteps.resize(program.classes.size());
  for (auto [entry, members] : llvm::zip(program.entries, sample.members))
    EntryRun(*this, entry, mapping, sample, stepLimits, coarse, *lowered).run(members);

  // What lies inside a cone is lowered too, but nothing needs it.
  std::vector<bool> isLive(program.classes.size());
  for (const ZoneCircuits &zone : lowered->zones)
    for (const Placer &placer : zone.placers)
      placer.markOwners(isLive);
  for (auto [id, own] : llvm::enumerate(program.classes))
    if (own.isInsideCone && !isLive[id])
      lowered->usage[id] = {lowered->usage[id].jobs & JobSet().set(size_t(Job::Cone))};
  return lowered;
}

} // namespace lutc
