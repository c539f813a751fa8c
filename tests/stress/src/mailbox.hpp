#pragma once

#include "checker/history.hpp"
#include "dice.hpp"

#include <filesystem>
#include <optional>
#include <string>

namespace stress {

/// Work for any client to go on with.
struct Ticket {
    std::string draft{};  ///< If empty, this is a second click on a form whose idempotency key is `record.work`.
    Attempt record{};
};

/// A few files, through which threads and processes pass tickets. Now and then two of them get the same one.
class Mailbox {
public:
    Mailbox(std::filesystem::path folder, Dice& dice) : folder_{std::move(folder)}, dice_{dice} {}

    /// It may push out another ticket, whose draft is then forgotten as a real user's can be.
    void post(const Ticket& ticket);

    std::optional<Ticket> take();

private:
    std::filesystem::path some_slot();

    std::filesystem::path folder_;
    Dice& dice_;
};

}  // namespace stress
