// The tfhe dialect. Its rationale is in Tfhe.td.
#pragma once

#include "runtime/model/Diagram.h"
#include "runtime/model/Digits.h"

#include <mlir/Bytecode/BytecodeOpInterface.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/OpImplementation.h>
#include <mlir/Interfaces/SideEffectInterfaces.h>

#include "dialect/Tfhe/TfheDialect.h.inc"

#define GET_TYPEDEF_CLASSES
#include "dialect/Tfhe/TfheTypes.h.inc"

#define GET_OP_CLASSES
#include "dialect/Tfhe/TfheOps.h.inc"

namespace lutc::tfhe {

/// The symbols that `declareInterface` gives to the members of `KeyParameters`.
inline std::string secretName(int index) { return "secret." + std::to_string(index); }
inline std::string keySwitchName(int index) { return "keyswitch." + std::to_string(index); }
inline std::string rotationName(int index) { return "rotation." + std::to_string(index); }
inline std::string packingName(int index) { return "packing." + std::to_string(index); }
inline std::string ggswName(int index) { return "ggsw." + std::to_string(index); }

/// The attribute of an entry's function that holds its signature, as JSON.
inline constexpr llvm::StringLiteral signatureAttribute = "lut.signature";
/// The unit attribute of a module whose interface is composable.
inline constexpr llvm::StringLiteral composableAttribute = "tfhe.composable";
/// The five numbers of `KeyCounts` for each extension of the keys, if there are any.
inline constexpr llvm::StringLiteral extensionsAttribute = "tfhe.extensions";
/// The unit attribute of a module whose inputs may be encrypted under a public key.
inline constexpr llvm::StringLiteral publicKeyAttribute = "tfhe.public_key";
/// The position of the secret that holders share, if there is one.
inline constexpr llvm::StringLiteral sharedSecretAttribute = "tfhe.shared_secret";
/// The description of the CKKS ciphertexts, as JSON, and the position of the secret of results that
/// go there.
inline constexpr llvm::StringLiteral ckksAttribute = "tfhe.ckks";
inline constexpr llvm::StringLiteral exportSecretAttribute = "tfhe.export_secret";
/// The float attribute of a module that states its failure budget, as a logarithm.
inline constexpr llvm::StringLiteral failureAttribute = "tfhe.log2_failure";

/// The function that computes the public slots of the entry point `name`.
inline std::string publicFunctionName(llvm::StringRef name) { return name.str() + ".public"; }

/// Declares the secrets, keys, encodings and entries at the start of `module`. The entries'
/// functions may be added before or after.
void declareInterface(mlir::ModuleOp module, const Interface &interface);
void declareFailureBudget(mlir::ModuleOp module, double log2Failure);

/// The module must be valid.
Interface readInterface(mlir::ModuleOp module);

/// The symbol of the secret that a ciphertext of any type is under.
mlir::FlatSymbolRefAttr secretSymbolOf(mlir::Value ciphertext);

/// What the symbols of a valid module stand for, each found in constant time.
class Declarations {
public:
  explicit Declarations(mlir::ModuleOp module);

  const Interface &interface() const { return declared; }
  /// The position of a secret or a key in its list in `KeyParameters`.
  int indexOf(mlir::FlatSymbolRefAttr symbol) const { return indexes.at(symbol.getAttr()); }
  /// The position of the secret that a ciphertext is under.
  int secretOf(mlir::Value ciphertext) const;
  llvm::ArrayRef<Torus> boxesOf(TableOp table) const;
  /// P, for the result of a `TableOp` or a `PackOp`.
  int boxCount(mlir::Value table) const;
  int strideOf(mlir::Value table) const;

  /// The entries' functions, in the order of the interface.
  llvm::ArrayRef<mlir::func::FuncOp> entries() const { return functions; }
  /// Null if the entry has no public slots.
  mlir::func::FuncOp publicFunction(size_t entry) const { return publicFunctions[entry]; }

private:
  Interface declared;
  llvm::DenseMap<mlir::StringAttr, int> indexes;
  llvm::DenseMap<mlir::StringAttr, PolynomialOp> polynomials;
  std::vector<mlir::func::FuncOp> functions, publicFunctions;
};

} // namespace lutc::tfhe
