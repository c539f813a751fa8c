#pragma once

#include "shop/expectations.hpp"

#include <holdfast/testing/test_database.hpp>

namespace shop {

inline std::string migrated(const std::string& url) {
    Migrator{url, migrations()}.up();
    return url;
}

/// The shop with its first rows.
struct Site {
    testing::TestDatabase plain{};
    Database db{migrated(plain.url()), model()};
};

}  // namespace shop
