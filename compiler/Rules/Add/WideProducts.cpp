// Sums of products as wide values. A public factor scales a ciphertext, and two encrypted ones meet
// in a `tensor-product`. Factors that are too wide are cut into limbs, and the limbs' products are
// added up by their weights, so only those few sums go back to digits.
#include "compiler/Rules/Add/Limbs.h"
#include "compiler/Rules/Wide.h"

#include <deque>

namespace lutc {
namespace {

using lut::Binary;

/// Some wide terms that go into a sum together.
struct Piece {
  llvm::SmallVector<WideTerm, 3> terms;
  BigInt constant;
  /// Of the terms and the constant, before the weight.
  Range range;
  BigInt weight = 1;
  /// As in `WidePart`.
  double gain = 0;
  bool hasProduct = false;

  void add(const Piece &other, const BigInt &factor) {
    for (WideTerm term : other.terms)
      terms.push_back({term.node, term.weight * lowWord(factor)});
    constant += factor * other.constant;
    range = lut::addRange(range, lut::scaleRange(other.range, factor));
    gain += std::pow(factor.get_d(), 2) * other.gain;
    hasProduct |= other.hasProduct;
  }
};

unsigned twosOf(const BigInt &weight) { return mpz_scan1(weight.get_mpz_t(), 0); }

class ProductSum {
public:
  ProductSum(RuleBuilder &builder, unsigned neededBits, LimbLimits limits)
      : builder(builder), neededBits(neededBits), limits(limits) {}

  void add(const Weighted &term) {
    if (term.weight == 0)
      return;
    const Factors *factors = term.factors;
    if (!factors || (isTensor(factors->a, factors->b) &&
                     builder.limits.avoid.contains(Technique::TensorProduct)))
      addLinear(term);
    else if (factors->kind == Binary::Mul)
      addProduct(factors->a, factors->b, term.weight);
    else
      addBitwise(*factors, term.weight);
  }

  std::optional<Integer> finish(const BigInt &constant) {
    if (tensors.empty() && scaled.empty() && !hasBitwise)
      return std::nullopt;
    addLimbs(tensors, widthsForTensors(builder, tensors, limits.tensor, neededBits));
    addLimbs(scaled, widthsForScales(scaled, limits.scaled, neededBits));
    if (hasFailed)
      return std::nullopt;
    std::erase_if(pieces, [&](const Piece &piece) { return twosOf(piece.weight) >= neededBits; });
    std::vector<Piece> groups = gather();
    if (groups.size() == 1 && groups[0].weight == 1 && rest.empty()) {
      groups[0].add({{}, constant, {constant, constant}}, 1);
      return valueOf(groups[0]);
    }
    for (const Piece &group : groups) {
      Integer value = valueOf(group);
      if (unsigned bits = bitsNeededAt(group.weight); spanBits(value.range) > bits)
        value = lowBits(builder, std::move(value), bits, lut::unsignedRange(bits));
      rest.push_back({kept.emplace_back(normalize(builder, value)), group.weight});
    }
    return weightedSum(builder, rest, constant, neededBits);
  }

private:
  bool isTensor(const Integer &a, const Integer &b) const {
    return !isPublic(builder, a) && !isPublic(builder, b);
  }

  unsigned bitsNeededAt(const BigInt &weight) const {
    return neededBits == allBits ? allBits : neededBits - twosOf(weight);
  }

  void addLinear(const Weighted &term) {
    const auto &[value, weight, wide, factors] = term;
    Range range = lut::scaleRange(value.range, weight >> twosOf(weight));
    bool isTooWide = std::min(spanBits(range), neededBits) > maxWideBits;
    if (isTooWide && !isPublic(builder, value) && mpz_popcount(BigInt(abs(weight)).get_mpz_t()) > 2)
      return addProduct(value, kept.emplace_back(Integer::fromConstant(weight)), 1);
    bool staysDigits = isTooWide || value.range.isSingle() || value.validBits < neededBits;
    if (std::optional<Piece> piece = staysDigits ? std::nullopt : pieceOf(value))
      pieces.emplace_back(std::move(*piece)).weight = weight;
    else
      rest.push_back({value, weight});
  }

