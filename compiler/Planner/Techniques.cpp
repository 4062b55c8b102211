#include "compiler/Planner/Techniques.h"

namespace lutc {
namespace {

#define GUIMARAES "Guimarães, Accelerating FHE for arbitrary computation, "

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
    {Technique::Tree, "tree", "lowering",
     "the results of one index digit's lookups are the table that the next digit reads",
     GUIMARAES "Alg. 9", "examples/suite/table6.lut"},
    {Technique::Chain, "chain", "lowering",
     "one digit's result joins the next selector: carries, comparisons, tables with few states",
     GUIMARAES "section 3.1.2", "examples/suite/greater32.lut"},
    {Technique::EvalFunc, "eval-func", "lowering",
     "any table with no padding bit: halve the selector, and clear its top bit with a rotation",
     "Liu, Micciancio and Polyakov, Large-Precision Homomorphic Sign Evaluation using FHEW/TFHE "
     "Bootstrapping, Alg. 3",
     "examples/suite/table4.lut"},
    {Technique::FullDomainChain, "full-domain-chain", "lowering",
     "any table with no padding bit: a sign rotation folds the selector's upper half into its "
     "lower",
     GUIMARAES "Alg. 22", "examples/suite/table4.lut"},
    {Technique::CircuitTrace, "circuit-trace", "lowering",
     "a circuit bootstrap: one rotation, then a trace and a scheme switch, make GGSW bits",
     "Wang et al., Circuit Bootstrapping: Faster and Smaller", "examples/suite/sbox.lut"},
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
    {Technique::PackBaseAware, "pack-base-aware", "key switch",
     "packs ciphertexts into a table by one key switch, whose large key already fills a box",
     GUIMARAES "Alg. 10", "examples/suite/table6.lut"},
    {Technique::PackTrace, "pack-trace", "key switch",
     "packs ciphertexts into a table by automorphisms, with a small key", GUIMARAES "section 4.1.7",
     "examples/suite/table6.lut"},
    {Technique::Ginx, "ginx", "rotation",
     "one CMUX for each bit of a binary secret; mask and body have their own gadgets",
     "Lee, Kim and Shin, Fast, Compact and Hardware-Friendly Bootstrapping in less than 3ms, Alg. "
     "5",
     "examples/suite/nand.lut"},
    {Technique::Fft, "fft", "ring back end", "double-precision products by lutc's own fused kernel",
     GUIMARAES "section 4.3.2", "examples/suite/nand.lut"},
    {Technique::Fftw, "fftw", "ring back end",
     "double-precision products by FFTW3, which is slower and under the GPL",
     GUIMARAES "section 4.3.2", "examples/suite/nand.lut"},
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

Technique techniqueOf(RingBackend backend) {
  return backend == RingBackend::Fft ? Technique::Fft : Technique::Fftw;
}

Technique techniqueOf(GgswKind kind) {
  return kind == GgswKind::Trace ? Technique::CircuitTrace : Technique::CircuitKeySwitch;
}

Technique techniqueOf(Form form) {
  if (form == Form::GlwePacked)
    return Technique::InputGlwePacked;
  return form == Form::Ggsw ? Technique::InputGgsw : Technique::InputGgswPacked;
}

} // namespace lutc
