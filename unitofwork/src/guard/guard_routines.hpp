#pragma once

// The part of the guard's SQL that is the same for every model.

#include <string_view>

namespace holdfast::detail::guard {

inline constexpr std::string_view removal_routines = R"sql(DO $$ BEGIN
    IF to_regnamespace('holdfast') IS NULL THEN
        CREATE SCHEMA holdfast;
    END IF;
END $$;

-- The table itself, or those under a view.
CREATE OR REPLACE FUNCTION holdfast.tables_under(relation regclass) RETURNS SETOF regclass LANGUAGE sql AS $$
    WITH RECURSIVE under AS (
        SELECT relation::oid AS oid
        UNION
        SELECT d.refobjid FROM under u JOIN pg_class v ON v.oid = u.oid AND v.relkind = 'v'
        JOIN pg_rewrite w ON w.ev_class = u.oid
        JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = w.oid AND d.refclassid = 'pg_class'::regclass)
    SELECT oid::regclass FROM under JOIN pg_class USING (oid) WHERE relkind IN ('r', 'p')
$$;

CREATE OR REPLACE FUNCTION holdfast.guards_on(relation regclass) RETURNS SETOF regprocedure LANGUAGE sql AS $$
    SELECT tgfoid::regprocedure FROM pg_trigger WHERE tgrelid = relation AND tgname = 'zz_holdfast_statement'
$$;

CREATE OR REPLACE PROCEDURE holdfast.unguard(relation regclass) LANGUAGE plpgsql SET client_min_messages = warning AS $$
DECLARE
    guard regprocedure;
BEGIN
    FOR guard IN SELECT DISTINCT holdfast.guards_on(t) FROM holdfast.tables_under(relation) t LOOP
        EXECUTE format('DROP FUNCTION %s CASCADE', guard);
    END LOOP;
END $$;
)sql";

/// A format, with the fields `gate_class`, `most_scope_gates` and `own_writes`.
inline constexpr std::string_view installation_routines = R"sql(
CREATE OR REPLACE FUNCTION holdfast.qualified_name(relation regclass) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT array_to_string((pg_identify_object_as_address('pg_class'::regclass, relation, 0)).object_names, '.')
$$;

-- One part of a key, spelled as in the name of a lock. The coalesce strips a domain.
CREATE OR REPLACE FUNCTION holdfast.key_part(value anyelement) RETURNS text LANGUAGE plpgsql STABLE STRICT
SET DateStyle = ISO SET TimeZone = UTC SET bytea_output = hex AS $$
DECLARE
    spelled text COLLATE "C" := format('%s', value);
BEGIN
    RETURN CASE pg_typeof(coalesce(value, NULL))
        WHEN 'numeric'::regtype THEN trim_scale(spelled::numeric)::text
        WHEN 'money'::regtype THEN trim_scale(spelled::money::numeric)::text
        WHEN 'bpchar'::regtype THEN rtrim(spelled, ' ')
        ELSE spelled END;
END $$;

CREATE OR REPLACE FUNCTION holdfast.next_version(smallint) RETURNS smallint LANGUAGE sql
    AS 'SELECT CASE WHEN $1 < 32767 THEN $1 + 1 ELSE 1 END';
CREATE OR REPLACE FUNCTION holdfast.next_version(integer) RETURNS integer LANGUAGE sql
    AS 'SELECT CASE WHEN $1 < 2147483647 THEN $1 + 1 ELSE 1 END';
CREATE OR REPLACE FUNCTION holdfast.next_version(bigint) RETURNS bigint LANGUAGE sql
    AS 'SELECT CASE WHEN $1 < 9223372036854775807 THEN $1 + 1 ELSE 1 END';
CREATE OR REPLACE FUNCTION holdfast.next_version(timestamptz) RETURNS timestamptz LANGUAGE sql
    AS $$SELECT greatest(clock_timestamp(), $1 + interval '1 microsecond')$$;
CREATE OR REPLACE FUNCTION holdfast.next_version(timestamp) RETURNS timestamp LANGUAGE sql
    AS $$SELECT greatest(clock_timestamp() AT TIME ZONE 'UTC', $1 + interval '1 microsecond')$$;

