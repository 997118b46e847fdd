# The Navier-Stokes solver as one file, which needs no compiler, no sources and no cache where it runs. This is a
# project of its own, for an installed omnikern. In omnikern's own build, make the target navier-stokes-bundled.
#
#   cmake -S examples/bundled -B bundled -DOMNIKERN_TARGETS='cpu:x86-64-v3;cuda:sm_90' && cmake --build bundled
cmake_minimum_required(VERSION 3.21)
if(NOT TARGET omnikern::static)
  project(navier-stokes-bundled C)
  find_package(omnikern REQUIRED)
  include(../../cmake/Embed.cmake)
endif()

set(NAVIER_STOKES_RUN "--order 3 --size 8" CACHE STRING "The run that navier-stokes-bundled is made fast for")

set(sources element.c field.c main.c mesh.c ranks.c solver.c)
list(TRANSFORM sources PREPEND ../navier-stokes/)
omnikern_embed(sources source ../navier-stokes/physics.c)
add_library(navier_stokes_program OBJECT ${sources} ../common/polynomials.c ../common/support.c)
target_include_directories(navier_stokes_program PRIVATE ../common)
target_compile_definitions(navier_stokes_program PRIVATE _GNU_SOURCE)
target_link_libraries(navier_stokes_program PUBLIC omnikern::static m)

# A few steps on the processor show which variants the solver uses, on any target.
add_executable(navier-stokes-to-record)
target_link_libraries(navier-stokes-to-record PRIVATE navier_stokes_program)
set(recording ${CMAKE_CURRENT_BINARY_DIR}/navier-stokes.recording)
separate_arguments(run UNIX_COMMAND "${NAVIER_STOKES_RUN}")
add_custom_command(
  OUTPUT ${recording}
  COMMAND ${CMAKE_COMMAND} -E rm -f ${recording}
  COMMAND ${CMAKE_COMMAND} -E env OMNIKERN_RECORD=${recording} $<TARGET_FILE:navier-stokes-to-record> --device cpu
          --time 0.001 ${run}
  DEPENDS navier-stokes-to-record
  VERBATIM)

add_executable(navier-stokes-bundled)
target_link_libraries(navier-stokes-bundled PRIVATE navier_stokes_program)
omnikern_add_kernels(navier-stokes-bundled RECORDINGS ${recording})
