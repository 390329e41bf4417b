# For the project's own use: it writes lib/Gadgets/Orders.inc.
add_executable(mask-orders EXCLUDE_FROM_ALL main.cpp)
target_link_libraries(mask-orders PRIVATE MaskPassOptions MaskPassGadgets LLVM)
