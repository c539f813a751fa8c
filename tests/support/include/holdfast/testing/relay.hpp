#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>
#include <memory>
#include <string>

namespace holdfast::testing {

/// A stand-in for the network between clients and a private server, which counts round trips and fails on demand.
/// It is thread-safe. Forked children may connect through it, but only the process that made it controls it.
///
/// A fault strikes once, at the next statement on any connection whose SQL holds `words` as whole words in that letter
/// case: "COMMIT" does not match "READ COMMITTED". Faults that are asked for together strike in that order.
class Relay {
public:
    /// Runs on a thread of the relay, and must not throw.
    using Action = std::function<void()>;

    explicit Relay(const std::string& server_url);
    Relay(const Relay&) = delete;
    Relay& operator=(const Relay&) = delete;
    ~Relay();

    /// The server's URL, leading through the relay.
    const std::string& url() const noexcept;

    /// How often a client has sent something after it had asked for an answer and got one. Connecting counts too.
    int round_trips() const;

    /// The round trips that `work` takes.
    int round_trips_of(const std::function<void()>& work) const;

    /// How many connections the relay has cut by a fault, asked for or random.
    int cuts() const;

    /// Adds `delay` to every round trip.
    void set_delay(std::chrono::microseconds delay);

    /// The server gets all that precedes the statement. When its backend has ended, `then` runs and the client is cut.
    void cut_before(const std::string& words, Action then = {});

    /// As `cut_before`, but the server also gets the statement and the rest of its round trip. The answer is lost.
    void cut_after(const std::string& words, Action then = {});

    /// The server gets all that precedes the statement, `then` runs and the client is cut. The server notices nothing:
    /// the statement and the rest of its round trip are still on their way, until `deliver_held`.
    void hold_back(const std::string& words, Action then = {});

    /// Waits until something is held back, delivers it, and returns when the server is through with it.
    void deliver_held();

    /// The server gets all that precedes the statement, and the rest once `action` has returned. Nothing is cut.
    void pause_before(const std::string& words, Action action);

    /// As `pause_before`, and meanwhile nothing from the server reaches that client either. `action` is given the
    /// client's process.
    void fall_silent_before(const std::string& words, std::function<void(pid_t)> action);

    /// Cuts this share of all round trips: at their first statement, before their COMMIT, or before their answer.
    void cut_at_random(double share, unsigned seed = 1);

    /// Cuts every open connection now.
    void cut_all();

    /// While on, new connections are closed at once. `cut_after("COMMIT", [&] { relay.refuse(); })` starts an outage.
    void refuse(bool on = true);

    /// While on, whatever the server sends is lost, on open and on new connections.
    void silence(bool on = true);

    /// While on, nothing passes either way, on open and on new connections, not even that a side has closed. As with
    /// TCP, it all arrives once this is turned off, unless `cut_all` comes first.
    void partition(bool on = true);

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace holdfast::testing
