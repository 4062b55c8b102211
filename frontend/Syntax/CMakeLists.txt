set(LUTC_ANTLR_JAR ${PROJECT_SOURCE_DIR}/build/tools/antlr4-4.9-complete.jar CACHE FILEPATH
    "The ANTLR tool, of the same version as the ANTLR runtime")
find_program(LUTC_JAVA java REQUIRED)
find_path(ANTLR_INCLUDE_DIR antlr4-runtime.h PATH_SUFFIXES antlr4-runtime REQUIRED)
find_library(ANTLR_LIBRARY antlr4-runtime REQUIRED)

set(generated ${PROJECT_BINARY_DIR}/generated/grammar)
add_custom_command(
  OUTPUT ${generated}/LutLexer.cpp ${generated}/LutLexer.h
         ${generated}/LutParser.cpp ${generated}/LutParser.h
  COMMAND ${LUTC_JAVA} -jar ${LUTC_ANTLR_JAR} -Dlanguage=Cpp -Werror -no-listener
          -package lutc::grammar -o ${generated} LutLexer.g4 LutParser.g4
  DEPENDS LutLexer.g4 LutParser.g4
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_source_files_properties(${generated}/LutLexer.cpp ${generated}/LutParser.cpp
                            PROPERTIES COMPILE_OPTIONS -w)

# ANTLR's headers undefine EOF, so only this library sees them.
add_library(LutcGrammar OBJECT Lexemes.cpp Parser.cpp Tokens.cpp TreeBuilder.cpp
                               ${generated}/LutLexer.cpp ${generated}/LutParser.cpp)
target_include_directories(LutcGrammar SYSTEM PRIVATE ${ANTLR_INCLUDE_DIR} ${generated})
target_link_libraries(LutcGrammar PUBLIC LutcBase ${ANTLR_LIBRARY})
