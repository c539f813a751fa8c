#pragma once

#include <holdfast/unitofwork/changes.hpp>

#include <list>
#include <map>
#include <string_view>
#include <vector>

namespace holdfast::detail {

/// Clashes in the order of their opening, each of which can be found and closed without going through the others.
class OpenClashes {
public:
    using Iterator = std::list<Clash>::const_iterator;

    OpenClashes() = default;
    OpenClashes(OpenClashes&&) = default;
    OpenClashes& operator=(OpenClashes&&) = default;
    explicit OpenClashes(std::vector<Clash> clashes) {
        for (Clash& clash : clashes) {
            add(std::move(clash));
        }
    }

    Iterator begin() const noexcept { return in_order_.begin(); }
    Iterator end() const noexcept { return in_order_.end(); }
    std::size_t size() const noexcept { return in_order_.size(); }

    const Clash& add(Clash clash) {
        const auto added = in_order_.insert(end(), std::move(clash));
        by_id_.emplace(added->id, added);
        return *added;
    }

    /// The first with that id.
    Iterator find(std::string_view id) const {
        const auto found = by_id_.lower_bound(id);
        return found != by_id_.end() && found->first == id ? found->second : end();
    }

    /// What `find` gave.
    void erase(Iterator clash) {
        by_id_.erase(by_id_.lower_bound(clash->id));
        in_order_.erase(clash);
    }

private:
    std::list<Clash> in_order_;
    std::multimap<std::string_view, Iterator> by_id_;
};

}  // namespace holdfast::detail
