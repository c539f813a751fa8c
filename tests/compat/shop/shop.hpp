#pragma once

// An application as it was written for the release. It is compiled against both the release and today's code.

#include <holdfast/holdfast.hpp>
#include <holdfast/migrations/migrator.hpp>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace shop {

enum class Mood { glad, sad };

struct Money {
    holdfast::Decimal amount{};
};

struct Address {
    std::string city{};
};

struct Customer {
    std::int64_t id{};
    std::string name{};
    Address address{};
    std::optional<Address> billing{};
    std::optional<std::string> grade{};
};

struct Product {
    std::string code{};
    holdfast::Decimal price{};
    int stock{};
};

struct Line {
    std::int64_t id{};
    std::string item{};
    int quantity{};
};

struct Shipping {
    std::string carrier{};
};

struct Order {
    std::int64_t id{};
    std::int64_t customer_id{};
    std::string note{};
    std::optional<int> number{};
    std::vector<Line> lines{};
    std::optional<Shipping> shipping{};
    std::vector<std::string> tags{};
};

struct Contract {
    std::int64_t id{};
    std::string terms{};
};

struct Amendment {
    std::int64_t id{};
    std::int64_t contract_id{};
    std::string wording{};
};

struct Card {
    std::string digits{};
};

struct Cash {
    std::string till{};
};

/// It has a composite key, and a timestamp for a version.
struct Payment {
    int year{};
    std::string code{};
    std::variant<Card, Cash> means{};
};

/// A column of each type, and no version: drafts, ETags and receipts all depend on how its values are spelled.
struct Specimen {
    int id{};
    bool flag{};
    std::int16_t small{};
    float single{};
    double wide{};
    Money money{};
    std::string words{};
    holdfast::Bytes bytes{};
    holdfast::Uuid uuid{};
    holdfast::Json json{};
    holdfast::Date day{};
    holdfast::TimeOfDay time{};
    holdfast::LocalTimestamp wall{};
    holdfast::Timestamp instant{};
    holdfast::Interval span{};
    Mood mood{};
    std::vector<std::optional<std::string>> list{};
    std::optional<int> nothing{};
};

class Currency {
public:
    std::string code{};

private:
    friend class holdfast::Access;
    Currency() = default;
};

struct OrderSize {
    std::int64_t id{};
    std::int64_t items{};
};

holdfast::Model model();

/// The tables and their first rows.
holdfast::Migrations migrations();

/// Gives every member but the key another value than the first rows have.
void vary(Specimen& specimen);

/// Makes every kind of write. It has the same content each time that it starts from the first rows.
void submit_form(holdfast::BusinessTransaction& tx);

}  // namespace shop

template <>
struct holdfast::Codec<shop::Mood> {
    static constexpr std::array<Label<shop::Mood>, 2> labels{{{shop::Mood::glad, "glad"}, {shop::Mood::sad, "sad"}}};
};

template <>
struct holdfast::Codec<shop::Money> {
    static Decimal store(const shop::Money& money) { return money.amount; }
    static shop::Money load(const Decimal& amount) { return {amount}; }
};
