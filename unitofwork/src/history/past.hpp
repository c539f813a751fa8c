#pragma once

#include "live_schema.hpp"

#include <holdfast/unitofwork/history.hpp>

namespace holdfast::detail {

/// An aggregate as `holdfast.history` names it.
struct Subject {
    std::shared_ptr<const LiveSchema> schema;  ///< It keeps `root` alive.
    const Table* root;
    std::string key;
    std::string tenant;
};

/// Throws `UsageError` if the entity has no history, and `NotFound` for a key that no row can have.
Subject subject_for(const LiveSchema& schema, const Source& source, const std::type_info& type, const Key& key);

}  // namespace holdfast::detail
