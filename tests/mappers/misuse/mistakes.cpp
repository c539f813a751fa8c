#include <holdfast/mappers/model.hpp>
#include <holdfast/mappers/reader.hpp>

using holdfast::field;

struct Line {
    int quantity{};
};

struct Order {
    int id{};
    std::string note{};
    holdfast::Decimal total{};
    std::optional<int> rank{};
    std::vector<Line> lines{};
};

void query(holdfast::Query<Order>& orders) {
    orders = field(&Order::id) == 1 && field(&Order::total) > 2 && field(&Order::note).like("a%") &&
             holdfast::any(&Order::lines, field(&Line::quantity) == 3);
#ifdef MISUSE_NUMBER_WITH_TEXT  // cannot be compared with a value of that type
    orders = field(&Order::id) == "1";
#endif
#ifdef MISUSE_DECIMAL_WITH_DOUBLE  // cannot be compared with a value of that type
    orders = field(&Order::total) > 2.5;
#endif
#ifdef MISUSE_INTEGER_IN_FRACTIONS  // cannot be compared with a value of that type
    orders = field(&Order::id).in(std::vector{1.5});
#endif
#ifdef MISUSE_PATTERN_ON_NUMBER  // only a text field can be matched
    orders = field(&Order::id).like("1%");
#endif
#ifdef MISUSE_CONDITION_ON_ANOTHER_ENTITY  // on another entity than the one being queried
    orders = field(&Line::quantity) == 3;
#endif
#ifdef MISUSE_CONDITIONS_ON_TWO_ENTITIES  // use holdfast::any
    orders = field(&Order::id) == 1 && field(&Line::quantity) == 3;
#endif
}

void map(holdfast::Mapping<Order>& order) {
    order.key(&Order::id, "id").defaulted(&Order::rank, "rank");
#ifdef MISUSE_MEMBER_OF_ANOTHER_CLASS  // belongs to another class
    order.column(&Line::quantity, "quantity");
#endif
#ifdef MISUSE_DEFAULTED_WITHOUT_OPTIONAL  // needs a std::optional member
    order.defaulted(&Order::note, "note");
#endif
}
