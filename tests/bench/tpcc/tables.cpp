#include "tables.hpp"

#include "../measuring.hpp"

#include <fmt/format.h>

namespace holdfast::bench::tpcc {
namespace {

/// Clause 1.3. The history also has a key, without which it could not be mapped.
constexpr const char* definitions = R"sql(
    CREATE TABLE warehouse (w_id int, w_name varchar(10), w_street_1 varchar(20), w_street_2 varchar(20),
        w_city varchar(20), w_state char(2), w_zip char(9), w_tax numeric(4, 4), w_ytd numeric(12, 2) NOT NULL);
    CREATE TABLE district (d_w_id int, d_id int, d_name varchar(10), d_street_1 varchar(20), d_street_2 varchar(20),
        d_city varchar(20), d_state char(2), d_zip char(9), d_tax numeric(4, 4), d_ytd numeric(12, 2) NOT NULL,
        d_next_o_id int);
    CREATE TABLE customer (c_w_id int, c_d_id int, c_id int, c_first varchar(16), c_middle char(2), c_last varchar(16),
        c_street_1 varchar(20), c_street_2 varchar(20), c_city varchar(20), c_state char(2), c_zip char(9),
        c_phone char(16), c_since timestamptz, c_credit char(2), c_credit_lim numeric(12, 2), c_discount numeric(4, 4),
        c_balance numeric(12, 2), c_ytd_payment numeric(12, 2), c_payment_cnt int, c_delivery_cnt int,
        c_data varchar(500));
    CREATE TABLE history (h_c_w_id int, h_c_d_id int, h_c_id int, h_w_id int, h_d_id int, h_date timestamptz,
        h_amount numeric(6, 2), h_data varchar(24), h_id bigserial);
    CREATE TABLE orders (o_w_id int, o_d_id int, o_id int, o_c_id int, o_entry_d timestamptz, o_carrier_id int,
        o_ol_cnt int, o_all_local int);
    CREATE TABLE new_order (no_w_id int, no_d_id int, no_o_id int);
    CREATE TABLE order_line (ol_w_id int, ol_d_id int, ol_o_id int, ol_number int, ol_i_id int, ol_supply_w_id int,
        ol_delivery_d timestamptz, ol_quantity int, ol_amount numeric(6, 2), ol_dist_info char(24));
    CREATE TABLE item (i_id int, i_im_id int, i_name varchar(24), i_price numeric(5, 2), i_data varchar(50));
    CREATE TABLE stock (s_w_id int, s_i_id int, s_quantity int, s_dist_01 char(24), s_dist_02 char(24),
        s_dist_03 char(24), s_dist_04 char(24), s_dist_05 char(24), s_dist_06 char(24), s_dist_07 char(24),
        s_dist_08 char(24), s_dist_09 char(24), s_dist_10 char(24), s_ytd int, s_order_cnt int, s_remote_cnt int,
        s_data varchar(50)))sql";

/// Clause 4.3.3.1.
constexpr const char* first_rows = R"sql(
    SELECT setseed(0);
    CREATE FUNCTION pg_temp.pick(int, int) RETURNS int LANGUAGE sql AS 'SELECT $1 + floor(random() * ($2 - $1 + 1))::int';
    CREATE FUNCTION pg_temp.word(int, int) RETURNS text LANGUAGE sql
        AS $$SELECT encode(substr('{letters}'::bytea, pg_temp.pick(1, 500), pg_temp.pick($1, $2)), 'escape')$$;
    CREATE FUNCTION pg_temp.data() RETURNS text LANGUAGE sql
        AS $$SELECT CASE WHEN random() < 0.1 THEN pg_temp.word(9, 21) || 'ORIGINAL' || pg_temp.word(9, 21)
                         ELSE pg_temp.word(26, 50) END$$;
    INSERT INTO warehouse SELECT w, pg_temp.word(6, 10), {address}, pg_temp.pick(0, 2000) / 1e4, {districts} * {customers} * 10
        FROM generate_series(1, {warehouses}) w;
    INSERT INTO district SELECT w_id, d, pg_temp.word(6, 10), {address}, pg_temp.pick(0, 2000) / 1e4, {customers} * 10,
        {orders} + 1 FROM warehouse, generate_series(1, {districts}) d;
    INSERT INTO customer SELECT d_w_id, d_id, c, pg_temp.word(8, 16), 'OE', s[n / 100 + 1] || s[n / 10 % 10 + 1] || s[n % 10 + 1],
        {address}, '0123456789012345', now(), CASE WHEN random() < 0.1 THEN 'BC' ELSE 'GC' END, 50000,
        pg_temp.pick(0, 5000) / 1e4, -10, 10, 1, 0, pg_temp.word(300, 500)
        FROM (SELECT d_w_id, d_id, c, CASE WHEN c <= {names} THEN c - 1
                     ELSE ((pg_temp.pick(0, 255) | pg_temp.pick(0, {names} - 1)) + 157) % {names} END AS n
              FROM district, generate_series(1, {customers}) c ORDER BY 1, 2, 3) numbered,
             string_to_array('{syllables}', ' ') s;
    INSERT INTO history SELECT c_w_id, c_d_id, c_id, c_w_id, c_d_id, now(), 10, pg_temp.word(12, 24) FROM customer;
    INSERT INTO orders SELECT d_w_id, d_id, o, o * 7 % {customers} + 1, now(),
        CASE WHEN o <= {delivered} THEN pg_temp.pick(1, 10) END, pg_temp.pick(5, 15), 1
        FROM district, generate_series(1, {orders}) o;
    INSERT INTO new_order SELECT o_w_id, o_d_id, o_id FROM orders WHERE o_carrier_id IS NULL;
    INSERT INTO order_line SELECT o_w_id, o_d_id, o_id, n, pg_temp.pick(1, {items}), o_w_id,
        CASE WHEN o_carrier_id IS NOT NULL THEN o_entry_d END, 5,
        CASE WHEN o_carrier_id IS NULL THEN pg_temp.pick(1, 999999) / 1e2 ELSE 0 END, {info}
        FROM orders, generate_series(1, o_ol_cnt) n;
    INSERT INTO item SELECT i, pg_temp.pick(1, 10000), pg_temp.word(14, 24), pg_temp.pick(100, 10000) / 1e2, pg_temp.data()
        FROM generate_series(1, {items}) i;
    INSERT INTO stock SELECT n / {items} + 1, n % {items} + 1, pg_temp.pick(10, 100), {info}, {info}, {info}, {info}, {info},
        {info}, {info}, {info}, {info}, {info}, 0, 0, 0, pg_temp.data()
        FROM generate_series(0, {warehouses} * {items} - 1) n)sql";

