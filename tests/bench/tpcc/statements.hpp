#pragma once

// The SQL of the hand-written contenders, for READ COMMITTED. Each row that changes is locked by the UPDATE that reads
// it, in one order for all transactions. What is read without a lock never changes.

namespace holdfast::bench::tpcc::statements {

// New-Order. The parameters start with warehouse and district.

/// $3 customer
constexpr const char* open_order = R"sql(
    UPDATE district SET d_next_o_id = d_next_o_id + 1 FROM warehouse, customer
    WHERE d_w_id = $1 AND d_id = $2 AND w_id = $1 AND c_w_id = $1 AND c_d_id = $2 AND c_id = $3
    RETURNING d_next_o_id - 1, c_discount, w_tax, d_tax, c_last, c_credit)sql";

/// $3 order, $4 customer, $5 number of lines, $6 whether all are local
constexpr const char* insert_order = "INSERT INTO orders VALUES ($1, $2, $3, $4, now(), NULL, $5, $6)";

/// $3 order
constexpr const char* insert_new_order = "INSERT INTO new_order VALUES ($1, $2, $3)";

/// $3 item, $4 supplier, $5 quantity
constexpr const char* take_stock = R"sql(
    UPDATE stock SET s_quantity = s_quantity - $5 + CASE WHEN s_quantity >= $5 + 10 THEN 0 ELSE 91 END,
        s_ytd = s_ytd + $5, s_order_cnt = s_order_cnt + 1, s_remote_cnt = s_remote_cnt + (s_w_id <> $1)::int
    FROM item WHERE s_w_id = $4 AND s_i_id = $3 AND i_id = $3
    RETURNING i_price * $5::int, i_data LIKE '%ORIGINAL%' AND s_data LIKE '%ORIGINAL%', i_name, i_price, s_quantity,
        (ARRAY[s_dist_01, s_dist_02, s_dist_03, s_dist_04, s_dist_05, s_dist_06, s_dist_07, s_dist_08, s_dist_09,
               s_dist_10])[$2])sql";

/// $3 order, $4 number, $5 item, $6 supplier, $7 quantity, $8 amount, $9 the district's information
constexpr const char* insert_line = "INSERT INTO order_line VALUES ($1, $2, $3, $4, $5, $6, NULL, $7, $8, $9)";

/// The four above at once. $3 customer, $4 items, $5 suppliers, $6 quantities, $7 order. An item can be on two lines,
/// so the restocking rule is in the form that holds for a sum: the quantity wraps round, from 10 to 100.
constexpr const char* fill_order = R"sql(
    WITH wanted AS (SELECT * FROM unnest($4::int[], $5::int[], $6::int[]) WITH ORDINALITY u(item, supplier, units, place)),
    head AS (INSERT INTO orders VALUES ($1, $2, $7, $3, now(), NULL, cardinality($4), ($1 = ALL ($5))::int)),
    undelivered AS (INSERT INTO new_order VALUES ($1, $2, $7)),
    taken AS (
        UPDATE stock SET s_quantity = 100 - (100 - s_quantity + units) % 91, s_ytd = s_ytd + units,
            s_order_cnt = s_order_cnt + times, s_remote_cnt = s_remote_cnt + times * (s_w_id <> $1)::int
        FROM (SELECT supplier, item, sum(units) AS units, count(*) AS times FROM wanted GROUP BY 1, 2 ORDER BY 1, 2) t
        WHERE s_w_id = supplier AND s_i_id = item
        RETURNING supplier, item, s_quantity, s_data, (ARRAY[s_dist_01, s_dist_02, s_dist_03, s_dist_04, s_dist_05,
            s_dist_06, s_dist_07, s_dist_08, s_dist_09, s_dist_10])[$2] AS info),
    priced AS (SELECT * FROM wanted JOIN taken USING (supplier, item) JOIN item ON i_id = item),
    stored AS (INSERT INTO order_line SELECT $1, $2, $7, place, item, supplier, NULL, units, i_price * units, info FROM priced)
    SELECT i_price * units, i_data LIKE '%ORIGINAL%' AND s_data LIKE '%ORIGINAL%', i_name, i_price, s_quantity FROM priced)sql";

// Payment. The parameters are the first of: amount, warehouse, district, the customer's key, and the history's text.

constexpr const char* pay_warehouse = R"sql(
    UPDATE warehouse SET w_ytd = w_ytd + $1 WHERE w_id = $2
    RETURNING w_name, w_street_1, w_street_2, w_city, w_state, w_zip)sql";

constexpr const char* pay_district = R"sql(
    UPDATE district SET d_ytd = d_ytd + $1 WHERE d_w_id = $2 AND d_id = $3
    RETURNING d_name, d_street_1, d_street_2, d_city, d_state, d_zip)sql";

constexpr const char* charge_customer = R"sql(
    UPDATE customer SET c_balance = c_balance - $1::numeric, c_ytd_payment = c_ytd_payment + $1,
        c_payment_cnt = c_payment_cnt + 1,
        c_data = CASE c_credit WHEN 'BC' THEN left(concat_ws(' ', c_id, c_d_id, c_w_id, $3::int, $2::int, $1, c_data), 500)
                               ELSE c_data END
    WHERE c_w_id = $4 AND c_d_id = $5 AND c_id = $6
    RETURNING c_first, c_middle, c_last, c_street_1, c_street_2, c_city, c_state, c_zip, c_phone, c_since, c_credit,
        c_credit_lim, c_discount, c_balance, CASE c_credit WHEN 'BC' THEN left(c_data, 200) END)sql";

constexpr const char* insert_history = "INSERT INTO history VALUES ($4, $5, $6, $2, $3, now(), $1, $7)";

}  // namespace holdfast::bench::tpcc::statements
