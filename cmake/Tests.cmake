# Each tests/unit/test_*.c is one cmocka program; the other files there are what they share.
enable_testing()
find_library(HOTASM_cmocka_LIBRARY cmocka REQUIRED)

file(GLOB unit_tests CONFIGURE_DEPENDS tests/unit/test_*.c)
file(GLOB unit_support CONFIGURE_DEPENDS tests/unit/*.c)
list(REMOVE_ITEM unit_support ${unit_tests})

add_custom_target(unit_tests)
add_library(unit_support STATIC ${unit_support} fuzz/targets.c)
target_link_libraries(unit_support PUBLIC hotasm_static ${HOTASM_cmocka_LIBRARY})
target_include_directories(unit_support PUBLIC tests/unit)

foreach(source ${unit_tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE unit_support)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY tests)
  add_dependencies(unit_tests ${name})
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()

# Clients of the public API, which scenario tests run.
foreach(source tests/programs/api_client.c examples/hot_loops.c)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE hotasm_static)
  target_compile_options(${name} PRIVATE -Wno-format-nonliteral)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY tests)
  add_dependencies(unit_tests ${name})
endforeach()
