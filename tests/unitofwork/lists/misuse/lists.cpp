#include <holdfast/mappers/reader.hpp>

using holdfast::field;

struct Order {
    int id{};
    std::string note{};
    holdfast::Timestamp placed{};
};

struct Row {
    int id{};
    std::optional<std::string> note{};
};

void list(const holdfast::Reader& db, const holdfast::Query<Order>& all) {
    db.list<Row>(all, field(&Order::id), field(&Order::note));
#ifdef MISUSE_TOO_FEW_FIELDS  // one member for each field
    db.list<Row>(all, field(&Order::id));
#endif
#ifdef MISUSE_TOO_MANY_FIELDS  // one member for each field
    db.list<Row>(all, field(&Order::id), field(&Order::note), field(&Order::placed));
#endif
#ifdef MISUSE_MEMBER_OF_ANOTHER_TYPE  // must have its field's type
    db.list<Row>(all, holdfast::count(), field(&Order::note));
#endif
#ifdef MISUSE_MONTH_WITHOUT_ZONE  // need a Timestamp and a time zone
    field(&Order::placed).month();
#endif
#ifdef MISUSE_SUM_OF_TEXT  // cannot be summed
    holdfast::sum(field(&Order::note));
#endif
#ifdef MISUSE_FIELDS_OF_TWO_TYPES  // cannot be compared with a field of that type
    db.select<Order>(field(&Order::id) == field(&Order::note));
#endif
}
