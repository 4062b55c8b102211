include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Digit_Dialect : Dialect {
  let name = "digit";
  let cppNamespace = "::lutc::digit";
  let summary = "Small messages, each to become one ciphertext";
  let description = [{
    A program once digits and techniques are chosen.

    The module's `digit.interface` is the plan's interface, as JSON, and its `digit.zones` give each
    zone's keys by their roles. An operation lies in the zone that its `digit.zone` names, or else in
    the first. In a zone with P = 2^(phase_bits - 1) boxes, a value v has the phase v / 2P.
    Public slots are the results of the lut function `@NAME.public`.

    docs/architecture.md says what it has, what it leaves out, and why.
  }];
  let dependentDialects = ["::mlir::func::FuncDialect"];
  let extraClassDeclaration = [{
    ::mlir::Type parseType(::mlir::DialectAsmParser &parser) const override;
    void printType(::mlir::Type type, ::mlir::DialectAsmPrinter &printer) const override;
  }];
}

def Digit_Value : TypeDef<Digit_Dialect, "Value"> {
  let typeName = "digit.value";
  let summary = "a small integer in a range";
  let description = [{
    `!digit.value<0..7>`. The range holds for every input, and may be tighter than the operands'.
  }];
  let parameters = (ins "int":$lo, "int":$hi);
  let extraClassDeclaration = "int size() const { return getHi() - getLo() + 1; }";
}

def Digit_Bit : TypeDef<Digit_Dialect, "Bit"> {
  let typeName = "digit.bit";
  let summary = "a bit that can choose, to become a GGSW ciphertext";
}

def Digit_Wide : TypeDef<Digit_Dialect, "Wide"> {
  let typeName = "digit.wide";
  let summary = "an integer modulo a power of two, to become one ciphertext";
  let description = [{
    In `!digit.wide<21>`, the value v has the phase v / 2^21.
  }];
  let parameters = (ins "int":$bits);
}

def Digit_Index : ConfinedAttr<I32Attr, [IntNonNegative]>;

def Digit_LookupMethod : I32EnumAttr<"LookupMethod", "how tables share a rotation", [
    I32EnumAttrCase<"Direct", 0, "direct">, I32EnumAttrCase<"ManyLut", 1, "many-lut">,
    I32EnumAttrCase<"MultiValue", 2, "multi-value">]> {
  let cppNamespace = "::lutc::digit";
}

def Digit_Fold : I32EnumAttr<"Fold", "how a first rotation makes room for a padding bit", [
    I32EnumAttrCase<"Chain", 0, "chain">, I32EnumAttrCase<"Halving", 1, "halving">]> {
  let cppNamespace = "::lutc::digit";
}

class Digit_Op<string mnemonic> : Op<Digit_Dialect, mnemonic, [Pure]>;

def Digit_InputOp : Digit_Op<"input"> {
  let summary = "one digit of a parameter, counted across all its leaves";
  let arguments = (ins Digit_Index:$parameter, Digit_Index:$digit);
  let results = (outs Digit_Value:$result);
  let assemblyFormat = "$parameter `` `[` $digit `]` attr-dict `:` qualified(type($result))";
}

def Digit_PublicOp : Digit_Op<"public"> {
  let summary = "the bit in a public slot";
  let arguments = (ins Digit_Index:$slot);
  let results = (outs Digit_Value:$result);
  let assemblyFormat = "$slot attr-dict `:` qualified(type($result))";
}

def Digit_ScaleOp : Digit_Op<"scale"> {
  let summary = "a value times the bit in a public slot";
  let arguments = (ins Digit_Value:$input, Digit_Index:$slot);
  let results = (outs Digit_Value:$result);
  let assemblyFormat = "$input `by` $slot attr-dict `:` functional-type(operands, results)";
}

def Digit_SumOp : Digit_Op<"sum"> {
  let summary = "a weighted sum plus a constant";
  let description = [{
    The terms listed in `spread` are results of lookups that are not multi-value. Each is scaled by
    adding up neighbouring coefficients of its rotation, which is quieter than multiplying one.
  }];
  let arguments = (ins Variadic<Digit_Value>:$terms, DenseI32ArrayAttr:$weights, SI32Attr:$constant,
                       OptionalAttr<DenseI32ArrayAttr>:$spread);
  let results = (outs Digit_Value:$result);
  let assemblyFormat = [{
    ` ` `(` $terms `)` `times` $weights `plus` $constant (`spread` $spread^)? attr-dict
    `:` functional-type(operands, results)
  }];
  let hasVerifier = 1;
}

