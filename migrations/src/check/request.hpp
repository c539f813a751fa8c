#pragma once

#include <holdfast/migrations/migrator.hpp>
#include <holdfast/orm/connection.hpp>

#include <string>

namespace holdfast::detail {

/// What one check is given.
struct CheckRequest {
    const std::string& url;
    Connection& real;  ///< To the database at `url`. It is only read.
    const MigratorOptions& migrator;
    const CheckOptions& options;

    void stop_if_interrupted() const {
        if (options.interrupted && options.interrupted()) {
            throw MigrationError{"The check was interrupted."};
        }
    }
};

}  // namespace holdfast::detail
