lutc_add_test(InterpreterTest MLIR SOURCES LutInterpreterTest.cpp LINK LutcInterpreter)
