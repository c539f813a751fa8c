#include <holdfast/orm/detail/own_schema.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string>
#include <vector>

namespace holdfast::detail {
namespace {

constexpr std::string_view refusal_step = R"sql(
CREATE FUNCTION holdfast.refuse() RETURNS boolean LANGUAGE plpgsql VOLATILE AS $$
BEGIN
    RAISE EXCEPTION 'a Holdfast check failed' USING ERRCODE = 'HF001';
END $$
)sql";

constexpr std::string_view reason_step = R"sql(
CREATE FUNCTION holdfast.refuse(reason text) RETURNS boolean LANGUAGE plpgsql VOLATILE AS $$
BEGIN
    RAISE EXCEPTION 'a Holdfast check failed: %', reason USING ERRCODE = 'HF001';
END $$
)sql";

constexpr std::array base_steps{SchemaStep{1, refusal_step}, SchemaStep{2, reason_step}};

// The first key spells "Hold". The lock ends with the transaction, so it works through any pooler.
constexpr const char* take_installer_turn = "SELECT pg_catalog.pg_advisory_xact_lock(1215261796, 1)";

// IF NOT EXISTS would demand the right to create even what an administrator has made already.
// A later release marks a step `breaking` if programs that do not know the step must not run beside it.
constexpr const char* create_step_table = R"sql(
DO $$ BEGIN
    IF NOT EXISTS (SELECT FROM pg_catalog.pg_namespace WHERE nspname = 'holdfast') THEN
        CREATE SCHEMA holdfast;
    END IF;
    IF NOT EXISTS (SELECT FROM pg_catalog.pg_tables WHERE schemaname = 'holdfast' AND tablename = 'schema_steps') THEN
        CREATE TABLE holdfast.schema_steps (
            library text,
            version integer,
            breaking boolean NOT NULL DEFAULT false,
            applied_at timestamptz NOT NULL DEFAULT clock_timestamp(),
            PRIMARY KEY (library, version));
        GRANT SELECT ON holdfast.schema_steps TO PUBLIC;
    END IF;
END $$)sql";

// DO takes no parameters, so a step reaches it through a setting: its SQL, or nothing if another process was first.
constexpr const char* claim_step = R"sql(
WITH claimed AS (INSERT INTO holdfast.schema_steps (library, version) VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING 1)
SELECT pg_catalog.set_config('holdfast.step', CASE WHEN EXISTS (SELECT FROM claimed) THEN $3 ELSE 'SELECT' END, true))sql";

constexpr const char* run_claimed_step = "DO $$ BEGIN EXECUTE pg_catalog.current_setting('holdfast.step'); END $$";

struct InstalledStep {
    std::string library{};
    int version = 0;
    bool breaking = false;
};

Statement unprepared(Statement statement) {
    statement.prepare = false;
    return statement;
}

Result read_only_query(Executor& executor, const char* query) {
    return executor.run({.statements = {unprepared({query})}, .options = {.read_only = true}, .idempotent = true})
        .front();
}

std::vector<InstalledStep> installed_steps(Executor& executor) {
    constexpr const char* table_exists =
        "SELECT FROM pg_catalog.pg_tables WHERE schemaname = 'holdfast' AND tablename = 'schema_steps'";
    if (read_only_query(executor, table_exists).empty()) {
        return {};
    }
    return read_only_query(executor, "SELECT library, version, breaking FROM holdfast.schema_steps")
        .as(&InstalledStep::library, &InstalledStep::version, &InstalledStep::breaking);
}

/// Newer steps are what a rolling deploy looks like from its older half, so only a breaking one is an error.
void refuse_breaking_steps(const SchemaPart& part, const std::vector<InstalledStep>& installed) {
    const int newest_known = part.steps.empty() ? 0 : part.steps.back().version;
    for (const InstalledStep& step : installed) {
        if (step.library == part.library && step.version > newest_known && step.breaking) {
            throw UsageError{fmt::format(
                "Cannot use the schema \"holdfast\": a newer Holdfast has changed it (step {} of {}) in a way that "
                "this one cannot work with. Build this program with the newer Holdfast.",
                step.version, step.library)};
        }
    }
}

}  // namespace

void require_own_schema(Executor& executor, std::span<const SchemaPart> parts, bool may_install) {
    std::vector<SchemaPart> wanted{{"base", base_steps}};
    wanted.insert(wanted.end(), parts.begin(), parts.end());
    const std::vector<InstalledStep> installed = installed_steps(executor);

    Batch install{.statements = {unprepared({take_installer_turn}), unprepared({create_step_table})},
                  .idempotent = true};
    bool complete = true;
    for (const SchemaPart& part : wanted) {
        refuse_breaking_steps(part, installed);
        for (const SchemaStep& step : part.steps) {
            if (std::ranges::any_of(installed, [&](const InstalledStep& present) {
                    return present.library == part.library && present.version == step.version;
                })) {
                continue;
            }
            if (!may_install) {
                throw UsageError{fmt::format(
                    "Cannot use the schema \"holdfast\": step {} of {} is missing, and this program is set not to "
                    "install it. Run `holdfast migrate up` as a role that may create tables.",
                    step.version, part.library)};
            }
            complete = false;
            install.statements.push_back(unprepared(sql(claim_step, part.library, step.version, step.sql)));
            install.statements.push_back(unprepared({run_claimed_step}));
        }
    }
    if (complete) {
        return;
    }

    Outcome outcome = executor.attempt(install);
    if (outcome.failure) {
        const ErrorFacts& facts = outcome.failure->facts;
        const bool lacks_rights = facts.sqlstate == "42501";
        const bool read_only = facts.sqlstate == "25006";
        if (lacks_rights || read_only) {
            throw UsageError{fmt::format("Cannot install the schema \"holdfast\": {}. Run `holdfast migrate up` on "
                                         "the primary server, as a role that may create tables.",
                                         facts.server_message),
                             facts};
        }
    }
    std::move(outcome).results_or_throw();
}

}  // namespace holdfast::detail
