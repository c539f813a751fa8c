#include "tables.hpp"

#include <holdfast/testing/plain_connection.hpp>

#include <fmt/core.h>

#include <sstream>

namespace stress {
namespace {

template <Table Which>
auto map_items(holdfast::Model& model) {
    using T = Item<Which>;
    return model.entity<T>(T::table)
        .key(&T::id, "id")
        .column(&T::branch, "branch")
        .column(&T::kind, "kind")
        .column(&T::amount, "amount")
        .children(&T::parts, std::string{T::table} + "_parts", "item",
                  [](auto& part) { part.key(&T::Part::id, "id").column(&T::Part::quantity, "quantity"); });
}

}  // namespace

holdfast::Model stress_model() {
    holdfast::Model model;
    map_items<Table::versioned>(model).version("version");
    map_items<Table::unversioned>(model);
    map_items<Table::locked>(model).version("version").locking(holdfast::Locking::read_write);
    model.entity<Product>("products")
        .key(&Product::id, "id")
        .column(&Product::branch, "branch")
        .column(&Product::amount, "amount")
        .counter(&Product::stock, "stock")
        .version("version");
    model.entity<Entry>("entries")
        .key(&Entry::id, "id")
        .column(&Entry::branch, "branch")
        .column(&Entry::amount, "amount");
    return model;
}

std::string schema_script() {
    std::string script = fmt::format(R"(
        CREATE TABLE journal (position bigserial, branch int NOT NULL, attempt text NOT NULL);
        CREATE TABLE entries (id bigserial PRIMARY KEY, branch int NOT NULL, amount bigint NOT NULL);
        CREATE TABLE products (id bigint PRIMARY KEY, branch int NOT NULL, amount bigint NOT NULL,
                               stock bigint NOT NULL, version int NOT NULL);
        INSERT INTO products SELECT b * 100 + n, b, 0, 5, 1 FROM generate_series(1, {}) b, generate_series(1, {}) n;)",
                                     branches, products_per_branch);
    for (const char* table : table_names) {
        script += fmt::format(R"(
            CREATE TABLE {0} (id bigint PRIMARY KEY, branch int NOT NULL, kind int NOT NULL, amount bigint NOT NULL,
                              version int NOT NULL DEFAULT 1);
            CREATE TABLE {0}_parts (item bigint REFERENCES {0}, id int, quantity int NOT NULL, PRIMARY KEY (item, id));
            INSERT INTO {0} SELECT b * 100 + n, b, n % {3}, 0 FROM generate_series(0, {1}) b, generate_series(1, {2}) n;
            INSERT INTO {0}_parts SELECT id, 1, 1 FROM {0};)",
                              table, branches, keys_per_branch - 2, kinds);
    }
    return script + "ALTER TABLE unversioned DROP COLUMN version";
}

// The lock lasts until the commit is visible, so positions are in the order in which snapshots see commits. It comes
// after all of Holdfast's checks and writes, so it cannot make up for a lock that they lack.
holdfast::Statement journal_entry(const Attempt& attempt) {
    return holdfast::sql("INSERT INTO journal (branch, attempt) SELECT $1::int, $2 FROM pg_advisory_xact_lock($1::int)",
                         attempt.branch, attempt.id);
}

State stored_rows(const std::string& url, int branch) {
    std::string query =
        "SELECT 'entries', id, 0, amount, '', branch FROM entries UNION ALL "
        "SELECT 'products', id, 0, amount, '', branch FROM products UNION ALL "
        "SELECT 'stock', id, 0, stock, '', branch FROM products";
    for (const char* table : table_names) {
        query += fmt::format(
            " UNION ALL SELECT '{0}', id, kind, amount, "
            "(SELECT string_agg(p.id || ' ' || quantity, ' ') FROM {0}_parts p WHERE item = t.id), branch FROM {0} t",
            table);
    }
    State state;
    for (const std::string& line : holdfast::testing::PlainConnection{url}.rows(fmt::format(
             "SELECT concat_ws(' ', a, b, c, d, e) FROM ({}) r (a, b, c, d, e) WHERE branch = {}", query, branch))) {
        std::istringstream words{line};
        RowId id;
        words >> id.table >> id.key;
        Row& row = state[id];
        words >> row.kind >> row.amount;
        for (int part = 0; words >> part;) {
            words >> row.parts[part];
        }
    }
    return state;
}

std::vector<std::string> stored_journal(const std::string& url, int branch) {
    return holdfast::testing::PlainConnection{url}.rows(
        fmt::format("SELECT attempt FROM journal WHERE branch = {} ORDER BY position", branch));
}

}  // namespace stress
