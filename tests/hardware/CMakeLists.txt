# What runs on a machine with a GPU, tried here on the simulated driver.
add_executable(bare_mistakes mistakes.c bare/cmocka.c)

set(simulated ${PROJECT_BINARY_DIR}/tests/simulated-driver)
set(cache OMNIKERN_CACHE_DIR=${OMNIKERN_TEST_CACHE}-simulated/kernels)

# tests/simulated-driver reports a driver that cannot be built.
if(TARGET simulated_hip)
  add_test(NAME simulated/hip/bench COMMAND omnikern_cli bench --quick --device hip:1)
  set_tests_properties(simulated/hip/bench PROPERTIES LABELS full ENVIRONMENT
                       "LD_LIBRARY_PATH=${simulated}/hip;OMNIKERN_HIP_DRIVER=${simulated}/hip/libamdhip64.so.5;${cache}")
endif()

if(TARGET simulated_cuda)
  set(pytest ${Python3_EXECUTABLE} -B -m pytest -q)
  add_test(NAME hardware/report COMMAND ${pytest} ${CMAKE_CURRENT_SOURCE_DIR}/test_report.py)
  add_test(NAME hardware/bare-build COMMAND ${pytest} ${CMAKE_CURRENT_SOURCE_DIR}/test_bare_build.py)
  set_tests_properties(hardware/report hardware/bare-build PROPERTIES ENVIRONMENT
                       "LD_LIBRARY_PATH=${simulated}/cuda;${cache};OMNIKERN_PROGRAMS=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
  set_tests_properties(hardware/bare-build PROPERTIES LABELS full TIMEOUT 900)
endif()
