#pragma once

// All that an application needs. Migrations and libpqxx have headers of their own.

#include <holdfast/mappers/differences.hpp>
#include <holdfast/unitofwork/database.hpp>
#include <holdfast/unitofwork/registry.hpp>
