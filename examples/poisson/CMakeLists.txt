add_library(poisson_solver STATIC solver.c space.c)
target_include_directories(poisson_solver PUBLIC .)
target_compile_definitions(poisson_solver PUBLIC PHYSICS_FILE="${CMAKE_CURRENT_SOURCE_DIR}/physics.h")
target_link_libraries(poisson_solver PUBLIC examples_common)

add_executable(poisson main.c)
target_link_libraries(poisson PRIVATE poisson_solver)
