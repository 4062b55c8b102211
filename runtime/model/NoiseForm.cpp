#include "runtime/model/NoiseForm.h"

#include <algorithm>
#include <array>

namespace lutc {

void NoiseForm::Loose::widen(const Loose &other) {
  first = std::min(first, other.first);
  last = std::max(last, other.last);
}

NoiseForm::Loose NoiseForm::Loose::times(double factor) const {
  return {factor * deviation, factor * tailRoot, first, last};
}

NoiseForm NoiseForm::independent(NoiseSource source, Variance variance) {
  NoiseTap tap;
  return fromTaps(source, {&tap, 1}, std::sqrt(variance.value), 0);
}

NoiseForm NoiseForm::extracted(NoiseSource rotation, std::span<const NoiseTap> taps,
                               const RotationNoise &noise) {
  double total = noise.total().value;
  return fromTaps(rotation, taps, std::sqrt(total), total > 0 ? noise.correlated.value / total : 0);
}

NoiseForm NoiseForm::extractedBound(NoiseSource rotation, std::span<const NoiseTap> taps) {
  return fromTaps(rotation, taps, 1, anyShare);
}

NoiseForm NoiseForm::fromTaps(NoiseSource rotation, std::span<const NoiseTap> taps,
                              double deviation, float share) {
  NoiseForm form;
  form.terms.reserve(taps.size());
  for (const NoiseTap &tap : taps)
    form.terms.push_back({rotation, share, tap.position, tap.weight * deviation});
  form.normalize();
  return form;
}

NoiseForm NoiseForm::loose(double deviation, Variance tail) {
  NoiseForm form;
  form.rest = {deviation, std::sqrt(tail.value), 0, std::numeric_limits<NoiseSource>::max()};
  return form;
}

NoiseForm NoiseForm::productsOf(std::span<const NoiseForm *const> factors, ProductNoise noise) {
  NoiseForm form = anyOf(factors);
  form.rest.deviation = std::sqrt(noise.variance.value);
  form.rest.tailRoot = std::sqrt(noise.tail.value);
  return form;
}

NoiseForm NoiseForm::someOf(std::span<const NoiseForm *const> parts, Variance variance) {
  std::vector<Loose> bounds;
  for (const NoiseForm *part : parts)
    bounds.push_back(part->bound());
  std::ranges::sort(bounds, {}, &Loose::first);
  NoiseForm form;
  double run = 0, tail = 0;
  for (const Loose &part : bounds) {
    run = (part.first > form.rest.last ? 0 : run) + part.tailRoot * part.tailRoot;
    tail = std::max(tail, run);
    form.rest.widen(part);
  }
  form.rest.deviation = std::sqrt(variance.value);
  form.rest.tailRoot = std::sqrt(std::min(tail, variance.value));
  return form;
}

NoiseForm NoiseForm::anyOf(std::span<const NoiseForm *const> forms) {
  NoiseForm any;
  for (const NoiseForm *form : forms) {
    Loose bound = form->bound();
    any.rest.deviation = std::max(any.rest.deviation, bound.deviation);
    any.rest.tailRoot = std::max(any.rest.tailRoot, bound.tailRoot);
    any.rest.widen(bound);
  }
  return any;
}

NoiseForm NoiseForm::scaledByAtMost(double factor) const {
  NoiseForm form;
  form.rest = bound().times(factor);
  return form;
}

NoiseForm NoiseForm::sum(std::span<const Scaled> parts) {
  size_t count = 0;
  for (const Scaled &part : parts)
    count += part.form->terms.size();
  NoiseForm total;
  total.terms.reserve(count);
  std::vector<Loose> looseParts;
  for (auto [weight, form] : parts) {
    for (Term term : form->terms) {
      term.amplitude *= weight;
      total.terms.push_back(term);
    }
    if (weight != 0 && form->rest.deviation > 0)
      looseParts.push_back(form->rest.times(std::abs(weight)));
  }
  total.rest = combine(looseParts);
  total.normalize();
  return total;
}

void NoiseForm::add(double weight, const NoiseForm &other) {
  *this = sum(std::array{Scaled{1, this}, Scaled{weight, &other}});
}

NoiseForm::Loose NoiseForm::combine(std::span<Loose> parts) {
  std::ranges::sort(parts, {}, &Loose::first);
  Loose total;
  double separate = 0, run = 0, tailRun = 0;
  for (const Loose &part : parts) {
    if (part.first > total.last) {
      separate += run * run;
      run = tailRun = 0;
    }
    run += part.deviation;
    tailRun += part.tailRoot;
    total.tailRoot = std::max(total.tailRoot, tailRun);
    total.widen(part);
  }
  total.deviation = std::sqrt(separate + run * run);
  return total;
}

NoiseForm::Loose NoiseForm::bound() const {
  Loose result = rest;
  result.deviation = deviation();
  if (!terms.empty())
    result.widen({.first = terms.front().source, .last = terms.back().source});
  return result;
}

void NoiseForm::normalize() {
  auto before = [](const Term &a, const Term &b) {
    return a.source != b.source ? a.source < b.source : a.position < b.position;
  };
  if (!std::ranges::is_sorted(terms, before))
    std::ranges::sort(terms, before);
  size_t kept = 0;
  for (size_t i = 0; i < terms.size();) {
    Term term = terms[i];
    for (++i; i < terms.size() && !before(term, terms[i]); ++i)
      term.amplitude += terms[i].amplitude;
    if (term.amplitude != 0)
      terms[kept++] = term;
  }
  terms.resize(kept);
  if (kept > maxTerms) {
    rest = bound();
    terms = std::vector<Term>();
  }
}

double NoiseForm::varianceOfSource(std::span<const Term> taps) {
  // The sum over all pairs of w_i w_j (1 - 2|p_i - p_j|), from prefix sums of w and of w p.
  double white = 0, weights = 0, moments = 0, distances = 0;
  for (const Term &tap : taps) {
    white += tap.amplitude * tap.amplitude;
    distances += tap.amplitude * (tap.position * weights - moments);
    weights += tap.amplitude;
    moments += tap.amplitude * tap.position;
  }
  double correlated = weights * weights - 4 * distances;
  double share = taps.front().share;
  if (share == anyShare)
    share = correlated > white ? 0.5 : 0;
  return white + share * (correlated - white);
}

Variance NoiseForm::variance() const {
  double tied = 0, separate = 0;
  for (auto first = terms.begin(); first != terms.end();) {
    NoiseSource source = first->source;
    auto last = std::find_if(first, terms.end(), [&](const Term &t) { return t.source != source; });
    bool isTied = rest.first <= source && source <= rest.last;
    (isTied ? tied : separate) += varianceOfSource({first, last});
    first = last;
  }
  return {separate + tied + rest.deviation * (rest.deviation + 2 * std::sqrt(tied))};
}

} // namespace lutc
