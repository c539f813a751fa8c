#pragma once

// Each part throws if its contenders do not leave, or read, the same data.

#include "report.hpp"
#include "stage.hpp"

namespace holdfast::bench {

Figures edit_on_loopback(const Stage& stage);
Figures edit_on_unix_socket(const Stage& stage);
Figures edit_with_synchronous_commit(const Stage& stage);
Figures edit_over_slow_link(const Stage& stage);
Figures edit_with_features(const Stage& stage);

Figures read_rows(const Stage& stage);
Figures stream_rows(const Stage& stage);
Figures list_page(const Stage& stage);
Figures insert_rows(const Stage& stage);
Figures insert_referring_rows(const Stage& stage);

Figures suspend_and_resume(const Stage& stage);
Figures grow_tenfold(const Stage& stage);

Figures lock_among_many(const Stage& stage);
Figures sell_hot_product(const Stage& stage);
Figures hand_off_lock(const Stage& stage);
Figures serve_clerks(const Stage& stage);
Figures relay_messages(const Stage& stage);

Figures check_scoped_queries(const Stage& stage);

Figures tpcc_on_loopback(const Stage& stage);
Figures tpcc_over_slow_link(const Stage& stage);

Figures compile_with_gcc(const Stage& stage);
Figures compile_with_clang(const Stage& stage);

}  // namespace holdfast::bench
