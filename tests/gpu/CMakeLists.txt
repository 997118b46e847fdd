# These tests compile for GPUs with the vendors' real compilers, and run nothing. The simulated driver's
# CMakeLists.txt has looked for the toolchains.
add_executable(gpu_compile compile.c)
target_link_libraries(gpu_compile PRIVATE omnikern_objects)
add_executable(test_beside_opencl test_beside_opencl.c)
target_link_libraries(test_beside_opencl PRIVATE omnikern cmocka)
add_executable(test_gpu_operators test_operators.c)
target_link_libraries(test_gpu_operators PRIVATE omnikern_objects cmocka)

function(add_compiler_tests backend variable library headers)
  set(name gpu/${backend})
  if(NOT library OR NOT headers)
    add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "needs the run-time compiler of ${backend} and its headers")
    set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION needs)
    return()
  endif()
  add_test(NAME ${name} COMMAND ${Python3_EXECUTABLE} -B -m pytest -q -rP ${CMAKE_CURRENT_SOURCE_DIR})
  add_test(NAME ${name}/beside-opencl COMMAND test_beside_opencl target=${backend})
  add_test(NAME ${name}/operators COMMAND test_gpu_operators ${backend})
  set(environment BACKEND=${backend} ${variable}=${library} VENDOR_HEADERS=${headers}
                  OMNIKERN_PROGRAM=$<TARGET_FILE:omnikern_cli> GPU_COMPILE=$<TARGET_FILE:gpu_compile>)
  set_tests_properties(${name} ${name}/beside-opencl ${name}/operators PROPERTIES ENVIRONMENT "${environment}")
endfunction()

add_compiler_tests(cuda OMNIKERN_NVRTC ${NVRTC_LIBRARY} ${CUDA_INCLUDE_FOLDER})
add_compiler_tests(hip OMNIKERN_HIPRTC ${HIPRTC_LIBRARY} ${HIP_INCLUDE_FOLDER})
