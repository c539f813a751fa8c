#pragma once

#include <holdfast/testing/relay.hpp>

#include "client_message.hpp"

#include <sys/prctl.h>

#include <array>
#include <atomic>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/write.hpp>
#include <cctype>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <random>
#include <thread>
#include <utility>

namespace holdfast::testing {

using Local = boost::asio::local::stream_protocol;
using boost::system::error_code;

/// Unlike closing, this wakes blocked threads, and works while a forked child holds a copy of the socket.
inline void shut(Local::socket& socket, Local::socket::shutdown_type what = Local::socket::shutdown_both) {
    error_code already_gone;
    socket.shutdown(what, already_gone);
}

struct Fault {
    enum Kind { cut_before, cut_after, hold_back, pause_before, fall_silent };

    Kind kind = cut_before;
    std::string words{};  ///< Empty matches any statement.
    Relay::Action action{};
    std::function<void(pid_t)> while_silent{};

    bool matches(std::string_view sql) const {
        const auto in_word = [&](std::size_t at) {
            return at < sql.size() && (std::isalnum(static_cast<unsigned char>(sql[at])) != 0 || sql[at] == '_');
        };
        const auto splits_word = [&](std::size_t at) { return at > 0 && in_word(at - 1) && in_word(at); };
        auto at = sql.find(words);
        while (at != std::string_view::npos && (splits_word(at) || splits_word(at + words.size()))) {
            at = sql.find(words, at + 1);
        }
        return at != std::string_view::npos;
    }
};

/// What a relay tells its links, and what they count.
struct Controls {
    std::atomic<int> round_trips = 0;
    std::atomic<int> cuts = 0;
    std::atomic<std::chrono::microseconds> delay{};
    std::atomic<bool> refusing = false;
    std::atomic<bool> silent = false;
    std::atomic<bool> partitioned = false;

    std::mutex mutex;  // for the rest, and for all that `changed` announces
    std::condition_variable changed;
    std::deque<Fault> faults;
    double random_share = 0;
    std::optional<std::mt19937> random;

    void change(const std::function<void()>& how) {
        const std::scoped_lock lock{mutex};
        how();
        changed.notify_all();
    }

    void plan(Fault fault) {
        change([&] { faults.push_back(std::move(fault)); });
    }
};

/// One client's connection through a relay. Each direction has a thread that blocks: on an event loop, one link's
/// action would stall all the others.
class Link {
public:
    Link(Controls& controls, Local::socket client, Local::socket server)
        : controls_{controls}, client_{std::move(client)}, server_{std::move(server)} {}

    bool finished() const { return finished_; }

    /// Sends on what is held back. False if nothing is. Like `cut`, it is for use within `Controls::change`.
    bool release() { return holding_.exchange(false); }

    void cut() {
        shut(client_);
        shut(server_);
        cut_ = true;
    }

private:
    void stay_while(const std::atomic<bool>& condition) {
        if (condition) {
            std::unique_lock lock{controls_.mutex};
            controls_.changed.wait(lock, [&] { return cut_ || !condition; });
        }
    }

    /// Appends what comes next to `bytes`. False at the end of the stream.
    bool receive(Local::socket& from, std::string& bytes) {
        std::array<char, 65536> piece;
        error_code error;
        bytes.append(piece.data(), from.read_some(boost::asio::buffer(piece), error));
        stay_while(controls_.partitioned);
        stay_while(silent_);
        return !error;
    }

    /// Empties `bytes`. False if the peer has gone.
    static bool send(Local::socket& to, std::string& bytes) {
        error_code error;
        boost::asio::write(to, boost::asio::buffer(bytes), error);
        bytes.clear();
        return !error;
    }

    void carry_answers() {
        for (std::string bytes; receive(server_, bytes); bytes.clear()) {
            answered_ = true;
            if (!muted_ && !controls_.silent && !send(client_, bytes)) {
                shut(server_);
            }
        }
        if (!muted_ && !controls_.silent) {
            shut(client_);
        }
    }