def Digit_LookupOp : Digit_Op<"lookup"> {
  let summary = "the entries of several clear tables at one selector";
  let description = [{
    Each table has an entry for each value of the selector's type, from its lowest. Without a `fold`,
    a table of more than P entries must be negacyclic. `narrow` scales the selector up to fill so few
    boxes, and uses the keys of narrow lookups. `step_of` names the technique that the lookup is a
    step of.
  }];
  let arguments = (ins Digit_Value:$selector,
                       TypedArrayAttrBase<DenseI32ArrayAttr, "tables">:$tables,
                       Digit_LookupMethod:$method, OptionalAttr<Digit_Fold>:$fold,
                       OptionalAttr<Digit_Index>:$narrow, OptionalAttr<StrAttr>:$step_of);
  let results = (outs Variadic<Digit_Value>:$results);
  let assemblyFormat = [{
    $method $selector `in` $tables (`fold` $fold^)? attr-dict `:` functional-type(operands, results)
  }];
  let extraClassDeclaration = [{
    ::llvm::ArrayRef<int> table(size_t index) {
      return ::llvm::cast<::mlir::DenseI32ArrayAttr>(getTables()[index]).asArrayRef();
    }
  }];
  let hasVerifier = 1;
}

def Digit_PickOp : Digit_Op<"pick"> {
  let summary = "the entries of several encrypted tables at one selector";
  let description = [{
    `entries` are the tables one after another, each with an entry for each value of the selector's
    type. All are packed into one polynomial, so there may be at most P. As a step of
    `full-domain-pubmux`, one table of P entries may have a selector of up to 2P values, of which
    value P + j reads minus entry j.

    With a `method` (`multi-value-unfolded` or `multi-value-ggsw`), picks on one selector share work,
    under the zone's key for shared picks.
  }];
  let arguments = (ins Digit_Value:$selector, Variadic<Digit_Value>:$entries,
                       OptionalAttr<StrAttr>:$step_of, OptionalAttr<StrAttr>:$method);
  let results = (outs Variadic<Digit_Value>:$results);
  let assemblyFormat = [{
    $selector `of` $entries attr-dict `:` functional-type(operands, results)
  }];
  let hasVerifier = 1;
}

def Digit_CrossOp : Op<Digit_Dialect, "cross", [Pure, AllTypesMatch<["input", "result"]>]> {
  let summary = "a value of another zone, brought into this one by a rotation";
  let arguments = (ins Digit_Value:$input);
  let results = (outs Digit_Value:$result);
  let assemblyFormat = "$input attr-dict `:` qualified(type($result))";
}

def Digit_InputBitOp : Digit_Op<"input_bit"> {
  let summary = "one digit of a parameter in a GGSW form";
  let arguments = (ins Digit_Index:$parameter, Digit_Index:$digit);
  let results = (outs Digit_Bit:$result);
  let assemblyFormat = "$parameter `` `[` $digit `]` attr-dict `:` qualified(type($result))";
}

def Digit_PublicBitOp : Digit_Op<"public_bit"> {
  let summary = "the bit in a public slot, for the nodes of a diagram";
  let arguments = (ins Digit_Index:$slot);
  let results = (outs Digit_Bit:$result);
  let assemblyFormat = "$slot attr-dict `:` qualified(type($result))";
}

def Digit_BitsOp : Digit_Op<"bits"> {
  let summary = "a circuit bootstrap: the entries of several tables of bits at one selector";
  let description = [{
    The selector has been scaled up to fill `boxes` boxes, so it is a multiple of P / `boxes`. The
    quotient, modulo twice `boxes`, is the position in each table. With one box, that is a parity,
    however large the selector's range.
  }];
  let arguments = (ins Digit_Value:$selector, ConfinedAttr<I32Attr, [IntPositive]>:$boxes,
                       TypedArrayAttrBase<DenseI32ArrayAttr, "tables">:$tables);
  let results = (outs Variadic<Digit_Bit>:$results);
  let assemblyFormat = [{
    $selector `boxes` $boxes `in` $tables attr-dict `:` functional-type(operands, results)
  }];
  let extraClassDeclaration = [{
    ::llvm::ArrayRef<int> table(size_t index) {
      return ::llvm::cast<::mlir::DenseI32ArrayAttr>(getTables()[index]).asArrayRef();
    }
  }];
  let hasVerifier = 1;
}

