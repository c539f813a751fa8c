#include "model.hpp"

#include <algorithm>

namespace stress {
namespace {

bool is_asked_for(const Row& row, const Observation& observation) {
    if (observation.question != Question::keys_with_part) {
        return row.kind == observation.argument;
    }
    return std::any_of(row.parts.begin(), row.parts.end(),
                       [&](const auto& part) { return part.second == observation.argument; });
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

void apply_effect(State& state, const Effect& effect) {
    switch (effect.kind) {
        case Effect::Kind::put:
            state[effect.id] = effect.row;
            break;
        case Effect::Kind::erase:
            state.erase(effect.id);
            break;
        case Effect::Kind::adjust:
            state[effect.id].amount += effect.row.amount;
            break;
    }
}

}  // namespace stress
