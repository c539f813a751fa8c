#include <holdfast/orm/detail/wakeups.hpp>

#include "driver/session.hpp"

#include <holdfast/orm/detail/digest.hpp>

#include <utility>

namespace holdfast::detail {
namespace {

constexpr std::size_t channel_digits = 16;

}  // namespace

Wakeups::Shared::Shared() : channel{random_id().substr(0, channel_digits)} {}

void Wakeups::listen(Shared& shared, std::unique_lock<std::mutex>& lock) const {
    const auto now = std::chrono::steady_clock::now();
    if (shared.connection || shared.in_use || now < shared.next_opening) {
        return;
    }
    shared.in_use = true;
    lock.unlock();
    std::unique_ptr<Connection> connection;
    auto next_opening = now + std::chrono::seconds{1};
    try {
        connection = std::make_unique<Connection>(url_, timeouts_);
        if (connection->session().pooled()) {
            connection.reset();
            next_opening = std::chrono::steady_clock::time_point::max();
        } else {
            connection->execute({"LISTEN holdfast_" + shared.channel, {}, false});
        }
    } catch (const std::exception&) {
        connection.reset();
    }
    lock.lock();
    shared.connection = std::move(connection);
    shared.next_opening = next_opening;
    shared.in_use = false;
    shared.changed.notify_all();
}

Wakeups::Sleeper::Sleeper(const Wakeups& wakeups)
    : shared_{wakeups.shared_.get()}, id_{shared_.channel + random_id().substr(channel_digits)} {
    std::unique_lock lock{shared_.mutex};
    wakeups.listen(shared_, lock);
    shared_.woken.emplace(id_, false);
}

Wakeups::Sleeper::~Sleeper() {
    const std::lock_guard lock{shared_.mutex};
    shared_.woken.erase(id_);
}

bool Wakeups::Sleeper::can_be_woken() const {
    const std::lock_guard lock{shared_.mutex};
    return shared_.connection != nullptr;
}

bool Wakeups::Sleeper::sleep(std::chrono::milliseconds longest) {
    const auto end = std::chrono::steady_clock::now() + longest;
    std::unique_lock lock{shared_.mutex};
    bool& woken = shared_.woken.at(id_);
    for (auto now = std::chrono::steady_clock::now(); !woken && now < end; now = std::chrono::steady_clock::now()) {
        if (shared_.in_use || !shared_.connection) {
            shared_.changed.wait_until(lock, end);
            continue;
        }
        shared_.in_use = true;
        Wire& wire = shared_.connection->session().wire();
        lock.unlock();
        const std::vector<std::string> ids =
            wire.notifications(std::chrono::ceil<std::chrono::milliseconds>(end - now));
        lock.lock();
        for (const std::string& id : ids) {
            if (const auto sleeper = shared_.woken.find(id); sleeper != shared_.woken.end()) {
                sleeper->second = true;
            }
        }
        if (wire.status() == TransactionStatus::disconnected) {
            shared_.connection.reset();
        }
        shared_.in_use = false;
        shared_.changed.notify_all();
    }
    return std::exchange(woken, false);
}

}  // namespace holdfast::detail
