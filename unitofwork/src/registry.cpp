#include <holdfast/unitofwork/registry.hpp>

#include <atomic>
#include <mutex>
#include <utility>

namespace holdfast {

/// Shared and locked, since a scope that is misused can end on another thread, even after its own has.
struct detail::Scopes {
    std::mutex mutex;
    Registry::Scope* innermost = nullptr;
    bool mixed_up = false;  ///< The open scopes belong to several requests.
};

namespace {

thread_local std::shared_ptr<detail::Scopes> entered_scopes;
std::atomic<const Registry::Slot* (*)()> slot_finder{nullptr};

}  // namespace

std::shared_ptr<detail::Scopes> Registry::scopes() {
    if (entered_scopes) {
        return entered_scopes;
    }
    if (const auto find = slot_finder.load()) {
        const Slot* found = find();
        return found != nullptr ? found->scopes_ : nullptr;
    }
    thread_local const Slot of_thread;
    return of_thread.scopes_;
}

Registry::Scope::Scope(BusinessTransaction& transaction) noexcept : scopes_{scopes()}, transaction_{&transaction} {
    if (scopes_) {
        const std::lock_guard lock{scopes_->mutex};
        outer_ = std::exchange(scopes_->innermost, this);
    }
}

Registry::Scope::~Scope() {
    if (!scopes_) {
        return;
    }
    const std::lock_guard lock{scopes_->mutex};
    Scope** link = &scopes_->innermost;
    while (*link != this) {
        link = &(*link)->outer_;
        scopes_->mixed_up = true;
    }
    *link = outer_;
    scopes_->mixed_up = scopes_->mixed_up && scopes_->innermost != nullptr;
}

Registry::Slot::Slot() : scopes_{std::make_shared<detail::Scopes>()} {}

Registry::Slot::Entered::Entered(const Slot& slot) noexcept : outer_{std::exchange(entered_scopes, slot.scopes_)} {}

Registry::Slot::Entered::~Entered() {
    entered_scopes = std::move(outer_);
}

void Registry::find_slots_with(const Slot* (*find)()) noexcept {
    slot_finder = find;
}

BusinessTransaction& Registry::current() {
    const std::shared_ptr<detail::Scopes> own = scopes();
    if (!own) {
        throw UsageError{
            "Cannot get the current business transaction: this code runs in no Registry::Slot. Start and resume each "
            "request through Slot::run()."};
    }
    const std::lock_guard lock{own->mutex};
    if (own->mixed_up) {
        throw UsageError{
            "Cannot get the current business transaction: scopes ended out of turn, so it may be another request's. "
            "Give each coroutine or fiber a Registry::Slot."};
    }
    if (own->innermost == nullptr) {
        throw UsageError{
            "Cannot get the current business transaction: this thread has none. Make a Registry::Scope first."};
    }
    return *own->innermost->transaction_;
}

}  // namespace holdfast
