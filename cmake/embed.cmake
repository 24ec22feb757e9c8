# Builds files into the executable, so that they are found from any folder. The header defines a
# macro that lists them: X("name without extension", "text").
function(embed_files macro pattern)
  file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${pattern})
  list(SORT files COMPARE NATURAL)
  set(header "#pragma once\n")
  set(entries "#define ${macro}(X)")
  foreach(file ${files})
    cmake_path(GET file STEM LAST_ONLY name)
    string(MAKE_C_IDENTIFIER "text_of_${name}" array)
    string(APPEND header "static const unsigned char ${array}[] = {\n#embed \"${file}\"\n, 0};\n")
    string(APPEND entries " X(\"${name}\", (const char *)${array})")
  endforeach()
  string(TOLOWER ${macro} stem)
  file(CONFIGURE OUTPUT ${CMAKE_BINARY_DIR}/generated/${stem}.h CONTENT "${header}${entries}\n" @ONLY)
endfunction()

embed_files(PRESET_FILES configs/*.ini)
embed_files(WEB_FILES src/report/html/web/*)
