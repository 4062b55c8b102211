#include "compiler/Keys/Options.h"

#include "runtime/base/Error.h"

namespace lutc {

using enum Technique;

void checkOptions(const PlanOptions &options) {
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
        forcedAmong({CircuitTrace, CircuitKeySwitch}),
        forcedAmong({InputGgsw, InputGgswPacked, InputGgswLevels}), forcedAmong({Direct, ManyLut}),
        forcedAmong({Direct, MultiValue})})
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
  if (options.deterministic && options.device() != Device::Cpu)
    throw UsageError("--deterministic cannot go with --device cuda, whose rounding differs from "
                     "that of processors");
  if (options.deterministic && options.avoid.contains(Ntt16))
    throw UsageError("--deterministic needs 'ntt16', the only exact back end");
  if (options.sharedKey && options.composable)
    throw UsageError("--shared-key cannot go with --composable, since holders open only final "
                     "results; mark just the state as 'lasting'");
  if (options.sharedKey && options.avoid.meets({Ginx, options.deterministic ? Ntt16 : SplitFft}))
    throw UsageError("--shared-key needs 'ginx' and 'split-fft', or with --deterministic 'ntt16'");
  if (options.ckks && options.sharedKey)
    throw UsageError("--ckks cannot go with --shared-key, since no one holds the secrets that a "
                     "switching key would be made from");
  if (options.ckks && options.composable)
    throw UsageError("--ckks cannot go with --composable, under which inputs have the form of "
                     "results; mark just the state as 'lasting'");
  if (options.ckks && !options.ckks->parameters.empty() && options.avoid.contains(Slice))
    throw UsageError("a parameter from CKKS needs 'slice'");
  if (options.handsOver() && options.avoid.contains(Ginx))
    throw UsageError("a result for CKKS needs 'ginx'");
  if (options.rotationKinds().empty())
    throw UsageError("--avoid leaves no kind of rotation: allow one, such as 'ginx'");
  for (Form form : {Form::GlwePacked, Form::Ggsw, Form::GgswPacked, Form::GgswLevels})
    if (options.composable && options.use.contains(techniqueOf(form)))
      throw UsageError(quoted(techniqueOf(form)) +
                       " cannot go with --composable, under which inputs have the form of results");
  if (auto forced = forcedAmong({InputGgsw, InputGgswPacked, InputGgswLevels});
      options.publicKey && !forced.empty())
    throw UsageError(quoted(forced[0]) +
                     " cannot go with --public-key, whose noise is too much for GGSW inputs");
  if (options.avoid.contains(Fft) && options.avoid.contains(Fftw) &&
      options.avoid.contains(SplitFft) && options.avoid.contains(Ntt16))
    throw UsageError(
        "--avoid leaves no ring back end: allow 'fft', 'fftw', 'split-fft' or 'ntt16'");
}

} // namespace lutc
