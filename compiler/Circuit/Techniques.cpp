#include "compiler/Circuit/Techniques.h"

namespace lutc {
namespace {

#define GUIMARAES "Guimarães, Accelerating FHE for arbitrary computation, "
#define LIU                                                                                        \
  "Liu, Micciancio and Polyakov, Large-Precision Homomorphic Sign Evaluation using FHEW/TFHE "     \
  "Bootstrapping, "
#define LEE                                                                                        \
  "Lee, Kim and Shin, Fast, Compact and Hardware-Friendly Bootstrapping in less than 3ms, "
#define WANG "Wang et al., Circuit Bootstrapping: Faster and Smaller"
#define HO                                                                                         \
  "Ho et al., Efficient Design of FHEW/TFHE Bootstrapping Implementation with Scalable "           \
  "Parameters, "

constexpr std::array<TechniqueInfo, techniqueCount> techniques{{
    {Technique::Direct, "direct", "lowering",
     "one table for one rotation; a negacyclic table needs no padding bit", GUIMARAES "Alg. 7",
     "examples/suite/table4.lut"},
    {Technique::ManyLut, "many-lut", "lowering",
     "several tables on a small selector, side by side in one polynomial", GUIMARAES "Alg. 17",
     "examples/suite/add8.lut"},
    {Technique::MultiValue, "multi-value", "lowering",
     "one rotation, from which any number of tables are read as weighted sums of coefficients",
     GUIMARAES "Alg. 8", "examples/suite/add32.lut"},
    {Technique::MultiValueExtract, "multi-value-extract", "lowering",
     "scales a lookup's result by adding neighbouring coefficients, for less noise",
     GUIMARAES "Alg. 11", "examples/suite/add8.lut"},
    {Technique::MultiValueUnfolded, "multi-value-unfolded", "lowering",
     "encrypted tables on one selector share the matrices of an unfolded rotation",
     GUIMARAES "Alg. 25", "examples/suite/sbox.lut"},
    {Technique::MultiValueGgsw, "multi-value-ggsw", "lowering",
     "a selector becomes a GGSW ciphertext, and each encrypted table takes one product",
     GUIMARAES "section 4.1.6", "examples/suite/sbox.lut"},
    {Technique::Tree, "tree", "lowering",
     "the results of one index digit's lookups are the table that the next digit reads",
     GUIMARAES "Alg. 9", "examples/suite/table6.lut"},
    {Technique::Chain, "chain", "lowering",
     "one digit's result joins the next selector: carries, comparisons, tables with few states",
     GUIMARAES "section 3.1.2", "examples/suite/greater32.lut"},
    {Technique::EvalFunc, "eval-func", "lowering",
     "any table with no padding bit: halve the selector, and clear its top bit with a rotation",
     LIU "Alg. 3", "examples/suite/table4.lut"},
    {Technique::FullDomainChain, "full-domain-chain", "lowering",
     "any table with no padding bit: a sign rotation folds the selector's upper half into its "
     "lower",
     GUIMARAES "Alg. 22", "examples/suite/table4.lut"},
    {Technique::FullDomainPubMux, "full-domain-pubmux", "lowering",
     "any table with no padding bit: the selector's top bit chooses the table to rotate",
     GUIMARAES "Alg. 21", "examples/suite/table4.lut"},
    {Technique::FullDomainProduct, "full-domain-product", "lowering",
     "any table with no padding bit: a tensor product with the top bit corrects the upper half",
     GUIMARAES "Alg. 20", "examples/suite/table4.lut"},
    {Technique::TensorProduct, "tensor-product", "lowering",
     "multiplies wide values with no rotation; a whole dot product takes one",
     GUIMARAES "Alg. 18 and 19", "examples/suite/mul8.lut"},
    {Technique::Slice, "slice", "lowering",
     "one rotation clears the top bit of a wide value's window, so that the next can be read",
     GUIMARAES "Alg. 16", "examples/suite/dense.lut"},
    {Technique::HomFloor, "hom-floor", "lowering",
     "two rotations clear a wide value's low digit, and leave it to be read for free", LIU "Alg. 1",
     "examples/suite/negative21.lut"},
    {Technique::HomFloorAlt, "hom-floor-alt", "lowering",
     "three rotations clear a wide value's low digit", LIU "Alg. 2",
     "examples/suite/negative21.lut"},
    {Technique::HomSign, "hom-sign", "lowering",
     "a wide value's sign: clear its digits from the bottom, under ever cheaper keys",
     LIU "Alg. 1 and section 7.1", "examples/suite/negative21.lut"},
    {Technique::DigitDecomp, "digit-decomp", "lowering",
     "cuts a wide value into digits, of equal or of varying size", LIU "Alg. 4 and section 5.2",
     "examples/revenue.lut"},
    {Technique::CircuitTrace, "circuit-trace", "lowering",
     "a circuit bootstrap: one rotation, then a trace and a scheme switch, make GGSW bits", WANG,
     "examples/suite/sbox.lut"},
    {Technique::CircuitKeySwitch, "circuit-keyswitch", "lowering",
     "a circuit bootstrap by private key switches, with a far larger key", GUIMARAES "Alg. 23",
     "examples/suite/table6.lut"},
    {Technique::VerticalPacking, "vertical-packing", "lowering",
     "GGSW bits choose one polynomial of a clear or encrypted table, and turn its entry to the "
     "front",
     GUIMARAES "Alg. 6", "examples/suite/table12.lut"},
    {Technique::CmuxDiagram, "cmux-diagram", "lowering",
     "a decision diagram on GGSW bits: comparisons, selections, shifts and decision trees",
     GUIMARAES "section 3.5", "examples/suite/max8.lut"},
    {Technique::InputGlwePacked, "input-glwe-packed", "input encoding",
     "the client puts N digits in each ciphertext, so an array is already a table",
     GUIMARAES "section 5.2.1", "examples/suite/private_read.lut"},
    {Technique::InputGgsw, "input-ggsw", "input encoding",
     "the client sends each bit as a GGSW ciphertext: tens of kilobytes, but no bootstrap",
     GUIMARAES "section 5.2.1", "examples/suite/table12.lut"},
    {Technique::InputGgswPacked, "input-ggsw-packed", "input encoding",
     "the client packs the levels of each GGSW bit, so a trace takes the place of a bootstrap",
     GUIMARAES "section 5.2.1", "examples/suite/table12.lut"},
    {Technique::InputGgswLevels, "input-ggsw-levels", "input encoding",
     "the client sends the levels of each GGSW bit as a few words, and the server traces them",
     GUIMARAES "section 5.2.1", "examples/suite/table12.lut"},
    {Technique::PackBaseAware, "pack-base-aware", "key switch",
     "packs ciphertexts into a table by one key switch, whose large key already fills a box",
     GUIMARAES "Alg. 10", "examples/suite/table6.lut"},
    {Technique::PackTrace, "pack-trace", "key switch",
     "packs ciphertexts into a table by automorphisms, with a small key", GUIMARAES "section 4.1.7",
     "examples/suite/table6.lut"},
    {Technique::KeySwitchLookup, "keyswitch-lookup", "key switch",
     "a row of the key for each value of a digit: less noise, for more memory", LEE "section 3.3",
     "examples/suite/nand.lut"},
    {Technique::KeySwitchRing, "keyswitch-ring", "key switch",
     "a small secret of short polynomials, whose key is up to 32 times as small in memory",
     "Chen, Dai, Kim and Song, Efficient Homomorphic Conversion Between (Ring) LWE Ciphertexts",
     "examples/suite/nand.lut"},
    {Technique::SeededKeySwitch, "seeded-keyswitch", "key switch",
     "makes the key's masks again with AES for each batch, and so keeps none in memory",
     GUIMARAES "section 4.2.2", "examples/suite/nand.lut"},
    {Technique::Ginx, "ginx", "rotation",
     "one CMUX for each bit of a binary secret; mask and body have their own gadgets", LEE "Alg. 5",
     "examples/suite/nand.lut"},
    {Technique::GinxTernary, "ginx-ternary", "rotation",
     "two CMUXes for each coefficient of a ternary secret", HO "Alg. 1", "examples/suite/nand.lut"},
    {Technique::Unfolded, "unfolded", "rotation",
     "one external product for 2, 4 or 8 bits of the secret", GUIMARAES "Alg. 24",
     "examples/suite/nand.lut"},
    {Technique::Automorphism, "automorphism", "rotation",
     "one product for each coefficient of any secret, with automorphisms between", LEE "Alg. 11",
     "examples/suite/nand.lut"},
    {Technique::AutomorphismSparse, "automorphism-sparse", "rotation",
     "fewer automorphisms, for exponents that are multiples of 4 as a circuit bootstrap's are",
     WANG, "examples/suite/sbox.lut"},
    {Technique::Fft, "fft", "ring back end", "double-precision products by lutc's own fused kernel",
     GUIMARAES "section 4.3.2", "examples/suite/nand.lut"},
    {Technique::Fftw, "fftw", "ring back end",
     "double-precision products by FFTW3, which is slower and under the GPL",
     GUIMARAES "section 4.3.2", "examples/suite/nand.lut"},
    {Technique::SplitFft, "split-fft", "ring back end",
     "the key in limbs, of which all but the last multiply exactly; moduli up to 2^128",
     HO "sections 3 and 4", "examples/revenue.lut"},
    {Technique::Ntt16, "ntt16", "ring back end",
     "exact products over 16-bit primes, which give the same bytes on every machine",
     LEE "sections 2 and 4", "examples/suite/nand.lut"},
}};

} // namespace

std::span<const TechniqueInfo> allTechniques() { return techniques; }

std::string_view nameOf(Technique technique) { return techniques[size_t(technique)].name; }

std::optional<Technique> techniqueNamed(std::string_view name) {
  for (const TechniqueInfo &info : techniques)
    if (info.name == name)
      return info.technique;
  return std::nullopt;
}

Technique techniqueOf(PackingKind kind) {
  return kind == PackingKind::Trace ? Technique::PackTrace : Technique::PackBaseAware;
}

Technique techniqueOf(RotationKind kind) {
  using enum Technique;
  return std::array{Ginx, GinxTernary, Unfolded, Automorphism, AutomorphismSparse, Unfolded}.at(
      size_t(kind));
}

Technique techniqueOf(KeySwitchKind kind) {
  return kind == KeySwitchKind::Lookup ? Technique::KeySwitchLookup : Technique::SeededKeySwitch;
}

Technique techniqueOf(FullDomain method) {
  using enum Technique;
  return std::array{FullDomainChain, EvalFunc, FullDomainPubMux, FullDomainProduct}.at(
      size_t(method) - 1);
}

Technique techniqueOf(SharedPicks method) {
  return method == SharedPicks::Unfolded ? Technique::MultiValueUnfolded
                                         : Technique::MultiValueGgsw;
}

Technique techniqueOf(RingBackend backend, Limbs limbs) {
  if (limbs.isSplit())
    return Technique::SplitFft;
  return std::array{Technique::Fft, Technique::Fftw, Technique::Ntt16}.at(size_t(backend));
}

Technique techniqueOf(GgswKind kind) {
  if (kind == GgswKind::Product)
    return Technique::TensorProduct;
  return kind == GgswKind::Trace ? Technique::CircuitTrace : Technique::CircuitKeySwitch;
}

Technique techniqueOf(Form form) {
  if (form == Form::GlwePacked)
    return Technique::InputGlwePacked;
  if (form == Form::GgswLevels)
    return Technique::InputGgswLevels;
  return form == Form::Ggsw ? Technique::InputGgsw : Technique::InputGgswPacked;
}

} // namespace lutc
