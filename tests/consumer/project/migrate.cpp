#include "shop_migrations.hpp"

#include <holdfast/migrations/migrator.hpp>

int main(int /*count*/, char** arguments) {
    holdfast::Migrator{arguments[1], shop_migrations()}.up();
}
