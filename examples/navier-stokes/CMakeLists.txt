set(sources element.c field.c mesh.c solver.c)
omnikern_embed(sources source physics.c)
add_library(navier_stokes_solver OBJECT ${sources})
target_include_directories(navier_stokes_solver PUBLIC .)
target_link_libraries(navier_stokes_solver PUBLIC examples_common)

add_executable(navier-stokes main.c ranks.c)
target_link_libraries(navier-stokes PRIVATE navier_stokes_solver)

if(TARGET omnikern::mpi)
  add_executable(navier-stokes-mpi main.c ranks.c)
  target_compile_definitions(navier-stokes-mpi PRIVATE WITH_MPI)
  target_link_libraries(navier-stokes-mpi PRIVATE navier_stokes_solver omnikern::mpi)
endif()
