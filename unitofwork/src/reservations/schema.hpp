#pragma once

#include <string_view>

namespace holdfast::detail {

// Whoever reserves or lowers a counter holds its row, so only renewals and releases can happen meanwhile.
inline constexpr std::string_view reservations_schema = R"sql(
CREATE TABLE holdfast.reservations (
    resource    text COLLATE "C",
    column_name text COLLATE "C",
    owner       text COLLATE "C",
    user_name   text NOT NULL,
    tenant      text NOT NULL,
    amount      numeric NOT NULL,
    lease       interval NOT NULL,
    expires_at  timestamptz NOT NULL,
    PRIMARY KEY (resource, column_name, owner)
);
CREATE INDEX reservations_by_owner ON holdfast.reservations (owner);
SELECT holdfast.grant_as_on_receipts('holdfast.reservations');

-- Lapsed ones are deleted rather than passed over. That waits for a renewal under way, and rules out a later one.
CREATE FUNCTION holdfast.reserved_by_others(name text, counter text, me text) RETURNS numeric
LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $$
BEGIN
    DELETE FROM holdfast.reservations WHERE resource = name AND column_name = counter AND expires_at <= clock_timestamp();
    RETURN (SELECT coalesce(sum(amount), 0) FROM holdfast.reservations
            WHERE resource = name AND column_name = counter AND owner <> me);
END $$;

-- What the owner has already, it can always keep or lower.
CREATE FUNCTION holdfast.reserve(name text, counter text, me text, my_user text, my_tenant text, wanted numeric,
                                 length interval, stored numeric) RETURNS void
LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $$
DECLARE
    others numeric := holdfast.reserved_by_others(name, counter, me);
    mine numeric;
BEGIN
    DELETE FROM holdfast.reservations WHERE resource = name AND column_name = counter AND owner = me
    RETURNING amount INTO mine;
    IF wanted > coalesce(mine, 0) AND wanted > coalesce(stored, 0) - others THEN
        PERFORM holdfast.refuse('too little is left');
    END IF;
    INSERT INTO holdfast.reservations
    VALUES (name, counter, me, my_user, my_tenant, wanted, length, clock_timestamp() + length);
END $$;
)sql";

}  // namespace holdfast::detail
