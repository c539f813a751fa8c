#include <holdfast/testing/relay.hpp>
#include <holdfast/testing/temporary_folder.hpp>
#include <holdfast/testing/wait.hpp>

#include "relay_link.hpp"

#include <libpq-fe.h>

#include <algorithm>
#include <boost/asio/io_context.hpp>
#include <list>
#include <stdexcept>

namespace holdfast::testing {
namespace {

Local::endpoint endpoint_of(const std::string& url) {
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

struct Relay::State : Controls {
    explicit State(const std::string& server_url)
        : server{endpoint_of(server_url)}, url{server_url + "&host=" + folder.path() + "&port=5432"} {}

    void accept_clients() {
        for (error_code error; !error;) {
            Local::socket client{context};
            listener.accept(client, error);
            if (error || refusing) {
                shut(client);
                continue;
            }
            Local::socket upstream{context};
            error_code server_is_down;  // The link then ends at once, as if the server had hung up.
            upstream.connect(server, server_is_down);
            change([&] {
                links.remove_if([](const auto& link) { return link->finished(); });
                links.push_back(std::make_shared<Link>(*this, std::move(client), std::move(upstream)));
            });
        }
    }

    TemporaryFolder folder;
    Local::endpoint server;
    std::string url;
    boost::asio::io_context context;
    Local::acceptor listener{context, endpoint_of(url)};
    std::list<std::shared_ptr<Link>> links;  // under the mutex
    std::thread acceptor{[this] { accept_clients(); }};
};

Relay::Relay(const std::string& server_url) : state_{std::make_unique<State>(server_url)} {}

Relay::~Relay() {
    shutdown(state_->listener.native_handle(), SHUT_RDWR);  // Asio cannot interrupt a blocking accept.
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
    return state_->round_trips;
}

int Relay::round_trips_of(const std::function<void()>& work) const {
    const int before = round_trips();
    work();
    return round_trips() - before;
}

int Relay::cuts() const {
    return state_->cuts;
}

void Relay::set_delay(std::chrono::microseconds delay) {
    state_->delay = delay;
}

void Relay::cut_before(const std::string& words, Action then) {
    state_->plan({Fault::cut_before, words, std::move(then)});
}

void Relay::cut_after(const std::string& words, Action then) {
    state_->plan({Fault::cut_after, words, std::move(then)});
}

void Relay::hold_back(const std::string& words, Action then) {
    state_->plan({Fault::hold_back, words, std::move(then)});
}

void Relay::pause_before(const std::string& words, Action action) {
    state_->plan({Fault::pause_before, words, std::move(action)});
}

void Relay::fall_silent_before(const std::string& words, std::function<void(pid_t)> action) {
    state_->plan({Fault::fall_silent, words, {}, std::move(action)});
}

void Relay::deliver_held() {
    std::shared_ptr<Link> released;
    wait_until("the relay holds something back", [&] {
        state_->change([&] {
            for (const auto& link : state_->links) {
                if (!released && link->release()) {
                    released = link;
                }
            }
        });
        return released != nullptr;
    });
    wait_until("the server is through with what was held back", [&] { return released->finished(); });
}

void Relay::cut_at_random(double share, unsigned seed) {
    state_->change([&] {
        state_->random_share = share;
        state_->random.emplace(seed);
    });
}

void Relay::cut_all() {
    state_->change([&] {
        for (const auto& link : state_->links) {
            link->cut();
        }
    });
}

void Relay::refuse(bool on) {
    state_->refusing = on;
}

void Relay::silence(bool on) {
    state_->silent = on;
}

void Relay::partition(bool on) {
    state_->change([&] { state_->partitioned = on; });
}

}  // namespace holdfast::testing
