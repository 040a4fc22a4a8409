add_library(hashrack_base STATIC
    base/arena.c base/error.c base/log.c base/machine.c base/target.c base/text.c base/thread.c)
target_include_directories(hashrack_base PUBLIC .)
target_link_libraries(hashrack_base
    PUBLIC hashrack::plugin hashrack_strict PkgConfig::SODIUM Threads::Threads m)

add_library(libhashrack SHARED
    base/cancel.c
    config/config.c
    loader/catalog.c loader/declaration.c loader/device.c loader/hasher.c loader/image.c
    loader/shape.c loader/value.c
    engine/algorithm.c engine/audit.c engine/calls.c engine/checkers.c engine/crew.c
    engine/engine.c engine/hash.c engine/job.c engine/key.c engine/key_cache.c engine/muster.c
    engine/plan.c engine/proof.c engine/search.c engine/session.c engine/settings.c engine/trust.c
    engine/unit.c engine/worker.c)
target_link_libraries(libhashrack
    PUBLIC hashrack::plugin
    PRIVATE hashrack_base PkgConfig::INIH ${CMAKE_DL_LIBS})
set_target_properties(libhashrack PROPERTIES
    OUTPUT_NAME hashrack VERSION ${PROJECT_VERSION} SOVERSION 1
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib"
    INSTALL_RPATH "$ORIGIN/hashrack/bundled")

# The library finds its plugins at the same place relative to itself as once it is installed.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/lib/hashrack")
file(CREATE_LINK ../../plugins "${PROJECT_BINARY_DIR}/lib/hashrack/plugins" SYMBOLIC)

add_executable(hashrack
    cli/app.c cli/bench.c cli/console.c cli/format.c cli/hash.c cli/hash_block.c cli/help.c
    cli/line_reader.c cli/list.c cli/main.c cli/options.c cli/search.c cli/search_flags.c
    cli/timing.c cli/watch.c)
target_link_libraries(hashrack PRIVATE libhashrack hashrack_base PkgConfig::JANSSON)
file(RELATIVE_PATH bin_to_lib "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
file(RELATIVE_PATH bin_to_etc "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_SYSCONFDIR}")
target_compile_definitions(hashrack PRIVATE
    HASHRACK_CONFIG_FROM_BIN="${bin_to_etc}/hashrack/hashers.ini")
set_target_properties(hashrack PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}"
    INSTALL_RPATH "$ORIGIN/${bin_to_lib};$ORIGIN/${bin_to_lib}/hashrack/bundled")
