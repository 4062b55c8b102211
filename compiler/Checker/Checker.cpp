#include "compiler/Checker/Checker.h"

#include "dialect/Lut/Lut.h"
#include "runtime/base/Error.h"
#include "runtime/model/Ckks.h"
#include "runtime/model/Columns.h"
#include "runtime/model/KeySize.h"
#include "runtime/model/PublicKey.h"
#include "runtime/model/Sharing.h"
#include "runtime/model/Shrinking.h"

#include <llvm/Support/FormatVariadic.h>
#include <mlir/Pass/Pass.h>

using namespace mlir;

namespace lutc {
namespace {

class Violations {
public:
  Violations(const PlanAnalysis &analysis, const PlanLimits &limits)
      : interface(analysis.interface) {
    checkKeys(limits.existing);
    if (analysis.evalKeyBytes > limits.evalKeyBytes)
      add("the evaluation key takes {0} bytes, but the limit is {1}", analysis.evalKeyBytes,
          limits.evalKeyBytes);
    for (auto [entry, declared] : llvm::zip(analysis.entries, interface.entries)) {
      if (entry.log2Failure > limits.log2Failure)
        add("'{0}' fails with probability 2^{1:F2}, but the limit is 2^{2:F2}",
            declared.signature.name, entry.log2Failure, limits.log2Failure);
      checkParameters(declared);
      checkPublicSlots(entry.function);
      checkResultNoise(entry, declared);
      if (interface.keys.sharedSecret)
        checkSharing(entry, declared);
    }
    if (const std::vector<KeyCounts> &before = interface.keys.extensions;
        !before.empty() && llvm::any_of(allColumns(interface), [&](const Column &column) {
          return column.encoding.secret >= before.front().secrets;
        }))
      found.emplace_back("a parameter or a result is under a secret that no secret key holds");
    checkLastingEncodings(ageOf(0, limits.existing.secrets));
  }

  std::vector<std::string> found;

private:
  template <class... Arguments>
  void add(const char *format, Arguments &&...arguments) {
    found.push_back(llvm::formatv(format, std::forward<Arguments>(arguments)...));
  }

  static KeyAge ageOf(size_t position, int existing) {
    return int(position) < existing ? KeyAge::Existing : KeyAge::New;
  }

  void checkKeys(const KeyCounts &existing) {
    try {
      validateKeyParameters(interface.keys);
      validateCkks(interface);
    } catch (const Error &error) {
      found.emplace_back(error.what());
    }
    for (auto [index, key] : llvm::enumerate(interface.keys.rotations))
      if (key.hasLargeModulus() && !isSecure(key.encryptedUnder(interface.keys.secrets[key.to]),
                                             ageOf(index, existing.rotations)))
        add("rotation key {0}, with modulus 2^{1} and sigma 2^{2:F2}, has less than 128 bits of "
            "security",
            index, key.log2Modulus, key.log2Sigma);
    for (auto [index, secret] : llvm::enumerate(interface.keys.secrets)) {
      KeyAge age = ageOf(index, existing.secrets);
      if (age == KeyAge::New && !(secret.normBound >= 1))
        add("secret {0} has no bound on its norm, so its noise is only that of a typical key",
            index);
      if (!isSecure(secret, age))
        add("secret {0}, of dimension {1} with sigma 2^{2:F2}, has less than 128 bits of security",
            index, secret.dimension(), secret.log2Sigma);
    }
    if (interface.keys.hasPublicKey && !interface.keys.secrets.empty() &&
        !isSecure(ephemeralSecret(interface.keys.secrets[0]), ageOf(0, existing.secrets)))
      found.emplace_back("the public key's ephemeral secret has less than 128 bits of security");
  }

  void checkParameters(const EntryInterface &entry) {
    for (auto [parameter, encoding] : llvm::zip(entry.signature.parameters, entry.parameters)) {
      if (parameter.isPublic)
        continue;
      if (encoding.isShrunk())
        add("'{0}' is shrunk, as only a result can be", parameter.name);
      if (interface.keys.hasPublicKey && (encoding.isGgsw() || encoding.secret != 0))
        add("'{0}' is in a form that the public key cannot encrypt", parameter.name);
      Variance fresh = parameterNoiseBound(interface, parameter, encoding);
      if (!(encoding.maxVariance >= fresh))
        add("'{0}' is given variance 2^{1:F2}, but a fresh encryption has 2^{2:F2}", parameter.name,
            encoding.maxVariance.log2(), fresh.log2());
    }
  }

  /// Compiled code keeps 32 bits of each slot, and the noise analysis believes each scale's bound.
  void checkPublicSlots(func::FuncOp function) {
    auto slots = function->getParentOfType<ModuleOp>().lookupSymbol<func::FuncOp>(
        tfhe::publicFunctionName(function.getName()));
    if (!slots)
      return;
    ValueRange values = slots.front().getTerminator()->getOperands();
    Range word{INT32_MIN, INT32_MAX};
    if (!llvm::all_of(values, [&](Value value) { return word.contains(lut::rangeOf(value)); }))
      add("'{0}' has a public slot that does not fit in 32 bits", function.getName());
    if (llvm::any_of(function.getOps<tfhe::PublicBitOp>(), [&](tfhe::PublicBitOp bit) {
          return !Range{0, 1}.contains(lut::rangeOf(values[bit.getSlot()]));
        }))
      add("'{0}' follows a public slot that is not a bit", function.getName());
    for (auto scale : function.getOps<tfhe::ScaleOp>()) {
      const Range &range = lut::rangeOf(values[scale.getSlot()]);
      BigInt bound = scale.getBound();
      if (!Range{-bound, bound}.contains(range)) {
        add("'{0}' scales by public slot {1}, in {2}, as if its size were at most {3}",
            function.getName(), scale.getSlot(), range.str(), scale.getBound());
        return;
      }
    }
  }

