# The files beside the executable. A build tree, an install prefix and a wheel share this layout, which
# tool/support/installation.cpp reads.

set(data share/approxcc)

function(approxcc_link_into_build_tree source name)
  cmake_path(GET name PARENT_PATH parent)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${data}/${parent})
  file(CREATE_LINK ${source} ${PROJECT_BINARY_DIR}/${data}/${name} SYMBOLIC)
endfunction()

approxcc_link_into_build_tree(${PROJECT_SOURCE_DIR}/runtime include)
approxcc_link_into_build_tree(${PROJECT_SOURCE_DIR}/templates templates)
approxcc_link_into_build_tree(${PROJECT_SOURCE_DIR}/training_scripts trainer)
approxcc_link_into_build_tree(${PROJECT_SOURCE_DIR}/.venv environment)
approxcc_link_into_build_tree(${APPROXCC_CLANG_HEADERS} clang/include)