constexpr const char* indexes = R"sql(
    ALTER TABLE warehouse ADD PRIMARY KEY (w_id);
    ALTER TABLE district ADD PRIMARY KEY (d_w_id, d_id);
    ALTER TABLE customer ADD PRIMARY KEY (c_w_id, c_d_id, c_id);
    CREATE INDEX ON customer (c_w_id, c_d_id, c_last, c_first, c_id);
    ALTER TABLE history ADD PRIMARY KEY (h_id);
    ALTER TABLE orders ADD PRIMARY KEY (o_w_id, o_d_id, o_id);
    ALTER TABLE new_order ADD PRIMARY KEY (no_w_id, no_d_id, no_o_id);
    ALTER TABLE order_line ADD PRIMARY KEY (ol_w_id, ol_d_id, ol_o_id, ol_number);
    ALTER TABLE item ADD PRIMARY KEY (i_id);
    ALTER TABLE stock ADD PRIMARY KEY (s_w_id, s_i_id))sql";

/// Each is two queries that must find the same rows.
constexpr std::array<std::array<const char*, 2>, 12> conditions{{
    {"SELECT w_id, w_ytd FROM warehouse", "SELECT d_w_id, sum(d_ytd) FROM district GROUP BY 1"},
    {"SELECT d_w_id, d_id, d_next_o_id - 1, d_next_o_id - 1 FROM district",
     "SELECT o_w_id, o_d_id, max(o_id), (SELECT max(no_o_id) FROM new_order WHERE (no_w_id, no_d_id) = (o_w_id, "
     "o_d_id)) "
     "FROM orders GROUP BY 1, 2"},
    {"SELECT no_w_id, no_d_id, max(no_o_id) - min(no_o_id) + 1 FROM new_order GROUP BY 1, 2",
     "SELECT no_w_id, no_d_id, count(*) FROM new_order GROUP BY 1, 2"},
    {"SELECT o_w_id, o_d_id, sum(o_ol_cnt) FROM orders GROUP BY 1, 2",
     "SELECT ol_w_id, ol_d_id, count(*) FROM order_line GROUP BY 1, 2"},
    {"SELECT o_w_id, o_d_id, o_id FROM orders WHERE o_carrier_id IS NULL", "SELECT * FROM new_order"},
    {"SELECT o_w_id, o_d_id, o_id, o_ol_cnt FROM orders",
     "SELECT ol_w_id, ol_d_id, ol_o_id, count(*) FROM order_line GROUP BY 1, 2, 3"},
    {"SELECT o_w_id, o_d_id, o_id, o_carrier_id IS NULL FROM orders",
     "SELECT DISTINCT ol_w_id, ol_d_id, ol_o_id, ol_delivery_d IS NULL FROM order_line"},
    {"SELECT w_id, w_ytd FROM warehouse", "SELECT h_w_id, sum(h_amount) FROM history GROUP BY 1"},
    {"SELECT d_w_id, d_id, d_ytd FROM district", "SELECT h_w_id, h_d_id, sum(h_amount) FROM history GROUP BY 1, 2"},
    {"SELECT c_w_id, c_d_id, c_id, delivered - c_balance FROM customer_deliveries",
     "SELECT h_c_w_id, h_c_d_id, h_c_id, sum(h_amount) FROM history GROUP BY 1, 2, 3"},
    {"SELECT o_w_id, o_d_id, count(*) - (TABLE first_deliveries) FROM orders GROUP BY 1, 2",
     "SELECT no_w_id, no_d_id, count(*) FROM new_order GROUP BY 1, 2"},
    {"SELECT c_w_id, c_d_id, c_id, c_balance + c_ytd_payment FROM customer",
     "SELECT c_w_id, c_d_id, c_id, delivered FROM customer_deliveries"},
}};

