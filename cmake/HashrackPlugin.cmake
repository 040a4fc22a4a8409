# Joins the files that follow `name`, in order, into that target's string hr_kernel_source.
function(hashrack_embed_kernels name)
    set(kernels "")
    foreach(kernel IN LISTS ARGN)
        get_filename_component(kernel "${kernel}" ABSOLUTE)
        list(APPEND kernels "${kernel}")
    endforeach()
    set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/EmbedKernels.cmake")
    set(embedded "${CMAKE_CURRENT_BINARY_DIR}/${name}-kernels.c")
    list(JOIN kernels "|" joined)
    add_custom_command(OUTPUT "${embedded}" DEPENDS ${kernels} "${script}" VERBATIM
        COMMAND "${CMAKE_COMMAND}" "-DKERNELS=${joined}" "-DOUTPUT=${embedded}" -P "${script}")
    target_sources(${name} PRIVATE "${embedded}")
endfunction()

# hashrack_add_plugin(NAME SOURCES ... [KERNELS ...] [LIBRARIES ...] [DIRECTORY DIR])
#
# Builds NAME.so, which exports only the entry symbol. KERNELS are embedded as above. Without
# DIRECTORY it goes beside the bundled plugins, and is installed.
function(hashrack_add_plugin name)
    cmake_parse_arguments(PARSE_ARGV 1 ARG "" "DIRECTORY" "SOURCES;KERNELS;LIBRARIES")
    add_library(${name} MODULE ${ARG_SOURCES})
    if(ARG_KERNELS)
        hashrack_embed_kernels(${name} ${ARG_KERNELS})
    endif()

    target_link_libraries(${name} PRIVATE hashrack::plugin ${ARG_LIBRARIES})
    target_link_options(${name} PRIVATE LINKER:--as-needed
        "LINKER:--version-script=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/plugin.map")
    # A sanitizer's own symbols come from the program.
    if(NOT HASHRACK_SANITIZE)
        target_link_options(${name} PRIVATE LINKER:-z,defs)
    endif()

    if(NOT ARG_DIRECTORY)
        set(ARG_DIRECTORY "${CMAKE_BINARY_DIR}/plugins")
        target_link_options(${name} PRIVATE LINKER:--disable-new-dtags)
        set_target_properties(${name} PROPERTIES INSTALL_RPATH "$ORIGIN/../bundled")
        install(TARGETS ${name} DESTINATION "${CMAKE_INSTALL_LIBDIR}/hashrack/plugins")
    endif()
    set_target_properties(${name} PROPERTIES
        PREFIX "" C_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY "${ARG_DIRECTORY}")
endfunction()

# Builds each folder under `root` as a plugin: by its CMakeLists.txt, or else from its .c files.
function(hashrack_add_plugin_folders root)
    file(GLOB files CONFIGURE_DEPENDS RELATIVE "${root}"
        "${root}/*/CMakeLists.txt" "${root}/*/*.c")
    list(TRANSFORM files REPLACE "/.*" "")
    list(REMOVE_DUPLICATES files)
    list(REMOVE_ITEM files common)
    foreach(folder IN LISTS files)
        if(EXISTS "${root}/${folder}/CMakeLists.txt")
            add_subdirectory("${root}/${folder}" "${CMAKE_BINARY_DIR}/plugins/${folder}")
        else()
            file(GLOB sources "${root}/${folder}/*.c")
            hashrack_add_plugin(${folder} SOURCES ${sources})
        endif()
    endforeach()
endfunction()
