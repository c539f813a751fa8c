#include "../retrying.hpp"
#include "statements.hpp"
#include "terminal.hpp"

#include <holdfast/orm/value.hpp>

#include <fmt/core.h>
#include <pqxx/pqxx>

#include <algorithm>
#include <memory>
#include <numeric>
#include <tuple>

namespace holdfast::bench::tpcc {
namespace {

constexpr const char* order_procedure = R"sql(
    CREATE OR REPLACE FUNCTION enter_order(int, int, int, int[], int[], int[], OUT id int, OUT discount numeric,
        OUT warehouse_tax numeric, OUT district_tax numeric, OUT last_name text, OUT credit text, OUT amount numeric,
        OUT brand bool, OUT item_name text, OUT price numeric, OUT remaining int) RETURNS SETOF record
    LANGUAGE plpgsql AS $$
    DECLARE unfilled int := cardinality($4);
    BEGIN
        {} INTO id, discount, warehouse_tax, district_tax, last_name, credit;
        FOR amount, brand, item_name, price, remaining IN {} LOOP
            unfilled := unfilled - 1;
            RETURN NEXT;
        END LOOP;
        IF unfilled > 0 THEN RAISE no_data_found; END IF;
    END $$)sql";

constexpr const char* payment_procedure = R"sql(
    CREATE OR REPLACE FUNCTION enter_payment(numeric, int, int, int, int, payer int, OUT note text, last_name text,
        OUT w record, OUT d record, OUT c record) LANGUAGE plpgsql AS $$
    DECLARE namesakes int[];
    BEGIN
        IF last_name <> '' THEN
            namesakes := ARRAY(SELECT c_id FROM customer WHERE c_w_id = $4 AND c_d_id = $5 AND c_last = last_name
                               ORDER BY c_first, c_id);
            payer := namesakes[(cardinality(namesakes) + 1) / 2];
        END IF;
        {} INTO c;
        {} INTO d;
        {} INTO w;
        note := w.w_name || '    ' || d.d_name;
        {};
    END $$)sql";

Decimal decimal_at(const pqxx::result& rows, int row, int column) {
    return Decimal{rows[static_cast<pqxx::result::size_type>(row)][static_cast<pqxx::row::size_type>(column)].c_str()};
}

/// `head` is an answer to `open_order`, or starts like one.
Confirmation confirmed(Confirmation lines, const pqxx::result& head) {
    lines.apply(decimal_at(head, 0, 1), decimal_at(head, 0, 2), decimal_at(head, 0, 3));
    return lines;
}

/// Each row has a line's amount in the column `first`, and then whether it is of a brand.
void add_lines(Confirmation& confirmation, const pqxx::result& rows, pqxx::row::size_type first = 0) {
    for (const auto& row : rows) {
        confirmation.add_line(Decimal{row[first].c_str()}, row[first + 1].as<bool>());
    }
}

std::string array_of(const NewOrder& input, int OrderedItem::*member) {
    std::vector<int> values;
    values.reserve(input.items.size());
    for (const OrderedItem& ordered : input.items) {
        values.push_back(ordered.*member);
    }
    return to_value(values).value();
}

std::optional<Confirmation> order_by_rows(pqxx::connection& connection, const NewOrder& input) {
    std::vector<std::size_t> lock_order(input.items.size());
    std::iota(lock_order.begin(), lock_order.end(), 0);
    std::ranges::sort(lock_order, {}, [&](std::size_t line) {
        return std::tuple{input.items[line].supplier, input.items[line].item};
    });
    const bool all_local =
        std::ranges::all_of(input.items, [&](const OrderedItem& one) { return one.supplier == input.warehouse; });

    pqxx::work tx{connection};
    const pqxx::result head = tx.exec_prepared("open_order", input.warehouse, input.district, input.customer);
    const int id = head[0][0].as<int>();
    tx.exec_prepared("insert_order", input.warehouse, input.district, id, input.customer, input.items.size(),
                     all_local ? 1 : 0);
    tx.exec_prepared("insert_new_order", input.warehouse, input.district, id);
    Confirmation lines;
    for (const std::size_t line : lock_order) {
        const auto& [item, supplier, quantity] = input.items[line];
        const pqxx::result taken =
            tx.exec_prepared("take_stock", input.warehouse, input.district, item, supplier, quantity);
        if (taken.empty()) {
            return std::nullopt;
        }
        tx.exec_prepared("insert_line", input.warehouse, input.district, id, line + 1, item, supplier, quantity,
                         taken[0][0].c_str(), taken[0][5].c_str());
        add_lines(lines, taken);
    }
    tx.commit();
    return confirmed(lines, head);
}

