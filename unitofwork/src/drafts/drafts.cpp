#include <holdfast/offline_locks/lock_manager.hpp>
#include <holdfast/unitofwork/drafts.hpp>

namespace holdfast {

std::vector<Draft> Drafts::list(const std::optional<std::string>& user) const {
    Statement statement =
        sql("SELECT id, user_name, title, owner, suspended_at, expires_at, octet_length(content) FROM holdfast.drafts "
            "WHERE expires_at > now() AND ($1::text IS NULL OR user_name = $1) ORDER BY suspended_at DESC, id",
            user);
    statement.prepare = false;
    return pool_->run({.statements = {statement}, .options = {.read_only = true}, .keeps_session = true})
        .front()
        .as(&Draft::id, &Draft::user, &Draft::title, &Draft::owner, &Draft::suspended_at, &Draft::expires_at,
            &Draft::bytes);
}

bool Drafts::discard(const std::string& id, const std::string& by) const {
    const Result draft = pool_->execute(sql("SELECT owner FROM holdfast.drafts WHERE id = $1", id));
    if (draft.empty()) {
        return false;
    }
    // The locks go first: if this stops halfway, the draft is still there to be discarded again.
    LockManager{pool_, {.install_schema = false}}.break_locks({.owner = draft.get<std::string>()}, by);
    return pool_->execute(sql("DELETE FROM holdfast.drafts WHERE id = $1", id)).affected() > 0;
}

}  // namespace holdfast
