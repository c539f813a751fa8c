#include "live_schema.hpp"

#include <algorithm>

namespace holdfast::detail {

LiveSchema::LiveSchema(Model model, Executor& executor)
    : model_{std::move(model)},
      latest_{new Version{model_, read_catalog(executor, Schema::table_names(model_), Marks::with)}} {}

LiveSchema::~LiveSchema() {
    delete latest_.load();
}

const Schema& LiveSchema::refresh(Executor& executor) const {
    Version* last = latest_.load();
    if (std::ranges::equal(read_marks(executor, names()), last->schema.tables(), {}, {}, &Table::mark)) {
        return last->schema;
    }
    const Catalog now = read_catalog(executor, names(), Marks::with);
    std::unique_ptr<Version> next = fitting(now);
    if (!next) {
        next = fitting_part(*last, now);
    }
    if (next && latest_.compare_exchange_strong(last, next.get())) {
        next.release()->earlier.reset(last);
    }
    return current();
}

void LiveSchema::require_fit(Executor& executor) const {
    const Schema checked{model_, read_catalog(executor, names())};
}

/// With their schemas, which the search path gave at start-up.
std::vector<TableName> LiveSchema::names() const {
    std::vector<TableName> found;
    for (const std::optional<CatalogTable>& table : latest_.load()->catalog.tables) {
        found.push_back(table->name);
    }
    return found;
}

std::unique_ptr<LiveSchema::Version> LiveSchema::fitting(const Catalog& catalog) const {
    try {
        return std::make_unique<Version>(model_, catalog);
    } catch (const UsageError&) {
        return nullptr;
    }
}

std::unique_ptr<LiveSchema::Version> LiveSchema::fitting_part(const Version& last, const Catalog& now) const {
    std::unique_ptr<Version> best;
    for (const Table& root : last.schema.tables()) {
        const std::vector<const Table*> family = root.family();
        if (root.parent != nullptr || std::ranges::all_of(family, [&](const Table* table) {
                return now.tables[table->index] && now.tables[table->index]->mark == table->mark;
            })) {
            continue;
        }
        Catalog trial{(best ? *best : last).catalog.tables, now.foreign_keys};
        for (const Table* table : family) {
            trial.tables[table->index] = now.tables[table->index];
        }
        if (std::unique_ptr<Version> better = fitting(trial)) {
            best = std::move(better);
        }
    }
    return best;
}

}  // namespace holdfast::detail
