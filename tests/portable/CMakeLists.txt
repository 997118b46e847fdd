# CUDA and HIP kernels go through the real compilers and run on the simulated driver, whose own tests report a
# toolchain that is missing.
foreach(backend opencl cuda hip)
  set(environment BACKEND=${backend} OMNIKERN_PROGRAM=$<TARGET_FILE:omnikern_cli>)
  if(TARGET simulated_${backend})
    list(APPEND environment LD_LIBRARY_PATH=$<TARGET_FILE_DIR:simulated_${backend}>
         OMNIKERN_HIP_DRIVER=$<TARGET_FILE_DIR:simulated_${backend}>/libamdhip64.so.5
         OMNIKERN_CACHE_DIR=${OMNIKERN_TEST_CACHE}-simulated/kernels)
  elseif(NOT backend STREQUAL opencl)
    continue()
  endif()
  add_test(NAME portable/${backend}
           COMMAND ${Python3_EXECUTABLE} -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(portable/${backend} PROPERTIES ENVIRONMENT "${environment}")
endforeach()
