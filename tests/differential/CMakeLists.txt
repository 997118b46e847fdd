# Python cannot load a library that was built with ASan.
if(CMAKE_C_FLAGS MATCHES "-fsanitize")
  return()
endif()

add_test(NAME differential/bounds COMMAND ${Python3_EXECUTABLE} -B -m pytest -q ${CMAKE_CURRENT_SOURCE_DIR})

# The arguments after the seed are the environment. Each seed is one whose first 50 cases cover most kinds in about
# ten trials, since every trial compiles.
function(add_differential_tests device seed)
  set(name differential/${device})
  set(run ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/run.py $<TARGET_FILE:omnikern> --device ${device})
  add_test(NAME ${name} COMMAND ${run} --seed ${seed} --cases 50)
  add_test(NAME ${name}/long COMMAND ${run} --seed 1${seed} --cases 1667)
  set_tests_properties(${name} ${name}/long PROPERTIES ENVIRONMENT "${ARGN}")
  set_tests_properties(${name}/long PROPERTIES LABELS full TIMEOUT 3600)
endfunction()

add_differential_tests(serial 149)
add_differential_tests(openmp 145)
add_differential_tests(check 11)

# tests/opencl and tests/simulated-driver report what is missing for these.
if(POCL_ICD)
  add_differential_tests(opencl 173 OCL_ICD_VENDORS=${POCL_ICD} POCL_WORK_GROUP_SPECIALIZATION=0)
endif()
set(simulated ${PROJECT_BINARY_DIR}/tests/simulated-driver)
set(cache OMNIKERN_CACHE_DIR=${OMNIKERN_TEST_CACHE}-simulated/kernels)
if(TARGET simulated_cuda)
  add_differential_tests(cuda 240 LD_LIBRARY_PATH=${simulated}/cuda ${cache})
endif()
if(TARGET simulated_hip)
  add_differential_tests(hip 155 LD_LIBRARY_PATH=${simulated}/hip ${cache}
                         OMNIKERN_HIP_DRIVER=${simulated}/hip/libamdhip64.so.5)
endif()