// The index is as `BitIndex` in Digit.h describes it.
class Digit_ReadAtBitsOp<string mnemonic, dag source, string sourceFormat> : Digit_Op<mnemonic> {
  let arguments = !con((ins Variadic<Digit_Bit>:$bits, DenseI32ArrayAttr:$weights,
                            Digit_Index:$base, DenseI32ArrayAttr:$fields), source);
  let results = (outs Variadic<Digit_Value>:$results);
  let assemblyFormat = "` ` `(` $bits `)` `times` $weights `plus` $base `fields` $fields `in` " #
                       sourceFormat # " attr-dict `:` functional-type(operands, results)";
  string indexMethod = "BitIndex index() { return {int(getBase()), getWeights(), getFields()}; }";
  let extraClassDeclaration = indexMethod;
  let hasVerifier = 1;
}

def Digit_ReadOp : Digit_ReadAtBitsOp<"read",
    (ins TypedArrayAttrBase<DenseI8ArrayAttr, "tables">:$tables, DenseI32ArrayAttr:$scales),
    "$tables `scales` $scales"> {
  let summary = "the entries of several clear tables at an index of bits, each times its scale";
  let extraClassDeclaration = indexMethod # [{
    ::llvm::ArrayRef<int8_t> table(size_t index) {
      return ::llvm::cast<::mlir::DenseI8ArrayAttr>(getTables()[index]).asArrayRef();
    }
  }];
}

def Digit_ReadInputOp : Digit_ReadAtBitsOp<"read_input",
    (ins Digit_Index:$parameter, DenseI32ArrayAttr:$digits, Digit_Index:$stride),
    "$parameter `digits` $digits `stride` $stride"> {
  let summary = "digits of a packed parameter: each of `digits`, plus `stride` times the index";
}

def Digit_ReadPublicOp : Digit_ReadAtBitsOp<"read_public",
    (ins TypedArrayAttrBase<DenseI32ArrayAttr, "tables">:$slots, DenseI32ArrayAttr:$digits,
         DenseI32ArrayAttr:$scales),
    "$slots `digits` $digits `scales` $scales"> {
  let summary = "the same as `read`, for tables of digits of public slots";
  let description = [{
    Each result has a slot for each entry, and three numbers in `digits`: the shift, width and offset
    of a `PublicCoefficient`.
  }];
  let extraClassDeclaration = indexMethod # [{
    ::llvm::ArrayRef<int> table(size_t index) {
      return ::llvm::cast<::mlir::DenseI32ArrayAttr>(getSlots()[index]).asArrayRef();
    }
  }];
}

def Digit_TallyOp : Digit_Op<"tally"> {
  let summary = "the entries of several clear tables at a sum that a diagram adds up";
  let description = [{
    The index is `base`, plus the turns on the path through `nodes`, which have one leaf, plus each
    of `distances` whose bit is set. Those bits are the last. Each entry is times its scale.
  }];
  let arguments = (ins Variadic<Digit_Bit>:$bits, DenseI32ArrayAttr:$nodes, DenseI32ArrayAttr:$turns,
                       DenseI32ArrayAttr:$distances, Digit_Index:$base,
                       TypedArrayAttrBase<DenseI8ArrayAttr, "tables">:$tables,
                       DenseI32ArrayAttr:$scales);
  let results = (outs Variadic<Digit_Value>:$results);
  let assemblyFormat = [{
    ` ` `(` $bits `)` `nodes` $nodes `turns` $turns `distances` $distances `plus` $base
    `in` $tables `scales` $scales attr-dict `:` functional-type(operands, results)
  }];
  let extraClassDeclaration = [{
    ::llvm::ArrayRef<int8_t> table(size_t index) {
      return ::llvm::cast<::mlir::DenseI8ArrayAttr>(getTables()[index]).asArrayRef();
    }
  }];
  let hasVerifier = 1;
}

