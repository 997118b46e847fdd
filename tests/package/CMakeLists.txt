add_executable(plugin_host host.c)
target_link_libraries(plugin_host PRIVATE ${CMAKE_DL_LIBS})
foreach(library omnikern static)
  add_library(plugin_${library} MODULE plugin.c)
  target_link_libraries(plugin_${library} PRIVATE omnikern::${library})
  add_test(NAME package/unload/${library} COMMAND plugin_host $<TARGET_FILE:plugin_${library}>)
  # An idle thread that spins is the one that an unload would crash.
  set_tests_properties(package/unload/${library} PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=active PROCESSORS 2)
endforeach()

# The programs that the test builds need this build's compiler and flags, for OpenMP and the sanitizers.
if(CMAKE_C_COMPILER_ID MATCHES Clang)
  set(cxx clang++)
else()
  set(cxx g++)
endif()
add_test(NAME package/install COMMAND ${Python3_EXECUTABLE} -m pytest ${CMAKE_CURRENT_SOURCE_DIR})
set_property(TEST package/install PROPERTY ENVIRONMENT
             OMNIKERN_BUILD=${PROJECT_BINARY_DIR} OMNIKERN_VERSION=${PROJECT_VERSION} CMAKE=${CMAKE_COMMAND}
             CC=${CMAKE_C_COMPILER} CXX=${cxx} "CFLAGS=${CMAKE_C_FLAGS}" "CXXFLAGS=${CMAKE_C_FLAGS}")
if(TARGET omnikern::mpi)
  list(JOIN omnikern_mpirun "|" mpirun)
  set_property(TEST package/install APPEND PROPERTY ENVIRONMENT
               "MPIRUN=${mpirun}" MPICC=${MPI_C_COMPILER} OMPI_CC=${CMAKE_C_COMPILER})
endif()
