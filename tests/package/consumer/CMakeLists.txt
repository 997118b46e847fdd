# A user's project. It builds the program SOURCE, in LANGUAGE, against each of the installed libraries.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES ${LANGUAGE})

find_package(omnikern ${VERSION} REQUIRED ${COMPONENTS})
if(COMPONENTS STREQUAL mpi)
  add_executable(with_mpi ${SOURCE})
  target_link_libraries(with_mpi PRIVATE omnikern::mpi)
  return()
endif()

set_source_files_properties(${SOURCE} PROPERTIES LANGUAGE ${LANGUAGE})
add_executable(with_shared ${SOURCE})
target_link_libraries(with_shared PRIVATE omnikern::omnikern)
add_executable(with_static ${SOURCE})
target_link_libraries(with_static PRIVATE omnikern::static)
