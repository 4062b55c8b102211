// A module is compiled for one instruction set, which is WebAssembly's with 128-bit vectors.
#include "runtime/ring/InstructionSet.h"

void lutc::chooseInstructionSet() {}
