// Lowers a module to the structs of runtime/abi/lutc.h, and the tables and code they point to.
#include "compiler/Codegen/BatchTables.h"
#include "compiler/Codegen/Codegen.h"
#include "compiler/Codegen/PublicToArith.h"
#include "compiler/Codegen/Symbols.h"
#include "runtime/model/Json.h"

#include <llvm/Config/llvm-config.h>
#include <mlir/Conversion/ArithToLLVM/ArithToLLVM.h>
#include <mlir/Conversion/LLVMCommon/ConversionTarget.h>
#include <mlir/Conversion/LLVMCommon/TypeConverter.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Transforms/DialectConversion.h>

using namespace mlir;

namespace lutc {
namespace {

/// What one `lutc_entry` holds.
struct EntryCode {
  uint64_t slots, selectors, tables, bits, rotations;
  PublicCode publicCode;
  LLVM::GlobalOp constants;
  LLVM::LLVMFuncOp evaluate;
};

LLVM::LLVMFuncOp defineEvaluate(LlvmBuilder &builder, const std::string &prefix,
                                const BatchTables &tables, LLVM::LLVMFuncOp runBatch) {
  LLVM::GlobalOp words = builder.defineWords(prefix + ".batches", tables.words);
  Type pointer = builder.pointerType();
  SmallVector<LLVM::LLVMFuncOp> parts;
  for (ArrayRef<size_t> left = tables.starts; !left.empty();) {
    ArrayRef<size_t> starts = left.take_front(LlvmBuilder::functionSize / 2);
    left = left.drop_front(starts.size());
    parts.push_back(builder.beginFunction(prefix + ".evaluate." + Twine(parts.size()), pointer));
    Value base = builder.addressOf(words);
    for (size_t start : starts)
      LLVM::CallOp::create(builder, runBatch,
                           ValueRange{parts.back().getArgument(0),
                                      builder.offset(base, builder.getI32Type(), start)});
    LLVM::ReturnOp::create(builder, ValueRange());
  }
  return builder.defineSequence(prefix + ".evaluate", pointer, parts);
}

void defineProgram(LlvmBuilder &builder, const Interface &interface, uint32_t flags,
                   MutableArrayRef<EntryCode> entries) {
  // Every field is one word, so an array of entries is laid out like one struct of all the fields.
  static_assert(sizeof(lutc_entry) == 11 * sizeof(uint64_t));
  LLVM::GlobalOp array = builder.defineStruct("lutc_entries", [&] {
    SmallVector<Value> fields;
    for (EntryCode &entry : entries)
      fields.append(
          {builder.word(entry.slots), builder.word(entry.selectors), builder.word(entry.tables),
           builder.word(entry.bits), builder.word(entry.rotations),
           builder.word(entry.publicCode.slotCount), builder.word(entry.publicCode.leafWords),
           builder.word(entry.publicCode.workWords), builder.addressOf(entry.constants),
           builder.addressOf(entry.publicCode.function), builder.addressOf(entry.evaluate)});
    return fields;
  });
  LLVM::GlobalOp json = builder.defineBytes("lutc_interface", toJson(interface) + '\0');
  LLVM::GlobalOp program = builder.defineStruct(programSymbol, [&] {
    static_assert(offsetof(lutc_program, flags) == sizeof(uint32_t));
    return SmallVector<Value>{builder.word(LUTC_ABI_VERSION | uint64_t{flags} << 32),
                              builder.addressOf(json), builder.word(entries.size()),
                              builder.addressOf(array)};
  });
  program.setLinkage(LLVM::Linkage::External);
}

LogicalResult lowerArith(ModuleOp module) {
  LLVMTypeConverter types(module.getContext());
  RewritePatternSet patterns(module.getContext());
  arith::populateArithToLLVMConversionPatterns(types, patterns);
  LLVMConversionTarget target(*module.getContext());
  target.addIllegalDialect<arith::ArithDialect>();
  ConversionConfig config;
  config.allowPatternRollback = false;
#if LLVM_VERSION_MAJOR >= 22
  config.foldingMode = DialectConversionFoldingMode::Never;
#endif
  return applyPartialConversion(module, target, std::move(patterns), config);
}

class TfheToLlvmPass : public PassWrapper<TfheToLlvmPass, OperationPass<ModuleOp>> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(TfheToLlvmPass)

