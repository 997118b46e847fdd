# Python itself has no sanitizer, so it can load only a plain build of the library.
if(CMAKE_C_FLAGS MATCHES -fsanitize)
  return()
endif()
execute_process(COMMAND ${Python3_EXECUTABLE} -c "import pyfr" RESULT_VARIABLE lacks_pyfr ERROR_QUIET)
if(lacks_pyfr OR NOT TARGET omnikern_python OR NOT TARGET omnikern::mpi)
  skip_test(pyfr "it needs the Python package, PyFR 3.1 and Open MPI")
  return()
endif()

add_library(plain_xsmm MODULE plain_xsmm.c)
set_target_properties(plain_xsmm PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# A lone process starts MPI too, and must keep to this machine as the ranks do.
string(JOIN " " mpirun ${omnikern_mpirun})
set(common
    PYTHONPATH=${PROJECT_BINARY_DIR}/python PYTHONDONTWRITEBYTECODE=1 OPENBLAS_NUM_THREADS=1
    "OMNIKERN_MPIRUN=${mpirun}" OMPI_MCA_ess_singleton_isolated=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
    PYFR_XSMM_LIBRARY_PATH=$<TARGET_FILE:plain_xsmm> PYFR_OMP_CACHE_DIR=${OMNIKERN_TEST_CACHE}-pyfr)
set(pytest ${Python3_EXECUTABLE} -m pytest -q)
set(folder ${CMAKE_CURRENT_SOURCE_DIR})

add_test(NAME pyfr/openmp COMMAND ${pytest} ${folder}/test_launcher.py ${folder}/test_contract.py)
add_test(NAME pyfr/check COMMAND ${pytest} ${folder}/test_contract.py)
foreach(device openmp check)
  set_tests_properties(pyfr/${device} PROPERTIES ENVIRONMENT "${common};OMNIKERN_DEVICE=${device}")
endforeach()

# The arguments after the device are the environment.
function(add_all_pyfr_tests device)
  add_test(NAME pyfr/${device}/all COMMAND ${pytest} ${folder})
  set(environment ${common} OMNIKERN_DEVICE=${device} ${ARGN})
  set_tests_properties(pyfr/${device}/all PROPERTIES ENVIRONMENT "${environment}" LABELS full TIMEOUT 3600)
endfunction()

add_all_pyfr_tests(openmp)
add_all_pyfr_tests(check)
if(POCL_ICD)
  add_all_pyfr_tests(opencl OCL_ICD_VENDORS=${POCL_ICD} POCL_WORK_GROUP_SPECIALIZATION=0)
endif()
if(TARGET simulated_cuda)
  add_all_pyfr_tests(cuda LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/tests/simulated-driver/cuda
                     OMNIKERN_CACHE_DIR=${OMNIKERN_TEST_CACHE}-simulated/kernels)
endif()
