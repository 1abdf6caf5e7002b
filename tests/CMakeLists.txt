find_package(GTest REQUIRED)
find_library(NTL ntl REQUIRED)

add_library(parties OBJECT support/parties.cpp)
target_link_libraries(parties PUBLIC vm GTest::gtest)
target_compile_options(parties PUBLIC -O0)  # tests only drive the VM, and build three times as fast
target_compile_definitions(parties PUBLIC SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}/samples")

add_library(repeatable OBJECT support/repeatable.cpp)
foreach(symbol RAND_priv_bytes crypto_scalarmult_ristretto255 crypto_scalarmult_ristretto255_base
               crypto_core_ristretto255_add crypto_core_ristretto255_sub crypto_core_ristretto255_from_hash)
  target_link_options(repeatable INTERFACE LINKER:--wrap=${symbol})
endforeach()

file(GLOB TESTS CONFIGURE_DEPENDS */*_test.cpp)
if(MARBLED_SANITIZE STREQUAL "thread")
  set(TESTS Protocols/workers_test.cpp)  # in the others, each party has one thread
endif()
add_executable(native_tests ${TESTS})
target_link_libraries(native_tests PRIVATE parties repeatable GTest::gtest_main ${NTL})
target_precompile_headers(native_tests PRIVATE <gtest/gtest.h> ${COMMON_HEADERS} support/parties.h)

file(GLOB FUZZERS CONFIGURE_DEPENDS fuzz/*.cpp)
if(MARBLED_SANITIZE STREQUAL "fuzz")
  add_library(harness OBJECT fuzz/harness.cpp)
  list(FILTER FUZZERS EXCLUDE REGEX "/harness\\.cpp$")
  add_custom_target(fuzzers)
  foreach(source ${FUZZERS})
    get_filename_component(name ${source} NAME_WE)
    add_executable(fuzz_${name} ${source})
    target_link_libraries(fuzz_${name} PRIVATE harness parties repeatable)
    target_compile_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer LINKER:--wrap=_Znwm,--wrap=_Znam)
    add_dependencies(fuzzers fuzz_${name})
  endforeach()
endif()

if(NOT MARBLED_SANITIZE)
  pybind11_add_module(_tampering NO_EXTRAS support/tampering_module.cpp)
  target_compile_options(_tampering PRIVATE -O0)
  set_target_properties(_tampering PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/support)

  # Never built here: it tells clang-tidy how to read them.
  add_library(fuzzers_for_lint OBJECT EXCLUDE_FROM_ALL ${FUZZERS})

  set(HASHER_START _ZN7marbled6HasherC1ESt17basic_string_viewIcSt11char_traitsIcEE)
  set(HASHER_DIGEST _ZNK7marbled6Hasher6digestEv)
  add_executable(constant_time EXCLUDE_FROM_ALL timing/constant_time.cpp)
  target_link_libraries(constant_time PRIVATE parties GTest::gtest_main)
  target_compile_definitions(constant_time PRIVATE HASHER_START="${HASHER_START}" HASHER_DIGEST="${HASHER_DIGEST}")
  foreach(symbol ${HASHER_START} ${HASHER_DIGEST} crypto_scalarmult_ristretto255 crypto_scalarmult_ristretto255_base
                 crypto_core_ristretto255_sub)
    target_link_options(constant_time PRIVATE LINKER:--wrap=${symbol})
  endforeach()
endif()
