#include "compiler/Codegen/MachineCode.h"

#include "compiler/Codegen/Codegen.h"
#include "compiler/Codegen/Installation.h"
#include "compiler/Codegen/Symbols.h"
#include "runtime/base/Error.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>
#include <mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h>
#include <mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h>
#include <mlir/Target/LLVMIR/Export.h>

namespace lutc {
namespace {

std::unique_ptr<llvm::TargetMachine> createMachine() {
  static const bool isMissing =
      llvm::InitializeNativeTarget() || llvm::InitializeNativeTargetAsmPrinter();
  llvm::Triple triple(llvm::sys::getProcessTriple());
  std::string problem;
  const llvm::Target *target = llvm::TargetRegistry::lookupTarget(triple, problem);
  if (isMissing || !target)
    throw Error("this LLVM cannot generate code for " + triple.str() + ": " + problem);
  // All the time goes in the runtime, so optimising this code would only slow the compiler.
  return std::unique_ptr<llvm::TargetMachine>(target->createTargetMachine(
      triple, "generic", "", {}, llvm::Reloc::PIC_, std::nullopt, llvm::CodeGenOptLevel::None));
}

std::unique_ptr<llvm::Module> translate(mlir::ModuleOp lowered, llvm::LLVMContext &context,
                                        const llvm::TargetMachine &machine) {
  mlir::registerBuiltinDialectTranslation(*lowered.getContext());
  mlir::registerLLVMDialectTranslation(*lowered.getContext());
  std::unique_ptr<llvm::Module> module = mlir::translateModuleToLLVMIR(lowered, context, "lutc");
  if (!module || !module->getNamedGlobal(programSymbol))
    throw Error("internal error: the program was not lowered to LLVM");
  module->setTargetTriple(machine.getTargetTriple());
  module->setDataLayout(machine.createDataLayout());
  return module;
}

void addMain(llvm::Module &module) {
  llvm::IRBuilder<> builder(module.getContext());
  llvm::Type *integer = builder.getInt32Ty(), *pointer = builder.getPtrTy();
  auto *main = llvm::Function::Create(llvm::FunctionType::get(integer, {integer, pointer}, false),
                                      llvm::Function::ExternalLinkage, "main", module);
  builder.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", main));
  if (llvm::Function *registerFftw = module.getFunction(registerFftwSymbol))
    builder.CreateCall(registerFftw);
  builder.CreateRet(builder.CreateCall(
      module.getOrInsertFunction("lutc_main", integer, pointer, integer, pointer),
      {module.getNamedGlobal(programSymbol), main->getArg(0), main->getArg(1)}));
}

void addAccessor(llvm::Module &module, llvm::StringRef name) {
  llvm::GlobalVariable *program = module.getNamedGlobal(programSymbol);
  llvm::IRBuilder<> builder(module.getContext());
  auto *accessor = llvm::Function::Create(llvm::FunctionType::get(builder.getPtrTy(), false),
                                          llvm::Function::ExternalLinkage, name, module);
  builder.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", accessor));
  builder.CreateRet(program);
}

llvm::SmallVector<char, 0> compile(mlir::ModuleOp lowered,
                                   llvm::function_ref<void(llvm::Module &)> complete) {
  std::unique_ptr<llvm::TargetMachine> machine = createMachine();
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module = translate(lowered, context, *machine);
  complete(*module);
  llvm::SmallVector<char, 0> object;
  llvm::raw_svector_ostream stream(object);
  llvm::legacy::PassManager passes;
  if (machine->addPassesToEmitFile(passes, stream, nullptr, llvm::CodeGenFileType::ObjectFile))
    throw Error("this LLVM cannot write object files for " + machine->getTargetTriple().str());
  passes.run(*module);
  return object;
}

} // namespace

bool needsFftw(mlir::ModuleOp lowered) { return lowered.lookupSymbol(registerFftwSymbol); }

void printLlvmIr(mlir::ModuleOp lowered, llvm::raw_ostream &out) {
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module = translate(lowered, context, *createMachine());
  addMain(*module);
  module->print(out, nullptr);
}

llvm::SmallVector<char, 0> compileObject(mlir::ModuleOp lowered, WithMain withMain) {
  return compile(lowered, [&](llvm::Module &module) {
    if (withMain == WithMain::No)
      return;
    addMain(module);
    llvm::IRBuilder<>(module.getContext())
        .CreateGlobalString(libraryFolder(), libraryFolderSymbol, 0, &module)
        ->setLinkage(llvm::GlobalValue::ExternalLinkage);
  });
}

llvm::SmallVector<char, 0> compileLibraryObject(mlir::ModuleOp lowered, llvm::StringRef accessor) {
  return compile(lowered, [&](llvm::Module &module) { addAccessor(module, accessor); });
}

} // namespace lutc
