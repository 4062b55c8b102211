add_library(LutcRuntime SHARED
  Calls.cpp ClearRows.cpp Client.cpp Fftw.cpp Files.cpp Holders.cpp Interfaces.cpp Keys.cpp
  Server.cpp)
target_link_libraries(LutcRuntime PRIVATE LutcApp ${CMAKE_DL_LIBS})
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(LutcRuntime PROPERTIES OUTPUT_NAME lutc EXPORT_NAME runtime
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} LINK_DEPENDS ${exports}
  BUILD_RPATH $ORIGIN INSTALL_RPATH $ORIGIN)
target_compile_definitions(LutcRuntime PRIVATE LUTC_VERSION="${PROJECT_VERSION}"
  LUTC_FFTW_PLUGIN="libLutcFftwPlugin.so")
# It is never unloaded, because its idle threads outlive a call.
target_link_options(LutcRuntime PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete)

# The build folder has the layout of an installation, so that it can stand in for one.
configure_file(runtime.h ${PROJECT_BINARY_DIR}/include/lutc/runtime.h COPYONLY)
target_include_directories(LutcRuntime INTERFACE
  $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include> $<INSTALL_INTERFACE:include>)
