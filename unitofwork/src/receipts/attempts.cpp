#include "receipts/attempts.hpp"

#include <holdfast/orm/detail/digest.hpp>

#include <fmt/core.h>

namespace holdfast::detail {
namespace {

// An id is 32 hexadecimal digits: 12 of milliseconds, 16 at random, and 4 that count the sendings.
constexpr std::size_t stem_digits = 28;

std::string id_at(std::chrono::system_clock::time_point time, std::string_view random) {
    const auto milliseconds = std::chrono::floor<std::chrono::milliseconds>(time.time_since_epoch()).count();
    return fmt::format("{:012x}{:0<16.16}0000", std::max<std::int64_t>(milliseconds, 0), random);
}

}  // namespace

std::string first_attempt() {
    return id_at(std::chrono::system_clock::now(), random_id());
}

std::string next_attempt(const std::string& attempt) {
    return fmt::format("{}{:04x}", attempt.substr(0, stem_digits),
                       (std::stoi(attempt.substr(stem_digits), nullptr, 16) + 1) & 0xffff);
}

Statement insert_attempt(const std::string& attempt, std::chrono::seconds lifetime) {
    // The lifetime is in the text, so that the server reads it only once.
    return {"INSERT INTO holdfast.attempts VALUES ($1, now() + interval '" + std::to_string(lifetime.count()) +
                " s', true)",
            {attempt}};
}

Statement settle_attempt(const std::string& attempt, std::chrono::seconds void_lifetime) {
    // The row is read by a write, so that the answer waits for a synchronous standby as the lost one did.
    return sql(
        "INSERT INTO holdfast.attempts AS a VALUES ($1, now() + $2::interval, false) ON CONFLICT (id) DO UPDATE SET "
        "stored = a.stored RETURNING stored, expires_at",
        attempt, void_lifetime.count());
}

std::optional<Timestamp> read_attempt(const Result& result, std::chrono::seconds lifetime) {
    return result.get<bool>() ? std::optional{result.get<Timestamp>(0, 1) - lifetime} : std::nullopt;
}

Statement refuse_if_attempt(const std::string& attempt) {
    return {"SELECT holdfast.refuse('the business transaction has ended') FROM holdfast.attempts WHERE id = $1",
            {attempt}};
}

Statement sweep_attempts(std::chrono::seconds lifetime) {
    // The id only narrows the search. What has expired is for the server's clock to say.
    return {
        "DELETE FROM holdfast.attempts WHERE ctid = ANY (ARRAY(SELECT ctid FROM holdfast.attempts WHERE id < $1 AND "
        "expires_at < now() ORDER BY id LIMIT 1000 FOR UPDATE SKIP LOCKED))",
        {id_at(std::chrono::system_clock::now() - lifetime, "")},
        false};
}

}  // namespace holdfast::detail
