# Builds files into the executable, so that they are found from any folder. The header defines a
# macro that lists them: X("name without extension", "text").
function(embed_files macro pattern)
  file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${pattern})
  list(SORT files COMPARE NATURAL)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  set(header "#pragma once\n#define ${macro}(X)")
  foreach(file ${files})
    get_filename_component(name ${file} NAME_WLE)
    file(READ ${file} text HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" text "${text}")
    string(APPEND header " \\\n    X(\"${name}\", \"${text}\")")
  endforeach()
  string(TOLOWER ${macro} stem)
  file(CONFIGURE OUTPUT ${CMAKE_BINARY_DIR}/generated/${stem}.h CONTENT "${header}\n" @ONLY)
endfunction()

embed_files(PRESET_FILES configs/*.ini)
embed_files(WEB_FILES src/report/html/web/*)
