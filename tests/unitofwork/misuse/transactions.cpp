#include <holdfast/holdfast.hpp>

struct Order {
    std::int64_t id{};
    int total{};
};

void use(const holdfast::Database& db, holdfast::BusinessTransaction& tx, const std::string& form) {
    auto& order = tx.edit<Order>(42, holdfast::ETag{form});
    order.total = tx.read<Order>(41).total + db.read<Order>(40).total;

#ifdef MISUSE_EDITING_A_COPY  // deleted.*Tracked
    auto copy = tx.edit<Order>(42);
#endif
#ifdef MISUSE_ADDING_A_COPY  // deleted.*Tracked
    auto copy = tx.add(Order{});
#endif
#ifdef MISUSE_TEMPORARY_TRANSACTION  // discards qualifiers|is an rvalue|no matching member function
    db.begin("martin").edit<Order>(42);
#endif
#ifdef MISUSE_CHANGING_WHAT_WAS_READ  // read-only|const
    tx.read<Order>(41).total = 1;
#endif
#ifdef MISUSE_CHANGING_WHAT_WAS_SELECTED  // read-only|const
    tx.select<Order>().front().total = 1;
#endif
#ifdef MISUSE_STRING_AS_ETAG  // no matching.*edit
    tx.edit<Order>(42, form);
#endif
}
