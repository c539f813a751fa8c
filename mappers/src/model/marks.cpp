#include "model/marks.hpp"

#include <fmt/core.h>

#include <array>

namespace holdfast::detail {
namespace {

// Partitions come and go, so of them only users' triggers count. same_mark is declared IMMUTABLE to be run when its
// statement is planned, and calls a VOLATILE function to see the latest catalog. default_sql fixes the search path,
// so that the names in its answer come with their schemas.
constexpr std::string_view marks_step = R"sql(
CREATE TABLE holdfast.duties (
    relation    regclass,
    duty        text,
    recorded_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (relation, duty)
);
GRANT SELECT ON holdfast.duties TO PUBLIC;

-- With those of the tables whose rows a write to it can reach, or that show its rows.
CREATE FUNCTION holdfast.duties_on(written regclass) RETURNS text[] LANGUAGE plpgsql STABLE
SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM holdfast.duties) THEN
        RETURN '{}';
    END IF;
    RETURN ARRAY(
        WITH RECURSIVE under (oid) AS (
            SELECT written::oid
            UNION
            SELECT n.oid FROM under u, LATERAL (
                SELECT inhrelid FROM pg_inherits WHERE inhparent = u.oid
                UNION ALL
                SELECT d.refobjid FROM pg_rewrite w JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = w.oid
                WHERE w.ev_class = u.oid AND w.ev_type = '1' AND d.refclassid = 'pg_class'::regclass) n (oid)),
        related (oid) AS (
            SELECT oid FROM under UNION SELECT inhparent FROM related r JOIN pg_inherits ON inhrelid = r.oid)
        SELECT d.duty || CASE WHEN d.relation = written THEN '' ELSE ' of ' || d.relation END
        FROM related r JOIN holdfast.duties d ON d.relation = r.oid::regclass ORDER BY d.relation, d.duty COLLATE "C");
END $$;

CREATE FUNCTION holdfast.mark_of(relation regclass) RETURNS text LANGUAGE plpgsql STABLE
SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off AS $$
BEGIN
    RETURN (SELECT left(encode(sha256(convert_to(ROW(c.oid, holdfast.duties_on(c.oid), c.relkind, c.relrowsecurity, c.relispartition,
        ARRAY(SELECT ROW(attname, atttypid, atttypmod, attnotnull, atthasdef, attidentity, attgenerated, attcollation,
                         (SELECT typdefault FROM pg_type WHERE oid = atttypid))
              FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum),
        ARRAY(SELECT oid FROM pg_attrdef WHERE adrelid = c.oid ORDER BY 1),
        ARRAY(SELECT g.oid FROM pg_trigger g WHERE g.tgrelid = c.oid AND NOT EXISTS (
                  SELECT FROM pg_constraint k WHERE k.oid = g.tgconstraint AND k.conparentid <> 0) ORDER BY 1),
        ARRAY(SELECT g.oid FROM pg_partition_tree(c.oid) p JOIN pg_trigger g ON g.tgrelid = p.relid
              WHERE c.relkind = 'p' AND NOT g.tgisinternal AND g.tgparentid = 0 ORDER BY 1),
        ARRAY(SELECT ROW(oid, xmin) FROM pg_rewrite WHERE ev_class = c.oid ORDER BY oid),
        ARRAY(SELECT oid FROM pg_policy WHERE polrelid = c.oid ORDER BY 1),
        ARRAY(SELECT ROW(indexrelid, indisvalid) FROM pg_index WHERE indrelid = c.oid AND (indisunique OR indisexclusion)
              ORDER BY indexrelid),
        ARRAY(SELECT inhparent FROM pg_inherits WHERE inhrelid = c.oid ORDER BY 1),
        ARRAY(SELECT DISTINCT ARRAY(SELECT DISTINCT conkey::text FROM pg_constraint
                                    WHERE conrelid = inhrelid AND contype = 'c' AND coninhcount = 0 ORDER BY 1)::text
              FROM pg_inherits WHERE inhparent = c.oid AND c.relkind = 'r' ORDER BY 1)
        )::text, 'UTF8')), 'hex'), 16)
    FROM pg_class c WHERE c.oid = relation);
END $$;

CREATE FUNCTION holdfast.require_mark(relation regclass, mark text) RETURNS boolean LANGUAGE plpgsql VOLATILE AS $$
BEGIN
    IF holdfast.mark_of(relation) IS DISTINCT FROM mark THEN
        RAISE EXCEPTION 'the definition of % has changed', relation USING ERRCODE = 'HF002';
    END IF;
    RETURN true;
END $$;

CREATE FUNCTION holdfast.same_mark(relation regclass, mark text) RETURNS boolean LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN holdfast.require_mark(relation, mark);
END $$;

-- A change of duties waits out the commits under way by closing the gate, and has every plan that holds a mark made
-- anew by touching the function in it.
CREATE FUNCTION holdfast.change_duties() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM pg_advisory_xact_lock(1215261796, 1);
    PERFORM pg_advisory_xact_lock(1212565332, r::oid::int4) FROM unnest(ARRAY[OLD.relation, NEW.relation]) r;
    ALTER FUNCTION holdfast.same_mark COST 100;
    RETURN NULL;
END $$;
CREATE TRIGGER change AFTER INSERT OR UPDATE OR DELETE ON holdfast.duties FOR EACH ROW EXECUTE FUNCTION holdfast.change_duties();
CREATE TRIGGER change_all AFTER TRUNCATE ON holdfast.duties EXECUTE FUNCTION holdfast.change_duties();

CREATE FUNCTION holdfast.default_sql(tree pg_node_tree, relation oid, type oid, modifier int) RETURNS text
LANGUAGE sql STABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
    SELECT format('(%s)::%s', pg_get_expr(tree, relation), format_type(type, modifier))
$$;
)sql";

constexpr std::array mappers_steps{SchemaStep{1, marks_step}};

}  // namespace

SchemaPart marks_schema() {
    return {"mappers", mappers_steps};
}

std::string same_mark_sql(const Table& table) {
    return fmt::format("holdfast.same_mark({}, {})", sql_literal(table.quoted), sql_literal(table.mark));
}

bool is_changed_mark(const Failure& failure) {
    return failure.facts.sqlstate == "HF002";
}

}  // namespace holdfast::detail
