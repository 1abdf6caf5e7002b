# The native module again, with its work counted for floors.py.
add_library(counting OBJECT counting.cpp)
list(TRANSFORM MODULE_SOURCES PREPEND ${CMAKE_SOURCE_DIR}/)
pybind11_add_module(counted NO_EXTRAS ${MODULE_SOURCES})
target_compile_definitions(counted PRIVATE run_benchmark=counted_benchmark)
target_link_libraries(counted PRIVATE counting vm)
foreach(symbol _ZN7marbled17supported_kernelsEv _ZN7marbled25supported_residue_kernelsEv send)
  target_link_options(counted PRIVATE LINKER:--wrap=${symbol})
endforeach()
set_target_properties(counted PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}
                                         EXPORT_COMPILE_COMMANDS OFF)
