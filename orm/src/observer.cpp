#include <holdfast/orm/observer.hpp>

namespace holdfast {

void Observer::notify(const Event& event) const noexcept {
    try {
        if (on_event) {
            on_event(event);
        }
    } catch (...) {
        // A broken log must not turn a confirmed commit into an error.
        return;
    }
}

}  // namespace holdfast
