#include "orders.hpp"
#include "parts.hpp"

#include <holdfast/testing/relay.hpp>

#include <array>

namespace holdfast::bench {
namespace {

Editor holdfast_editor(const std::string& url) {
    return [db = Database{url, order_model()}](std::int64_t order, int step) {
        auto tx = db.begin("clerk");
        revise(tx, order, step);
        tx.commit();
    };
}

/// Gives the URL by which a contender reaches its database.
using Route = std::function<std::string(const testing::TestDatabase&)>;

/// Each contender has a database of its own, and makes the same edits in it.
class EditContest {
public:
    explicit EditContest(const Stage& stage)
        : stage_{stage},
          orders_{stage.sized(5000, 5)},
          databases_{stage.database(order_tables(orders_)), stage.database(order_tables(orders_)),
                     stage.database(order_tables(orders_))} {}

    const std::string& socket_url() const { return databases_.front().url(); }

    void commit_synchronously() {
        for (testing::TestDatabase& database : databases_) {
            database.run("ALTER ROLE postgres IN DATABASE " + database.name() + " SET synchronous_commit = on");
        }
    }

    Figures run(int rounds, const Route& route) {
        std::vector<Contender> contenders;
        for (const Editor& editor : editors(route)) {
            contenders.emplace_back(
                [this, editor](int step) { return seconds_of([&] { editor(step % orders_ + 1, step); }); });
        }
        const std::vector<Samples> samples = interleave(contenders, stage_.sized(Turns{rounds, 20, 5}, Turns{3, 3}));
        const std::string digest = order_digest(databases_[0]);
        require(digest == order_digest(databases_[1]) && digest == order_digest(databases_[2]),
                "the three editors leave the same orders");

        Figures figures;
        figures.add("holdfast_us", samples[0], in_us);
        figures.add("libpqxx_us", samples[1], in_us);
        figures.add("floor_us", samples[2], in_us);
        figures.add("speedup_over_libpqxx", figures["libpqxx_us"] / figures["holdfast_us"]);
        figures.add("ratio_to_floor", figures["holdfast_us"] / figures["floor_us"]);
        add_round_trips(figures);
        return figures;
    }

    static Route through(const testing::Relay& relay) {
        return [&relay](const testing::TestDatabase& database) { return relay.url() + "&dbname=" + database.name(); };
    }

private:
    std::array<Editor, 3> editors(const Route& route) const {
        return {holdfast_editor(route(databases_[0])), libpqxx_editor(route(databases_[1])),
                pipeline_editor(route(databases_[2]))};
    }

    /// The median, since a first edit also prepares statements, and one in many draws a block of keys.
    void add_round_trips(Figures& figures) const {
        const testing::Relay relay{socket_url()};
        const std::array<Editor, 3> counted = editors(through(relay));
        const std::array names{"round_trips", "libpqxx_round_trips", "floor_round_trips"};
        for (std::size_t index = 0; index < counted.size(); ++index) {
            Samples trips;
            for (int step = 0; step < 15; ++step) {
                trips.push_back(relay.round_trips_of([&] { counted.at(index)(1, step); }));
            }
            figures.add(names.at(index), quantile(trips, 0.5));
        }
    }

    const Stage& stage_;
    int orders_;
    std::array<testing::TestDatabase, 3> databases_;
};

}  // namespace

Figures edit_on_loopback(const Stage& stage) {
    return EditContest{stage}.run(200, [&](const testing::TestDatabase& database) { return stage.loopback(database); });
}

Figures edit_on_unix_socket(const Stage& stage) {
    return EditContest{stage}.run(100, &testing::TestDatabase::url);
}

Figures edit_with_synchronous_commit(const Stage& stage) {
    EditContest contest{stage};
    contest.commit_synchronously();
    return contest.run(40, [&](const testing::TestDatabase& database) { return stage.loopback(database); });
}

Figures edit_over_slow_link(const Stage& stage) {
    EditContest contest{stage};
    testing::Relay relay{contest.socket_url()};
    relay.set_delay(std::chrono::milliseconds{1});
    return contest.run(15, EditContest::through(relay));
}

}  // namespace holdfast::bench
