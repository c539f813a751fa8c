#include <holdfast/testing/relay.hpp>
#include <holdfast/testing/temporary_folder.hpp>
#include <holdfast/testing/wait.hpp>

#include "relay_link.hpp"

#include <libpq-fe.h>

#include <algorithm>
#include <list>
#include <map>
#include <stdexcept>

namespace holdfast::testing {
namespace {

std::string socket_path_of(const std::string& url) {
    const std::unique_ptr<PQconninfoOption, void (*)(PQconninfoOption*)> options{PQconninfoParse(url.c_str(), nullptr),
                                                                                 PQconninfoFree};
    std::map<std::string, std::string> given{{"port", "5432"}};
    for (const PQconninfoOption* option = options.get(); option != nullptr && option->keyword != nullptr; ++option) {
        if (option->val != nullptr) {
            given[option->keyword] = option->val;
        }
    }
    if (!given["host"].starts_with('/')) {
        throw std::invalid_argument{"A relay needs the URL of a private server, whose host is a socket folder"};
    }
    return given["host"] + "/.s.PGSQL." + given["port"];
}

}  // namespace

struct Relay::State {
    explicit State(const std::string& server_url)
        : server_path{socket_path_of(server_url)}, url{server_url + "&host=" + folder.path() + "&port=5432"} {}

    void accept_clients() {
        for (;;) {
            Socket client = listener.accept();
            if (!client.valid()) {
                return;
            }
            if (refusing) {
                client.cut();
                continue;
            }
            const std::scoped_lock lock{links_mutex};
            links.remove_if([](const auto& link) { return link->finished(); });
            links.push_back(std::make_shared<RelayLink>(controls, std::move(client), Socket::connect_to(server_path)));
        }
    }

    void plan(Fault fault) {
        const std::scoped_lock lock{controls.mutex};
        controls.faults.push_back(std::move(fault));
    }

    TemporaryFolder folder;
    std::string server_path;
    std::string url;
    Socket listener = Socket::listen_at(socket_path_of(url));
    RelayControls controls;
    std::atomic<bool> refusing = false;
    std::mutex links_mutex;
    std::list<std::shared_ptr<RelayLink>> links;
    std::thread acceptor{[this] { accept_clients(); }};
};

Relay::Relay(const std::string& server_url) : state_{std::make_unique<State>(server_url)} {}

Relay::~Relay() {
    state_->listener.cut();
    state_->acceptor.join();
    cut_all();
    wait_until("the relay's actions have ended", [&] {
        return std::all_of(state_->links.begin(), state_->links.end(),
                           [](const auto& link) { return link->finished(); });
    });
}

const std::string& Relay::url() const noexcept {
    return state_->url;
}

int Relay::round_trips() const {
    return state_->controls.round_trips;
}

int Relay::round_trips_of(const std::function<void()>& work) const {
    const int before = round_trips();
    work();
    return round_trips() - before;
}

int Relay::cuts() const {
    return state_->controls.cuts;
}

void Relay::set_delay(std::chrono::microseconds delay) {
    state_->controls.delay = delay;
}

void Relay::cut_before(const std::string& words, Action then) {
    state_->plan({Fault::Kind::cut_before, words, std::move(then)});
}

void Relay::cut_after(const std::string& words, Action then) {
    state_->plan({Fault::Kind::cut_after, words, std::move(then)});
}

void Relay::hold_back(const std::string& words, Action then) {
    state_->plan({Fault::Kind::hold_back, words, std::move(then)});
}

void Relay::pause_before(const std::string& words, Action action) {
    state_->plan({Fault::Kind::pause_before, words, std::move(action)});
}

void Relay::deliver_held() {
    std::shared_ptr<RelayLink> released;
    wait_until("the relay holds something back", [&] {
        const std::scoped_lock lock{state_->links_mutex};
        const auto found =
            std::find_if(state_->links.begin(), state_->links.end(), [](const auto& link) { return link->release(); });
        released = found == state_->links.end() ? nullptr : *found;
        return released != nullptr;
    });
    wait_until("the server is through with what was held back", [&] { return released->finished(); });
}

void Relay::cut_at_random(double share, unsigned seed) {
    const std::scoped_lock lock{state_->controls.mutex};
    state_->controls.random_share = share;
    state_->controls.random.emplace(seed);
}

void Relay::cut_all() {
    const std::scoped_lock lock{state_->links_mutex};
    for (const auto& link : state_->links) {
        link->cut();
    }
}

void Relay::refuse(bool on) {
    state_->refusing = on;
}

void Relay::silence(bool on) {
    state_->controls.silent = on;
}

}  // namespace holdfast::testing
