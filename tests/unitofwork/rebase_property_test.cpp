#include "shop.hpp"

#include <array>
#include <random>

// The oracle sees an order as independent slots: its note, and lines with up to two remarks. It knows nothing of
// records or merging, only which side touched which slot.

namespace holdfast::testing {
namespace {

constexpr std::size_t line_slots = 5;

/// Zero stands for a row that is absent.
struct LineSlot {
    int item = 0;
    int quantity = 0;
    std::array<int, 2> remarks{};

    bool operator==(const LineSlot&) const = default;
};

struct OrderSlots {
    int note = 0;
    std::array<LineSlot, line_slots> lines{};
};

Order order_from(const OrderSlots& slots) {
    Order order{.id = 43, .customer_id = 8, .note = std::to_string(slots.note)};
    std::int64_t id = 100;
    for (const LineSlot& slot : slots.lines) {
        id += 10;
        if (slot.item == 0) {
            continue;
        }
        Line& line = order.lines.emplace_back(Line{id, std::to_string(slot.item), slot.quantity});
        for (const std::size_t place : {0U, 1U}) {
            if (slot.remarks.at(place) != 0) {
                line.remarks.push_back({id + static_cast<int>(place), std::to_string(slot.remarks.at(place))});
            }
        }
    }
    return order;
}

Lines rows_of(const Order& order) {
    Lines rows{*order.note};
    for (const Line& line : order.lines) {
        rows.push_back(std::to_string(line.id) + "=" + line.item + "*" + std::to_string(line.quantity));
        for (const Remark& remark : line.remarks) {
            rows.push_back(std::to_string(remark.id) + ":" + remark.text);
        }
    }
    return rows;
}

class SlotEditor {
public:
    explicit SlotEditor(unsigned seed) : random_{seed} {}

    /// Every value that it sets is new.
    OrderSlots edit(OrderSlots slots) {
        maybe_change(slots.note);
        for (LineSlot& line : slots.lines) {
            if (one_in(line.item == 0 ? 3 : 7)) {
                line = line.item == 0 ? LineSlot{++last_, ++last_, {++last_, 0}} : LineSlot{};
            } else if (line.item != 0) {
                maybe_change(line.item);
                maybe_change(line.quantity);
                for (int& remark : line.remarks) {
                    maybe_change(remark);
                    remark = one_in(9) ? 0 : remark;
                }
            }
        }
        return slots;
    }

    bool one_in(unsigned count) { return random_() % count == 0; }

private:
    void maybe_change(int& value) { value = one_in(6) ? ++last_ : value; }

    std::mt19937 random_;
    int last_ = 0;
};

struct SlotOracle {
    Resolution resolution;
    std::size_t clashes = 0;

    template <class T>
    T pick(const T& base, const T& mine, const T& theirs) {
        if (mine == base || theirs == base || mine == theirs) {  // equal changes are removals here
            return mine == base ? theirs : mine;
        }
        ++clashes;
        return resolution == Resolution::keep_mine ? mine : theirs;
    }

    LineSlot merge(const LineSlot& base, const LineSlot& mine, const LineSlot& theirs) {
        if (base.item == 0 || mine.item == 0 || theirs.item == 0) {
            return pick(base, mine, theirs);
        }
        return {pick(base.item, mine.item, theirs.item),
                pick(base.quantity, mine.quantity, theirs.quantity),
                {pick(base.remarks[0], mine.remarks[0], theirs.remarks[0]),
                 pick(base.remarks[1], mine.remarks[1], theirs.remarks[1])}};
    }

    OrderSlots merge(const OrderSlots& base, const OrderSlots& mine, const OrderSlots& theirs) {
        OrderSlots merged{pick(base.note, mine.note, theirs.note)};
        for (std::size_t i = 0; i < line_slots; ++i) {
            merged.lines.at(i) = merge(base.lines.at(i), mine.lines.at(i), theirs.lines.at(i));
        }
        return merged;
    }
};

}  // namespace

TEST_CASE_FIXTURE(Shop, "random edits on both sides merge to what each side alone changed, and to the side chosen") {
    SlotEditor editor{20261225};
    OrderSlots base;
    const auto store = [&](const OrderSlots& slots) {
        meanwhile([&](BusinessTransaction& other) { other.edit<Order>(43) = order_from(slots); });
    };
    store(base);
    int rounds_with_clashes = 0;
    constexpr int rounds = 150;
    for (int round = 0; round < rounds; ++round) {
        CAPTURE(round);
        const OrderSlots mine = editor.edit(base);
        const OrderSlots theirs = editor.edit(base);
        SlotOracle oracle{editor.one_in(2) ? Resolution::keep_mine : Resolution::take_theirs};
        base = oracle.merge(base, mine, theirs);
        rounds_with_clashes += oracle.clashes > 0 ? 1 : 0;

        auto tx = db.begin("martin");
        tx.edit<Order>(43) = order_from(mine);
        store(theirs);
        std::size_t choices = 0;
        for (const Clash& clash : tx.rebase()) {
            if (editor.one_in(3)) {
                next_request(tx);
            }
            clash.needs_choice() ? tx.resolve(clash.id, oracle.resolution) : tx.accept(clash.id);
            choices += clash.needs_choice() ? 1U : 0U;
        }
        CHECK(choices == oracle.clashes);
        tx.commit();
        REQUIRE(rows_of(db.read<Order>(43)) == rows_of(order_from(base)));
    }
    CHECK(rounds_with_clashes > rounds / 5);
    CHECK(rounds_with_clashes < rounds * 4 / 5);
}

}  // namespace holdfast::testing
