#include "mailbox.hpp"

#include <fstream>

namespace stress {

std::filesystem::path Mailbox::some_slot() {
    return folder_ / ("ticket-" + std::to_string(dice_.between(1, 8)));
}

void Mailbox::post(const Ticket& ticket) {
    const std::filesystem::path written = folder_ / ticket.record.id;
    std::ofstream{written} << ticket.draft << '\n' << intent_line(ticket.record);
    std::filesystem::path slot = some_slot();
    for (int tries = 0; tries < 4 && exists(slot); ++tries) {
        slot = some_slot();
    }
    rename(written, slot);
}

std::optional<Ticket> Mailbox::take() {
    const std::filesystem::path slot = some_slot();
    std::ifstream file{slot};
    Ticket ticket;
    if (!std::getline(file, ticket.draft)) {
        return std::nullopt;
    }
    if (!dice_.one_in(6)) {
        remove(slot);
    }
    ticket.record = read_log(file).at(0);
    return ticket;
}

}  // namespace stress
