#include "model.hpp"

#include <algorithm>
#include <optional>

namespace stress {
namespace {

bool is_asked_for(const Row& row, const Observation& observation) {
    if (observation.question != Question::keys_with_part) {
        return row.kind == observation.argument;
    }
    return std::any_of(row.parts.begin(), row.parts.end(),
                       [&](const auto& part) { return part.second == observation.argument; });
}

std::optional<int> quantity_in(const Row& row, int part) {
    const auto found = row.parts.find(part);
    return found == row.parts.end() ? std::nullopt : std::optional{found->second};
}

Row merged(const Effect& effect, const Row& theirs) {
    const auto pick = [&](const auto& base, const auto& own, const auto& other) {
        return own != base && (other == base || effect.kind == Effect::Kind::keep_mine) ? own : other;
    };
    Row row{pick(effect.base.kind, effect.row.kind, theirs.kind),
            pick(effect.base.amount, effect.row.amount, theirs.amount),
            {},
            theirs.version};
    for (const Row* side : {&effect.row, &theirs}) {
        for (const auto& part : side->parts) {
            if (const std::optional<int> quantity =
                    pick(quantity_in(effect.base, part.first), quantity_in(effect.row, part.first),
                         quantity_in(theirs, part.first))) {
                row.parts[part.first] = *quantity;
            }
        }
    }
    return row;
}

}  // namespace

const Row* find_row(const State& state, const RowId& id) {
    const auto found = state.find(id);
    return found == state.end() ? nullptr : &found->second;
}

std::string true_answer(const State& state, const Observation& observation) {
    if (observation.question == Question::row) {
        return describe(find_row(state, {observation.table, observation.argument}));
    }
    std::vector<std::int64_t> keys;
    std::vector<std::int64_t> largest;
    std::int64_t largest_amount = 0;
    std::int64_t sum = 0;
    std::int64_t sum_of_parts = 0;
    for (auto entry = state.lower_bound({observation.table, 0});
         entry != state.end() && entry->first.table == observation.table; ++entry) {
        const Row& row = entry->second;
        if (!is_asked_for(row, observation)) {
            continue;
        }
        keys.push_back(entry->first.key);
        if (largest.empty() || row.amount > largest_amount) {
            largest = {entry->first.key};
            largest_amount = row.amount;
        }
        sum += row.amount;
        for (const auto& [part, quantity] : row.parts) {
            sum_of_parts += quantity;
        }
    }
    switch (observation.question) {
        case Question::largest:
            return describe(largest);
        case Question::count:
            return std::to_string(keys.size());
        case Question::sum:
            return std::to_string(sum);
        case Question::sum_of_parts:
            return std::to_string(sum_of_parts);
        default:
            return describe(keys);
    }
}

bool apply_effect(State& state, const Effect& effect) {
    const Row* stored = find_row(state, effect.id);
    Row row = effect.row;
    switch (effect.kind) {
        case Effect::Kind::erase:
            state.erase(effect.id);
            return true;
        case Effect::Kind::adjust:
            state[effect.id].amount += effect.row.amount;
            return true;
        case Effect::Kind::number:
            row.kind = 1 + static_cast<int>(std::ranges::count_if(
                               state, [&](const auto& entry) { return entry.first.table == effect.id.table; }));
            break;
        case Effect::Kind::keep_mine:
        case Effect::Kind::take_theirs:
            row = merged(effect, stored != nullptr ? *stored : Row{});
            if (stored != nullptr && row == *stored) {
                return false;
            }
            break;
        case Effect::Kind::put:
        case Effect::Kind::edit:
            break;
    }
    if (stored != nullptr) {
        row.version = stored->version == 0 ? 0 : stored->version + 1;
    }
    state[effect.id] = std::move(row);
    return true;
}

}  // namespace stress
