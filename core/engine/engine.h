/* The engine: the loaded plugins and the settings that every session shares. */
#ifndef HASHRACK_ENGINE_ENGINE_H
#define HASHRACK_ENGINE_ENGINE_H

#include "engine/settings.h"
#include "loader/catalog.h"

struct hr_engine {
    logger log;
    config file;
    own_settings own;
    catalog plugins;
    arena pool;
};

#endif
