#include <holdfast/mappers/scaffold.hpp>

#include "schema.hpp"
#include "tools/table_changes.hpp"

namespace holdfast {

std::string create_tables_sql(const Model& model) {
    return detail::changes_sql(model, {});
}

std::string migration_sql(Executor& executor, const Model& model) {
    const std::vector<TableName> names = detail::Schema::table_names(model);
    detail::Catalog catalog = detail::read_catalog(executor, names);
    std::string sql = detail::changes_sql(model, detail::read_stored_schema(executor, names, catalog));
    if (sql.empty()) {
        // An empty answer promises that the model starts. That check asks only whether a key has a default, whose SQL
        // cannot be read without Holdfast's own schema.
        for (std::optional<detail::CatalogTable>& table : catalog.tables) {
            for (detail::CatalogColumn& column : table->columns) {
                column.default_sql = column.has_default ? "DEFAULT" : "";
            }
        }
        const detail::Schema checked{model, catalog};
    }
    return sql;
}

}  // namespace holdfast
