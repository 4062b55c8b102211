# What `cmake --install` and CPack write. The folders are fixed, because lutc finds its runtime from
# its own place, so that an installation can be moved.
include(CMakePackageConfigHelpers)

install(TARGETS LutcRuntime EXPORT lutcTargets LIBRARY DESTINATION lib)
install(FILES runtime/capi/runtime.h DESTINATION include/lutc)
install(FILES README.md DESTINATION share/doc/lutc)
install(DIRECTORY docs examples DESTINATION share/doc/lutc USE_SOURCE_PERMISSIONS
        PATTERN __pycache__ EXCLUDE)
set(programs)
foreach(program lutc lutc-client)
  if(TARGET ${program})
    list(APPEND programs ${program})
  endif()
endforeach()
install(TARGETS ${programs} EXPORT lutcTargets RUNTIME DESTINATION bin)
if(LUTC_COMPILER)
  lutc_find_archives(archives LutcApp)
  install(TARGETS ${archives} LutcNoIcuData LutcRingFftw LutcFftwPlugin DESTINATION lib/lutc)
  set_target_properties(LutcFftwPlugin PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
endif()
add_custom_target(lutc-installed)
if(TARGET LutcCuda)
  install(TARGETS LutcCuda DESTINATION lib)
  add_dependencies(LutcRuntime LutcCuda)
endif()
add_dependencies(lutc-installed ${programs} LutcRuntime)
# LLVM, or a whole conda environment, may lie outside the loader's path.
set_target_properties(${programs} LutcRuntime PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

set(package ${PROJECT_BINARY_DIR}/lib/cmake/lutc)
configure_file(cmake/lutcConfig.cmake ${package}/lutcConfig.cmake COPYONLY)
write_basic_package_version_file(${package}/lutcConfigVersion.cmake COMPATIBILITY SameMinorVersion)
export(EXPORT lutcTargets NAMESPACE lutc:: FILE ${package}/lutcTargets.cmake)
install(EXPORT lutcTargets NAMESPACE lutc:: DESTINATION lib/cmake/lutc)
install(FILES ${package}/lutcConfig.cmake ${package}/lutcConfigVersion.cmake
        DESTINATION lib/cmake/lutc)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_FILE_NAME lutc-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_VENDOR "")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Compiler for programs that run on TFHE-encrypted data")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Compiles a small integer and fixed-point language to executables and libraries.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
# CPack insists on this field. Whoever publishes the package should set it.
set(CPACK_DEBIAN_PACKAGE_MAINTAINER unspecified CACHE STRING "The Maintainer field of the .deb")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
if(LUTC_COMPILER)
  # What `lutc build` links with.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "g++, libgmp-dev, libhwy-dev, libicu-dev, libssl-dev")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS libfftw3-dev)
endif()
include(CPack)
