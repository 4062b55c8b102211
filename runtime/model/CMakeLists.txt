file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(LutcModel STATIC ${sources} Parameters.h)
set_target_properties(LutcModel PROPERTIES LINKER_LANGUAGE CXX)
target_link_libraries(LutcModel PUBLIC LutcBase)
