#include "write/copy.hpp"

#include "write/write_sql.hpp"
#include "write/writes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace holdfast::detail {
namespace {

/// In CSV, where only an empty field without quotes is NULL.
void add_field(std::string& data, ValueView value) {
    if (!value) {
        return;
    }
    data += '"';
    for (const char letter : *value) {
        data.append(letter == '"' ? 2 : 1, letter);
    }
    data += '"';
}

void copy_alike(SystemTransaction& transaction, const std::vector<RowWrite>& rows) {
    const RowWrite& shape = rows.front();
    Columns columns;
    std::vector<Value> computed;
    for (const Assignment& assignment : *shape.assignments) {
        columns.push_back(assignment.column);
        computed.push_back(
            assignment.fill == Fill::value
                ? Value{}
                : transaction
                      .execute(
                          {fmt::format("SELECT {}", clock_sql(*shape.table, shape.table->columns[assignment.column]))})
                      .get<Value>());
    }
    std::string data;
    for (const RowWrite& row : rows) {
        for (std::size_t index = 0; index < columns.size(); ++index) {
            add_field(data, computed[index] ? computed[index] : row.after->values[columns[index]]);
            data += index + 1 < columns.size() ? ',' : '\n';
        }
    }
    std::string_view unsent = data;
    transaction.connection().copy_in(fmt::format("COPY {} ({}) FROM STDIN (FORMAT csv)", shape.table->quoted,
                                                 column_list(*shape.table, columns, "")),
                                     [&] { return std::exchange(unsent, {}); });
}

void insert_plainly(SystemTransaction& transaction, std::vector<RowWrite> rows) {
    std::vector<PlannedWrite> planned = plan_writes(std::move(rows));
    Batch batch{.keeps_session = true};
    for (PlannedWrite& write : planned) {
        batch.statements.push_back(std::move(write.statement));
    }
    Outcome outcome = transaction.attempt(batch);
    if (outcome.failure && outcome.failure->statement) {
        throw_write_failure(planned[*outcome.failure->statement].step, *outcome.failure, transaction);
    }
    std::move(outcome).results_or_throw();
}

}  // namespace

void copy_rows(SystemTransaction& transaction, const Table& root, const std::vector<RowWrite>& inserts) {
    for (const Table* table : root.family()) {
        std::vector<RowWrite> rows;
        for (const RowWrite& insert : inserts) {
            if (insert.table == table) {
                rows.push_back(insert);
            }
        }
        // COPY passes rules by, is refused under a policy and by most views, and reads money as lc_monetary spells it.
        if (!rows.empty() && (table->has_rules || table->row_security || table->is_view ||
                              std::ranges::any_of(table->columns, &Column::money))) {
            insert_plainly(transaction, std::move(rows));
            continue;
        }
        for (const std::vector<RowWrite>& alike : group_alike(std::move(rows))) {
            copy_alike(transaction, alike);
        }
    }
}

}  // namespace holdfast::detail
