add_library(MaskPass MODULE
  DebugLines.cpp
  Diagnostics.cpp
  DropIn.cpp
  EntryOnShares.cpp
  HostCheck.cpp
  MaskModule.cpp
  Pipeline.cpp
  Platform.cpp
  Registration.cpp
  StackedStructs.cpp
  Symbols.cpp)
target_link_libraries(MaskPass PRIVATE
  MaskPassFrontend MaskPassLegalize MaskPassManifest MaskPassPortable
  MaskPassProbing MaskPassSharing MaskPassThumb)
set_target_properties(MaskPass PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
install(TARGETS MaskPass DESTINATION lib)