  void addProduct(const Integer &a, const Integer &b, const BigInt &weight) {
    bool swaps = isPublic(builder, a) || (!isPublic(builder, b) && a.range.size() < b.range.size());
    (isTensor(a, b) ? tensors : scaled).push_back({swaps ? &b : &a, swaps ? &a : &b, weight});
  }

  /// On bits, a & b is ab, a | b is a + b - ab, and a ^ b is a + b - 2ab.
  void addBitwise(const Factors &factors, const BigInt &weight) {
    hasBitwise = true;
    bool swaps = isPublic(builder, factors.a);
    Integer a = normalize(builder, swaps ? factors.b : factors.a),
            b = normalize(builder, swaps ? factors.a : factors.b);
    for (unsigned bit = 0; bit < std::max(a.range.bits(), b.range.bits()); ++bit) {
      Integer x = fromDigit(builder, field(builder, a, bit, bit + 1)),
              y = fromDigit(builder, field(builder, b, bit, bit + 1));
      std::optional<Piece> left = pieceOf(x), right = pieceOf(y), both = productOf(x, y);
      if (!left || !right || !both) {
        hasFailed = true;
        return;
      }
      Piece &piece = pieces.emplace_back();
      piece.add(*both, factors.kind == Binary::And ? 1 : factors.kind == Binary::Or ? -1 : -2);
      if (factors.kind != Binary::And) {
        piece.add(*left, 1);
        piece.add(*right, 1);
      }
      piece.range = {0, 1};
      piece.weight = weight;
    }
  }

  std::optional<Piece> pieceOf(const Integer &value) {
    builder.spend(20);
    if (value.range.isSingle())
      return Piece{{}, value.range.lo, value.range};
    Integer wide = toWide(builder, value);
    if (!wide.isWide())
      return std::nullopt;
    // Fresh inputs are far quieter than their gain says, since they have an allowance of their own.
    double gain = !value.isWide() && liftsFreely(builder, value) ? std::min(wide.wide.gain, 1.0)
                                                                 : wide.wide.gain;
    return Piece{{WideTerm{wide.wide.node}}, wide.constant, wide.range, 1, gain,
                 wide.wide.hasProduct};
  }

  /// If either is public, it is `b`.
  std::optional<Piece> productOf(const Integer &a, const Integer &b) {
    // The bound on a product's error needs Gaussian errors in its operands.
    auto factorOf = [&](const Integer &value) {
      return pieceOf(value.wide.hasProduct || value.validBits != allBits ? normalize(builder, value)
                                                                         : value);
    };
    std::optional<Piece> left = factorOf(a), right = factorOf(b);
    if (!left || !right)
      return std::nullopt;
    Piece product;
    if (left->terms.empty() || right->terms.empty()) {
      product.add(left->terms.empty() ? *right : *left,
                  (left->terms.empty() ? left : right)->constant);
      return product;
    }
    auto nodeOf = [&](const Piece &piece) {
      return builder.wideSum(piece.terms, lowWord(piece.constant));
    };
    product.range = lut::binaryRange(Binary::Mul, a.range, b.range);
    if (std::optional<PublicField> field = asPublicField(builder, b)) {
      product.terms = {WideTerm{builder.wideScale(nodeOf(*left), *field)}};
      product.gain = left->gain * std::pow(lut::absRange(b.range).hi.get_d(), 2);
      return product;
    }
    if (!isTensor(a, b))
      return std::nullopt;
    product.terms = {WideTerm{builder.product(nodeOf(*left), nodeOf(*right))}};
    product.gain = (left->gain + right->gain) / 2;
    product.hasProduct = true;
    return product;
  }

