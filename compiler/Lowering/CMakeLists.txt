lutc_add_mlir_library(LutcLowering
  SOURCES Apply.cpp BitsToTfhe.cpp Bitwise.cpp Carry.cpp CircuitBits.cpp CircuitBuilder.cpp
          CircuitWide.cpp Cmux.cpp Compare.cpp DigitToTfhe.cpp Divide.cpp FullDomain.cpp Integer.cpp Lookahead.cpp
          LutToCircuit.cpp Multiply.cpp Parameters.cpp Select.cpp Selector.cpp Sum.cpp
          Table.cpp Tabulate.cpp TestVector.cpp Wide.cpp Windows.cpp
  LINK LutcLut LutcDigit LutcTfhe)