def Digit_ChooseOp : Op<Digit_Dialect, "choose", [Pure, AttrSizedOperandSegments]> {
  let summary = "the leaf that a decision diagram on bits leads to";
  let description = [{
    `nodes` are as in runtime/model/Diagram.h.
  }];
  let arguments = (ins Variadic<Digit_Bit>:$bits, Variadic<Digit_Value>:$leaves,
                       DenseI32ArrayAttr:$nodes);
  let results = (outs Digit_Value:$result);
  let assemblyFormat = [{
    ` ` `(` $leaves `)` `by` `(` $bits `)` `nodes` $nodes attr-dict
    `:` functional-type(operands, results)
  }];
  let hasVerifier = 1;
}

def Digit_WideInputOp : Digit_Op<"wide_input"> {
  let summary = "one digit of a parameter, with all the bits that the parameter's phases have";
  let arguments = (ins Digit_Index:$parameter, Digit_Index:$digit);
  let results = (outs Digit_Wide:$result);
  let assemblyFormat = "$parameter `` `[` $digit `]` attr-dict `:` qualified(type($result))";
}

def Digit_WidePublicOp : Digit_Op<"wide_public"> {
  let summary = "the number in a public slot";
  let arguments = (ins Digit_Index:$slot);
  let results = (outs Digit_Wide:$result);
  let assemblyFormat = "$slot attr-dict `:` qualified(type($result))";
}

def Digit_WideScaleOp : Op<Digit_Dialect, "wide_scale", [Pure, AllTypesMatch<["input", "result"]>]> {
  let summary = "a wide value times the number in a public slot, which is at most `bound` in size";
  let arguments = (ins Digit_Wide:$input, Digit_Index:$slot, Digit_Index:$bound);
  let results = (outs Digit_Wide:$result);
  let assemblyFormat = "$input `by` $slot `bound` $bound attr-dict `:` qualified(type($result))";
}

def Digit_LiftOp : Digit_Op<"lift"> {
  let summary = "a lookup whose result is wide";
  let description = [{
    Its variance must be at most that of a lookup over 4^`quietness`. The zone has a rotation
    key for each quietness.
  }];
  let arguments = (ins Digit_Value:$selector, DenseI32ArrayAttr:$table, Digit_Index:$quietness,
                       OptionalAttr<StrAttr>:$step_of);
  let results = (outs Digit_Wide:$result);
  let assemblyFormat = [{
    $selector `in` $table `quietness` $quietness attr-dict `:` functional-type(operands, results)
  }];
  let hasVerifier = 1;
}

def Digit_WideSumOp : Digit_Op<"wide_sum"> {
  let summary = "a weighted sum of the phases of wide values, plus a constant in the result's units";
  let arguments = (ins Variadic<Digit_Wide>:$terms, DenseI64ArrayAttr:$weights, SI64Attr:$constant);
  let results = (outs Digit_Wide:$result);
  let assemblyFormat = [{
    ` ` `(` $terms `)` `times` $weights `plus` $constant attr-dict
    `:` functional-type(operands, results)
  }];
  let hasVerifier = 1;
}

def Digit_ProductOp : Digit_Op<"product"> {
  let summary = "the sum of the products of the operands' first half with their second";
  let arguments = (ins Variadic<Digit_Wide>:$factors);
  let results = (outs Digit_Wide:$result);
  let assemblyFormat = "$factors attr-dict `:` functional-type(operands, results)";
  let hasVerifier = 1;
}

def Digit_WindowOp : Digit_Op<"window"> {
  let summary = "the top of the low `bits` bits of a wide value, as one of 2P values";
  let description = [{
    The bits below the window must be 0, unless it is `inexact`. They then put the phase between the
    middles of two boxes, and either may be read. So it can only be a selector, of tables that have
    the same entry in both; that leaves it the usual margin for noise.
  }];
  let arguments = (ins Digit_Wide:$input, ConfinedAttr<I32Attr, [IntPositive]>:$bits,
                       UnitAttr:$inexact, OptionalAttr<StrAttr>:$step_of);
  let results = (outs Digit_Value:$result);
  let assemblyFormat = [{
    $input `bits` $bits (`inexact` $inexact^)? attr-dict `:` functional-type(operands, results)
  }];
  let hasVerifier = 1;
}
