# What runs inside a recorded program. It needs no C library, and so takes no sanitizer.
set(HOTASM_HELPERS hotasm-helpers)
foreach(runtime v8 java)
  set(helper hotasm_${runtime}_helper)
  add_library(${helper} MODULE src/runtime/helper/linking.c src/runtime/${runtime}/helper/audit.c)
  set_target_properties(${helper} PROPERTIES PREFIX "" OUTPUT_NAME ${runtime}
                        LIBRARY_OUTPUT_DIRECTORY ${HOTASM_HELPERS}
                        LINK_OPTIONS "-nostdlib;LINKER:--no-undefined")
  target_include_directories(${helper} PRIVATE src)
  target_compile_options(${helper} PRIVATE -ffreestanding -fno-stack-protector -fno-sanitize=all
                         -U_FORTIFY_SOURCE)
  add_dependencies(hotasm_objects ${helper})
  install(TARGETS ${helper} DESTINATION ${CMAKE_INSTALL_LIBDIR}/${HOTASM_HELPERS})
endforeach()

file(RELATIVE_PATH libraries_from_commands ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_source_files_properties(src/live/helpers.c PROPERTIES COMPILE_DEFINITIONS
  "HOTASM_HELPERS=\"${HOTASM_HELPERS}\";HOTASM_LIBRARIES=\"${libraries_from_commands}\"")
