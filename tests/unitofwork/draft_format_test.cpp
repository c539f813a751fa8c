#include "shop.hpp"

#include <holdfast/testing/temporary_folder.hpp>

namespace holdfast::testing {
namespace {

const std::string seal_drafts =
    "UPDATE holdfast.drafts SET checksum = encode(sha256(convert_to(content, 'UTF8')), 'hex')";

}  // namespace

// The sample is what users have stored: it never changes.
TEST_CASE_FIXTURE(Shop, "a stored draft of format 1 can be resumed and committed") {
    server.run(
        "CREATE TABLE outbox (message text, extra text); UPDATE orders SET note = 'theirs', version = 2 WHERE id = 42;"
        "INSERT INTO holdfast.drafts (id, user_name, owner, title, revision, format, content, checksum, suspended_at, "
        "expires_at) VALUES ('abc', 'martin', '', '', '1', 1, $draft$" +
        read_file(HOLDFAST_DRAFT_SAMPLE) + "$draft$, '', now(), 'infinity');" + seal_drafts);
    auto tx = db.resume("abc", "martin");
    REQUIRE(tx.clashes().size() == 1);
    CHECK(tx.clashes()[0].differences.at(0).theirs == "theirs");
    tx.resolve(tx.clashes()[0].id, Resolution::keep_mine);
    CHECK(thrown<LockLost>([&] { tx.commit(); }).lost().size() == 2);
    tx.relock();

    server.run("UPDATE customers SET name = 'Bryan' WHERE id = 8; UPDATE orders SET customer_id = 7 WHERE id = 43");
    CHECK(thrown<Conflict>([&] { tx.validate(); }).stale().size() == 3);
    server.run("UPDATE customers SET name = 'Brian' WHERE id = 8; UPDATE orders SET customer_id = 8 WHERE id = 43");
    tx.commit();

    CHECK(server.rows("SELECT name FROM customers ORDER BY id") == Lines{"Adèle", "Brian"});
    CHECK(server.rows("SELECT id, note FROM orders ORDER BY id") == Lines{"42|mine", "43|NULL"});
    CHECK(server.rows("SELECT item, quantity FROM order_lines ORDER BY id") == Lines{"anchor|1", "chain|6"});
    CHECK(server.rows("TABLE line_remarks").empty());
    CHECK(server.rows("SELECT code, stock FROM products ORDER BY code") == Lines{"anchor|100", "oar|1", "rope|6"});
    CHECK(server.rows("TABLE outbox") == Lines{"north|NULL"});
    CHECK(db.receipt("martin", "form-1").has_value());
}

TEST_CASE_FIXTURE(Shop, "a draft that cannot be read says why, and stays stored until it is discarded") {
    const auto resealed = [](const std::string& content) { return "content = " + content + "; " + seal_drafts; };
    const auto replacing = [&](const std::string& old_text, const std::string& new_text) {
        return resealed("replace(content, '" + old_text + "', '" + new_text + "')");
    };
    const std::vector<std::pair<std::string, std::string>> harms{
        {"format = 99", "format 99"},
        {"content = replace(content, 'Adele', 'Adela')", "damaged"},
        {"content = left(content, strpos(content, chr(10)))", "damaged"},
        {resealed("''"), "malformed"},
        {resealed("'[]'"), "malformed"},
        {resealed("left(content, -9)"), "malformed"},
        {replacing(R"("entity":0)", R"("entity":9)"), "malformed"},
        {replacing(R"("Adele",)", ""), "malformed"},
        {replacing(R"("Adele")", "5"), "malformed"},
        {replacing(R"("edit")", R"("borrow")"), "does not know"},
        {replacing(R"("1000.00")", R"("plenty")"), "credit_limit"},
    };
    for (const auto& harm : harms) {
        CAPTURE(harm.first);
        auto tx = db.begin("martin");
        tx.edit<Customer>(7).name = "Adele";
        const std::string draft = tx.suspend();
        server.run("UPDATE holdfast.drafts SET " + harm.first);
        const Lines stored = server.rows("TABLE holdfast.drafts");
        CHECK_CONTAINS(thrown<ValueError>([&] { (void)db.resume(draft, "martin"); }).what(), harm.second);
        CHECK(server.rows("TABLE holdfast.drafts") == stored);
        CHECK(db.locks().locks().size() == 1);
        CHECK(db.drafts().discard(draft, "olga"));
        CHECK(db.locks().locks().empty());
    }
}

}  // namespace holdfast::testing
