# The page's CSS, skeleton and script, joined and embedded in the library with CMake alone.
# The build runs this same file as a script, with OUTPUT set.
set(web_folder ${CMAKE_CURRENT_LIST_DIR}/../src/render/web)
set(web_styles frame.css views.css)
# They become one module, so each follows those that it imports, and top-level names are unique.
set(web_scripts data.js dom.js place.js pane.js lines.js jumps.js cells.js sheet.js code.js copy.js
                table.js layout.js graph.js flame.js plot.js summary.js main.js)

if(NOT CMAKE_SCRIPT_MODE_FILE)
  set(web_output ${PROJECT_BINARY_DIR}/html_assets.c)
  set(web_files body.html ${web_styles} ${web_scripts})
  list(TRANSFORM web_files PREPEND ${web_folder}/)
  add_custom_command(OUTPUT ${web_output}
                     COMMAND ${CMAKE_COMMAND} -DOUTPUT=${web_output} -P ${CMAKE_CURRENT_LIST_FILE}
                     DEPENDS ${web_files} ${CMAKE_CURRENT_LIST_FILE}
                     COMMENT "Embedding the page" VERBATIM)
  target_sources(hotasm_objects PRIVATE ${web_output})
  return()
endif()

function(join_files result)
  set(joined "\n")
  foreach(name ${ARGN})
    file(READ ${web_folder}/${name} text)
    string(APPEND joined "${text}")
  endforeach()
  set(${result} "${joined}" PARENT_SCOPE)
endfunction()

# How a Content-Security-Policy names a text: its SHA-256 in base 64.
function(policy_hash result text)
  set(alphabet ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/)
  string(SHA256 hex "${text}")
  set(encoded "")
  foreach(start RANGE 0 63 3)
    string(SUBSTRING "${hex}00" ${start} 3 twelve_bits)
    foreach(shift 6 0)
      math(EXPR index "(0x${twelve_bits} >> ${shift}) & 63")
      string(SUBSTRING ${alphabet} ${index} 1 digit)
      string(APPEND encoded ${digit})
    endforeach()
  endforeach()
  string(SUBSTRING ${encoded} 0 43 encoded)
  set(${result} "'sha256-${encoded}='" PARENT_SCOPE)
endfunction()

function(append_array name text)
  string(HEX "${text}" hex)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  file(APPEND ${OUTPUT} "const char ${name}[] = \"${escaped}\";\n")
endfunction()

join_files(style ${web_styles})
join_files(body body.html)
join_files(script ${web_scripts})
string(REGEX REPLACE "\nimport [^;]*;" "" script "${script}")
string(REPLACE "\nexport " "\n" script "${script}")
policy_hash(style_hash "${style}")
policy_hash(script_hash "${script}")

file(WRITE ${OUTPUT} "#include \"render/html/assets.h\"\n")
append_array(ha_html_style "${style}")
append_array(ha_html_body "${body}")
append_array(ha_html_script "${script}")
append_array(ha_html_policy "default-src 'none'; img-src data:; \
style-src ${style_hash}; script-src ${script_hash}; \
base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'")
