# The Python package, where Python's headers are. With the folder python of the build tree on PYTHONPATH it can be
# imported from there: its sources are links, beside the extension modules.

find_package(Python3 3.11 COMPONENTS Interpreter Development.Module)
if(NOT Python3_Development.Module_FOUND)
  if(SKBUILD)
    message(FATAL_ERROR "The package needs Python's headers, which Debian and Ubuntu have in python3-dev")
  endif()
  return()
endif()

set(package ${CMAKE_CURRENT_BINARY_DIR}/omnikern)
file(MAKE_DIRECTORY ${package})
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/omnikern omnikern/*)
list(REMOVE_ITEM entries __pycache__)
foreach(entry IN LISTS entries)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/omnikern/${entry} ${package}/${entry} SYMBOLIC)
endforeach()

# One build serves every Python from 3.11 on, through the stable ABI.
add_library(python_binding OBJECT extension/capsule.c extension/function.c)
set_target_properties(python_binding PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_compile_definitions(python_binding PUBLIC Py_LIMITED_API=0x030B0000)
target_link_libraries(python_binding PUBLIC omnikern Python3::Module)
add_custom_target(omnikern_python)

function(add_extension name)
  add_library(python${name} MODULE ${ARGN})
  set_target_properties(python${name} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} SUFFIX .abi3.so LIBRARY_OUTPUT_DIRECTORY ${package}
    C_VISIBILITY_PRESET hidden INSTALL_RPATH "$ORIGIN/lib")
  target_link_libraries(python${name} PRIVATE python_binding)
  add_dependencies(omnikern_python python${name})
  if(SKBUILD)
    install(TARGETS python${name} DESTINATION .)
  endif()
endfunction()

add_extension(_core extension/core.c extension/buffer.c extension/dlpack.c extension/quick.c)
if(TARGET omnikern_mpi)
  add_extension(_mpi extension/mpi.c)
  target_link_libraries(python_mpi PRIVATE omnikern_mpi)
endif()

# A wheel holds each link as a copy, so the libraries go without their longest names. MPI may be anywhere.
foreach(target omnikern omnikern_mpi python_mpi)
  if(SKBUILD AND TARGET ${target})
    set_property(TARGET ${target} PROPERTY VERSION)
    set_property(TARGET ${target} PROPERTY INSTALL_RPATH_USE_LINK_PATH ON)
  endif()
endforeach()
