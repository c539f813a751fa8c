#include "request.hpp"

#include "clock.hpp"
#include "tables.hpp"

#include <algorithm>

namespace stress {
namespace {

using holdfast::field;

constexpr int most_parts = 3;
constexpr int most_quantity = 5;

template <class T>
Row row_of(const T& item) {
    Row row{item.kind, item.amount};
    for (const auto& part : item.parts) {
        row.parts[part.id] = part.quantity;
    }
    return row;
}

class Steps : Request {
public:
    explicit Steps(const Request& request) : Request{request} {}

    void read() {
        if (dice.one_in(6)) {
            read_product();
            return;
        }
        with_some_table([&]<class T>(const T&) {
            if (dice.one_in(2)) {
                query<T>();
            } else {
                look_up<T>(some_key(keys_per_branch));
            }
        });
    }

    void write() {
        const int choice = dice.between(1, 10);
        if (choice <= 2) {
            adjust_stock();
        } else if (choice == 3) {
            edit_product();
        } else if (choice == 4) {
            const Entry& entry = tx.add(Entry{.branch = record.branch, .amount = dice.between(1, 100)});
            record.effects.push_back({Effect::Kind::put, {"entries", entry.id}, {.amount = entry.amount}});
        } else {
            with_some_table([&]<class T>(const T&) { change<T>(some_key(keys_per_branch)); });
        }
    }

private:
    template <class Step>
    void with_some_table(const Step& step) {
        // Most steps of all clients go to the same table, which changes every 300 ms.
        const Time choice = dice.one_in(4) ? dice.between(1, 5) : now() / 300'000 % 5 + 1;
        if (choice <= 2) {
            step(Item<Table::versioned>{});
        } else if (choice <= 4) {
            step(Item<Table::unversioned>{});
        } else {
            step(Item<Table::locked>{});
        }
    }

    std::int64_t some_key(int count) { return key_in(record.branch, dice.between(1, count)); }

    template <class Ask>
    auto ask(const Ask& question) {
        return untracked != nullptr ? question(*untracked) : question(tx);
    }

    /// A row that this transaction has written shows its edits, and so tells nothing about the stored data.
    bool has_written(const RowId& id) const {
        return std::any_of(record.effects.begin(), record.effects.end(),
                           [&](const Effect& effect) { return effect.id == id; });
    }

    bool has_met(const RowId& id) const {
        return std::any_of(record.observations.begin(), record.observations.end(),
                           [&](const Observation& seen) { return seen.table == id.table && seen.argument == id.key; });
    }

    void saw(const RowId& id, const std::optional<Row>& row) {
        if (!has_written(id)) {
            record.observations.push_back({Question::row, id.table, id.key, describe(row ? &*row : nullptr)});
        }
    }

    template <class T>
    void look_up(std::int64_t key) {
        ask([&](auto& source) {
            const auto item = source.template find<T>(key);
            saw({T::table, key}, item ? std::optional{row_of(*item)} : std::nullopt);
        });
    }

    template <class T>
    void query() {
        const auto question = static_cast<Question>(
            dice.between(static_cast<int>(Question::keys), static_cast<int>(Question::sum_of_parts)));
        const int argument = dice.between(0, kinds - 1);
        holdfast::Query<T> wanted{field(&T::branch) == record.branch &&
                                  (question == Question::keys_with_part
                                       ? holdfast::any(&T::parts, field(&T::Part::quantity) == argument)
                                       : field(&T::kind) == argument)};
        if (question == Question::largest) {
            wanted.order_by(field(&T::amount).descending()).limit(1);
        }
        const bool removes = std::any_of(record.effects.begin(), record.effects.end(),
                                         [](const Effect& effect) { return effect.kind == Effect::Kind::erase; });
        if (removes && question < Question::count) {
            return;  // a selection would leave out what was removed
        }
        const std::string answer = ask([&](auto& source) {
            switch (question) {
                case Question::count:
                    return std::to_string(source.template count<T>(wanted));
                case Question::sum:
                    return std::to_string(source.sum(&T::amount, wanted));
                case Question::sum_of_parts:
                    return std::to_string(source.template sum<T>(&T::Part::quantity, wanted));
                default:
                    std::vector<std::int64_t> keys;
                    for (const T& item : source.template select<T>(wanted)) {
                        keys.push_back(item.id);
                        saw({T::table, item.id}, row_of(item));
                    }
                    return describe(keys);
            }
        });
        record.observations.push_back({question, T::table, argument, answer});
    }

