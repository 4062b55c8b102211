if(LUTC_COMPILER)
  lutc_add_test(FrontendTest MLIR
    SOURCES CircuitTest.cpp Compile.cpp DocumentationTest.cpp ErrorTest.cpp ExitTest.cpp
            FileTest.cpp FormsTest.cpp LimitTest.cpp RangeTest.cpp ResultTest.cpp
    LINK LutcFrontend LutcInterpreter gmpxx)
endif()
