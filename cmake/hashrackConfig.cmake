# For find_package(hashrack): the targets hashrack::plugin (the header), hashrack::hashrack (the
# library) and hashrack::program, and the function hashrack_add_plugin.
include("${CMAKE_CURRENT_LIST_DIR}/hashrackTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/HashrackPlugin.cmake")
get_filename_component(HASHRACK_PLUGIN_DESTINATION "${CMAKE_CURRENT_LIST_DIR}/../../hashrack/plugins"
    ABSOLUTE)
