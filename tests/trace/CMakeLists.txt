# The client holds the library's objects, to give the trace names that no kernel can have.
add_executable(trace_client client.c)
target_link_libraries(trace_client PRIVATE omnikern_objects)

add_test(NAME trace COMMAND ${Python3_EXECUTABLE} -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(trace PROPERTIES ENVIRONMENT TRACE_CLIENT=$<TARGET_FILE:trace_client>)
