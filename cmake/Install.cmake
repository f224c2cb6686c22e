# The shared library, and what is installed and packaged.
include(CMakePackageConfigHelpers)

add_library(hotasm_shared SHARED)
target_link_libraries(hotasm_shared PRIVATE hotasm_objects)
target_include_directories(hotasm_shared INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_options(hotasm_shared PRIVATE
                    "LINKER:--version-script=${PROJECT_SOURCE_DIR}/packaging/libhotasm.map")
set_target_properties(hotasm_shared PROPERTIES OUTPUT_NAME hotasm EXPORT_NAME hotasm
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

install(TARGETS hotasm)
install(TARGETS hotasm_shared EXPORT hotasm)
install(FILES include/hotasm.h TYPE INCLUDE)
install(FILES README.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)

set(cmake_folder ${CMAKE_INSTALL_LIBDIR}/cmake/hotasm)
install(EXPORT hotasm NAMESPACE hotasm:: FILE hotasm-config.cmake DESTINATION ${cmake_folder})
write_basic_package_version_file(hotasm-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/hotasm-config-version.cmake DESTINATION ${cmake_folder})

# Relative to the file itself, so that it holds under any prefix and in the package.
file(RELATIVE_PATH hotasm_prefix_from_pc /${CMAKE_INSTALL_LIBDIR}/pkgconfig /)
string(REGEX REPLACE "/$" "" hotasm_prefix_from_pc ${hotasm_prefix_from_pc})
configure_file(packaging/hotasm.pc.in hotasm.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/hotasm.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(data ${CMAKE_INSTALL_DATADIR})
install(FILES packaging/completions/hotasm.bash RENAME hotasm
        DESTINATION ${data}/bash-completion/completions)
install(FILES packaging/completions/hotasm.fish DESTINATION ${data}/fish/vendor_completions.d)
# Debian's zsh looks in another folder for what packages bring than for what is installed by hand.
install(CODE "
  set(folder site-functions)
  if(CMAKE_INSTALL_PREFIX MATCHES \"/usr$\")
    set(folder vendor-completions)
  endif()
  file(INSTALL \"${PROJECT_SOURCE_DIR}/packaging/completions/_hotasm\"
       DESTINATION \"\${CMAKE_INSTALL_PREFIX}/${data}/zsh/\${folder}\")")

if(NOT CMAKE_CROSSCOMPILING AND NOT HOTASM_SANITIZE)
  add_custom_command(OUTPUT hotasm.1 DEPENDS hotasm tools/make-man
                     COMMAND ${PROJECT_SOURCE_DIR}/tools/make-man $<TARGET_FILE:hotasm> > hotasm.1)
  add_custom_target(manual ALL DEPENDS hotasm.1)
  install(FILES ${PROJECT_BINARY_DIR}/hotasm.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The hotasm authors")
set(CPACK_PACKAGE_DESCRIPTION "hotasm samples a program, native or JIT-compiled, shows its hot code
with the cost of each instruction, and compares two builds without the noise.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
    "libllvm19 | libllvm18 | libllvm17t64 | libllvm16 | libllvm15 | libllvm14, libpfm4, llvm, valgrind")
include(CPack)
