// The part of the lowering from digits to ciphertexts that deals in GGSW bits.
#pragma once

#include "dialect/Digit/Digit.h"
#include "dialect/Tfhe/Builder.h"

namespace lutc {

/// Throws an `Error`, which names the use, if it is `noKey`.
int requireKey(int key, const char *use);

/// Where a multi-value lookup reads a rotation of a table with `step / 2` in every box.
struct MultiValueSource {
  int boxes, degree;
  /// Which of the interleaved tables.
  int table;
  Torus step;
};

/// The table's entry times the step: Guimarães, "Accelerating FHE for arbitrary computation",
/// Alg. 8.
mlir::Value readMultiValue(tfhe::Builder &builder, mlir::Location loc, mlir::Value rotation,
                           llvm::ArrayRef<int> table, MultiValueSource source);

/// Each method takes an operation and its lowered operands, and gives its lowered results. The zone
/// must have a key for bits.
class BitLowering {
public:
  using Values = llvm::SmallVector<mlir::Value>;

  BitLowering(tfhe::Builder &builder, const KeyParameters &keys, const EntryInterface &entry,
              const ZoneKeys &zone);

  Values lower(digit::InputBitOp op, mlir::ValueRange);
  Values lower(digit::BitsOp op, mlir::ValueRange selector);
  Values lower(digit::ReadOp op, mlir::ValueRange bits);
  Values lower(digit::ReadInputOp op, mlir::ValueRange bits);
  Values lower(digit::ReadPublicOp op, mlir::ValueRange bits);
  Values lower(digit::PublicBitOp op, mlir::ValueRange);
  Values lower(digit::TallyOp op, mlir::ValueRange bits);
  Values lower(digit::ChooseOp op, mlir::ValueRange operands);

private:
  class VerticalPacking;

  /// Some results of a read, side by side in one polynomial, each with `span` entries.
  struct Stretches {
    int first, count, span;
  };
  /// Gives the polynomial whose stretches start at an entry.
  using Polynomial = llvm::function_ref<mlir::Value(Stretches, int entry)>;

  Values readTables(mlir::Operation *op, const digit::BitIndex &index, mlir::ValueRange bits,
                    Polynomial polynomial);
  mlir::Value clearPolynomial(auto op, Stretches stretches, int entry);
  /// In 256ths of a turn.
  int stepOf(int scale) const;
  Gadget gadget() const { return keys.ggsws[zone.bits].gadget; }

  tfhe::Builder &builder;
  const KeyParameters &keys;
  const EntryInterface &entry;
  const ZoneKeys &zone;
  const int secret, degree;
};

} // namespace lutc
