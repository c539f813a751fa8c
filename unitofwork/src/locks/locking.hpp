#pragma once

#include "tracking/context.hpp"

#include <chrono>
#include <optional>
#include <string>
#include <vector>

namespace holdfast::detail {

/// The root row that stands for an offline lock. Whoever takes the lock holds that row meanwhile.
struct LockRow {
    const Table* table;
    std::string key;

    std::string resource() const { return table->qualified + '/' + key; }
};

/// The lock that the policy demands for this use, if any.
std::optional<LockMode> implicit_mode(Locking policy, Use use);

/// That of an aggregate in the state `row`: its owner's, if it is locked by another, and else its own.
LockRow lock_row(const Table& table, const std::string& key, const Record& row);

/// Adds the lock that the entity's policy demands for `use` of the aggregate in the state `row`, unless it is held.
void claim_for_use(const Work& work, const Table& table, const std::string& key, const Record& row, Use use,
                   LockClaims& wanted);

/// The same for the entry's loaded state, if it has one.
void claim_for_use(const Work& work, const Entry& entry, Use use, LockClaims& wanted);

/// Adds a claim, or strengthens the one that is there.
void add_claim(LockClaims& claims, const std::string& resource, const LockClaim& claim);

struct Taking {
    bool rows_must_exist = true;
    std::vector<Statement> then{};  ///< Run while the root rows are still held.
    std::optional<LockPolicy> policy{};
};

/// Takes all the locks or none, holding the aggregates' root rows meanwhile, which waits out any commit under way.
/// Returns the results of `then`, or nothing if a row that must exist does not.
std::optional<std::vector<Result>> take_locks(Context& context, const LockClaims& wanted, const Taking& taking = {});

/// Throws `LockLost` unless the transaction has a live lock on each resource.
void require_held(const Context& context, const std::vector<std::string>& resources);

/// The resources of the locks that have been taken and not released.
std::vector<std::string> held_resources(const Work& work);

/// Takes the locks that the policies demand and the draft does not record, as after a deploy that changed a policy.
void take_missing_locks(Context& context);

void relock(Context& context);
void renew_locks(Context& context);

/// Takes in the result of `locks::renew_live`. What it lacks is no longer held.
void note_renewal(Work& work, const Result& renewed);

}  // namespace holdfast::detail
