# A user's project, whose kernels lie beside this file. They come with a static library, which nothing else is
# taken from.
cmake_minimum_required(VERSION 3.21)
project(user C)
find_package(omnikern REQUIRED)

add_library(kernels STATIC)
target_link_libraries(kernels PUBLIC omnikern::static)
omnikern_add_kernels(kernels KERNELS springs.c:force INCLUDES "my headers")
omnikern_add_kernels(kernels KERNELS portable.c:step SPECIALS cpu:special.c DEFINES "STEP=x += 1; x *= 7")

add_executable(program program.c)
target_link_libraries(program PRIVATE kernels)
