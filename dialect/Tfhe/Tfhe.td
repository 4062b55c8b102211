include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Tfhe_Dialect : Dialect {
  let name = "tfhe";
  let cppNamespace = "::lutc::tfhe";
  let summary = "Ciphertexts under named keys";
  let description = [{
    The last level before code.
    docs/architecture.md says what it has, what it leaves out, and why.

    A table has P boxes. Box j is the selector phases within 1/(4P) of j/(2P), and box j + P holds
    the negative of box j. Points on the torus are written as fractions of a turn.
  }];
  let dependentDialects = ["::mlir::func::FuncDialect"];
  let useDefaultTypePrinterParser = 1;
  let hasOperationAttrVerify = 1;
}

class Tfhe_Ciphertext<string name, string keyword> : TypeDef<Tfhe_Dialect, name> {
  let mnemonic = keyword;
  let parameters = (ins "::mlir::FlatSymbolRefAttr":$secret);
  let assemblyFormat = "`<` $secret `>`";
  let builders = [TypeBuilder<(ins "::llvm::StringRef":$secret), [{
    return $_get($_ctxt, ::mlir::FlatSymbolRefAttr::get($_ctxt, secret));
  }]>];
}

def Tfhe_Lwe : Tfhe_Ciphertext<"Lwe", "lwe"> { let summary = "LWE ciphertext"; }
def Tfhe_Glwe : Tfhe_Ciphertext<"Glwe", "glwe"> { let summary = "GLWE ciphertext"; }
def Tfhe_Ggsw : Tfhe_Ciphertext<"Ggsw", "ggsw"> { let summary = "GGSW ciphertext of a bit"; }

// The base's logarithm, then the number of levels.
def Tfhe_Gadget : ConfinedAttr<DenseI32ArrayAttr, [DenseArrayCount<2>]>;
// Of a split key: the number of limbs, then the bits of each but the last.
def Tfhe_Limbs : OptionalAttr<ConfinedAttr<DenseI32ArrayAttr, [DenseArrayCount<2>]>>;
def Tfhe_Index : ConfinedAttr<I32Attr, [IntNonNegative]>;
def Tfhe_Size : ConfinedAttr<I32Attr, [IntPositive]>;

def Tfhe_UsesSymbols : DeclareOpInterfaceMethods<SymbolUserOpInterface>;

class Tfhe_Declaration<string mnemonic, list<Trait> traits>
    : Op<Tfhe_Dialect, mnemonic, [HasParent<"::mlir::ModuleOp">] # traits>;

class Tfhe_Op<string mnemonic, list<Trait> traits = []>
    : Op<Tfhe_Dialect, mnemonic, [Pure, HasParent<"::mlir::func::FuncOp">] # traits>;

def Tfhe_SecretOp : Tfhe_Declaration<"secret", [Symbol]> {
  let summary = "A secret key, and the noise of all that is encrypted under it";
  let arguments = (ins SymbolNameAttr:$sym_name, StrAttr:$distribution, Tfhe_Size:$rank,
                       Tfhe_Size:$degree, Tfhe_Size:$log2_modulus, F64Attr:$log2_sigma,
                       OptionalAttr<F64Attr>:$norm_bound);
  let assemblyFormat = [{
    $sym_name $distribution `rank` $rank `degree` $degree `bits` $log2_modulus
    `log2_sigma` $log2_sigma (`norm_bound` $norm_bound^)? attr-dict
  }];
  let hasVerifier = 1;
}

def Tfhe_KeySwitchKeyOp : Tfhe_Declaration<"keyswitch_key", [Symbol, Tfhe_UsesSymbols]> {
  let summary = "The key that takes an LWE ciphertext from a ring secret to a small one";
  let arguments = (ins SymbolNameAttr:$sym_name, FlatSymbolRefAttr:$from, FlatSymbolRefAttr:$to,
                       Tfhe_Gadget:$gadget, OptionalAttr<StrAttr>:$kind);
  let assemblyFormat = "$sym_name $from `->` $to `gadget` $gadget (`kind` $kind^)? attr-dict";
}

