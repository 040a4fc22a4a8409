hashrack_add_plugin(cpu-argon2 SOURCES plugin.c LIBRARIES hashrack_argon2)
