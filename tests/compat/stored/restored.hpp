#pragma once

#include "shop/expectations.hpp"

#include <holdfast/testing/temporary_folder.hpp>
#include <holdfast/testing/test_database.hpp>

namespace shop {

/// Loads release.sql, and moves its leases and lifetimes on as if it had just been written.
inline const std::string& restored(const testing::TestDatabase& plain) {
    plain.connect().run(testing::read_file(COMPAT_FOLDER "/stored/release.sql"));  // it changes the search path
    plain.connect().run(R"sql(
        CREATE TEMPORARY TABLE passed AS SELECT now() - value::timestamptz AS time FROM notes WHERE name = 'written at';
        SET TimeZone = 'UTC';
        UPDATE holdfast.drafts SET suspended_at = suspended_at + time, expires_at = expires_at + time FROM passed;
        UPDATE holdfast.receipts SET expires_at = expires_at + time FROM passed;
        UPDATE holdfast.locks SET taken_at = taken_at + time, expires_at = expires_at + time FROM passed;
        UPDATE holdfast.lock_breaks SET broken_at = broken_at + time FROM passed)sql");
    return plain.url();
}

/// The release's database, opened by the code under test. writer.cpp tells what is in it.
struct Restored {
    testing::TestDatabase plain{};
    Database db{restored(plain), model()};

    /// An id or a tag that the release handed out.
    std::string noted(const std::string& name) {
        return plain.value("SELECT value FROM notes WHERE name = '" + name + "'");
    }

    /// An order's note, number, version, lines in their order, carrier and tags.
    std::string stored_order(int id) {
        return plain.value(R"sql(
            SELECT concat_ws('|', note, number, version,
                (SELECT string_agg(item || ' ' || quantity, ',' ORDER BY place) FROM order_lines WHERE order_id = o.id),
                (SELECT carrier FROM shippings WHERE order_id = o.id),
                (SELECT string_agg(tag, ',') FROM order_tags WHERE order_id = o.id))
            FROM orders o WHERE id = )sql" +
                           std::to_string(id));
    }
};

}  // namespace shop