  /// A lasting result must be a valid input for any lasting parameter of its type.
  void checkLastingEncodings(KeyAge age) {
    std::vector<Column> columns;
    auto adopt = [&](std::vector<Column> some, const EntryInterface &entry) {
      for (auto [i, column] : llvm::enumerate(some)) {
        std::string name = !column.name.empty() ? "'" + column.name + "'"
                           : some.size() == 1   ? "the result"
                                                : "member " + std::to_string(i) + " of the result";
        if (interface.lasts(column.encoding))
          columns.push_back({name + " of '" + entry.signature.name + "'", column.shape,
                             column.encoding.unshrunk()});
      }
    };
    for (auto columnsOf : {resultColumns, parameterColumns})
      for (const EntryInterface &entry : interface.entries)
        adopt(columnsOf(entry), entry);
    // A later program may mix types whose encodings already differ. Such a value lasts as a whole.
    auto mustAgree = [&](const Shape &a, const Shape &b) {
      bool isMixed = leafTypes(a).size() > 1 || leafTypes(b).size() > 1;
      return age == KeyAge::Existing && isMixed ? a == b : shareLeafType(a, b);
    };
    for (auto [i, column] : llvm::enumerate(columns))
      for (const Column &earlier : ArrayRef(columns).take_front(i))
        if (column.encoding != earlier.encoding && mustAgree(column.shape, earlier.shape)) {
          add("{0} shares a type with {1} but not its encoding, so they cannot both last",
              column.name, earlier.name);
          break;
        }
  }

  void checkResultNoise(const EntryAnalysis &entry, const EntryInterface &declared) {
    size_t digit = 0;
    for (const auto &[name, shape, encoding] : resultColumns(declared))
      for (size_t end = digit + digitCount(shape, encoding); digit < end; ++digit) {
        if (!interface.lasts(encoding))
          continue;
        // An input that is returned as it is has been through a square root and back.
        if (!(entry.resultTails[digit] <= (1 + 1e-12) * encoding.maxTail))
          return add("result digit {0} of '{1}' has heavier tails than an input may have", digit,
                     declared.signature.name);
        if (Variance variance =
                entry.resultVariances[digit] + shrinkingNoise(interface.keys, encoding);
            !(variance <= (1 + 1e-12) * encoding.maxVariance))
          return add("result digit {0} of '{1}' has variance 2^{2:F2}, but an input may have only "
                     "2^{3:F2}",
                     digit, declared.signature.name, variance.log2(), encoding.maxVariance.log2());
      }
  }

  /// Holders must be able to open every final result, and nothing else.
  void checkSharing(const EntryAnalysis &entry, const EntryInterface &declared) {
    const std::string &function = declared.signature.name;
    for (const Column &parameter : parameterColumns(declared))
      if (isShared(interface.keys, parameter.encoding))
        add("'{0}' is under the shared secret, so holders could open it", parameter.name);
    size_t digit = 0;
    for (const auto &[name, shape, encoding] : resultColumns(declared)) {
      bool isOpened = isShared(interface.keys, encoding);
      if (isOpened == interface.lasts(encoding) || (isOpened && encoding.isShrunk()))
        return add(
            "'{0}' must have its final results, whole, and no others under the shared secret",
            function);
      for (size_t end = digit + digitCount(shape, encoding); digit < end; ++digit)
        if (isOpened && (entry.resultTails[digit].value > 0 ||
                         !isHiddenByFlooding(entry.resultVariances[digit])))
          return add(
              "result digit {0} of '{1}' has variance 2^{2:F2}, which flooding does not hide "
              "with {3} bits of security",
              digit, function, entry.resultVariances[digit].log2(), floodingSecurityBits);
    }
  }

  const Interface &interface;
};

class TfheCheckPass : public PassWrapper<TfheCheckPass, OperationPass<ModuleOp>> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(TfheCheckPass)

  TfheCheckPass() = default;
  TfheCheckPass(const TfheCheckPass &other) : PassWrapper(other) {}

  StringRef getArgument() const override { return "tfhe-check"; }
  StringRef getDescription() const override {
    return "Refuse a plan that misses a limit on failure, security or key size";
  }

  void runOnOperation() override {
    markAllAnalysesPreserved();
    std::vector<std::string> violations;
    try {
      violations = findViolations(analyzePlan(getOperation()),
                                  {.log2Failure = log2Failure, .evalKeyBytes = keyBytes});
    } catch (const Error &error) {
      violations = {error.what()};
    }
    for (const std::string &violation : violations)
      emitError(getOperation().getLoc(), violation);
    if (!violations.empty())
      signalPassFailure();
  }

private:
  Option<double> log2Failure{*this, "log2-failure",
                             llvm::cl::desc("log2 of the chance that one row may be wrong"),
                             llvm::cl::init(PlanLimits().log2Failure)};
  Option<uint64_t> keyBytes{*this, "key-bytes",
                            llvm::cl::desc("The largest size of the evaluation key file"),
                            llvm::cl::init(PlanLimits().evalKeyBytes)};
};

} // namespace

std::vector<std::string> findViolations(const PlanAnalysis &analysis, const PlanLimits &limits) {
  return Violations(analysis, limits).found;
}

void registerTfheCheckPass() { PassRegistration<TfheCheckPass>(); }

} // namespace lutc
