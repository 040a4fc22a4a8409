add_library(hashrack_base STATIC
    base/arena.c base/error.c base/files.c base/log.c base/machine.c base/target.c base/text.c
    base/thread.c)
target_include_directories(hashrack_base PUBLIC .)
target_link_libraries(hashrack_base
    PUBLIC hashrack::plugin hashrack_strict PkgConfig::SODIUM Threads::Threads m)

add_library(hashrack_declarations STATIC
    loader/declaration.c loader/image.c loader/shape.c loader/value.c)
target_link_libraries(hashrack_declarations PUBLIC hashrack_base ${CMAKE_DL_LIBS})

add_library(libhashrack SHARED
    base/cancel.c
    config/config.c
    loader/call.c loader/catalog.c loader/channel.c loader/child.c loader/device.c loader/hasher.c
    loader/marshal.c loader/proxy.c loader/remote.c
    engine/algorithm.c engine/audit.c engine/calls.c engine/checkers.c engine/crew.c
    engine/engine.c engine/fitting.c engine/hash.c engine/job.c engine/key.c engine/key_cache.c
    engine/muster.c engine/plan.c engine/proof.c engine/sampling.c engine/search.c engine/session.c
    engine/settings.c engine/trust.c engine/tuned.c engine/unit.c engine/worker.c
    engine/check/exam.c engine/check/hashing.c engine/check/searching.c engine/check/suite.c)
add_library(hashrack::hashrack ALIAS libhashrack)
target_link_libraries(libhashrack
    PUBLIC hashrack::plugin
    PRIVATE hashrack_declarations PkgConfig::INIH)
target_link_options(libhashrack PRIVATE
    "LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/library.map")
set_target_properties(libhashrack PROPERTIES
    OUTPUT_NAME hashrack EXPORT_NAME hashrack VERSION ${PROJECT_VERSION} SOVERSION 1
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib"
    BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN/hashrack/bundled")

# The library finds this program and its plugins at the same place relative to itself as once it is
# installed.
add_executable(hashrack-host host/confine.c host/flatten.c host/main.c host/serve.c)
target_link_libraries(hashrack-host PRIVATE hashrack_declarations PkgConfig::SECCOMP)
set_target_properties(hashrack-host PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/hashrack"
    BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN/bundled")
add_dependencies(libhashrack hashrack-host)
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/lib/hashrack")
file(CREATE_LINK ../../plugins "${PROJECT_BINARY_DIR}/lib/hashrack/plugins" SYMBOLIC)

add_executable(hashrack
    cli/app.c cli/bench.c cli/check.c cli/console.c cli/format.c cli/hash.c cli/hash_block.c
    cli/help.c cli/line_reader.c cli/list.c cli/main.c cli/options.c cli/search.c
    cli/search_flags.c cli/timing.c cli/trial.c cli/tune.c cli/tuner.c cli/watch.c)
target_link_libraries(hashrack PRIVATE libhashrack hashrack_base PkgConfig::JANSSON)
if(HASHRACK_MINING)
    add_library(hashrack_mine STATIC
        mine/job.c mine/ledger.c mine/lines.c mine/link.c mine/menu.c mine/metrics.c mine/miner.c
        mine/runner.c mine/settings.c mine/solo.c mine/status.c mine/stratum.c mine/summary.c
        mine/tally.c mine/transport.c mine/url.c)
    target_link_libraries(hashrack_mine
        PUBLIC libhashrack hashrack_declarations PkgConfig::CURL PkgConfig::JANSSON
        PRIVATE PkgConfig::MICROHTTPD)
    target_sources(hashrack PRIVATE cli/mine.c cli/mine_settings.c)
    target_link_libraries(hashrack PRIVATE hashrack_mine)
else()
    target_sources(hashrack PRIVATE cli/no_mining.c)
endif()
# Unlike the newer tag, the older one also finds what the bundled libraries need in turn.
target_link_options(hashrack PRIVATE LINKER:--disable-new-dtags)
file(RELATIVE_PATH bin_to_lib "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
file(RELATIVE_PATH bin_to_etc "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_SYSCONFDIR}")
target_compile_definitions(hashrack PRIVATE
    HASHRACK_CONFIG_FROM_BIN="${bin_to_etc}/hashrack/hashers.ini")
# One search path serves the build and the installation. CMake would otherwise pad the build's with
# empty entries, which mean the current directory.
set_target_properties(hashrack PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}" BUILD_WITH_INSTALL_RPATH ON
    INSTALL_RPATH "$ORIGIN/lib;$ORIGIN/${bin_to_lib};$ORIGIN/${bin_to_lib}/hashrack/bundled")
