#include "compiler/Codegen/LlvmBuilder.h"

using namespace mlir;

namespace lutc {

LlvmBuilder::LlvmBuilder(ModuleOp module)
    : ImplicitLocOpBuilder(UnknownLoc::get(module.getContext()), module.getContext()),
      module(module) {}

LLVM::GlobalOp LlvmBuilder::defineGlobal(const Twine &name, Type type, Attribute value) {
  InsertionGuard guard(*this);
  setInsertionPointToEnd(module.getBody());
  return LLVM::GlobalOp::create(*this, type, /*isConstant=*/true, LLVM::Linkage::Internal,
                                name.str(), value);
}

LLVM::GlobalOp LlvmBuilder::defineBytes(const Twine &name, StringRef bytes) {
  return defineGlobal(name, LLVM::LLVMArrayType::get(getI8Type(), bytes.size()),
                      getStringAttr(bytes));
}

LLVM::GlobalOp LlvmBuilder::defineStruct(const Twine &name,
                                         function_ref<SmallVector<Value>()> fields) {
  InsertionGuard guard(*this);
  LLVM::GlobalOp global = defineGlobal(name, getI8Type(), nullptr);
  createBlock(&global.getInitializerRegion());
  SmallVector<Value> values = fields();
  auto type =
      LLVM::LLVMStructType::getLiteral(getContext(), to_vector(ValueRange(values).getTypes()));
  global.setGlobalType(type);
  Value whole = LLVM::PoisonOp::create(*this, type);
  for (auto [index, value] : llvm::enumerate(values))
    whole = LLVM::InsertValueOp::create(*this, whole, value, ArrayRef(int64_t(index)));
  LLVM::ReturnOp::create(*this, whole);
  return global;
}

LLVM::LLVMFuncOp LlvmBuilder::declareFunction(const Twine &name, TypeRange arguments, Type result) {
  InsertionGuard guard(*this);
  setInsertionPointToEnd(module.getBody());
  auto type = LLVM::LLVMFunctionType::get(result ? result : LLVM::LLVMVoidType::get(getContext()),
                                          llvm::to_vector(arguments));
  return LLVM::LLVMFuncOp::create(*this, name.str(), type);
}

LLVM::LLVMFuncOp LlvmBuilder::beginFunction(const Twine &name, TypeRange arguments, Type result) {
  LLVM::LLVMFuncOp function = declareFunction(name, arguments, result);
  function.setLinkage(LLVM::Linkage::Internal);
  function.setNoUnwind(true);
  setInsertionPointToEnd(function.addEntryBlock(*this));
  return function;
}

LLVM::LLVMFuncOp LlvmBuilder::defineSequence(const Twine &name, TypeRange arguments,
                                             ArrayRef<LLVM::LLVMFuncOp> parts) {
  LLVM::LLVMFuncOp function = beginFunction(name, arguments);
  for (LLVM::LLVMFuncOp part : parts)
    LLVM::CallOp::create(*this, part, function.getArguments());
  LLVM::ReturnOp::create(*this, ValueRange());
  return function;
}

Value LlvmBuilder::word(uint64_t value) {
  return LLVM::ConstantOp::create(*this, getI64Type(), static_cast<int64_t>(value));
}

Value LlvmBuilder::addressOf(Operation *symbol) {
  if (!symbol)
    return LLVM::ZeroOp::create(*this, pointerType());
  return LLVM::AddressOfOp::create(*this, pointerType(), SymbolTable::getSymbolName(symbol));
}

Value LlvmBuilder::offset(Value pointer, Type element, size_t index) {
  // A constant index has fewer than 32 bits.
  LLVM::GEPArg argument =
      index < (1U << 27) ? LLVM::GEPArg(int32_t(index)) : LLVM::GEPArg(word(index));
  return LLVM::GEPOp::create(*this, pointerType(), element, pointer, argument);
}

} // namespace lutc
