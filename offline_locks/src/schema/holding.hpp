#pragma once

#include <string_view>

namespace holdfast::detail::locks {

/// What a holder does with its locks: check, use up, release and renew; and the sweep.
inline constexpr std::string_view holding_step = R"sql(
CREATE FUNCTION holdfast.resources_of(me text) RETURNS text[] LANGUAGE plpgsql AS $$
BEGIN
    RETURN ARRAY(SELECT resource FROM holdfast.locks WHERE owner COLLATE "POSIX" = me);
END $$;

CREATE FUNCTION holdfast.require_held(me text, names text[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM holdfast.refuse() FROM holdfast.locks
    WHERE resource = ANY (names) AND owner = me AND expires_at > clock_timestamp()
    HAVING count(*) < cardinality(names);
END $$;

CREATE FUNCTION holdfast.require_free(me text, names text[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    live boolean;
BEGIN
    -- Nearly every commit finds no lock, which this tells at less cost than an aggregate.
    PERFORM FROM holdfast.locks WHERE resource = ANY (names) AND owner <> me;
    IF NOT FOUND THEN
        RETURN;
    END IF;
    SELECT bool_or(expires_at > clock_timestamp()) INTO live FROM holdfast.locks
    WHERE resource = ANY (names) AND owner <> me;
    -- A lock that looks lapsed may have been renewed just in time by a transaction that has yet to commit.
    IF NOT live AND current_setting('transaction_read_only') = 'off' THEN
        SELECT bool_or(expires_at > clock_timestamp()) INTO live FROM (
            SELECT expires_at FROM holdfast.locks WHERE resource = ANY (names) AND owner <> me FOR SHARE) lapsed;
    END IF;
    IF live THEN
        PERFORM holdfast.refuse();
    END IF;
END $$;

CREATE FUNCTION holdfast.consume_locks(me text, names text[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    mine text[] := holdfast.resources_of(me);
BEGIN
    WITH gone AS (
        DELETE FROM holdfast.locks WHERE resource = ANY (mine) AND owner = me
        RETURNING resource, expires_at > clock_timestamp() AS live)
    SELECT ARRAY(SELECT unnest(names) EXCEPT SELECT resource FROM gone WHERE live) INTO names;
    IF cardinality(names) > 0 THEN
        PERFORM holdfast.refuse();
    END IF;
END $$;

-- Without a token, whichever grants the owner has. Counts the live ones.
CREATE FUNCTION holdfast.release_locks(me text, names text[], only_token bigint, OUT released bigint)
LANGUAGE plpgsql AS $$
BEGIN
    WITH gone AS (
        DELETE FROM holdfast.locks WHERE resource = ANY (names) AND owner = me AND token = coalesce(only_token, token)
        RETURNING expires_at > clock_timestamp() AS live)
    SELECT count(*) INTO released FROM gone WHERE live;
END $$;

CREATE FUNCTION holdfast.renew_locks(me text, names text[], only_token bigint) RETURNS SETOF holdfast.locks
LANGUAGE plpgsql AS $$
BEGIN
    -- An UPDATE that had to wait would have read the clock before waiting.
    PERFORM FROM holdfast.locks WHERE resource = ANY (names) AND owner = me FOR NO KEY UPDATE;
    RETURN QUERY
        UPDATE holdfast.locks SET expires_at = clock_timestamp() + lease
        WHERE resource = ANY (names) AND owner = me AND token = coalesce(only_token, token)
            AND expires_at > clock_timestamp()
        RETURNING *;
END $$;

CREATE FUNCTION holdfast.sweep_locks() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM holdfast.locks WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM holdfast.locks WHERE expires_at < now() LIMIT 1000 FOR UPDATE SKIP LOCKED));
    DELETE FROM holdfast.lock_breaks WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM holdfast.lock_breaks WHERE broken_at < now() - interval '30 days'
        LIMIT 1000 FOR UPDATE SKIP LOCKED));
    -- A waiter that was only slow finds its place in the queue again.
    DELETE FROM holdfast.lock_waiters WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM holdfast.lock_waiters WHERE alive_until < now() - interval '1 minute'
        LIMIT 1000 FOR UPDATE SKIP LOCKED));
END $$;
)sql";

}  // namespace holdfast::detail::locks