constexpr const char* condition_sql = R"sql(
    WITH first_deliveries AS (SELECT {}),
    customer_deliveries AS (
        SELECT c_w_id, c_d_id, c_id, c_balance, coalesce(amount, 0) AS delivered FROM customer LEFT JOIN (
            SELECT o_w_id, o_d_id, o_c_id, sum(ol_amount) AS amount
            FROM orders JOIN order_line ON (ol_w_id, ol_d_id, ol_o_id) = (o_w_id, o_d_id, o_id)
            WHERE ol_delivery_d IS NOT NULL GROUP BY 1, 2, 3) d ON (o_w_id, o_d_id, o_c_id) = (c_w_id, c_d_id, c_id)),
    one AS ({}), other AS ({})
    SELECT NOT EXISTS ((TABLE one EXCEPT TABLE other) UNION ALL (TABLE other EXCEPT TABLE one)))sql";

int first_delivered(const Scale& scale) {
    return scale.orders * 7 / 10;
}

/// A thousand, from which all random text is cut.
std::string letters() {
    std::string text;
    for (unsigned state = 1; text.size() < 1000; state = state * 1'103'515'245 + 12'345) {
        text += static_cast<char>('a' + (state >> 16U) % 26);
    }
    return text;
}

}  // namespace

void populate(testing::PlainConnection& database, const Scale& scale) {
    database.run(definitions);
    database.run(fmt::format(
        fmt::runtime(first_rows), fmt::arg("warehouses", warehouses), fmt::arg("districts", districts),
        fmt::arg("items", scale.items), fmt::arg("customers", scale.customers), fmt::arg("names", scale.customers / 3),
        fmt::arg("orders", scale.orders), fmt::arg("delivered", first_delivered(scale)), fmt::arg("letters", letters()),
        fmt::arg("syllables", fmt::format("{}", fmt::join(syllables, " "))), fmt::arg("info", "pg_temp.word(24, 24)"),
        fmt::arg("address",
                 "pg_temp.word(10, 20), pg_temp.word(10, 20), pg_temp.word(10, 20), pg_temp.word(2, 2), "
                 "pg_temp.pick(1000, 9999) || '11111'")));
    database.run(indexes);
    database.run("VACUUM ANALYZE warehouse, district, customer, history, orders, new_order, order_line, item, stock");
}

void require_consistency(testing::PlainConnection& database, const Scale& scale, const std::string& contender) {
    int number = 0;
    for (const auto& [one, other] : conditions) {
        require(database.value<bool>(fmt::format(condition_sql, first_delivered(scale), one, other)),
                fmt::format("consistency condition {} holds for {}", ++number, contender));
    }
}

std::string digest_of(testing::PlainConnection& database) {
    return database.value(R"sql(
        SELECT sum(hashtextextended(line, 0)) FROM (
            SELECT district::text FROM district
            UNION ALL SELECT stock::text FROM stock WHERE s_order_cnt > 0
            UNION ALL SELECT (c_w_id, c_d_id, c_id, c_balance, c_payment_cnt, length(c_data))::text FROM customer
            UNION ALL SELECT (h_c_w_id, h_c_d_id, h_c_id, h_w_id, h_d_id, h_amount, h_data)::text FROM history
            UNION ALL SELECT (o_w_id, o_d_id, o_c_id, o_all_local, ol_number, ol_i_id, ol_supply_w_id, ol_quantity,
                              ol_amount, ol_dist_info)::text
                      FROM orders JOIN order_line ON (ol_w_id, ol_d_id, ol_o_id) = (o_w_id, o_d_id, o_id)
        ) stored(line))sql");
}

}  // namespace holdfast::bench::tpcc
