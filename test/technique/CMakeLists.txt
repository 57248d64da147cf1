# toy/bin/approxcc is approxcc with one more row in its table of techniques, and no other change.
set(table ${PROJECT_SOURCE_DIR}/tool/technique/catalogue.cpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${table})
file(READ ${table} rows)
string(REPLACE "&networkTechnique()," "&networkTechnique(), &toyTechnique()," rows "${rows}")
file(CONFIGURE OUTPUT catalogue.cpp CONTENT "#include \"toy.h\"\n${rows}" @ONLY)

add_executable(approxcc_with_toy ${PROJECT_SOURCE_DIR}/tool/main.cpp toy.cpp ${CMAKE_CURRENT_BINARY_DIR}/catalogue.cpp)
target_include_directories(approxcc_with_toy PRIVATE .)
target_link_libraries(approxcc_with_toy PRIVATE approxcc_cli)
target_precompile_headers(approxcc_with_toy REUSE_FROM approxcc_common_headers)
set_target_properties(approxcc_with_toy PROPERTIES OUTPUT_NAME approxcc RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/toy/bin)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/toy)
file(CREATE_LINK ../share ${PROJECT_BINARY_DIR}/toy/share SYMBOLIC)