std::optional<Confirmation> order_by_arrays(pqxx::connection& connection, const NewOrder& input) {
    pqxx::work tx{connection};
    const pqxx::result head = tx.exec_prepared("open_order", input.warehouse, input.district, input.customer);
    const pqxx::result rows = tx.exec_prepared(
        "fill_order", input.warehouse, input.district, input.customer, array_of(input, &OrderedItem::item),
        array_of(input, &OrderedItem::supplier), array_of(input, &OrderedItem::quantity), head[0][0].as<int>());
    if (std::cmp_less(rows.size(), input.items.size())) {
        return std::nullopt;
    }
    tx.commit();
    Confirmation lines;
    add_lines(lines, rows);
    return confirmed(lines, head);
}

std::optional<Confirmation> order_by_procedure(pqxx::connection& connection, const NewOrder& input) {
    try {
        const pqxx::result rows = pqxx::nontransaction{connection}.exec_prepared(
            "enter_order", input.warehouse, input.district, input.customer, array_of(input, &OrderedItem::item),
            array_of(input, &OrderedItem::supplier), array_of(input, &OrderedItem::quantity));
        Confirmation lines;
        add_lines(lines, rows, 6);
        return confirmed(lines, rows);
    } catch (const pqxx::plpgsql_no_data_found&) {
        return std::nullopt;
    }
}

/// The busiest row is locked last.
void pay_by_rows(pqxx::connection& connection, const Payment& input) {
    const std::string& amount = input.amount.str();
    pqxx::work tx{connection};
    int payer = input.customer;
    if (!input.last_name.empty()) {
        const pqxx::result namesakes =
            tx.exec_prepared("namesakes", input.customer_warehouse, input.customer_district, input.last_name);
        const std::size_t middle = middle_of(static_cast<std::size_t>(namesakes.size()));
        payer = namesakes.at(static_cast<pqxx::result::size_type>(middle))[0].as<int>();
    }
    tx.exec_prepared("charge_customer", amount, input.warehouse, input.district, input.customer_warehouse,
                     input.customer_district, payer);
    const pqxx::result district = tx.exec_prepared("pay_district", amount, input.warehouse, input.district);
    const pqxx::result warehouse = tx.exec_prepared("pay_warehouse", amount, input.warehouse);
    tx.exec_prepared("insert_history", amount, input.warehouse, input.district, input.customer_warehouse,
                     input.customer_district, payer,
                     warehouse[0][0].as<std::string>() + "    " + district[0][0].c_str());
    tx.commit();
}

void pay_by_procedure(pqxx::connection& connection, const Payment& input) {
    pqxx::nontransaction{connection}.exec_prepared("enter_payment", input.amount.str(), input.warehouse, input.district,
                                                   input.customer_warehouse, input.customer_district, input.customer,
                                                   input.last_name);
}

std::shared_ptr<pqxx::connection> connect(const std::string& url) {
    auto connection = std::make_shared<pqxx::connection>(url);
    pqxx::nontransaction{*connection}.exec("SET plan_cache_mode = force_generic_plan");
    return connection;
}

std::shared_ptr<pqxx::connection> connect_and_prepare(const std::string& url) {
    auto connection = connect(url);
    connection->prepare("open_order", statements::open_order);
    connection->prepare("insert_order", statements::insert_order);
    connection->prepare("insert_new_order", statements::insert_new_order);
    connection->prepare("take_stock", statements::take_stock);
    connection->prepare("insert_line", statements::insert_line);
    connection->prepare("fill_order", statements::fill_order);
    connection->prepare(
        "namesakes",
        "SELECT c_id FROM customer WHERE c_w_id = $1 AND c_d_id = $2 AND c_last = $3 ORDER BY c_first, c_id");
    connection->prepare("pay_warehouse", statements::pay_warehouse);
    connection->prepare("pay_district", statements::pay_district);
    connection->prepare("charge_customer", statements::charge_customer);
    connection->prepare("insert_history", statements::insert_history);
    return connection;
}

template <class Enter, class Pay>
Terminal terminal_on(const std::shared_ptr<pqxx::connection>& connection, Enter enter, Pay pay) {
    return {[=](const NewOrder& input) { return with_retries([&] { return enter(*connection, input); }); },
            [=](const Payment& input) { with_retries([&] { pay(*connection, input); }); }};
}

}  // namespace

Terminal libpqxx_terminal(const std::string& url) {
    return terminal_on(connect_and_prepare(url), order_by_rows, pay_by_rows);
}

Terminal libpqxx_arrays_terminal(const std::string& url) {
    return terminal_on(connect_and_prepare(url), order_by_arrays, pay_by_rows);
}

Terminal procedures_terminal(const std::string& url) {
    using namespace statements;
    const auto connection = connect(url);
    pqxx::nontransaction{*connection}.exec(
        fmt::format(order_procedure, open_order, fill_order) + ';' +
        fmt::format(payment_procedure, charge_customer, pay_district, pay_warehouse, insert_history));
    connection->prepare("enter_order", "SELECT * FROM enter_order($1, $2, $3, $4, $5, $6)");
    connection->prepare("enter_payment", "SELECT enter_payment($1, $2, $3, $4, $5, $6, $7)");
    return terminal_on(connection, order_by_procedure, pay_by_procedure);
}

}  // namespace holdfast::bench::tpcc