def Tfhe_RotationKeyOp : Tfhe_Declaration<"rotation_key", [Symbol, Tfhe_UsesSymbols]> {
  let summary = "The key that rotates a polynomial by a phase under a small secret";
  let description = [{
    A key that is split or for "ntt16" may have a modulus of more than 64 bits, and then has its own
    noise. `window` and `monomial` are as in runtime/model/Parameters.h.
  }];
  let arguments = (ins SymbolNameAttr:$sym_name, FlatSymbolRefAttr:$from, FlatSymbolRefAttr:$to,
                       StrAttr:$kind, StrAttr:$backend, Tfhe_Gadget:$mask_gadget,
                       Tfhe_Gadget:$body_gadget, Tfhe_Limbs:$limbs,
                       OptionalAttr<Tfhe_Size>:$log2_modulus, OptionalAttr<F64Attr>:$log2_sigma,
                       OptionalAttr<Tfhe_Size>:$window, OptionalAttr<Tfhe_Gadget>:$monomial);
  let assemblyFormat = [{
    $sym_name $from `->` $to $kind $backend `mask` $mask_gadget `body` $body_gadget
    (`limbs` $limbs^)? (`bits` $log2_modulus^)? (`log2_sigma` $log2_sigma^)?
    (`window` $window^)? (`monomial` $monomial^)? attr-dict
  }];
}

def Tfhe_PackingKeyOp : Tfhe_Declaration<"packing_key", [Symbol, Tfhe_UsesSymbols]> {
  let summary = "The key that packs LWE ciphertexts into a table";
  let description = [{
    A "trace" key fits tables of any size. A "base-aware" key is made for one number of boxes.
  }];
  let arguments = (ins SymbolNameAttr:$sym_name, FlatSymbolRefAttr:$secret, StrAttr:$kind,
                       StrAttr:$backend, Tfhe_Gadget:$gadget,
                       DefaultValuedAttr<Tfhe_Index, "0">:$boxes, Tfhe_Limbs:$limbs);
  let assemblyFormat = [{
    $sym_name $secret $kind $backend `gadget` $gadget (`boxes` $boxes^)? (`limbs` $limbs^)?
    attr-dict
  }];
}

def Tfhe_GgswKeyOp : Tfhe_Declaration<"ggsw_key", [Symbol, Tfhe_UsesSymbols]> {
  let summary = "The gadget of GGSW ciphertexts, and the key that makes them";
  let description = [{
    A "product" key has the parts of a "trace" key, and uses them for tensor products.
  }];
  let arguments = (ins SymbolNameAttr:$sym_name, FlatSymbolRefAttr:$secret, StrAttr:$kind,
                       StrAttr:$backend, Tfhe_Gadget:$gadget, Tfhe_Gadget:$conversion,
                       Tfhe_Gadget:$scheme_switch, Tfhe_Limbs:$limbs);
  let assemblyFormat = [{
    $sym_name $secret $kind $backend `gadget` $gadget `conversion` $conversion
    `scheme_switch` $scheme_switch (`limbs` $limbs^)? attr-dict
  }];
}

def Tfhe_EncodingOp : Tfhe_Declaration<"encoding", [Symbol, Tfhe_UsesSymbols]> {
  let summary = "How the digits of a parameter or a result become ciphertexts";
  let arguments = (ins SymbolNameAttr:$sym_name, FlatSymbolRefAttr:$secret, Tfhe_Index:$digit_bits,
                       Tfhe_Index:$phase_bits, F64Attr:$max_variance,
                       OptionalAttr<F64Attr>:$max_tail, OptionalAttr<StrAttr>:$form,
                       OptionalAttr<Tfhe_Gadget>:$gadget, OptionalAttr<Tfhe_Size>:$shrunk_bits,
                       UnitAttr:$packed, UnitAttr:$lasting);
  let assemblyFormat = [{
    $sym_name $secret `digit_bits` $digit_bits `phase_bits` $phase_bits
    `max_variance` $max_variance (`max_tail` $max_tail^)? (`form` $form^)? (`gadget` $gadget^)?
    (`shrunk_bits` $shrunk_bits^)? (`packed` $packed^)? (`lasting` $lasting^)? attr-dict
  }];
  let extraClassDeclaration = "::lutc::Encoding toEncoding(int secret);";
}

