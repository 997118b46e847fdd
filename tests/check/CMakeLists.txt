add_executable(check_mistakes mistakes.c group_mistakes.c)
target_include_directories(check_mistakes PRIVATE ../conformance)
target_link_libraries(check_mistakes PRIVATE conformance_support)

omnikern_test_device(conformance check)
omnikern_test_device(check_mistakes check)
# Watching every access is too slow for the studies of convergence.
add_test(NAME examples/euler/check COMMAND test_euler check rough_flow_*)
if(CLANG_PROGRAM)
  omnikern_test_device(check_mistakes check,cc=clang)
  omnikern_test_device(conformance check,cc=clang)
  set_tests_properties(conformance/check,cc=clang PROPERTIES LABELS full)
endif()
