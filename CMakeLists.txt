cmake_minimum_required(VERSION 3.22)
project(marbled LANGUAGES CXX)

option(MARBLED_TESTS "Build the native tests" OFF)
set(MARBLED_SANITIZE "" CACHE STRING "Build the native tests alone: address (with UBSan), thread, or fuzz (with Clang)")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
add_compile_options(-Wall -Wextra)
if(MARBLED_SANITIZE STREQUAL "thread")
  add_compile_options(-O1 -g1 -fsanitize=thread)
  add_link_options(-fsanitize=thread)
elseif(MARBLED_SANITIZE)
  add_compile_options(-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()

if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  message(FATAL_ERROR "Marbled has kernels for x86-64 only.")
endif()

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(Threads REQUIRED)
find_package(OpenSSL 3.0)
find_library(SODIUM sodium)
find_library(GMP gmp)
find_library(GMPXX gmpxx)
if(NOT (OpenSSL_FOUND AND SODIUM AND GMP AND GMPXX))
  message(FATAL_ERROR "Libraries are missing. On Debian or Ubuntu run:\n"
                      "  sudo apt-get install libssl-dev libsodium-dev libgmp-dev")
endif()

set(GENERATED ${CMAKE_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${GENERATED}/Processor)
add_custom_command(
  OUTPUT ${GENERATED}/Processor/opcodes.h
  COMMAND Python::Interpreter -P ${CMAKE_SOURCE_DIR}/Compiler/instructions.py ${GENERATED}/Processor/opcodes.h
  DEPENDS Compiler/instructions.py)
include_directories(${CMAKE_SOURCE_DIR} ${GENERATED})

# Only these builds of two files use more than baseline x86-64.
function(add_kernels name label)
  add_library(${name} OBJECT Core/kernels_x86.cpp)
  target_compile_definitions(${name} PRIVATE MARBLED_KERNELS=${name} MARBLED_KERNELS_NAME="${label}")
  target_compile_options(${name} PRIVATE -O3 -maes -mpclmul ${ARGN})
endfunction()
add_kernels(aesni_kernels AES-NI)
add_kernels(vaes_kernels VAES -mavx2 -mvaes -mvpclmulqdq)
# As wide, but with twice the registers and three-way XORs.
add_kernels(avx512_kernels AVX-512 -mavx512vl -mavx512bw -mprefer-vector-width=256 -mvaes -mvpclmulqdq)

function(add_residue_kernels kind)
  add_library(${kind}_residue_kernels OBJECT FHE/residue_kernels.cpp)
  target_compile_definitions(${kind}_residue_kernels PRIVATE MARBLED_KERNELS=${kind}_residue_kernels
                                                             MARBLED_KERNELS_NAME="${kind}")
  # Its rounding is deliberate, and no vector crosses the file's edge.
  target_compile_options(${kind}_residue_kernels PRIVATE -O3 -ffp-contract=off -Wno-psabi ${ARGN})
endfunction()
add_residue_kernels(plain)
add_residue_kernels(fma -mavx2 -mfma)
add_residue_kernels(avx512 -mavx512f -mfma)

file(GLOB SOURCES CONFIGURE_DEPENDS Core/*.cpp OT/*.cpp FHE/*.cpp Protocols/*.cpp GC/*.cpp Token/*.cpp ZK/*.cpp Processor/*.cpp marbled/native/*.cpp)
list(FILTER SOURCES EXCLUDE REGEX "/(kernels_x86|residue_kernels|module|oracle_module)\\.cpp$")
add_library(vm STATIC ${SOURCES} ${GENERATED}/Processor/opcodes.h
                      $<TARGET_OBJECTS:aesni_kernels> $<TARGET_OBJECTS:vaes_kernels> $<TARGET_OBJECTS:avx512_kernels>
                      $<TARGET_OBJECTS:plain_residue_kernels> $<TARGET_OBJECTS:fma_residue_kernels>
                      $<TARGET_OBJECTS:avx512_residue_kernels>)
set(COMMON_HEADERS <algorithm> <array> <chrono> <cmath> <deque> <functional> <future> <map> <memory> <numeric> <optional>
                   <set> <span> <sstream> <string> <vector>)
target_precompile_headers(vm PRIVATE ${COMMON_HEADERS} Core/field.h Core/hash.h Core/network.h)
target_link_libraries(vm PUBLIC OpenSSL::SSL ${SODIUM} ${GMPXX} ${GMP} Threads::Threads)
if(MARBLED_SANITIZE STREQUAL "fuzz")
  # Not the kernels, whose paths no input changes.
  target_compile_options(vm PRIVATE -fsanitize=fuzzer-no-link)
endif()
if(NOT MARBLED_SANITIZE)
  file(GLOB HOT_BITS OT/*.cpp GC/*.cpp Token/*.cpp ZK/*.cpp Protocols/bit_s*.cpp Protocols/tinyot.cpp Protocols/digits.cpp
       Protocols/field_bits.cpp Protocols/linear_maps.cpp Protocols/one_hot.cpp Protocols/tables.cpp)
  set_source_files_properties(Core/binary_field.cpp ${HOT_BITS} FHE/noise.cpp FHE/rows.cpp FHE/short_proof.cpp
                              PROPERTIES COMPILE_OPTIONS -O3)
  # Limbs belong in scalar registers: packing them for a store only stalls the next load.
  set_source_files_properties(Core/prime_field.cpp FHE/plaintexts.cpp PROPERTIES COMPILE_OPTIONS "-O3;-fno-tree-vectorize")
  find_package(pybind11 3.0 CONFIG REQUIRED)
  set(MODULE_SOURCES marbled/native/module.cpp marbled/native/oracle_module.cpp)
  pybind11_add_module(_native NO_EXTRAS ${MODULE_SOURCES})
  target_link_libraries(_native PRIVATE vm)
  if(SKBUILD)
    install(TARGETS _native DESTINATION marbled)
    install(DIRECTORY Programs/Source Programs/Samples DESTINATION marbled/Programs)
  else()
    set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_SOURCE_DIR}/marbled)
    add_subdirectory(benchmarks EXCLUDE_FROM_ALL)
  endif()
endif()

if(MARBLED_TESTS OR MARBLED_SANITIZE)
  add_subdirectory(tests)
endif()
