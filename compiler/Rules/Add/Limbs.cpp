#include "compiler/Rules/Add/Limbs.h"

#include "compiler/Rules/Wide.h"

namespace lutc {

/// Packing so many pairs takes about as long as one sum's way back to digits.
constexpr double pairsWorthASum = 256;
/// A public factor must fit a slot.
constexpr unsigned widestScale = 24;

std::vector<Limb> limbsOf(RuleBuilder &builder, const Integer &value, unsigned width) {
  if (value.range.bits() <= width)
    return {{value}};
  // Terms that lift freely may overlap, as those of a difference of inputs do.
  bool isReady = !value.isWide() && value.validBits == allBits && liftsFreely(builder, value);
  Integer whole = isReady ? value : normalize(builder, value);
  std::vector<Limb> limbs(llvm::divideCeil(value.range.bits(), width));
  for (auto [i, limb] : llvm::enumerate(limbs)) {
    limb.shift = unsigned(i) * width;
    BigInt part = whole.constant >> limb.shift;
    limb.value =
        Integer::fromConstant(i + 1 < limbs.size() ? part & (powerOfTwo(width) - 1) : part);
    limb.value.share = value.share;
  }
  for (auto [digit, shift] : whole.terms) {
    Limb &limb = limbs[std::min<size_t>(shift / width, limbs.size() - 1)];
    auto [lo, hi] = builder.rangeOf(digit);
    limb.value.terms.push_back({digit, shift - limb.shift});
    limb.value.range =
        lut::addRange(limb.value.range, lut::scaleRange({lo, hi}, powerOfTwo(shift - limb.shift)));
  }
  builder.spend(20 * limbs.size() + 8 * whole.terms.size());
  return limbs;
}

static Range rangeOf(llvm::ArrayRef<Multiplication> products) {
  Range total;
  for (const auto &[a, b, weight] : products)
    total = lut::addRange(
        total, lut::scaleRange(lut::binaryRange(lut::Binary::Mul, a->range, b->range), weight));
  return total;
}

static const Multiplication &widestOf(llvm::ArrayRef<Multiplication> products) {
  return *std::ranges::max_element(products, {}, [](const Multiplication &each) {
    return each.a->range.bits() + each.b->range.bits();
  });
}

LimbWidths widthsForTensors(RuleBuilder &builder, llvm::ArrayRef<Multiplication> products,
                            unsigned mostBits, unsigned neededBits) {
  if (std::min(spanBits(rangeOf(products)), neededBits) <= mostBits)
    return {};
  auto cutsOf = [&](const Integer &value) {
    std::vector<std::pair<unsigned, std::vector<Limb>>> cuts;
    for (unsigned width = std::min(value.range.bits(), mostBits); width > 0; --width)
      cuts.emplace_back(width, limbsOf(builder, value, width));
    return cuts;
  };
  const Multiplication &widest = widestOf(products);
  auto count = double(products.size());
  LimbWidths best;
  double least = std::numeric_limits<double>::infinity();
  auto rights = cutsOf(*widest.b);
  for (const auto &[leftWidth, left] : cutsOf(*widest.a))
    for (const auto &[rightWidth, right] : rights) {
      builder.spend(4 * left.size() * right.size());
      double work = 0;
      for (const Limb &x : left)
        for (const Limb &y : right) {
          Range range = lut::binaryRange(lut::Binary::Mul, x.value.range, y.value.range);
          double together =
              std::floor((std::exp2(mostBits) - 1) / BigInt(range.hi - range.lo).get_d());
          if (x.shift + y.shift < neededBits && !range.isSingle())
            work += count + pairsWorthASum * std::ceil(count / together);
        }
      if (work < least)
        std::tie(best, least) = std::pair(LimbWidths{leftWidth, rightWidth}, work);
    }
  return best;
}

LimbWidths widthsForScales(llvm::ArrayRef<Multiplication> products, unsigned mostBits,
                           unsigned neededBits) {
  if (products.empty())
    return {};
  unsigned left = widestOf(products).a->range.bits(), right = widestOf(products).b->range.bits();
  if (std::min(spanBits(rangeOf(products)), neededBits) <= maxWideBits && right <= widestScale)
    return {};
  // With one width, products of equal weight share a sum. These suit digits of most widths.
  for (unsigned width : {widestScale, 16U, 12U, 8U, 6U, 4U}) {
    size_t together = products.size() * llvm::divideCeil(std::min(left, right), width);
    if (std::min(left, width) + std::min(right, width) + llvm::Log2_64_Ceil(together) <= mostBits)
      return {width, width};
  }
  return {4, 4};
}

} // namespace lutc