def Tfhe_EntryOp : Tfhe_Declaration<"entry", [Tfhe_UsesSymbols]> {
  let summary = "Makes a function an entry point, and gives its encodings";
  let description = [{
    The result has one encoding, or one for each member of a tuple.
  }];
  let arguments = (ins FlatSymbolRefAttr:$function, FlatSymbolRefArrayAttr:$parameter_encodings,
                       FlatSymbolRefArrayAttr:$result_encodings);
  let assemblyFormat = [{
    $function $parameter_encodings `->` custom<Symbols>($result_encodings) attr-dict
  }];
}

def Tfhe_PolynomialOp : Tfhe_Declaration<"polynomial", [Symbol]> {
  let summary = "A clear table: a point on the torus for each box";
  let description = [{
    With a stride, so many tables are interleaved, and each box has a point for each. A rotation
    then turns by multiples of the stride, and table t is read t coefficients after the first.
  }];
  let arguments = (ins SymbolNameAttr:$sym_name, DenseI64ArrayAttr:$values,
                       DefaultValuedAttr<Tfhe_Size, "1">:$stride);
  let assemblyFormat = "$sym_name custom<TorusList>($values) (`stride` $stride^)? attr-dict";
  let builders = [OpBuilder<(ins "::llvm::StringRef":$name,
                                 "::llvm::ArrayRef<::lutc::Torus>":$boxes, "unsigned":$stride)>];
  let extraClassDeclaration = "::llvm::ArrayRef<::lutc::Torus> getBoxes();";
  let hasVerifier = 1;
}

def Tfhe_InputOp : Tfhe_Op<"input"> {
  let summary = "One digit of a parameter, counted across all its leaves";
  let description = [{
    In the forms "ggsw-packed" and "ggsw-levels", each level of a bit counts as a digit.
  }];
  let arguments = (ins Tfhe_Index:$parameter, Tfhe_Index:$digit);
  let results = (outs Tfhe_Lwe:$result);
  let assemblyFormat = "$parameter `digit` $digit attr-dict `:` type($result)";
}

def Tfhe_InputGlweOp : Tfhe_Op<"input_glwe"> {
  let summary = "One polynomial of a packed parameter";
  let arguments = (ins Tfhe_Index:$parameter, Tfhe_Index:$polynomial);
  let results = (outs Tfhe_Glwe:$result);
  let assemblyFormat = "$parameter `polynomial` $polynomial attr-dict `:` type($result)";
}

def Tfhe_InputGgswOp : Tfhe_Op<"input_ggsw", [Tfhe_UsesSymbols]> {
  let summary = "One bit of a parameter that the client encrypted as GGSW ciphertexts";
  let arguments = (ins Tfhe_Index:$parameter, Tfhe_Index:$digit, FlatSymbolRefAttr:$key);
  let results = (outs Tfhe_Ggsw:$result);
  let assemblyFormat = "$parameter `digit` $digit `with` $key attr-dict `:` type($result)";
}

def Tfhe_LinearOp : Tfhe_Op<"linear"> {
  let summary = "A weighted sum of ciphertexts and a constant";
  let arguments = (ins Variadic<Tfhe_Lwe>:$inputs, DenseI64ArrayAttr:$weights, I64Attr:$constant);
  let results = (outs Tfhe_Lwe:$result);
  let assemblyFormat = [{
    ` ` `(` $inputs `)` `times` $weights `plus` custom<Torus>($constant) attr-dict
    `:` type($result) `` custom<EntryTypes>(type($inputs), ref($inputs), ref(type($result)))
  }];
  let hasVerifier = 1;
}

def Tfhe_PublicOp : Tfhe_Op<"public"> {
  let summary = "The noiseless ciphertext of a public slot's value times a step";
  let arguments = (ins Tfhe_Index:$slot, I64Attr:$step);
  let results = (outs Tfhe_Lwe:$result);
  let assemblyFormat = "$slot `step` custom<Torus>($step) attr-dict `:` type($result)";
}

def Tfhe_ScaleOp : Tfhe_Op<"scale", [AllTypesMatch<["input", "result"]>]> {
  let summary = "A ciphertext times a public slot's value, which is at most `bound` in size";
  let arguments = (ins Tfhe_Lwe:$input, Tfhe_Index:$slot, Tfhe_Index:$bound);
  let results = (outs Tfhe_Lwe:$result);
  let assemblyFormat = "$input `by` $slot `bound` $bound attr-dict `:` type($result)";
}

