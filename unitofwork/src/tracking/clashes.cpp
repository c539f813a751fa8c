#include "tracking/clashes.hpp"

#include <holdfast/orm/detail/digest.hpp>

namespace holdfast::detail {
namespace {

/// A clash's id starts with this many digits that say what it is on. The rest changes when the other side does, so
/// that an answer to an outdated question is refused.
constexpr std::size_t subject_digits = 16;

void name_clash(Clash& clash) {
    std::vector<Value> subject{std::to_string(static_cast<int>(clash.kind)), clash.table, clash.key};
    std::vector<Value> state;
    for (const Difference& difference : clash.differences) {
        if (clash.kind != Clash::Kind::stale_read) {
            subject.insert(subject.end(), {difference.table, difference.key, difference.column});
        }
        state.push_back(difference.theirs);
    }
    clash.id =
        sha256(*to_value(subject)).substr(0, subject_digits) + sha256(*to_value(state)).substr(0, subject_digits);
}

}  // namespace

const Clash& open_clash(Work& work, Clash clash) {
    name_clash(clash);
    return work.clashes.add(std::move(clash));
}

std::string subject_of(const Clash& clash) {
    return clash.id.substr(0, subject_digits);
}

}  // namespace holdfast::detail
