#include "restored.hpp"

namespace shop {

TEST_CASE_FIXTURE(Restored, "stored: a commit that is sent again is recognised, with its content") {
    const Receipt receipt = db.receipt("martin", "form-1").value();
    CHECK(described(receipt.written) == Lines{"added orders 100", "added payments {2027,d}", "added specimens 4",
                                              "changed orders 8", "changed public.products sail", "removed orders 9"});

    // The rows as a second click loaded them, before the first was stored.
    plain.run("UPDATE order_lines SET quantity = 1 WHERE quantity = 50; INSERT INTO orders VALUES (9, 1, 'new')");
    auto form = db.begin("martin", {.idempotency_key = "form-1"});
    submit_form(form);
    const auto again = thrown<AlreadyCommitted>([&] { form.commit(); });
    CHECK(again.same_content());
    CHECK(again.receipt().committed_at == receipt.committed_at);

    const auto same_content = [&](const std::string& city) {
        auto tx = db.begin("martin", {.idempotency_key = "form-3"});
        tx.edit<Customer>(1, ETag{noted("form etag")}).address.city = city;
        return thrown<AlreadyCommitted>([&] { tx.commit(); }).same_content();
    };
    CHECK(same_content("Paris"));
    CHECK_FALSE(same_content("Rome"));

    const auto back_button = [&] { static_cast<void>(db.resume(noted("committed draft"), "martin")); };
    CHECK(described(thrown<AlreadyCommitted>(back_button).receipt().written) == Lines{"added public.products tar"});
}

TEST_CASE_FIXTURE(Restored, "stored: ETags and commit tokens mean what they did") {
    auto page = db.begin("martin");
    CHECK(page.etag(page.read<Order>(8)).str() == noted("order etag"));
    CHECK(page.etag(page.read<Product>("anchor")).str() == noted("product etag"));
    CHECK(page.etag(page.read<Payment>({2026, "c"})).str() == noted("payment etag"));
    CHECK(page.etag(page.read<Specimen>(3)).str() == noted("specimen etag"));
    CHECK(page.etag(page.read<Specimen>(4)).str() == noted("varied specimen etag"));

    auto form = db.begin("martin");
    form.edit<Order>(8, ETag{noted("order etag")}).note = "in time";
    form.remove<Specimen>(3, ETag{noted("specimen etag")});
    form.commit();
    CHECK(db.read<Order>(8).note == "in time");

    auto late = db.begin("erik");
    late.edit<Order>(7, ETag{noted("outdated etag")}).note = "too late";
    CHECK_THROWS_AS(late.commit(), Conflict);

    CHECK(CommitToken{noted("commit token")}.str() == noted("commit token"));
}

}  // namespace shop