def Tfhe_HalveOp : Tfhe_Op<"halve", [AllTypesMatch<["input", "result"]>]> {
  let summary = "Half the phase, plus either 0 or 1/2";
  let description = [{
    Shifts every word right by one bit, which halves the error too. Whether 1/2 is added depends on
    the mask and the secret.
  }];
  let arguments = (ins Tfhe_Lwe:$input);
  let results = (outs Tfhe_Lwe:$result);
  let assemblyFormat = "$input attr-dict `:` type($result)";
}

def Tfhe_KeySwitchOp : Tfhe_Op<"keyswitch", [Tfhe_UsesSymbols]> {
  let summary = "The same phase under a small secret, ready to select a box";
  let arguments = (ins Tfhe_Lwe:$input, FlatSymbolRefAttr:$key);
  let results = (outs Tfhe_Lwe:$result);
  let assemblyFormat = "$input `with` $key attr-dict `:` type($input) `->` type($result)";
  let hasVerifier = 1;
}

def Tfhe_TableOp : Tfhe_Op<"table", [Tfhe_UsesSymbols]> {
  let summary = "A clear table as a noiseless ciphertext";
  let arguments = (ins FlatSymbolRefAttr:$polynomial);
  let results = (outs Tfhe_Glwe:$result);
  let assemblyFormat = "$polynomial attr-dict `:` type($result)";
}

def Tfhe_PackOp : Tfhe_Op<"pack", [Tfhe_UsesSymbols]> {
  let summary = "An encrypted table: box j holds entry j, and the boxes left over hold 0";
  let arguments = (ins Variadic<Tfhe_Lwe>:$entries, Tfhe_Size:$boxes, FlatSymbolRefAttr:$key);
  let results = (outs Tfhe_Glwe:$result);
  let assemblyFormat = [{
    ` ` `(` $entries `)` `boxes` $boxes `with` $key attr-dict
    `:` type($result) `` custom<EntryTypes>(type($entries), ref($entries), ref(type($result)))
  }];
  let hasVerifier = 1;
}

def Tfhe_RotateOp : Tfhe_Op<"rotate", [Tfhe_UsesSymbols, AllTypesMatch<["table", "result"]>]> {
  let summary = "Blind rotation";
  let description = [{
    If the selector lies in box j, coefficient b N/P of the result holds box j + b of the table.
  }];
  let arguments = (ins Tfhe_Lwe:$selector, Tfhe_Glwe:$table, FlatSymbolRefAttr:$key);
  let results = (outs Tfhe_Glwe:$result);
  let assemblyFormat = [{
    $table `by` $selector `with` $key attr-dict `:` type($selector) `->` type($result)
  }];
  let hasVerifier = 1;
}

def Tfhe_GgswOp : Tfhe_Op<"ggsw", [Tfhe_UsesSymbols]> {
  let summary = "A GGSW ciphertext, from the bit times the weight of each level of the key's gadget";
  let arguments = (ins Variadic<Tfhe_Lwe>:$levels, FlatSymbolRefAttr:$key);
  let results = (outs Tfhe_Ggsw:$result);
  let assemblyFormat = [{
    ` ` `(` $levels `)` `with` $key attr-dict
    `:` type($result) `` custom<EntryTypes>(type($levels), ref($levels), ref(type($result)))
  }];
}

def Tfhe_CoefficientsOp : Tfhe_Op<"coefficients", [Tfhe_UsesSymbols]> {
  let summary = "A clear polynomial as a noiseless ciphertext, in 256ths of a turn; the rest are 0";
  let arguments = (ins DenseI8ArrayAttr:$values);
  let results = (outs Tfhe_Glwe:$result);
  let assemblyFormat = "$values attr-dict `:` type($result)";
}

def Tfhe_PublicCoefficientsOp : Tfhe_Op<"public_coefficients", [Tfhe_UsesSymbols]> {
  let summary = "A polynomial of digits of public slots, as a noiseless ciphertext";
  let description = [{
    Each coefficient has a slot, and the rest are 0. They lie in stretches of equal length, each with
    four numbers in `digits`: the shift, width, offset and step of a `PublicCoefficient`.
  }];
  let arguments = (ins DenseI32ArrayAttr:$slots, DenseI32ArrayAttr:$digits);
  let results = (outs Tfhe_Glwe:$result);
  let assemblyFormat = "$slots `digits` $digits attr-dict `:` type($result)";
  let extraClassDeclaration = "::lutc::PublicCoefficient at(size_t position);";
  let hasVerifier = 1;
}

