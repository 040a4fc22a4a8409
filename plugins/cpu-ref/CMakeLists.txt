hashrack_add_plugin(cpu-ref
    SOURCES plugin.c argon2.c sia.c
    LIBRARIES hashrack_algorithms PkgConfig::ARGON2 PkgConfig::B2)
