#pragma once

#include "storage/database.hpp"

namespace order_entry::tour {

/// Plays every scene, narrating to standard output. Throws if an outcome is wrong.
void play(const Database& db);

}  // namespace order_entry::tour
