// The forms in which a parameter can be encrypted.
#include "compiler/Rules/Wide.h"

namespace lutc {
namespace {

InputForm inDigits(const RuleBuilder &builder, int digitBits, Form form = Form::Lwe) {
  return {{.digitBits = digitBits, .phaseBits = builder.zone.selectorBits + 1, .form = form},
          form == Form::Lwe};
}

/// Bits join into any digit for free.
std::optional<InputForm> asBits(RuleBuilder &builder, const ParameterUse &) {
  return inDigits(builder, 1);
}

std::optional<InputForm> asDigits(RuleBuilder &builder, const ParameterUse &) {
  return inDigits(builder, builder.zone.digitBits);
}

/// Exactly as results are.
std::optional<InputForm> asResults(RuleBuilder &builder, const ParameterUse &) {
  return InputForm{inDigits(builder, builder.zone.digitBits).encoding, false};
}

unsigned widestLeaf(const Shape &shape) {
  unsigned bits = shape.isLeaf() ? spanBits(shape.range) : 0;
  for (const Shape &member : shape.members)
    bits = std::max(bits, widestLeaf(member));
  return bits;
}

/// Each number in one ciphertext.
std::optional<InputForm> asWholes(RuleBuilder &builder, const ParameterUse &use) {
  unsigned bits = widestLeaf(use.shape);
  if (use.isTable || bits > maxWideBits)
    return std::nullopt;
  InputForm whole = inDigits(builder, std::max(int(bits), 1));
  whole.encoding.phaseBits = std::max(whole.encoding.phaseBits, whole.encoding.digitBits);
  return whole;
}

/// An array that is read at an index arrives as polynomials.
std::optional<InputForm> asTable(RuleBuilder &builder, const ParameterUse &use) {
  if (!use.isTable || !builder.limits.allowed[idOf(inputTable)])
    return std::nullopt;
  return inDigits(builder, builder.zone.digitBits, Form::GlwePacked);
}

template <Form Wanted>
std::optional<InputForm> asForm(RuleBuilder &builder, const ParameterUse &use) {
  return asTable(builder, use)
      .value_or(inDigits(builder, Wanted == Form::GlwePacked ? builder.zone.digitBits : 1, Wanted));
}

} // namespace

const Rule inputBits{.build = asBits};
const Rule inputDigits{.build = asDigits};
const Rule inputFixed{.build = asResults};
const Rule inputWhole{.build = asWholes, .form = ValueForm::Wide, .forcedBy = wideTechniques};
const Rule inputTable{
    .build = asTable, .form = ValueForm::Bits, .techniques = {Technique::VerticalPacking}};
const Rule inputGgswLevels{.build = asForm<Form::GgswLevels>,
                           .form = ValueForm::Decisions,
                           .techniques = {Technique::InputGgswLevels}};

const Rule inputGlwePacked{.build = asForm<Form::GlwePacked>,
                           .techniques = {Technique::InputGlwePacked},
                           .isOnRequest = true};
// These two are far larger to send.
const Rule inputGgsw{
    .build = asForm<Form::Ggsw>, .techniques = {Technique::InputGgsw}, .isOnRequest = true};
const Rule inputGgswPacked{.build = asForm<Form::GgswPacked>,
                           .techniques = {Technique::InputGgswPacked},
                           .isOnRequest = true};

} // namespace lutc
