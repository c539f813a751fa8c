#include <holdfast/unitofwork/registry.hpp>

#include <utility>

namespace holdfast {
namespace {

thread_local BusinessTransaction* current_transaction = nullptr;

}  // namespace

Registry::Scope::Scope(BusinessTransaction& transaction) noexcept
    : outer_{std::exchange(current_transaction, &transaction)} {}

Registry::Scope::~Scope() {
    current_transaction = outer_;
}

BusinessTransaction& Registry::current() {
    if (current_transaction == nullptr) {
        throw UsageError{
            "Cannot get the current business transaction: this thread has none. Make a Registry::Scope first."};
    }
    return *current_transaction;
}

}  // namespace holdfast
