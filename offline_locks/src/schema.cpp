#include <holdfast/offline_locks/detail/protocol.hpp>

#include <array>

// Every writer locks in one order: first turns by name, then rows of holdfast.locks by (resource, owner).
// Each statement in a function has a snapshot of its own, so it sees whatever the one before it waited for.

namespace holdfast::detail::locks {
namespace {

constexpr std::string_view tables_step = R"sql(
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

constexpr std::string_view holding_step = R"sql(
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
BEGIN
    PERFORM holdfast.refuse() FROM holdfast.locks
    WHERE resource = ANY (names) AND owner <> me AND expires_at > clock_timestamp();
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

constexpr std::string_view waiting_step = R"sql(
-- Whoever inserts a key waits for the transaction that inserted it first, even if that has deleted it again.
-- So this is a row lock for each name, until the transaction ends, that leaves no row and needs no shared memory.
CREATE FUNCTION holdfast.take_turns(names text[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO holdfast.lock_turns SELECT DISTINCT name COLLATE "C" FROM unnest(names) name ORDER BY 1;
    DELETE FROM holdfast.lock_turns WHERE name = ANY (names);
END $$;

-- The owners that wait for `me`, directly or through others: for held locks and, if asked, for places in queues.
CREATE FUNCTION holdfast.owners_behind(me text, in_queues boolean) RETURNS text[] LANGUAGE plpgsql AS $$
BEGIN
    RETURN ARRAY(
        WITH RECURSIVE behind (owner, is_start) AS (
            SELECT me COLLATE "C", true
            UNION
            SELECT w.owner, false FROM behind b, holdfast.lock_waiters w
            WHERE w.owner <> b.owner AND w.alive_until > clock_timestamp() AND (
                EXISTS (SELECT FROM holdfast.locks l
                        WHERE l.resource = w.resource AND l.owner = b.owner AND 'exclusive' IN (l.mode, w.mode)
                            AND l.expires_at > clock_timestamp())
                OR in_queues AND EXISTS (
                        SELECT FROM holdfast.lock_waiters e
                        WHERE e.resource = w.resource AND e.owner = b.owner AND 'exclusive' IN (e.mode, w.mode)
                            AND e.since < w.since AND e.alive_until > clock_timestamp())))
        SELECT owner FROM behind WHERE NOT is_start);
END $$;

CREATE FUNCTION holdfast.waiting_since(me text, names text[], my_wait text) RETURNS timestamptz LANGUAGE plpgsql AS $$
BEGIN
    RETURN coalesce(
        (SELECT min(since) FROM holdfast.lock_waiters WHERE resource = ANY (names) AND owner = me AND wait_id = my_wait),
        clock_timestamp());
END $$;

-- What stands in the way of a request: other owners' locks, and waiters that came first.
CREATE FUNCTION holdfast.lock_obstacles(me text, names text[], modes text[], my_wait text, even_lapsed boolean)
RETURNS SETOF holdfast.lock_finding LANGUAGE plpgsql AS $$
DECLARE
    my_place timestamptz;
    behind_me text[] := '{}';
BEGIN
    RETURN QUERY
        SELECT l.* FROM unnest(names, modes) want (resource, mode), LATERAL (
            SELECT resource, mode, owner, user_name, taken_at, expires_at, token, text 'holder' FROM holdfast.locks
            WHERE resource = want.resource AND owner <> me AND 'exclusive' IN (mode, want.mode)
                AND (even_lapsed OR expires_at > clock_timestamp())
            OFFSET 0) l;

    IF NOT EXISTS (SELECT FROM holdfast.lock_waiters WHERE resource = ANY (names) AND owner <> me) THEN
        RETURN;
    END IF;
    my_place := holdfast.waiting_since(me, names, my_wait);
    -- Queueing behind someone who waits for this owner's locks would be a deadlock made by the queue alone.
    IF EXISTS (SELECT FROM holdfast.locks WHERE owner COLLATE "POSIX" = me) THEN
        behind_me := holdfast.owners_behind(me, true);
    END IF;
    RETURN QUERY
        SELECT w.* FROM unnest(names, modes) want (resource, mode), LATERAL (
            SELECT resource, mode, owner, user_name, since, NULL::timestamptz, NULL::bigint, text 'waiter'
            FROM holdfast.lock_waiters
            WHERE resource = want.resource AND owner <> me AND 'exclusive' IN (mode, want.mode)
                AND since < my_place AND alive_until > clock_timestamp() AND owner <> ALL (behind_me)
                AND NOT holdfast.holds_lock(me, want.resource, want.mode)
            OFFSET 0) w;
END $$;

CREATE FUNCTION holdfast.stop_waiting(me text, names text[], my_wait text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM holdfast.lock_waiters WHERE resource = ANY (names) AND owner = me AND wait_id = my_wait;
END $$;

-- One poll. A waiter joins the queue of each resource that it finds taken, and stays there until its wait ends.
CREATE FUNCTION holdfast.keep_waiting(me text, my_user text, names text[], modes text[], my_wait text, detect boolean)
RETURNS SETOF holdfast.lock_finding LANGUAGE plpgsql AS $$
DECLARE
    my_place timestamptz := holdfast.waiting_since(me, names, my_wait);
    obstacles holdfast.lock_finding[] := ARRAY(SELECT holdfast.lock_obstacles(me, names, modes, my_wait, false));
BEGIN
    RETURN QUERY SELECT * FROM unnest(obstacles);

    UPDATE holdfast.lock_waiters SET alive_until = clock_timestamp() + interval '2 seconds'
    WHERE resource = ANY (names) AND owner = me AND wait_id = my_wait
        AND alive_until < clock_timestamp() + interval '1.5 seconds';
    INSERT INTO holdfast.lock_waiters
    SELECT resource, mode, me, my_user, my_place, clock_timestamp() + interval '2 seconds', my_wait
    FROM (SELECT resource, min(mode) AS mode FROM (
              SELECT * FROM unnest(names, modes) UNION ALL SELECT resource, NULL FROM unnest(obstacles)
          ) wanted_or_taken (resource, mode) GROUP BY resource HAVING count(*) > 1) wanted_and_taken
    ON CONFLICT DO NOTHING;

    IF detect AND me = ANY (holdfast.owners_behind(me, false)) THEN
        -- Of those who see one cycle, the first leaves it, and the others no longer find it when their turn comes.
        PERFORM holdfast.take_turns('{holdfast: choosing a victim}');
        IF me = ANY (holdfast.owners_behind(me, false)) THEN
            PERFORM holdfast.stop_waiting(me, names, my_wait);
            RETURN NEXT (NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'deadlock')::holdfast.lock_finding;
        END IF;
    END IF;
END $$;
)sql";

constexpr std::string_view taking_step = R"sql(
CREATE FUNCTION holdfast.holds_lock(me text, name text, at_least text) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    RETURN EXISTS (SELECT FROM holdfast.locks WHERE resource = name AND owner = me AND mode IN ('exclusive', at_least)
                       AND expires_at > clock_timestamp());
END $$;

-- The place of the longest prefix that fits.
CREATE FUNCTION holdfast.lock_rank(name text, prefixes text[]) RETURNS bigint LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN coalesce((SELECT place FROM unnest(prefixes) WITH ORDINALITY p (prefix, place)
                     WHERE starts_with(name, prefix) ORDER BY length(prefix) DESC, place LIMIT 1),
                    cardinality(prefixes) + 1);
END $$;

-- If the request breaks a rule of the policy: the lock that is asked for too late, then the one that is held.
CREATE FUNCTION holdfast.broken_lock_rule(me text, names text[], modes text[], all_at_start boolean, prefixes text[])
RETURNS SETOF holdfast.lock_finding LANGUAGE plpgsql AS $$
DECLARE
    first_new holdfast.lock_finding;
    last_held holdfast.lock_finding;
BEGIN
    SELECT resource INTO last_held.resource FROM holdfast.locks
    WHERE owner COLLATE "POSIX" = me AND expires_at > clock_timestamp()
    ORDER BY holdfast.lock_rank(resource, prefixes) DESC, octet_length(resource) DESC, resource DESC LIMIT 1;
    IF NOT FOUND THEN
        RETURN;
    END IF;
    SELECT resource INTO first_new.resource FROM unnest(names, modes) want (resource, mode)
    WHERE NOT holdfast.holds_lock(me, resource, mode)
    ORDER BY holdfast.lock_rank(resource, prefixes), octet_length(resource), resource COLLATE "C" LIMIT 1;
    IF FOUND AND (all_at_start OR
        (holdfast.lock_rank(first_new.resource, prefixes), octet_length(first_new.resource), first_new.resource COLLATE "C")
        < (holdfast.lock_rank(last_held.resource, prefixes), octet_length(last_held.resource), last_held.resource))
    THEN
        first_new.kind := 'too_late';
        last_held.kind := 'too_late';
        RETURN NEXT first_new;
        RETURN NEXT last_held;
    END IF;
END $$;

-- Answers with the locks granted or with the reasons why not. The setting tells the next statement which it was.
CREATE FUNCTION holdfast.take_locks(me text, my_user text, names text[], modes text[], milliseconds bigint[],
                                    my_wait text, all_at_start boolean, prefixes text[])
RETURNS SETOF holdfast.lock_finding LANGUAGE plpgsql AS $$
BEGIN
    PERFORM set_config('holdfast.locks_granted', 'no', true);
    IF current_setting('transaction_isolation') IN ('repeatable read', 'serializable') THEN
        RETURN NEXT (NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'old_snapshot')::holdfast.lock_finding;
        RETURN;
    END IF;

    IF all_at_start OR cardinality(prefixes) > 0 THEN
        PERFORM holdfast.take_turns(names || ('holdfast: owner ' || me));
        RETURN QUERY SELECT * FROM holdfast.broken_lock_rule(me, names, modes, all_at_start, prefixes);
        IF FOUND THEN
            RETURN;
        END IF;
    ELSE
        PERFORM holdfast.take_turns(names);
    END IF;

    -- All waiting happens here, before the clock is read for the new leases.
    PERFORM FROM holdfast.locks WHERE resource = ANY (names) AND (owner = me OR expires_at <= clock_timestamp())
    FOR NO KEY UPDATE;
    IF FOUND THEN
        DELETE FROM holdfast.locks WHERE resource = ANY (names) AND expires_at <= clock_timestamp();
    END IF;

    -- A lock that has lapsed only since then still counts: its renewal may be under way.
    RETURN QUERY SELECT * FROM holdfast.lock_obstacles(me, names, modes, my_wait, true);
    IF FOUND THEN
        RETURN;
    END IF;

    IF my_wait IS NOT NULL THEN
        PERFORM holdfast.stop_waiting(me, names, my_wait);
    END IF;
    DELETE FROM holdfast.lock_breaks WHERE resource = ANY (names) AND owner = me;
    RETURN QUERY
        INSERT INTO holdfast.locks AS held (resource, mode, owner, user_name, taken_at, expires_at, lease)
        SELECT resource, mode, me, my_user, at, at + duration * interval '1 millisecond', duration * interval '1 millisecond'
        FROM unnest(names, modes, milliseconds) want (resource, mode, duration), clock_timestamp() at
        ON CONFLICT (resource, owner) DO UPDATE SET
            expires_at = greatest(held.expires_at, excluded.expires_at),
            lease = greatest(held.lease, excluded.lease),
            mode = CASE WHEN held.mode IN ('exclusive', excluded.mode) THEN held.mode ELSE excluded.mode END,
            token = CASE WHEN held.mode IN ('exclusive', excluded.mode) THEN held.token ELSE excluded.token END
        RETURNING resource, mode, owner, user_name, taken_at, expires_at, token, text 'granted';
    PERFORM set_config('holdfast.locks_granted', 'yes', true);
END $$;
)sql";

// The tables swing between empty and huge, so statistics mislead. With these settings each statement is planned once,
// walks an index whatever the size, and meets rows in the key's order. They cover the functions that these call too.
constexpr std::string_view planning_step = R"sql(
DO $$
DECLARE
    name text;
BEGIN
    FOREACH name IN ARRAY '{resources_of, require_held, require_free, consume_locks, release_locks, renew_locks,
                            sweep_locks, stop_waiting, keep_waiting, take_locks}'::text[] LOOP
        EXECUTE format('ALTER FUNCTION holdfast.%I SET plan_cache_mode = force_generic_plan SET enable_seqscan = off '
                       'SET enable_bitmapscan = off SET jit = off', name);
    END LOOP;
END $$
)sql";

constexpr std::array schema_steps{SchemaStep{1, tables_step}, SchemaStep{2, holding_step}, SchemaStep{3, waiting_step},
                                  SchemaStep{4, taking_step}, SchemaStep{5, planning_step}};

}  // namespace

SchemaPart schema() {
    return {"offline_locks", schema_steps};
}

}  // namespace holdfast::detail::locks
