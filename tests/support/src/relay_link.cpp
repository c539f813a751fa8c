#include "relay_link.hpp"

#include <sys/prctl.h>

#include <array>
#include <cctype>
#include <utility>

namespace holdfast::testing {

bool Fault::matches(std::string_view sql) const {
    const auto in_word = [&](std::size_t at) {
        return at < sql.size() && (std::isalnum(static_cast<unsigned char>(sql[at])) != 0 || sql[at] == '_');
    };
    const auto splits_word = [&](std::size_t at) { return at > 0 && in_word(at - 1) && in_word(at); };
    for (auto at = sql.find(words); at != std::string_view::npos; at = sql.find(words, at + 1)) {
        if (!splits_word(at) && !splits_word(at + words.size())) {
            return true;
        }
    }
    return false;
}

RelayLink::RelayLink(RelayControls& controls, Socket client, Socket server)
    : controls_{controls}, client_{std::move(client)}, server_{std::move(server)} {}

RelayLink::~RelayLink() {
    cut();
    requests_thread_.join();
}

void RelayLink::cut() {
    client_.cut();
    server_.cut();
    cut_ = true;
    release();
}

bool RelayLink::release() {
    const bool held = holding_.exchange(false);
    holding_.notify_all();
    return held;
}

void RelayLink::carry_answers() {
    for (std::string bytes; server_.receive(bytes); bytes.clear()) {
        answered_ = true;
        if (!muted_ && !controls_.silent && !client_.send(bytes)) {
            server_.cut();
        }
    }
    if (!muted_ && !controls_.silent) {
        client_.cut();
    }
}

void RelayLink::carry_requests() {
    prctl(PR_SET_TIMERSLACK, 1);  // Otherwise every delay is 50 microseconds too long.
    std::optional<Fault> fault;
    bool asked = true;
    while (const std::optional<ClientMessage> message = requests_.next()) {
        if (answered_.exchange(false) && asked && !message->goodbye) {
            begin_round_trip();
        }
        asked = message->asks_for_answer;
        fault = fault_at(*message);
        if (fault && fault->kind == Fault::Kind::pause_before) {
            forward();
            std::exchange(fault, std::nullopt)->action();
        } else if (fault) {
            break_off(*fault, *message);
            break;
        }
        unsent_ += message->bytes;
        if (!requests_.ready()) {
            forward();
        }
    }
    server_.finish_sending();
    answers_thread_.join();
    if (fault && fault->action && fault->kind != Fault::Kind::hold_back) {
        fault->action();
    }
    client_.cut();
    finished_ = true;
}

void RelayLink::begin_round_trip() {
    ++controls_.round_trips;
    std::this_thread::sleep_for(controls_.delay.load());

    const std::scoped_lock lock{controls_.mutex};
    random_fault_.reset();
    if (controls_.random && std::bernoulli_distribution{controls_.random_share}(*controls_.random)) {
        const std::array<Fault, 3> choices{Fault{Fault::Kind::cut_before}, Fault{Fault::Kind::cut_before, "COMMIT"},
                                           Fault{Fault::Kind::cut_after}};
        random_fault_ = choices.at((*controls_.random)() % choices.size());
    }
}

std::optional<Fault> RelayLink::fault_at(const ClientMessage& message) {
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

void RelayLink::break_off(const Fault& fault, ClientMessage message) {
    muted_ = true;
    ++controls_.cuts;
    forward();
    if (fault.kind == Fault::Kind::cut_before) {
        return;
    }
    for (std::optional<ClientMessage> rest = message; rest; rest = requests_.next()) {
        unsent_ += rest->bytes;
        if (rest->asks_for_answer) {
            break;
        }
    }
    if (fault.kind == Fault::Kind::hold_back) {
        if (fault.action) {
            fault.action();
        }
        holding_ = true;
        client_.cut();
        if (!cut_) {
            holding_.wait(true);
        }
    }
    forward();
}

void RelayLink::forward() {
    server_.send(unsent_);
    unsent_.clear();
}

}  // namespace holdfast::testing
