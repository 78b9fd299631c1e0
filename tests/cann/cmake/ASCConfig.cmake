# Stands in for CANN's CMake package, so that a bundle's device build runs without it. Its language
# makes an empty object of each kernel, and links with the host's compiler.
list(APPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR})
