#include "parts.hpp"

#include <holdfast/holdfast.hpp>

#include <fmt/format.h>
#include <pqxx/pqxx>

namespace holdfast::bench {
namespace {

struct Parcel {
    std::int64_t id{};
    std::int64_t depot_id{};
    std::string label{};
    int pieces{};
    double weight{};
    bool fragile{};

    bool operator==(const Parcel&) const = default;
};

Model parcel_model() {
    Model model;
    model.entity<Parcel>("parcels")
        .key(&Parcel::id, "id")
        .column(&Parcel::depot_id, "depot_id")
        .column(&Parcel::label, "label")
        .column(&Parcel::pieces, "pieces")
        .column(&Parcel::weight, "weight")
        .column(&Parcel::fragile, "fragile")
        .version("version");
    return model;
}

std::string parcel_table(int rows) {
    return fmt::format(R"sql(
        CREATE TABLE parcels (id bigserial, depot_id bigint NOT NULL, label text NOT NULL, pieces integer NOT NULL,
                              weight float8 NOT NULL, fragile boolean NOT NULL, version integer NOT NULL DEFAULT 1);
        INSERT INTO parcels (depot_id, label, pieces, weight, fragile)
            SELECT n % 100 + 1, 'parcel for door ' || n, n % 9, n % 400 * 0.25, n % 3 = 0 FROM generate_series(1, {}) n;
        ALTER TABLE parcels ADD PRIMARY KEY (id);)sql",
                       rows);
}

std::vector<Parcel> new_parcels(int count) {
    std::vector<Parcel> parcels;
    parcels.reserve(static_cast<std::size_t>(count));
    for (int n = 1; n <= count; ++n) {
        parcels.push_back({0, n % 100 + 1, "parcel for door " + std::to_string(n), n % 9, n % 400 * 0.25, n % 3 == 0});
    }
    return parcels;
}

std::vector<Parcel> read_with_libpqxx(pqxx::connection& connection) {
    pqxx::nontransaction session{connection};
    const pqxx::result rows = session.exec_prepared("read");
    std::vector<Parcel> parcels;
    parcels.reserve(static_cast<std::size_t>(rows.size()));
    for (const auto& row : rows) {
        parcels.push_back({row[0].as<std::int64_t>(), row[1].as<std::int64_t>(), row[2].as<std::string>(),
                           row[3].as<int>(), row[4].as<double>(), row[5].as<bool>()});
    }
    return parcels;
}

template <class Member>
std::string array_of(const std::vector<Parcel>& parcels, Member Parcel::*member) {
    std::string array = "{";
    for (const Parcel& parcel : parcels) {
        if constexpr (std::is_same_v<Member, std::string>) {
            array += '"';
            for (const char letter : parcel.*member) {
                if (letter == '"' || letter == '\\') {
                    array += '\\';
                }
                array += letter;
            }
            array += '"';
        } else if constexpr (std::is_same_v<Member, bool>) {
            array += parcel.*member ? 't' : 'f';
        } else {
            array += fmt::to_string(parcel.*member);
        }
        array += ',';
    }
    array.back() = '}';
    return array;
}

void insert_with_unnest(pqxx::connection& connection, std::vector<Parcel>& parcels) {
    pqxx::nontransaction session{connection};
    const pqxx::result keys = session.exec_prepared(
        "insert", array_of(parcels, &Parcel::depot_id), array_of(parcels, &Parcel::label),
        array_of(parcels, &Parcel::pieces), array_of(parcels, &Parcel::weight), array_of(parcels, &Parcel::fragile));
    auto parcel = parcels.begin();
    for (const auto& row : keys) {
        parcel++->id = row[0].as<std::int64_t>();
    }
}

Figures insert_into(const Stage& stage, const std::string& tables) {
    testing::TestDatabase ours = stage.database(tables);
    testing::TestDatabase theirs = stage.database(tables);
    const Database db{stage.loopback(ours), parcel_model()};
    pqxx::connection connection{stage.loopback(theirs)};
    connection.prepare("insert",
                       "INSERT INTO parcels (depot_id, label, pieces, weight, fragile) SELECT * FROM "
                       "unnest($1::int8[], $2::text[], $3::int4[], $4::float8[], $5::bool[]) RETURNING id");
    const int count = stage.sized(10'000, 30);
    const auto by_holdfast = [&](int) {
        std::vector<Parcel> parcels = new_parcels(count);
        return seconds_of([&] {
            auto tx = db.begin("clerk");
            for (Parcel& parcel : parcels) {
                tx.add(std::move(parcel));
            }
            tx.commit();
        });
    };
    const auto by_unnest = [&](int) {
        std::vector<Parcel> parcels = new_parcels(count);
        return seconds_of([&] { insert_with_unnest(connection, parcels); });
    };
    const std::vector<Samples> samples = interleave({by_holdfast, by_unnest}, {stage.sized(21, 1), 1, 1});
    const std::string digest = "SELECT md5(string_agg(p::text, '' ORDER BY id)) FROM parcels p";
    require(ours.value(digest) == theirs.value(digest), "both insert the same rows");

    Figures figures;
    figures.add("holdfast_ms", samples[0], in_ms);
    figures.add("unnest_ms", samples[1], in_ms);
    figures.add("ratio_to_unnest", figures["holdfast_ms"] / figures["unnest_ms"]);
    return figures;
}

}  // namespace

Figures read_rows(const Stage& stage) {
    const int count = stage.sized(100'000, 30);
    testing::TestDatabase database = stage.database(parcel_table(count));
    database.run("VACUUM ANALYZE parcels");
    const Database db{stage.loopback(database), parcel_model()};
    pqxx::connection connection{stage.loopback(database)};
    connection.prepare("read", "SELECT id, depot_id, label, pieces, weight, fragile FROM parcels ORDER BY id");

    std::vector<Parcel> expected = new_parcels(count);
    for (std::size_t index = 0; index < expected.size(); ++index) {
        expected[index].id = static_cast<std::int64_t>(index + 1);
    }
    const auto checked = [&](const std::function<std::vector<Parcel>()>& read) -> Contender {
        return [&expected, read](int) {
            std::vector<Parcel> parcels;
            const double seconds = seconds_of([&] { parcels = read(); });
            require(parcels == expected, "each reader gets the stored rows");
            return seconds;
        };
    };
    const std::vector<Samples> samples = interleave(
        {checked([&] { return db.select<Parcel>(); }), checked([&] { return read_with_libpqxx(connection); })},
        {stage.sized(21, 1), 1, 1});

    Figures figures;
    figures.add("holdfast_ms", samples[0], in_ms);
    figures.add("libpqxx_ms", samples[1], in_ms);
    figures.add("ratio_to_libpqxx", figures["holdfast_ms"] / figures["libpqxx_ms"]);
    return figures;
}

Figures stream_rows(const Stage& stage) {
    testing::TestDatabase database = stage.database(parcel_table(stage.sized(1'000'000, 2500)) + "ANALYZE parcels");
    const auto expected = database.value<std::int64_t>("SELECT sum(id * pieces) FROM parcels");
    const Cost cost = cost_of([&] {
        std::int64_t sum = 0;
        Database{stage.loopback(database), parcel_model()}.stream<Parcel>(
            {}, [&](const Parcel& parcel) { sum += parcel.id * parcel.pieces; });
        require(sum == expected, "the stream holds every row once");
    });
    Figures figures;
    figures.add("holdfast_ms", cost.seconds * in_ms);
    figures.add("peak_mb", cost.peak_mb);
    return figures;
}

Figures insert_rows(const Stage& stage) {
    return insert_into(stage, parcel_table(0));
}

Figures insert_referring_rows(const Stage& stage) {
    return insert_into(stage, parcel_table(0) + R"sql(
        CREATE TABLE depots (id bigint PRIMARY KEY);
        INSERT INTO depots SELECT generate_series(1, 100);
        ALTER TABLE parcels ADD FOREIGN KEY (depot_id) REFERENCES depots;
        CREATE INDEX ON parcels (depot_id))sql");
}

}  // namespace holdfast::bench
