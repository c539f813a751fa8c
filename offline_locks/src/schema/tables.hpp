#pragma once

#include <string_view>

namespace holdfast::detail::locks {

/// The tables of locks, breaks and waiters.
inline constexpr std::string_view tables_step = R"sql(
CREATE SEQUENCE holdfast.lock_tokens;

CREATE TABLE holdfast.locks (
    resource text COLLATE "C",
    mode text NOT NULL CHECK (mode IN ('shared', 'exclusive')),
    owner text COLLATE "C",
    user_name text NOT NULL,
    taken_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    expires_at timestamptz NOT NULL,
    token bigint NOT NULL DEFAULT nextval('holdfast.lock_tokens'),
    lease interval NOT NULL,
    PRIMARY KEY (resource, owner));
-- Under another collation, a search by owner fits only this index, and one by resource and owner only the key.
-- A plan made while the table was empty could otherwise pick either.
CREATE INDEX locks_by_owner ON holdfast.locks (owner COLLATE "POSIX");
CREATE INDEX locks_by_expiry ON holdfast.locks (expires_at);

CREATE TABLE holdfast.lock_breaks (
    resource text COLLATE "C",
    owner text COLLATE "C",
    broken_by text NOT NULL,
    broken_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (resource, owner));
CREATE INDEX lock_breaks_by_age ON holdfast.lock_breaks (broken_at);

CREATE UNLOGGED TABLE holdfast.lock_waiters (
    resource text COLLATE "C",
    mode text NOT NULL,
    owner text COLLATE "C",
    user_name text NOT NULL,
    since timestamptz NOT NULL,
    alive_until timestamptz NOT NULL,
    wait_id text COLLATE "C",
    PRIMARY KEY (resource, owner, wait_id));

-- Never holds a committed row: see take_turns.
CREATE UNLOGGED TABLE holdfast.lock_turns (name text COLLATE "C" PRIMARY KEY) WITH (vacuum_truncate = false);

-- One line of the answer to a request for locks. A waiter's has no expiry and no token.
CREATE TYPE holdfast.lock_finding AS (
    resource text, mode text, owner text, user_name text, taken_at timestamptz, expires_at timestamptz, token bigint,
    kind text);
)sql";

}  // namespace holdfast::detail::locks
