# Python itself has no sanitizer, so it can load only a plain build of the library.
if(CMAKE_C_FLAGS MATCHES -fsanitize)
  return()
endif()
if(NOT TARGET omnikern_python)
  skip_test(python "it needs Python 3.11 or later, and its headers")
  return()
endif()

set(package PYTHONPATH=${PROJECT_BINARY_DIR}/python PYTHONDONTWRITEBYTECODE=1)
set(pytest ${Python3_EXECUTABLE} -m pytest -q)
set(folder ${CMAKE_CURRENT_SOURCE_DIR})

# `make test` runs the quick tests that `choice` picks, and `make test-full` all. The last arguments are the
# environment.
function(add_python_tests device choice)
  set(name python/${device})
  add_test(NAME ${name}/all COMMAND ${pytest} ${folder} --ignore ${folder}/test_install.py)
  set(environment ${package} OMNIKERN_DEVICE=${device} ${ARGN})
  set_tests_properties(${name}/all PROPERTIES ENVIRONMENT "${environment}" LABELS full TIMEOUT 3600)
  if(choice)
    add_test(NAME ${name} COMMAND ${pytest} ${folder} -m "not full" -k ${choice})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}")
  endif()
endfunction()

add_python_tests(openmp test_)
add_python_tests(check "test_exchange or prepared or innermost or an_operator or earlier")
if(POCL_ICD)
  add_python_tests(opencl "" OCL_ICD_VENDORS=${POCL_ICD} POCL_WORK_GROUP_SPECIALIZATION=0)
endif()
set(simulated ${PROJECT_BINARY_DIR}/tests/simulated-driver)
set(cache OMNIKERN_CACHE_DIR=${OMNIKERN_TEST_CACHE}-simulated/kernels)
if(TARGET simulated_cuda)
  add_python_tests(cuda "cuda_array_interface or reads_and_writes_an_arrays" LD_LIBRARY_PATH=${simulated}/cuda ${cache})
endif()
if(TARGET simulated_hip)
  add_python_tests(hip "" LD_LIBRARY_PATH=${simulated}/hip ${cache} OMNIKERN_HIP_DRIVER=${simulated}/hip/libamdhip64.so.5)
endif()

if(TARGET python_mpi)
  add_test(NAME python/mpi COMMAND ${omnikern_mpirun} 2 ${Python3_EXECUTABLE} -m mpi4py ${folder}/ranks.py)
  set_tests_properties(python/mpi PROPERTIES ENVIRONMENT "${package}")
endif()

# It builds the library three times, and fetches NumPy and the build tools from the package index.
add_test(NAME python/install COMMAND ${pytest} ${folder}/test_install.py)
set_tests_properties(python/install PROPERTIES ENVIRONMENT "${package}" LABELS full TIMEOUT 3600)
