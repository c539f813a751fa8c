// One request to the shop, as a process of its own. It prints its result, or the name of the error that refused it.

#include "shop/shop.hpp"

#include <iostream>
#include <map>

namespace {

using namespace shop;
using holdfast::BusinessTransaction;
using holdfast::field;

using Job = void (*)(BusinessTransaction&);

const std::map<std::string, Job> jobs{
    {"nothing", [](BusinessTransaction&) {}},
    {"edit-note", [](BusinessTransaction& tx) { tx.edit<Order>(1).note += " " + tx.user(); }},
    {"edit-line", [](BusinessTransaction& tx) { tx.edit<Order>(1).lines.at(0).quantity += 1; }},
    {"edit-unversioned", [](BusinessTransaction& tx) { tx.edit<Specimen>(1).words = tx.user(); }},
    {"copy-note", [](BusinessTransaction& tx) { tx.edit<Customer>(1).name = tx.read<Order>(1).note; }},
    {"copy-name", [](BusinessTransaction& tx) { tx.edit<Order>(1).note = tx.read<Customer>(1).name; }},
    {"add-order", [](BusinessTransaction& tx) { tx.add(Order{.customer_id = 3, .note = tx.user()}); }},
    {"add-only-order",
     [](BusinessTransaction& tx) {
         if (tx.count<Order>(field(&Order::customer_id) == 3) == 0) {
             tx.add(Order{.customer_id = 3, .note = tx.user()});
         }
     }},
    {"add-mast-unless-oar",
     [](BusinessTransaction& tx) {
         if (tx.find<Product>("oar") == nullptr) {
             tx.add(Product{"mast"});
         }
     }},
    {"add-oar-unless-mast",
     [](BusinessTransaction& tx) {
         if (tx.find<Product>("mast") == nullptr) {
             tx.add(Product{"oar"});
         }
     }},
    {"sell-six", [](BusinessTransaction& tx) { tx.adjust(&Product::stock, "anchor", -6, {.at_least = 0}); }},
    {"invoice",
     [](BusinessTransaction& tx) {
         tx.assign_number(tx.add(Order{.customer_id = 3, .note = tx.user()}), &Order::number, "invoices");
     }},
    {"edit-contract", [](BusinessTransaction& tx) { tx.edit<Contract>(1).terms = tx.user(); }},
    {"edit-amendment", [](BusinessTransaction& tx) { tx.edit<Amendment>(1).wording = tx.user(); }},
    {"lock-order", [](BusinessTransaction& tx) { tx.lock<Order>(1); }},
    {"vary", [](BusinessTransaction& tx) { vary(tx.edit<Specimen>(1)); }},
    {"submit-form", submit_form},
};

/// Takes the words in turn: `key=KEY` or `draft=ID` first, then jobs, then `hold`, `commit`, `suspend` or `etags`.
std::string serve(const holdfast::Database& db, const std::string& user, std::span<const std::string> words) {
    const auto option = [&](const std::string& prefix) {
        std::string value = words.front().starts_with(prefix) ? words.front().substr(prefix.size()) : "";
        words = words.subspan(value.empty() ? 0 : 1);
        return value;
    };
    const std::string draft = option("draft=");
    auto tx = draft.empty() ? db.begin(user, {.idempotency_key = option("key=")}) : db.resume(draft, user);
    for (const std::string& word : words) {
        if (word == "hold") {  // stops the commit after its checks and writes, for as long as the test has this lock
            tx.execute_at_commit({"SELECT pg_advisory_xact_lock_shared(7)"});
        } else if (word == "commit") {
            tx.commit();
        } else if (word == "suspend") {
            return tx.suspend();
        } else if (word == "etags") {
            return tx.etag(tx.read<Order>(1)).str() + " " + tx.etag(tx.read<Specimen>(1)).str();
        } else {
            jobs.at(word)(tx);
        }
    }
    return "done";
}

}  // namespace

int main(int count, char** words) {
    const std::vector<std::string> arguments{words + 1, words + count};
    if (arguments.size() < 3) {
        std::cerr << "Usage: compat-clerk URL USER WORD...\n";
        return 2;
    }
    try {
        if (arguments[2] == "migrate") {
            std::cout << holdfast::Migrator{arguments[0], migrations()}.up().size();
        } else {
            std::cout << serve({arguments[0], model()}, arguments[1], std::span{arguments}.subspan(2));
        }
    } catch (const holdfast::Conflict&) {
        std::cout << "Conflict";
    } catch (const holdfast::ConstraintViolation&) {
        std::cout << "ConstraintViolation";
    } catch (const holdfast::LockDenied& denied) {
        std::cout << "LockDenied by " << denied.holders().at(0).user;
    } catch (const holdfast::LockLost&) {
        std::cout << "LockLost";
    } catch (const holdfast::AlreadyCommitted& earlier) {
        std::cout << "AlreadyCommitted " << (earlier.same_content() ? "the same" : "another");
    }
}