    void carry_requests() {
        prctl(PR_SET_TIMERSLACK, 1);  // Otherwise every delay is 50 microseconds too long.
        std::thread answers{[this] { carry_answers(); }};
        std::optional<Fault> fault;
        bool asked = true;
        while (const std::optional<ClientMessage> message = next_request()) {
            if (answered_.exchange(false) && asked && !message->goodbye) {
                begin_round_trip();
            }
            asked = message->asks_for_answer;
            fault = fault_at(*message);
            if (fault && fault->kind == Fault::pause_before) {
                send(server_, unsent_);
                fault->action();
                fault.reset();
            } else if (fault && fault->kind == Fault::fall_silent) {
                fall_silent(*std::exchange(fault, {}));
            } else if (fault) {
                break_off(*fault, *message);
                break;
            }
            unsent_ += message->bytes;
        }
        shut(server_, Local::socket::shutdown_send);
        answers.join();
        if (fault && fault->action && fault->kind != Fault::hold_back) {
            fault->action();
        }
        shut(client_);
        finished_ = true;
    }

    /// Empty at the end of the stream. Before it waits for the client, the server gets what has gathered.
    std::optional<ClientMessage> next_request() {
        for (;;) {
            if (std::optional<ClientMessage> message = parser_.take(unparsed_)) {
                return message;
            }
            if (!muted_) {
                send(server_, unsent_);
            }
            received_.erase(0, received_.size() - unparsed_.size());
            const bool open = receive(client_, received_);
            unparsed_ = received_;
            if (!open) {
                return std::nullopt;
            }
        }
    }

    void begin_round_trip() {
        ++controls_.round_trips;
        std::this_thread::sleep_for(controls_.delay.load());

        const std::scoped_lock lock{controls_.mutex};
        random_fault_.reset();
        if (controls_.random && std::bernoulli_distribution{controls_.random_share}(*controls_.random)) {
            const std::array<Fault, 3> choices{
                {{Fault::cut_before}, {Fault::cut_before, "COMMIT"}, {Fault::cut_after}}};
            random_fault_ = choices.at((*controls_.random)() % choices.size());
        }
    }

    std::optional<Fault> fault_at(const ClientMessage& message) {
        const std::scoped_lock lock{controls_.mutex};
        if (message.sql && !controls_.faults.empty() && controls_.faults.front().matches(*message.sql)) {
            Fault fault = std::move(controls_.faults.front());
            controls_.faults.pop_front();
            return fault;
        }
        if (random_fault_ && (message.asks_for_answer || (message.sql && random_fault_->matches(*message.sql)))) {
            return random_fault_;
        }
        return std::nullopt;
    }

    void fall_silent(const Fault& fault) {
        silent_ = true;
        send(server_, unsent_);
        ucred client{};
        socklen_t size = sizeof client;
        getsockopt(client_.native_handle(), SOL_SOCKET, SO_PEERCRED, &client, &size);
        fault.while_silent(client.pid);
        controls_.change([&] { silent_ = false; });
    }

    void break_off(const Fault& fault, const ClientMessage& message) {
        muted_ = true;
        ++controls_.cuts;
        send(server_, unsent_);
        if (fault.kind == Fault::cut_before) {
            return;
        }
        for (std::optional rest = message; rest; rest = rest->asks_for_answer ? std::nullopt : next_request()) {
            unsent_ += rest->bytes;
        }
        if (fault.kind == Fault::hold_back) {
            if (fault.action) {
                fault.action();
            }
            holding_ = true;
            shut(client_);
            stay_while(holding_);
            holding_ = false;
        }
        send(server_, unsent_);
    }

    Controls& controls_;
    Local::socket client_;
    Local::socket server_;
    ClientMessageParser parser_;
    std::string received_;
    std::string_view unparsed_;  // the end of `received_`
    std::string unsent_;
    std::optional<Fault> random_fault_;  // for the round trip under way
    std::atomic<bool> answered_ = true;
    std::atomic<bool> muted_ = false;
    std::atomic<bool> silent_ = false;
    std::atomic<bool> holding_ = false;
    std::atomic<bool> cut_ = false;
    std::atomic<bool> finished_ = false;
    std::jthread requests_{[this] { carry_requests(); }};
};

}  // namespace holdfast::testing
