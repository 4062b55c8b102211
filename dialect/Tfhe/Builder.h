#pragma once

#include "dialect/Tfhe/Tfhe.h"

#include <mlir/IR/Builders.h>

namespace lutc::tfhe {

/// Fills a module with an interface and its entries. Secrets and keys are named by their positions
/// in `KeyParameters`, and equal clear tables share one symbol.
class Builder {
public:
  /// Declares the interface in `module`.
  Builder(mlir::ModuleOp module, Interface interface);

  /// Adds the function of one of the interface's entries. Operations go there until `finishEntry`.
  mlir::func::FuncOp beginEntry(mlir::Location location, size_t entry);
  void finishEntry(mlir::ValueRange results);

  mlir::Value input(mlir::Location location, unsigned parameter, unsigned digit);
  mlir::Value inputGlwe(mlir::Location location, unsigned parameter, unsigned polynomial);
  mlir::Value inputGgsw(mlir::Location location, unsigned parameter, unsigned digit, int key);
  mlir::Value constant(mlir::Location location, int secret, Torus value);
  /// Needs at least one input.
  mlir::Value linear(mlir::Location location, mlir::ValueRange inputs,
                     llvm::ArrayRef<int64_t> weights, Torus constant = 0);
  mlir::Value publicValue(mlir::Location location, int secret, unsigned slot, Torus step);
  mlir::Value scale(mlir::Location location, mlir::Value input, unsigned slot, unsigned bound);
  mlir::Value halve(mlir::Location location, mlir::Value input);
  mlir::Value keySwitch(mlir::Location location, mlir::Value input, int key);
  mlir::Value table(mlir::Location location, int secret, llvm::ArrayRef<Torus> boxes,
                    unsigned stride = 1);
  mlir::Value pack(mlir::Location location, mlir::ValueRange entries, unsigned boxes, int key);
  mlir::Value rotate(mlir::Location location, mlir::Value selector, mlir::Value table, int key);
  mlir::Value ggsw(mlir::Location location, mlir::ValueRange levels, int key);
  mlir::Value coefficients(mlir::Location location, int secret, llvm::ArrayRef<int8_t> values);
  mlir::Value publicCoefficients(mlir::Location location, int secret, llvm::ArrayRef<int32_t> slots,
                                 llvm::ArrayRef<int32_t> digits);
  mlir::Value publicBit(mlir::Location location, unsigned slot, int key);
  mlir::Value diagram(mlir::Location location, mlir::ValueRange bits, mlir::ValueRange leaves,
                      llvm::ArrayRef<int32_t> nodes, llvm::ArrayRef<int32_t> distances, int key,
                      llvm::ArrayRef<int32_t> turns = {});
  mlir::Value product(mlir::Location location, mlir::ValueRange factors, unsigned bits, int key);
  mlir::Value extract(mlir::Location location, mlir::Value source,
                      llvm::ArrayRef<int32_t> positions = {0},
                      llvm::ArrayRef<int64_t> weights = {1});

private:
  GgswType ggswType(int key);

  mlir::ModuleOp module;
  Interface interface;
  mlir::OpBuilder builder;
  std::vector<LweType> lweTypes;
  std::vector<GlweType> glweTypes;
  llvm::DenseMap<std::pair<llvm::ArrayRef<Torus>, unsigned>, mlir::StringAttr> polynomials;
  /// Clear ciphertexts, by their symbol or their coefficients, and their secret.
  llvm::DenseMap<std::pair<mlir::Attribute, int>, mlir::Value> tables;
  mlir::func::FuncOp function;
  size_t currentEntry = 0;
};

} // namespace lutc::tfhe
