# Compiles src/pysentrack/<folder>/<name>.pyx and installs it beside its source's package.
function(add_cython_module folder name)
  set(source "${PROJECT_SOURCE_DIR}/src/pysentrack/${folder}/${name}.pyx")
  set(generated "${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp")
  add_custom_command(
    OUTPUT "${generated}"
    COMMAND Python::Interpreter -m cython --cplus --module-name "pysentrack.${folder}.${name}" "${source}" -o "${generated}"
    DEPENDS "${source}"
    VERBATIM)
  Python_add_library(${name} MODULE WITH_SOABI "${generated}")
  # These let the loops vectorise and change no result; without contraction, every processor rounds alike.
  target_compile_options(${name} PRIVATE
    "$<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-fno-math-errno;-fno-trapping-math;-ffp-contract=off>")
  install(TARGETS ${name} DESTINATION "pysentrack/${folder}")
endfunction()
