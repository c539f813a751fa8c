#pragma once

#include <holdfast/testing/relay.hpp>

#include "client_stream.hpp"
#include "socket.hpp"

#include <atomic>
#include <chrono>
#include <deque>
#include <mutex>
#include <optional>
#include <random>
#include <string>
#include <thread>

namespace holdfast::testing {

struct Fault {
    enum class Kind { cut_before, cut_after, hold_back, pause_before };

    Kind kind = Kind::cut_before;
    std::string words{};  ///< Empty matches any statement.
    Relay::Action action{};

    bool matches(std::string_view sql) const;
};

/// What a relay tells its links, and what they count.
struct RelayControls {
    std::atomic<int> round_trips = 0;
    std::atomic<int> cuts = 0;
    std::atomic<std::chrono::microseconds> delay{};
    std::atomic<bool> silent = false;

    std::mutex mutex;  // for the rest
    std::deque<Fault> faults;
    double random_share = 0;
    std::optional<std::mt19937> random;
};

/// One client's connection through a relay, with a thread for each direction.
class RelayLink {
public:
    RelayLink(RelayControls& controls, Socket client, Socket server);
    RelayLink(const RelayLink&) = delete;
    RelayLink& operator=(const RelayLink&) = delete;
    ~RelayLink();

    void cut();
    bool finished() const { return finished_; }

    /// Sends on what is held back. False if nothing is.
    bool release();

private:
    void carry_requests();
    void carry_answers();
    void begin_round_trip();
    std::optional<Fault> fault_at(const ClientMessage& message);
    void break_off(const Fault& fault, ClientMessage message);
    void forward();

    RelayControls& controls_;
    Socket client_;
    Socket server_;
    ClientStream requests_{client_};
    std::string unsent_;
    std::optional<Fault> random_fault_;  // for the round trip under way
    std::atomic<bool> answered_ = true;
    std::atomic<bool> muted_ = false;
    std::atomic<bool> holding_ = false;
    std::atomic<bool> cut_ = false;
    std::atomic<bool> finished_ = false;
    std::thread answers_thread_{[this] { carry_answers(); }};
    std::thread requests_thread_{[this] { carry_requests(); }};
};

}  // namespace holdfast::testing