  explicit TfheToLlvmPass(const ScheduleOptions &options = {}, uint32_t flags = 0) : flags(flags) {
    threads = options.threads;
    maxBatchRotations = options.maxBatchRotations;
    slotBudget = options.slotBudget;
  }
  TfheToLlvmPass(const TfheToLlvmPass &other) : PassWrapper(other), flags(other.flags) {}

  StringRef getArgument() const override { return "tfhe-to-llvm"; }
  StringRef getDescription() const override {
    return "Schedule each entry into batches, and lower it to calls of the runtime";
  }
  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<arith::ArithDialect, LLVM::LLVMDialect>();
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    tfhe::Declarations declarations(module);
    SymbolTable symbols(module);
    auto originals = llvm::to_vector(llvm::make_pointer_range(module.getOps()));

    LlvmBuilder builder(module);
    Type pointer = builder.pointerType();
    LLVM::LLVMFuncOp runBatch = builder.declareFunction(runBatchSymbol, {pointer, pointer});
    if (declarations.interface().keys.uses(RingBackend::Fftw))
      builder.declareFunction(registerFftwSymbol, {});
    SmallVector<EntryCode> entries;
    for (size_t index = 0; index < declarations.entries().size(); ++index)
      entries.push_back(lowerEntry(builder, declarations, index, symbols, runBatch));
    defineProgram(builder, declarations.interface(), flags, entries);

    for (Operation *op : originals)
      op->erase();
    for (llvm::StringRef name :
         {tfhe::composableAttribute, tfhe::publicKeyAttribute, tfhe::sharedSecretAttribute,
          tfhe::exportSecretAttribute, tfhe::ckksAttribute, tfhe::failureAttribute})
      module->removeAttr(name);
    if (llvm::any_of(entries, [](const EntryCode &entry) { return entry.publicCode.function; }) &&
        failed(lowerArith(module)))
      signalPassFailure();
  }

private:
  EntryCode lowerEntry(LlvmBuilder &builder, const tfhe::Declarations &declarations, size_t index,
                       const SymbolTable &symbols, LLVM::LLVMFuncOp runBatch) {
    std::string prefix = "lutc." + declarations.interface().entries[index].signature.name;
    Schedule schedule = scheduleEntry(
        declarations, index,
        {.threads = threads, .maxBatchRotations = maxBatchRotations, .slotBudget = slotBudget});
    BatchTables tables = encodeBatches(declarations, index, schedule);
    EntryCode code{.slots = schedule.slotCount,
                   .selectors = schedule.selectorCount,
                   .tables = schedule.tableCount,
                   .bits = schedule.bitCount,
                   .rotations = tables.rotations,
                   .constants = builder.defineWords(prefix + ".constants", tables.constants),
                   .evaluate = defineEvaluate(builder, prefix, tables, runBatch)};
    if (func::FuncOp function = declarations.publicFunction(index))
      code.publicCode = lowerPublicFunction(builder, function, symbols, prefix + ".public");
    return code;
  }

  uint32_t flags;
  Option<unsigned> threads{*this, "threads", llvm::cl::desc("The threads to schedule for")};
  Option<unsigned> maxBatchRotations{*this, "batch-rotations",
                                     llvm::cl::desc("The most rotations in one batch")};
  Option<unsigned> slotBudget{*this, "slot-budget",
                              llvm::cl::desc("How many ciphertexts may be alive before the "
                                             "schedule keeps to program order")};
};

} // namespace

std::unique_ptr<Pass> createTfheToLlvmPass(const ScheduleOptions &options, uint32_t flags) {
  return std::make_unique<TfheToLlvmPass>(options, flags);
}

void registerTfheToLlvmPass() { PassRegistration<TfheToLlvmPass>(); }

} // namespace lutc
