# Joins the page, its styles and its scripts into the two byte arrays that go around a profile.
set(html_folder ${PROJECT_SOURCE_DIR}/src/output/html)
file(GLOB_RECURSE html_files CONFIGURE_DEPENDS ${html_folder}/*.js ${html_folder}/page.*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${html_files})

function(tare_embed_page)
  file(READ ${html_folder}/page.html page)
  file(READ ${html_folder}/page.css styles)
  list(FILTER html_files INCLUDE REGEX "\\.js$")
  set(script "")
  foreach(file ${html_files})
    file(READ ${file} text)
    string(APPEND script "${text}")
  endforeach()
  # Every page carries these, and needs no indentation.
  string(REGEX REPLACE "\n +" "\n" script "${script}")
  string(REGEX REPLACE "\n +" "\n" styles "${styles}")

  string(FIND "${page}" "@profile@" middle)
  string(SUBSTRING "${page}" 0 ${middle} head)
  string(SUBSTRING "${page}" ${middle} -1 tail)
  set(profile "")
  foreach(half head tail)
    string(CONFIGURE "${${half}}" text @ONLY)
    string(HEX "${text}" digits)
    string(REGEX REPLACE "(..)" "0x\\1," ${half} "${digits}")
  endforeach()
  file(CONFIGURE OUTPUT generated/html_page.inc CONTENT
       "static const unsigned char page_head[] = {${head}}, page_tail[] = {${tail}};\n")
endfunction()

tare_embed_page()
set_property(SOURCE ${html_folder}/html.c APPEND PROPERTY INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR}/generated)