def Tfhe_PublicBitOp : Tfhe_Op<"public_bit"> {
  let summary = "The bit in a public slot. A diagram follows it with no CMUX, and so with no noise";
  let arguments = (ins Tfhe_Index:$slot);
  let results = (outs Tfhe_Ggsw:$result);
  let assemblyFormat = "$slot attr-dict `:` type($result)";
}

def Tfhe_DiagramOp : Tfhe_Op<"diagram", [Tfhe_UsesSymbols, AttrSizedOperandSegments]> {
  let summary = "The leaf that some bits choose, by a CMUX for each node, turned by further bits";
  let description = [{
    `nodes` and `turns` are as in runtime/model/Diagram.h. The last bits are one for each of
    `distances`: where it is 1, coefficient i + distance moves to coefficient i. An LWE leaf lies in
    coefficient 0, with junk in the others, so nothing else can be read from a diagram that has one.
  }];
  let arguments = (ins Variadic<Tfhe_Ggsw>:$bits, Variadic<AnyTypeOf<[Tfhe_Lwe, Tfhe_Glwe]>>:$leaves,
                       DenseI32ArrayAttr:$nodes, DenseI32ArrayAttr:$distances,
                       FlatSymbolRefAttr:$key, OptionalAttr<DenseI32ArrayAttr>:$turns);
  let results = (outs Tfhe_Glwe:$result);
  let assemblyFormat = [{
    ` ` `(` $leaves `)` `by` `(` $bits `)` `nodes` $nodes (`turns` $turns^)?
    `distances` $distances `with` $key attr-dict `:` functional-type(operands, results)
  }];
  let extraClassDeclaration = [{
    ::llvm::ArrayRef<int32_t> nodeTurns() { return getTurns().value_or(::llvm::ArrayRef<int32_t>()); }
    ::lutc::DiagramView view() { return ::lutc::DiagramView(getNodes(), nodeTurns()); }
    ::mlir::OperandRange getTurningBits() { return getBits().take_back(getDistances().size()); }
  }];
  let hasVerifier = 1;
}

def Tfhe_ProductOp : Tfhe_Op<"product", [Tfhe_UsesSymbols]> {
  let summary = "Tensor products of the operands' first half with their second, added up";
  let description = [{
    Each phase stands for an integer over 2^`bits`. So does coefficient 0 of the result, and the
    others hold junk.
  }];
  let arguments = (ins Variadic<Tfhe_Lwe>:$factors, Tfhe_Size:$bits, FlatSymbolRefAttr:$key);
  let results = (outs Tfhe_Glwe:$result);
  let assemblyFormat = [{
    ` ` `(` $factors `)` `bits` $bits `with` $key attr-dict
    `:` type($result) `` custom<EntryTypes>(type($factors), ref($factors), ref(type($result)))
  }];
  let extraClassDeclaration = [{
    size_t pairs() { return getFactors().size() / 2; }
    ::mlir::OperandRange getLeft() { return getFactors().take_front(pairs()); }
    ::mlir::OperandRange getRight() { return getFactors().take_back(pairs()); }
  }];
}

def Tfhe_ExtractOp : Tfhe_Op<"extract", [Tfhe_UsesSymbols,
    TypesMatchWith<"the result is under its source's secret", "result", "source",
                   "::lutc::tfhe::GlweType::get($_self.getContext(), "
                   "::llvm::cast<::lutc::tfhe::LweType>($_self).getSecret())">]> {
  let summary = "A weighted sum of the coefficients of a rotation, a diagram or a product";
  let description = [{
    Each position with its weight is a tap. A tap r coefficients off a multiple of N/P takes
    r/(2N) from the rotation's margin.
  }];
  let arguments = (ins Tfhe_Glwe:$source, DenseI32ArrayAttr:$positions,
                       DenseI64ArrayAttr:$weights);
  let results = (outs Tfhe_Lwe:$result);
  let assemblyFormat = "$source `at` $positions `times` $weights attr-dict `:` type($result)";
  let hasVerifier = 1;
}
