#include "counters/numbers.hpp"

#include "write/write_sql.hpp"

namespace holdfast::detail {

void add_number_steps(Steps& steps, const Changes& changes) {
    std::int64_t index = 0;
    for (const NumbersTaken& taken : changes.numbers) {
        steps.push_back(
            {sql("WITH n AS (INSERT INTO holdfast.numbers AS n VALUES ($1, $2) ON CONFLICT (series) DO UPDATE SET last "
                 "= n.last + excluded.last RETURNING last) SELECT set_config($3, last::text, true) FROM n",
                 taken.series, taken.count, series_setting(index++))});
    }
}

Statement start_numbers_at(const std::string& series, std::int64_t number) {
    return sql(
        "INSERT INTO holdfast.numbers AS n VALUES ($1, $2::int8 - 1) ON CONFLICT (series) DO UPDATE SET last = "
        "greatest(n.last, excluded.last)",
        series, number);
}

}  // namespace holdfast::detail
