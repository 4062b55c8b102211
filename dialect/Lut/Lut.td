include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Lut_Dialect : Dialect {
  let name = "lut";
  let cppNamespace = "::lutc::lut";
  let summary = "Flat circuits on exact integers with proved ranges";
  let description = [{
    A program after inlining and unrolling. A module holds `lut.table` symbols and, for each entry
    point, a `func.func` with one block, no arguments and its signature as JSON in `lut.signature`.

    docs/architecture.md says what it has, what it leaves out, and why.
  }];
  let dependentDialects = ["::mlir::func::FuncDialect"];
  let useDefaultAttributePrinterParser = 1;
  let extraClassDeclaration = [{
    ::mlir::Type parseType(::mlir::DialectAsmParser &parser) const override;
    void printType(::mlir::Type type, ::mlir::DialectAsmPrinter &printer) const override;
  }];
}

def RangeParameter : TypeParameter<"::lutc::Range", "the least and greatest value"> {
  let cppAccessorType = "const ::lutc::Range &";
}

def Lut_IntType : TypeDef<Lut_Dialect, "Int"> {
  let typeName = "lut.int";
  let summary = "an integer in a range";
  let description = [{
    `!lut.int<-8..7>` is encrypted. `!lut.int<0..255, public>` is known in the clear when the
    program runs. A result is public exactly when all its operands are.
  }];
  let parameters = (ins RangeParameter:$range, "bool":$publicness);
  let extraClassDeclaration = [{
    bool isPublic() const { return getPublicness(); }
  }];
}

def Lut_IntegersAttr : AttrDef<Lut_Dialect, "Integers"> {
  let mnemonic = "integers";
  let summary = "a list of integers of any size";
  let description = [{
    Packed as little-endian two's complement, each in as many bytes as the widest needs.
  }];
  let parameters = (ins "unsigned":$bytesEach, StringRefParameter<>:$bytes);
  let builders = [AttrBuilder<(ins "::llvm::ArrayRef<::lutc::BigInt>":$values)>];
  let hasCustomAssemblyFormat = 1;
  let extraClassDeclaration = [{
    size_t size() const { return getBytes().size() / getBytesEach(); }
    BigInt operator[](size_t index) const;
  }];
}

def Lut_TableOp : Op<Lut_Dialect, "table", [Symbol, HasParent<"::mlir::ModuleOp">]> {
  let summary = "the constant entries that lookups read";
  let arguments = (ins SymbolNameAttr:$sym_name, Lut_IntegersAttr:$entries);
  let assemblyFormat = "$sym_name `=` $entries attr-dict";
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    static constexpr size_t maxSize = size_t(1) << 24;
    size_t size() { return getEntries().size(); }
    BigInt entry(size_t index) { return getEntries()[index]; }
  }];
}

// An operation with one result, which is public exactly when all its operands are.
def InheritsPublicness : NativeOpTrait<"InheritsPublicness"> {
  let cppNamespace = "::lutc::lut";
}

class Lut_Op<string mnemonic, list<Trait> traits = []>
    : Op<Lut_Dialect, mnemonic, traits # [Pure, InheritsPublicness]> {
  let results = (outs Lut_IntType:$result);
  string operandFormat = "operands";
  let assemblyFormat = operandFormat # " attr-dict `:` functional-type(operands, results)";
}

def Lut_ConstantOp : Lut_Op<"constant"> {
  let summary = "the one value in the result's range";
  let builders = [OpBuilder<(ins "const ::lutc::BigInt &":$value), [{
    $_state.addTypes(IntType::get($_builder.getContext(), Range{value, value}, true));
  }]>];
  let assemblyFormat = "custom<Constant>(type($result)) attr-dict";
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    const BigInt &getValue() { return getType().getRange().lo; }
  }];
}

def Lut_InputOp : Op<Lut_Dialect, "input", [Pure]> {
  let summary = "one leaf of one parameter";
  let arguments = (ins I64Attr:$parameter, I64Attr:$leaf);
  let results = (outs Lut_IntType:$result);
  let assemblyFormat = "$parameter `` `[` $leaf `]` attr-dict `:` qualified(type($result))";
}

def Lut_ReadOp : Op<Lut_Dialect, "read", [Pure]> {
  let summary = "one leaf of the element at some indexes, in an array that is part of a parameter";
  let description = [{
    The parameter is encrypted, and the leaf is number `leaf` plus each stride times its index. The
    array stays whole, so a table of millions of inputs is still one operation.
  }];
  let arguments = (ins Variadic<Lut_IntType>:$indexes, I64Attr:$parameter, I64Attr:$leaf,
                       DenseI64ArrayAttr:$strides, DenseI64ArrayAttr:$lengths);
  let results = (outs Lut_IntType:$result);
  let assemblyFormat = [{
    $parameter `` `[` $leaf `plus` $strides `times` $indexes `]` `of` $lengths attr-dict
    `:` functional-type(operands, results)
  }];
  let hasVerifier = 1;
}

