# Only edges are counted. Tracing each comparison would take most of the time.
target_compile_options(hotasm_objects PRIVATE -fsanitize-coverage=inline-8bit-counters)

# One libFuzzer program for each line of the table in fuzz/targets.c.
file(STRINGS fuzz/targets.c table REGEX "^    {\"[a-z_]+\",")
add_custom_target(fuzzers)
foreach(line ${table})
  string(REGEX REPLACE "^    {\"([a-z_]+)\".*" "\\1" name "${line}")
  add_executable(fuzz_${name} fuzz/main.c fuzz/targets.c)
  target_compile_definitions(fuzz_${name} PRIVATE FUZZ_TARGET="${name}")
  target_link_libraries(fuzz_${name} PRIVATE hotasm_static)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz_${name})
endforeach()
