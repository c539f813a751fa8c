#pragma once

#include "schema.hpp"

#include <holdfast/orm/detail/process_local.hpp>

#include <atomic>
#include <chrono>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

namespace holdfast::detail {

/// A model's `Schema`, kept up with migrations that run while the process does. Thread-safe and fork-safe.
class LiveSchema {
public:
    /// Throws like `Schema`.
    LiveSchema(const Model& model, const Source& source) : LiveSchema{model, source, Schema::table_names(model)} {}
    LiveSchema(Model model, const Source& source, const std::vector<TableName>& names);
    LiveSchema(const LiveSchema&) = delete;
    LiveSchema& operator=(const LiveSchema&) = delete;
    ~LiveSchema();

    /// The one for the tables that the source's search path finds. It must not outlive this. It costs a round trip
    /// in an open transaction, and about one a second for each path or role in settings. Throws like `Schema`.
    std::shared_ptr<const LiveSchema> seen_from(const Source& source) const;

    /// It stays valid for as long as this does, also after a newer one has taken its place.
    const Schema& current() const noexcept { return latest_.load()->schema; }

    /// Reads the catalog again if a mark has changed. An aggregate that no longer fits its tables keeps their old
    /// definition, so that it does not hold up the others.
    const Schema& refresh(const Source& source) const;

    /// Throws the `UsageError` that lists the mismatches, if the model does not fit the tables as they are now.
    void require_fit(const Source& source) const;

private:
    struct Version {
        Version(const Model& model, Catalog read) : catalog{std::move(read)}, schema{model, catalog} {
            catalog.foreign_keys =
                decltype(catalog.foreign_keys){};  // with a schema for each tenant, there are very many
        }

        Catalog catalog;
        Schema schema;
        std::unique_ptr<Version> earlier;
    };

    struct Path {
        std::weak_ptr<const LiveSchema> schema;
        bool own;  ///< It finds these very tables.
        std::chrono::steady_clock::time_point until;
    };

    struct Others {
        std::mutex mutex;
        std::unordered_map<std::string, Path> by_path;
        std::unordered_map<std::string, std::shared_ptr<const LiveSchema>> by_tables;
    };

    std::shared_ptr<const LiveSchema> itself() const { return {std::shared_ptr<void>{}, this}; }
    std::shared_ptr<const LiveSchema> with_tables(const Source& source, const std::vector<TableName>& tables) const;
    std::vector<TableName> names() const;
    std::unique_ptr<Version> fitting(const Catalog& catalog) const;
    std::unique_ptr<Version> fitting_part(const Version& last, const Catalog& now) const;

    Model model_;
    mutable std::atomic<Version*> latest_;
    ProcessLocal<Others> others_;
};

}  // namespace holdfast::detail