-- With no key: any lock on the table's rows. Until Holdfast has made its tables, there are no locks.
CREATE OR REPLACE FUNCTION holdfast.require_unlocked(relation regclass, key text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    prefix text := holdfast.qualified_name(relation) || '/';
    held record;
BEGIN
    IF to_regclass('holdfast.locks') IS NULL THEN
        RETURN;
    ELSIF key IS NULL THEN
        SELECT * INTO held FROM holdfast.locks WHERE starts_with(resource, prefix) AND expires_at > clock_timestamp();
    ELSE
        SELECT * INTO held FROM holdfast.locks WHERE resource = prefix || key AND expires_at > clock_timestamp();
    END IF;
    IF FOUND THEN
        RAISE lock_not_available USING
            MESSAGE = format('cannot write %s: %s holds its offline lock until %s', held.resource, held.user_name,
                             held.expires_at),
            HINT = 'Try again later, or end the lock with `holdfast locks break`.';
    END IF;
END $$;

-- Passes only for a row that this transaction wrote: no other unfinished writer's rows can be seen.
CREATE OR REPLACE FUNCTION holdfast.require_new(relation regclass, writer xid) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    mine bigint := pg_current_xact_id()::text::bigint;
    later_by bigint := (writer::text::bigint - mine) & 4294967295;
BEGIN
    IF later_by < 2147483648 THEN
        IF pg_xact_status((mine + later_by)::text::xid8) = 'in progress' THEN
            RETURN;
        END IF;
    END IF;
    RAISE integrity_constraint_violation USING
        MESSAGE = format('cannot change %s: its rows are immutable', holdfast.qualified_name(relation)),
        HINT = 'Add a new row instead.';
END $$;

-- Whether this statement has not lately dealt with the parent. Each move of a version leaves a dead row that the
-- next one must pass, so a thousand children must not move it a thousand times.
CREATE OR REPLACE FUNCTION holdfast.first_sight(parent text) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    seen text := coalesce(current_setting('holdfast.seen', true), '');
    mark text := encode(sha256(convert_to(parent, 'UTF8')), 'base64');
BEGIN
    IF strpos(seen, mark) > 0 THEN
        RETURN false;
    END IF;
    PERFORM set_config('holdfast.seen', left(mark || seen, 4096), true);
    RETURN true;
END $$;

-- A writer of many rows closes the gate of all scopes, rather than fill the server's table of locks.
CREATE OR REPLACE FUNCTION holdfast.pass_scopes(all_scopes bigint, gates bigint[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    passed integer := coalesce(nullif(current_setting('holdfast.scope_gates', true), ''), '0');
BEGIN
    IF passed < {most_scope_gates} THEN
        PERFORM set_config('holdfast.scope_gates', (passed + cardinality(gates))::text, true);
        PERFORM pg_advisory_xact_lock_shared(gate) FROM unnest(gates) gate;
    ELSE
        PERFORM pg_advisory_xact_lock(all_scopes);
    END IF;
END $$;

-- Makes the table's trigger function around `scopes` and `body`, which sees only the changes that count, and its triggers.
-- Their names make them fire after the application's. The function runs with its owner's rights, since other
-- writers may have none on the root or the lock table.
CREATE OR REPLACE PROCEDURE holdfast.guard_table(relation regclass, root regclass, counters text[], versioned boolean,
                                                 scopes text, body text) LANGUAGE plpgsql SET client_min_messages = warning AS $$
DECLARE
    guard text := format('holdfast.%I()', 'guard_' || left(encode(
        sha256(convert_to(holdfast.qualified_name(relation), 'UTF8')), 'hex'), 24));
    call text := format($when$WHEN (current_setting('{own_writes}', true) IS DISTINCT FROM 'on'
                              OR pg_trigger_depth() > 0) EXECUTE FUNCTION %s$when$, guard);
    part regclass;
BEGIN
    CALL holdfast.unguard(relation);
    EXECUTE format('DROP FUNCTION IF EXISTS %s CASCADE', guard); -- left by an earlier table of this name
    EXECUTE format('CREATE FUNCTION %s RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = %s AS %L', guard,
        (SELECT string_agg(quote_ident(s), ', ') FROM unnest(current_schemas(false) || 'pg_temp'::name) s),
        format($function$
#variable_conflict use_variable
DECLARE
    written record;
    root record;
    held text;
BEGIN
    -- Again for each row: a partition that is newer than the guard has only the row triggers.
    PERFORM pg_advisory_xact_lock_shared({gate_class}, %L::regclass::oid::int4);%s
    IF TG_LEVEL = 'STATEMENT' AND TG_OP <> 'TRUNCATE' THEN%s
        RETURN NULL;
    ELSIF TG_OP = 'UPDATE' AND %L THEN
        written := NEW;%s
        IF written *= OLD THEN
            RETURN NEW;
        END IF;
    END IF;%s
    RETURN NEW;
END$function$,
            root,
            scopes,
            CASE WHEN relation <> root THEN E'\n        PERFORM set_config(''holdfast.seen'', '''', true);' END,
            counters IS NOT NULL,
            (SELECT string_agg(format(E'\n        written.%1$I := OLD.%1$I;', attname), '') FROM pg_attribute
             WHERE attrelid = relation AND NOT attisdropped AND (attgenerated <> '' OR attname = ANY (counters))),
            body));
    EXECUTE format('REVOKE ALL ON FUNCTION %s FROM PUBLIC', guard);

    FOR part IN SELECT relation UNION SELECT relid FROM pg_partition_tree(relation) LOOP
        EXECUTE format('CREATE TRIGGER zz_holdfast_statement BEFORE INSERT OR UPDATE OR DELETE OR TRUNCATE ON %s %s',
                       part, call);
    END LOOP;
    EXECUTE format('CREATE TRIGGER zz_holdfast_row AFTER INSERT OR UPDATE OR DELETE ON %s FOR EACH ROW %s', relation, call);
    IF versioned THEN
        EXECUTE format('CREATE TRIGGER zz_holdfast_version BEFORE UPDATE ON %s FOR EACH ROW %s', relation, call);
    END IF;
END $$;

-- For what Holdfast only reads: each table that is no writable aggregate's gets a gate of its own.
CREATE OR REPLACE PROCEDURE holdfast.guard_sources(relation regclass) LANGUAGE plpgsql AS $$
DECLARE
    source regclass;
BEGIN
    FOR source IN SELECT * FROM holdfast.tables_under(relation) t WHERE NOT EXISTS (SELECT FROM holdfast.guards_on(t))
    LOOP
        CALL holdfast.guard_table(source, source, NULL, false, '', '');
    END LOOP;
END $$;

-- With no `counters`, not even an empty list, an update that changes nothing counts too.
CREATE OR REPLACE PROCEDURE holdfast.guard(relation regclass, root regclass, counters text[], versioned boolean,
                                           scopes text, body text) LANGUAGE plpgsql AS $$
BEGIN
    IF root IN (SELECT holdfast.tables_under(root)) THEN
        CALL holdfast.guard_table(relation, root, counters, versioned, scopes, body);
    END IF;
END $$;
)sql";

}  // namespace holdfast::detail::guard
