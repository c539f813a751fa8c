#pragma once

// What a tenant's handle adds to settings and names, and leaves out of reports.

#include "tracking/context.hpp"

#include <holdfast/orm/reports.hpp>
#include <holdfast/unitofwork/changes.hpp>

#include <string>

namespace holdfast::detail {

/// In its one spelling, so that "042" and "42" are not two tenants to a lock or a series. Throws like `for_tenant`.
Tenancy tenancy_for(const Core& core, const std::string& tenant);

/// The tenant's come last, so that none of the others overrides them.
Settings with_tenant_settings(const Core& core, const Tenancy& tenancy, Settings settings);

/// A name that is the tenant's own; with no tenant, the name itself.
std::string tenants_name(const Tenancy& tenancy, const std::string& name);

/// The same for a lock, unless that is the name of an aggregate which the tenant can reach.
std::string tenants_lock_name(const Context& context, const std::string& name);

/// Turn the keys into those that callers know.
void hide_tenant(const Schema& schema, Stale& stale);
void hide_tenant(const Schema& schema, Clash& clash);
void hide_tenant(const Schema& schema, PendingChange& change);

template <class Report>
std::vector<Report> without_tenants(const Context& context, std::vector<Report> reports) {
    for (Report& report : context.source.tenancy.id.empty() ? std::span<Report>{} : std::span{reports}) {
        hide_tenant(*context.schema, report);
    }
    return reports;
}

}  // namespace holdfast::detail
