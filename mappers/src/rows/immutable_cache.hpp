#pragma once

#include <holdfast/mappers/reader.hpp>
#include <holdfast/orm/detail/process_local.hpp>
#include "rows/record.hpp"

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

namespace holdfast::detail {

/// The rows of immutable entities that have been found. It ignores other entities, and sources that see what others may
/// not: an open transaction, or one with settings, on which row-level security may depend.
class ImmutableCache {
public:
    std::optional<Record> find(const Source& source, const Table& table, const std::string& key) const;
    void keep(const Source& source, const Table& table, const std::string& key, const Record& record) const;

private:
    struct Rows {
        std::mutex mutex;
        std::map<std::pair<const Table*, std::string>, Record> by_key;
    };

    ProcessLocal<Rows> rows_;
};

}  // namespace holdfast::detail
