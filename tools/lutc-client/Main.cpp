// The client's side of any program, from its interface file. It needs no LLVM.
#include "runtime/app/Client.h"

int main(int argc, char **argv) { return lutc::runCommandLine(lutc::clientTool, argc, argv); }
