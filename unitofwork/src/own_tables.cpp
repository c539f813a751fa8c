#include "own_tables.hpp"

#include "history/schema.hpp"
#include "model/marks.hpp"
#include "outbox/schema.hpp"
#include "reservations/schema.hpp"

#include <holdfast/offline_locks/detail/protocol.hpp>
#include <holdfast/orm/detail/own_schema.hpp>
#include <holdfast/unitofwork/schema.hpp>

#include <array>

namespace holdfast {
namespace {

constexpr std::string_view first_tables = R"sql(
CREATE TABLE holdfast.drafts (
    id           text COLLATE "C" PRIMARY KEY,
    user_name    text NOT NULL,
    owner        text COLLATE "C" NOT NULL,
    title        text NOT NULL,
    revision     text NOT NULL,
    format       integer NOT NULL,
    content      text NOT NULL,
    checksum     text NOT NULL,
    suspended_at timestamptz NOT NULL,
    expires_at   timestamptz NOT NULL
);
CREATE INDEX drafts_by_user ON holdfast.drafts (user_name);
CREATE INDEX drafts_by_expiry ON holdfast.drafts (expires_at);

-- A row with no digest is no receipt: it takes up an attempt's id, so that the attempt can no longer commit.
CREATE TABLE holdfast.receipts (
    id           text COLLATE "C" PRIMARY KEY,
    attempt      text COLLATE "C" NOT NULL UNIQUE,
    owner        text COLLATE "C",
    user_name    text NOT NULL,
    digest       text,
    written      text NOT NULL,
    committed_at timestamptz NOT NULL,
    expires_at   timestamptz NOT NULL
);
CREATE INDEX receipts_by_owner ON holdfast.receipts (owner) WHERE owner IS NOT NULL;
CREATE INDEX receipts_by_expiry ON holdfast.receipts (expires_at);

CREATE TABLE holdfast.numbers (
    series text COLLATE "C" PRIMARY KEY,
    last   bigint NOT NULL
);
)sql";

// A role that could commit before an upgrade can do so afterwards: a new table gets the grants of the receipts.
constexpr std::string_view attempts_table = R"sql(
CREATE FUNCTION holdfast.grant_as_on_receipts(relation regclass) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    given record;
BEGIN
    FOR given IN SELECT grantee, privilege_type FROM pg_class, aclexplode(coalesce(relacl, acldefault('r', relowner)))
                 WHERE oid = 'holdfast.receipts'::regclass LOOP
        EXECUTE format('GRANT %s ON %s TO %s', given.privilege_type, relation,
                       CASE WHEN given.grantee = 0 THEN 'PUBLIC' ELSE given.grantee::regrole::text END);
    END LOOP;
END $$;

-- A row that is not `stored` takes up an attempt's id, so that the attempt can no longer commit.
CREATE TABLE holdfast.attempts (
    id         uuid PRIMARY KEY,
    expires_at timestamptz NOT NULL,
    stored     boolean NOT NULL
);
SELECT holdfast.grant_as_on_receipts('holdfast.attempts'), holdfast.grant_as_on_receipts('holdfast.duties');
)sql";

// NULL in a receipt from before this step, or from a process that does not know it.
constexpr std::string_view settings_column = "ALTER TABLE holdfast.receipts ADD settings_digest text";

constexpr std::string_view tenant_column = "ALTER TABLE holdfast.drafts ADD tenant text NOT NULL DEFAULT ''";

// The users who have handed the draft over, the first one first.
constexpr std::string_view drafters_column = "ALTER TABLE holdfast.drafts ADD drafted_by text[] NOT NULL DEFAULT '{}'";

constexpr std::array unit_of_work_steps{
    detail::SchemaStep{1, first_tables},           detail::SchemaStep{2, attempts_table},
    detail::SchemaStep{3, settings_column},        detail::SchemaStep{4, tenant_column},
    detail::SchemaStep{5, drafters_column},        detail::SchemaStep{6, detail::outbox_schema},
    detail::SchemaStep{7, detail::history_schema}, detail::SchemaStep{8, detail::reservations_schema}};

}  // namespace

void detail::require_schema(Executor& executor, bool may_install) {
    require_own_schema(executor,
                       std::array{locks::schema(), marks_schema(), SchemaPart{"unitofwork", unit_of_work_steps}},
                       may_install);
}

void install_schema(Executor& executor) {
    detail::require_schema(executor, true);
}

}  // namespace holdfast
