#pragma once

#include <holdfast/holdfast.hpp>
#include <holdfast/unitofwork/schema.hpp>

#include <cstdint>
#include <string>

namespace holdfast::testing {

struct Boat {
    std::int64_t id{};
    std::string name{};
    int berth{};
};

constexpr const char* boats_script = R"(
    CREATE TABLE boats (id bigserial PRIMARY KEY, name text NOT NULL, berth int NOT NULL DEFAULT 0,
                        version int NOT NULL DEFAULT 1);
    INSERT INTO boats (name) VALUES ('Ada'), ('Bea'))";

inline Model boats_model() {
    Model model;
    model.entity<Boat>("boats")
        .key(&Boat::id, "id")
        .column(&Boat::name, "name")
        .column(&Boat::berth, "berth")
        .version("version");
    return model;
}

inline void rename_boat(const Database& db, std::int64_t id, const std::string& name) {
    db.retry("ann", [&](BusinessTransaction& tx) { tx.edit<Boat>(id).name = name; });
}

}  // namespace holdfast::testing