def Lut_SumOp : Lut_Op<"sum"> {
  let summary = "a weighted sum plus a constant";
  let description = [{
    `lut.sum 3 * %a + -1 * %b + 5`. The coefficients are the weights, then the constant.
  }];
  let arguments = (ins Variadic<Lut_IntType>:$terms, Lut_IntegersAttr:$coefficients);
  let operandFormat = "custom<Terms>($terms, $coefficients)";
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    BigInt getWeight(size_t index) { return getCoefficients()[index]; }
    BigInt getConstantValue() { return getCoefficients()[getNumOperands()]; }
  }];
}

class Lut_BinaryOp<string mnemonic, string meaning, list<Trait> traits = []>
    : Lut_Op<mnemonic, traits> {
  let summary = meaning;
  let arguments = (ins Lut_IntType:$lhs, Lut_IntType:$rhs);
}

def Lut_MulOp : Lut_BinaryOp<"mul", "the product", [Commutative]>;
def Lut_DivOp : Lut_BinaryOp<"div", "the quotient, truncated or rounded down; x / 0 is 0"> {
  let arguments = (ins Lut_IntType:$lhs, Lut_IntType:$rhs, UnitAttr:$floor);
  let operandFormat = "(`floor` $floor^)? operands";
}
def Lut_RemOp : Lut_BinaryOp<"rem", "the remainder of the truncated quotient; x % 0 is x">;
let hasVerifier = 1 in {
def Lut_ShlOp : Lut_BinaryOp<"shl", "lhs * 2^rhs, for rhs >= 0">;
def Lut_ShrOp : Lut_BinaryOp<"shr", "lhs / 2^rhs rounded down, for rhs >= 0">;
def Lut_LessOp : Lut_BinaryOp<"less", "1 if lhs < rhs, else 0">;
def Lut_EqualOp : Lut_BinaryOp<"equal", "1 if lhs = rhs, else 0", [Commutative]>;
}
def Lut_AndOp : Lut_BinaryOp<"and", "bitwise and, in endless two's complement", [Commutative]>;
def Lut_OrOp : Lut_BinaryOp<"or", "bitwise or, in endless two's complement", [Commutative]>;
def Lut_XorOp : Lut_BinaryOp<"xor", "bitwise xor, in endless two's complement", [Commutative]>;
def Lut_MinOp : Lut_BinaryOp<"min", "the smaller operand", [Commutative]>;
def Lut_MaxOp : Lut_BinaryOp<"max", "the larger operand", [Commutative]>;

def Lut_SelectOp : Lut_Op<"select"> {
  let summary = "ifTrue if the condition is 1, ifFalse if it is 0";
  let arguments = (ins Lut_IntType:$condition, Lut_IntType:$ifTrue, Lut_IntType:$ifFalse);
  let hasVerifier = 1;
}

def Lut_PopcountOp : Lut_Op<"popcount"> {
  let summary = "the number of one bits of a value that is not negative";
  let arguments = (ins Lut_IntType:$input);
  let hasVerifier = 1;
}

def Lut_WrapOp : Lut_Op<"wrap"> {
  let summary = "the value in the target range that is congruent modulo that range's size";
  let arguments = (ins Lut_IntType:$input, Lut_IntegersAttr:$target);
  let operandFormat = "operands `to` $target";
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    Range getTargetRange() { return {getTarget()[0], getTarget()[1]}; }
  }];
}

def Lut_NarrowOp : Lut_Op<"narrow"> {
  let summary = "the operand if it lies in the result's range, else any value in that range";
  let description = [{
    Both branches of an `if` run, so what a condition says about a variable is not true for every
    input. This makes it true. All users see the same value, and ranges computed from it must hold
    whichever value it gives.
  }];
  let arguments = (ins Lut_IntType:$input);
}

def Lut_LookupOp : Lut_Op<"lookup", [DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "the entry of a constant table at an index";
  let arguments = (ins FlatSymbolRefAttr:$table, Lut_IntType:$index);
  let operandFormat = "$table `[` operands `]`";
}

def Lut_PickOp : Lut_Op<"pick"> {
  let summary = "the operand at an index";
  let arguments = (ins Lut_IntType:$index, Variadic<Lut_IntType>:$entries);
  let operandFormat = "$index `of` $entries";
  let hasVerifier = 1;
}
