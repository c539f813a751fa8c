#pragma once

// Two shapes of entity, which the tests here map to all kinds of tables.

#include "site.hpp"

#include <cstdint>

namespace holdfast::testing {

using Id = std::int64_t;

template <class K = Id, class V = std::string, int Tag = 0>
struct Pair {
    K id{};
    V value{};
};

using Item = Pair<>;
using OtherItem = Pair<Id, std::string, 1>;

struct Basket {
    Id id{};
    std::string value{};
    std::vector<Item> items{};
    std::vector<Id> tags{};
};

/// Maps the columns `id` and `value`.
template <class T>
auto map_pair(Model& model, const TableName& table) {
    auto mapping = model.entity<T>(table);
    mapping.key(&T::id, "id").column(&T::value, "value");
    return mapping;
}

template <class T = Item>
Model pair_model(const TableName& table = "items") {
    Model model;
    map_pair<T>(model, table);
    return model;
}

inline Model basket_model(const TableName& baskets = "baskets", const TableName& items = "items") {
    Model model;
    map_pair<Basket>(model, baskets).children(&Basket::items, items, "basket", [](auto& item) {
        item.key(&Item::id, "id").column(&Item::value, "value");
    });
    return model;
}

/// What an object shows after the commit.
template <class T>
T shown(BusinessTransaction committed, const Key& key) {
    return committed.read<T>(key);
}

/// SQL for a row trigger that runs `body`, such as `trigger("BEFORE INSERT ON items", "RETURN NULL;")`.
inline std::string trigger(const std::string& when, const std::string& body, const std::string& name = "fire") {
    return "CREATE FUNCTION " + name + "() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN " + body + " END $$;" +
           "CREATE TRIGGER " + name + ' ' + when + " FOR EACH ROW EXECUTE FUNCTION " + name + "();";
}

/// SQL for a role that may use the tables in `public` and Holdfast's own, and no other schema.
inline std::string clerk_role() {
    return "DO $$ BEGIN CREATE ROLE catalog_clerk LOGIN; EXCEPTION WHEN duplicate_object THEN END $$;"
           "GRANT USAGE ON SCHEMA public, holdfast TO catalog_clerk;"
           "GRANT ALL ON ALL TABLES IN SCHEMA public, holdfast TO catalog_clerk;";
}

inline std::string startup_refusal(const std::string& script, const Model& model) {
    return thrown<UsageError>([&] { Database{reset_database(script).url(), model}; }).what();
}

}  // namespace holdfast::testing
