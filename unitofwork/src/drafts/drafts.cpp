#include <holdfast/unitofwork/drafts.hpp>

#include "drafts/store.hpp"

#include <holdfast/offline_locks/lock_manager.hpp>

namespace holdfast {

std::vector<Draft> Drafts::list(const std::optional<std::string>& user) const {
    return detail::drafts::read_all(pool_
                                        ->run({.statements = {detail::drafts::select_all(user, tenant_)},
                                               .options = {.read_only = true},
                                               .keeps_session = true})
                                        .front());
}

bool Drafts::discard(const std::string& id, const std::string& by) const {
    const Result draft = pool_->execute(detail::drafts::select_owner(id, tenant_));
    if (draft.empty()) {
        return false;
    }
    // The locks go first: if this stops halfway, the draft is still there to be discarded again.
    LockManager{pool_, {.install_schema = false}}.break_locks({.owner = draft.get<std::string>()}, by);
    return pool_->execute(detail::drafts::delete_any(id)).affected() > 0;
}

}  // namespace holdfast