  void addLimbs(llvm::ArrayRef<Multiplication> products, LimbWidths widths) {
    for (const auto &[a, b, weight] : products) {
      std::vector<Limb> left = limbsOf(builder, *a, widths.left),
                        right = limbsOf(builder, *b, widths.right);
      for (const Limb &x : left)
        for (const Limb &y : right) {
          if (x.shift + y.shift >= neededBits)
            continue;
          std::optional<Piece> piece = productOf(x.value, y.value);
          if (!piece || !fits(*piece, weight << (x.shift + y.shift), true)) {
            hasFailed = true;
            return;
          }
          pieces.emplace_back(std::move(*piece)).weight = weight << (x.shift + y.shift);
        }
    }
  }

  /// `isWhole` lets it have all the bits that a wide value may.
  bool fits(const Piece &group, const BigInt &weight, bool isWhole) const {
    unsigned bits =
        std::min(spanBits(group.range), twosOf(weight) < neededBits ? bitsNeededAt(weight) : 0);
    return bits <= (group.hasProduct ? isWhole ? maxProductBits : limits.tensor
                    : isWhole        ? maxWideBits
                                     : limits.scaled);
  }

  /// Into one sum if they fit, and otherwise by their weights' powers of two.
  std::vector<Piece> gather() {
    Piece whole;
    for (const Piece &piece : pieces)
      whole.add(piece, piece.weight);
    if (fits(whole, 1, !whole.hasProduct))
      return {whole};
    std::ranges::stable_sort(pieces, {}, [](const Piece &piece) {
      return std::pair(piece.hasProduct, twosOf(piece.weight));
    });
    std::vector<Piece> groups;
    auto tryAdd = [&](Piece &group, const Piece &piece) {
      if (piece.weight % group.weight != 0)
        return false;
      Piece trial{.range = group.range, .hasProduct = group.hasProduct};
      trial.add(piece, piece.weight / group.weight);
      if (!fits(trial, group.weight, false))
        return false;
      group.add(piece, piece.weight / group.weight);
      return true;
    };
    for (const Piece &piece : pieces)
      if (groups.empty() || !tryAdd(groups.back(), piece))
        if (!tryAdd(groups.emplace_back(Piece{.weight = powerOfTwo(twosOf(piece.weight))}), piece))
          groups.back() = piece;
    return groups;
  }

  Integer valueOf(const Piece &group) {
    if (group.terms.empty() || group.range.isSingle())
      return Integer::fromConstant(group.range.isSingle() ? group.range.lo : group.constant);
    return {.constant = group.constant,
            .range = group.range,
            .wide = {builder.wideSum(group.terms), group.gain, group.hasProduct}};
  }

  RuleBuilder &builder;
  const unsigned neededBits;
  const LimbLimits limits;
  std::vector<Multiplication> tensors, scaled;
  std::vector<Piece> pieces;
  /// The terms that are added as digits.
  std::vector<Weighted> rest;
  std::deque<Integer> kept;
  bool hasBitwise = false, hasFailed = false;
};

template <const LimbLimits &Limits>
constexpr Rule productRule() {
  return {.build =
              +[](RuleBuilder &builder, llvm::ArrayRef<Weighted> terms, const BigInt &constant,
                  unsigned neededBits) {
                return sumOfProducts(builder, terms, constant, neededBits, Limits);
              },
          .form = ValueForm::Wide,
          .forcedBy = wideTechniques,
          .fallback = &sumWide};
}

} // namespace

std::optional<Integer> sumOfProducts(RuleBuilder &builder, llvm::ArrayRef<Weighted> terms,
                                     const BigInt &constant, unsigned neededBits,
                                     LimbLimits limits) {
  if (llvm::none_of(terms, [](const Weighted &term) {
        return term.factors || term.value.range.bits() + bitLength(term.weight) > maxWideBits;
      }))
    return std::nullopt;
  ProductSum sum(builder, neededBits, limits);
  for (const Weighted &term : terms)
    sum.add(term);
  return sum.finish(constant);
}

const Rule sumProducts = productRule<wideLimbs>();
const Rule sumProductsNarrow = productRule<narrowLimbs>();

} // namespace lutc
