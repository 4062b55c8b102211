#pragma once

#include <mlir/Dialect/LLVMIR/LLVMDialect.h>
#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/ImplicitLocOpBuilder.h>

namespace lutc {

/// Adds private globals and functions to the end of a module.
class LlvmBuilder : public mlir::ImplicitLocOpBuilder {
public:
  /// LLVM's time and memory grow faster than a function's size, so none has many more operations.
  static constexpr size_t functionSize = 1000;

  explicit LlvmBuilder(mlir::ModuleOp module);

  mlir::Type pointerType() { return mlir::LLVM::LLVMPointerType::get(getContext()); }

  mlir::LLVM::GlobalOp defineBytes(const llvm::Twine &name, llvm::StringRef bytes);

  /// Null if there are no words.
  template <class Word>
  mlir::LLVM::GlobalOp defineWords(const llvm::Twine &name, const std::vector<Word> &words) {
    if (words.empty())
      return nullptr;
    mlir::Type word = getIntegerType(8 * sizeof(Word));
    auto shape = mlir::RankedTensorType::get({int64_t(words.size())}, word);
    return defineGlobal(name, mlir::LLVM::LLVMArrayType::get(word, words.size()),
                        mlir::DenseElementsAttr::get(shape, llvm::ArrayRef(words)));
  }

  /// A struct of the values that `fields` builds.
  mlir::LLVM::GlobalOp defineStruct(const llvm::Twine &name,
                                    llvm::function_ref<llvm::SmallVector<mlir::Value>()> fields);

  /// A function that the runtime defines. With no `result` it returns nothing.
  mlir::LLVM::LLVMFuncOp declareFunction(const llvm::Twine &name, mlir::TypeRange arguments,
                                         mlir::Type result = {});
  /// Also moves into the new function's empty body.
  mlir::LLVM::LLVMFuncOp beginFunction(const llvm::Twine &name, mlir::TypeRange arguments,
                                       mlir::Type result = {});
  /// A function that calls each of `parts` with its own arguments.
  mlir::LLVM::LLVMFuncOp defineSequence(const llvm::Twine &name, mlir::TypeRange arguments,
                                        llvm::ArrayRef<mlir::LLVM::LLVMFuncOp> parts);

  mlir::Value word(uint64_t value);
  /// A null pointer for a null global or function.
  mlir::Value addressOf(mlir::Operation *symbol);
  mlir::Value offset(mlir::Value pointer, mlir::Type element, size_t index);

private:
  mlir::LLVM::GlobalOp defineGlobal(const llvm::Twine &name, mlir::Type type,
                                    mlir::Attribute value);

  mlir::ModuleOp module;
};

} // namespace lutc