    /// Notes the lock that `take` gets, unless the row was met before and its lease may have begun then.
    template <class Take>
    void holding(const RowId& id, const Take& take) {
        const bool met = has_met(id);
        const Time asked = now();
        take();
        if (!met && untracked == nullptr) {
            record.holds.push_back({id, now(), asked + std::chrono::microseconds{lease}.count() * 9 / 10});
        }
    }

    /// Edits, removes or, if it is missing, adds the item.
    template <class T>
    void change(std::int64_t key) {
        const RowId id{T::table, key};
        if (has_written(id)) {
            return;
        }
        if (untracked != nullptr || dice.one_in(4)) {
            look_up<T>(key);
        }
        T* item = nullptr;
        try {
            if (dice.one_in(6)) {
                holding(id, [&] { tx.lock<T>(key, {.wait = std::chrono::milliseconds{dice.between(0, 1) * 20}}); });
            } else if (std::is_same_v<T, Item<Table::locked>>) {
                holding(id, [&] { tx.edit<T>(key); });
            }
            item = &tx.edit<T>(key);
        } catch (const holdfast::NotFound&) {
            if (has_met(id) && tx.find<T>(key) != nullptr) {
                return;  // it was removed after this transaction read it, so it could not be locked
            }
        }
        if (untracked == nullptr) {
            saw(id, item ? std::optional{row_of(*item)} : std::nullopt);
        }
        if (item == nullptr) {
            item = &tx.add(T{key, record.branch, dice.between(0, kinds - 1), 0, {{1, 1}}});
        } else if (dice.one_in(6)) {
            tx.remove<T>(key);
            record.effects.push_back({Effect::Kind::erase, id});
            return;
        } else {
            alter(*item);
        }
        record.effects.push_back({Effect::Kind::put, id, row_of(*item)});
    }

    /// Values come from small ranges, so that rows often return to a state that they had before.
    template <class T>
    void alter(T& item) {
        const int choice = dice.between(1, 4);
        const int part_id = dice.between(1, most_parts);
        const auto part =
            std::find_if(item.parts.begin(), item.parts.end(), [&](const auto& each) { return each.id == part_id; });
        if (choice == 1) {
            item.amount = (item.amount + dice.between(1, 9)) % 10;
        } else if (choice == 2) {
            item.kind = (item.kind + 1) % kinds;
        } else if (part == item.parts.end()) {
            item.parts.push_back({part_id, dice.between(0, most_quantity - 1)});
        } else if (choice == 3) {
            part->quantity = (part->quantity + 1) % most_quantity;
        } else {
            item.parts.erase(part);
        }
    }

    void read_product() {
        const std::int64_t key = some_key(products_per_branch);
        const int choice = dice.between(1, 4);
        if (choice == 1) {
            const holdfast::Query<Product> wanted{field(&Product::branch) == record.branch};
            const std::int64_t total = ask([&](auto& source) { return source.sum(&Product::stock, wanted); });
            record.observations.push_back({Question::sum, "stock", 0, std::to_string(total)});
        } else if (choice == 2 && untracked == nullptr) {
            saw({"products", key}, Row{.amount = tx.read<Product>(key, holdfast::depends_on(&Product::amount)).amount});
        } else {
            const Product product = ask([&](auto& source) -> Product { return source.template read<Product>(key); });
            saw({"products", key}, Row{.amount = product.amount});
            saw({"stock", key}, Row{.amount = product.stock});
        }
    }

    void edit_product() {
        const std::int64_t key = some_key(products_per_branch);
        if (!has_written({"products", key})) {
            Product& product = tx.edit<Product>(key, holdfast::depends_on(&Product::amount));
            saw({"products", key}, Row{.amount = product.amount});
            record.effects.push_back({Effect::Kind::put, {"products", key}, {.amount = ++product.amount}});
        }
    }

    void adjust_stock() {
        const RowId id{"stock", some_key(products_per_branch)};
        if (!has_written(id)) {
            const int difference = dice.one_in(3) ? dice.between(1, 4) : -dice.between(1, 2);
            tx.adjust(&Product::stock, id.key, difference, {.at_least = 0});
            record.effects.push_back({Effect::Kind::adjust, id, {.amount = difference}});
        }
    }
};

}  // namespace

void read_at_random(const Request& request) {
    Steps{request}.read();
}

void write_at_random(const Request& request) {
    Steps{request}.write();
}

}  // namespace stress
