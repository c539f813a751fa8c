#include "loading/listing.hpp"

#include "query/lists.hpp"
#include "query/loads.hpp"

#include <utility>

namespace holdfast::detail {
namespace {

Answer digest_in(const Result& first_rows) {
    return {first_rows.empty() ? Value{} : first_rows.get<Value>(0, first_rows.columns() - 1)};
}

}  // namespace

Result fetch_list(Context& context, const ListRequest& request, std::int64_t* total) {
    const Table& table = context.schema->root(*request.type);
    QueryDescription list = bind_list(table, request, context.source.tenancy);
    std::vector<Statement> statements{select_list_and_digest(table, list)};
    QueryDescription count;
    if (total != nullptr) {
        count = bind_total(table, request, context.source.tenancy);
        statements.push_back(select_answer(table, count));
    }
    const std::vector<Result> results = run_reads(context.source, std::move(statements));
    context.work.track({&table, std::move(list), digest_in(results.front())});
    if (total != nullptr) {
        *total = results.back().get<std::int64_t>();
        context.work.track({&table, std::move(count), {to_value(*total)}});
    }
    return results.front();
}

void stream_list(Context& context, const ListRequest& request, const std::function<void(const Result&)>& take) {
    const Table& table = context.schema->root(*request.type);
    const QueryDescription list = bind_list(table, request, context.source.tenancy);
    bool tracked = false;
    read_by_cursor(context.source, select_list_and_digest(table, list), [&](const Result& rows, const Source&) {
        // Before any row is seen, since the visitor may throw, or commit.
        if (!std::exchange(tracked, true)) {
            context.work.track({&table, list, digest_in(rows)});
        }
        take(rows);
    });
    if (!tracked) {
        context.work.track({&table, list, digest_in({})});
    }
}

}  // namespace holdfast::detail
