#pragma once

#include "schema.hpp"

#include <atomic>
#include <memory>
#include <vector>

namespace holdfast::detail {

/// A model's `Schema`, kept up with migrations that run while the process does. Thread-safe and fork-safe.
class LiveSchema {
public:
    /// Throws like `Schema`.
    LiveSchema(Model model, Executor& executor);
    LiveSchema(const LiveSchema&) = delete;
    LiveSchema& operator=(const LiveSchema&) = delete;
    ~LiveSchema();

    /// It stays valid for as long as this does, also after a newer one has taken its place.
    const Schema& current() const noexcept { return latest_.load()->schema; }

    /// Reads the catalog again if a mark has changed. An aggregate that no longer fits its tables keeps their old
    /// definition, so that it does not hold up the others.
    const Schema& refresh(Executor& executor) const;

    /// Throws the `UsageError` that lists the mismatches, if the model does not fit the tables as they are now.
    void require_fit(Executor& executor) const;

private:
    struct Version {
        Version(const Model& model, Catalog read) : catalog{std::move(read)}, schema{model, catalog} {}

        Catalog catalog;
        Schema schema;
        std::unique_ptr<Version> earlier;
    };

    std::vector<TableName> names() const;
    std::unique_ptr<Version> fitting(const Catalog& catalog) const;
    std::unique_ptr<Version> fitting_part(const Version& last, const Catalog& now) const;

    Model model_;
    mutable std::atomic<Version*> latest_;
};

}  // namespace holdfast::detail
