#include "shop.hpp"

#include <coroutine>
#include <thread>

namespace holdfast::testing {
namespace {

struct Request {
    // NOLINTBEGIN(readability-identifier-naming, readability-convert-member-functions-to-static)
    struct promise_type {
        Request get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
        std::suspend_always initial_suspend() { return {}; }
        std::suspend_never final_suspend() noexcept { return {}; }
        void return_void() {}
        void unhandled_exception() { std::terminate(); }
    };
    // NOLINTEND(readability-identifier-naming, readability-convert-member-functions-to-static)

    std::coroutine_handle<> resume;
};

std::string current_user() {
    try {
        return Registry::current().user();
    } catch (const UsageError&) {
        return "refused";
    }
}

Request serve(BusinessTransaction tx, Lines* seen) {
    const Registry::Scope scope{tx};
    co_await std::suspend_always{};
    seen->push_back(current_user());
}

TEST_CASE_FIXTURE(Shop, "a slot keeps each coroutine's transaction its own, on any thread") {
    Lines seen;
    const Request ada = serve(db.begin("ada"), &seen);
    const Request brian = serve(db.begin("brian"), &seen);
    const Registry::Slot adas;
    const Registry::Slot brians;
    adas.run(ada.resume);
    brians.run(brian.resume);
    CHECK(current_user() == "refused");
    adas.run(ada.resume);
    std::thread{[&] { brians.run(brian.resume); }}.join();
    CHECK(seen == Lines{"ada", "brian"});
}

TEST_CASE_FIXTURE(Shop, "scopes that end out of turn are noticed, and leave nothing behind") {
    Lines seen;
    const Request ada = serve(db.begin("ada"), &seen);
    const Request brian = serve(db.begin("brian"), &seen);
    ada.resume();
    brian.resume();
    std::thread{ada.resume}.join();
    brian.resume();
    CHECK(seen == Lines{"refused", "refused"});
    CHECK(current_user() == "refused");
    auto tx = db.begin("martin");
    const Registry::Scope scope{tx};
    CHECK(current_user() == "martin");
}

TEST_CASE_FIXTURE(Shop, "slots can come from a fiber's own storage, and the thread then has none") {
    static const Registry::Slot* running = nullptr;
    Registry::find_slots_with([] { return running; });
    auto tx = db.begin("martin");
    const Registry::Scope astray{tx};
    CHECK(current_user() == "refused");
    const Registry::Slot first;
    const Registry::Slot second;
    running = &first;
    const Registry::Scope scope{tx};
    running = &second;
    CHECK(current_user() == "refused");
    running = &first;
    CHECK(current_user() == "martin");
    running = nullptr;
    Registry::find_slots_with(nullptr);
}

}  // namespace
}  // namespace holdfast::testing
