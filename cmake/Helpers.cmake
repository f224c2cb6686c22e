# What runs inside a recorded program. It needs no C library, and so takes no sanitizer.
set(HOTASM_HELPERS hotasm-helpers)
add_library(hotasm_v8_helper MODULE ${helper_sources})
set_target_properties(hotasm_v8_helper PROPERTIES PREFIX "" OUTPUT_NAME v8
                      LIBRARY_OUTPUT_DIRECTORY ${HOTASM_HELPERS} LINK_OPTIONS "-nostdlib;LINKER:--no-undefined")
target_include_directories(hotasm_v8_helper PRIVATE src)
target_compile_options(hotasm_v8_helper PRIVATE -ffreestanding -fno-stack-protector
                       -fno-sanitize=all -U_FORTIFY_SOURCE)
add_dependencies(hotasm_objects hotasm_v8_helper)

file(RELATIVE_PATH libraries_from_commands ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_source_files_properties(src/live/helpers.c PROPERTIES COMPILE_DEFINITIONS
  "HOTASM_HELPERS=\"${HOTASM_HELPERS}\";HOTASM_LIBRARIES=\"${libraries_from_commands}\"")
install(TARGETS hotasm_v8_helper DESTINATION ${CMAKE_INSTALL_LIBDIR}/${HOTASM_HELPERS})
