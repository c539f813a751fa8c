#include "site.hpp"

#include <holdfast/testing/value_generators.hpp>

namespace holdfast::testing::type_properties {

template <class T>
struct Sample {
    int id{};
    T plain{};
    std::optional<T> nullable{};
    std::vector<std::optional<T>> array{};
    int edits{};
};

template <class T>
Sample<T> any_sample(int id) {
    return {id, any_value<T>(), any_value<std::optional<T>>(), any_value<std::vector<std::optional<T>>>()};
}

template <class T>
Value spelled(const Sample<T>& sample) {
    return to_value(std::vector<Value>{to_value(sample.plain), to_value(sample.nullable), to_value(sample.array)});
}

/// What the property needs of one type, so that it is compiled once.
struct Subject {
    std::string type;
    void (*map)(Model&);
    Value (*add)(BusinessTransaction&, int id);
    Value (*replace)(BusinessTransaction&, int id);
    void (*touch)(BusinessTransaction&, int id);
    Value (*load)(const Reader&, int id);
};

template <class T>
Subject subject(const std::string& type) {
    using S = Sample<T>;
    return {type,
            [](Model& model) {
                model.entity<S>("samples")
                    .key(&S::id, "id")
                    .column(&S::plain, "plain")
                    .column(&S::nullable, "nullable")
                    .column(&S::array, "array")
                    .column(&S::edits, "edits");
            },
            [](BusinessTransaction& tx, int id) { return spelled<T>(tx.add(any_sample<T>(id))); },
            [](BusinessTransaction& tx, int id) { return spelled<T>(tx.edit<S>(id) = any_sample<T>(id)); },
            [](BusinessTransaction& tx, int id) { ++tx.edit<S>(id).edits; },
            [](const Reader& reader, int id) { return spelled(reader.read<S>(id)); }};
}

/// With no version column, each commit also compares all the loaded values on the server.
void require_survival(Site& site, const Subject& subject, int rows) {
    std::vector<Value> expected(static_cast<std::size_t>(rows));
    const auto store_each = [&](const std::function<void(BusinessTransaction&, int, Value&)>& change) {
        site.store([&](BusinessTransaction& tx) {
            for (int id = 0; Value & value : expected) {
                change(tx, id++, value);
            }
        });
        for (int id = 0; const Value& value : expected) {
            require_same(subject.load(site.db, id++), value);
        }
    };
    site.raw.run("DELETE FROM samples");
    store_each([&](BusinessTransaction& tx, int id, Value& value) { value = subject.add(tx, id); });
    store_each([&](BusinessTransaction& tx, int id, Value&) { subject.touch(tx, id); });
    store_each([&](BusinessTransaction& tx, int id, Value& value) { value = subject.replace(tx, id); });
}

TEST_CASE("every type is inserted, compared and updated unchanged, alone, optional and in arrays") {
    const Route route = each_route();
    for (const Subject& tested :
         {subject<bool>("boolean"), subject<std::int16_t>("smallint"), subject<std::int32_t>("integer"),
          subject<std::int64_t>("bigint"), subject<float>("real"), subject<double>("double precision"),
          subject<Decimal>("numeric"), subject<std::string>("text"), subject<std::string>("varchar"),
          subject<Bytes>("bytea"), subject<Uuid>("uuid"), subject<Json>("json"), subject<Json>("jsonb"),
          subject<Date>("date"), subject<TimeOfDay>("time"), subject<Timestamp>("timestamptz"),
          subject<Timestamp>("timestamp"), subject<LocalTimestamp>("timestamp"), subject<Interval>("interval")}) {
        CAPTURE(tested.type);
        Model model;
        tested.map(model);
        Site site{"CREATE TABLE samples (id int PRIMARY KEY, edits int, plain " + tested.type + " NOT NULL, nullable " +
                      tested.type + ", \"array\" " + tested.type + "[])",
                  model, route};
        // A few rows travel one to a statement, and more as arrays.
        const auto survives = [&] {
            require_survival(site, tested, 2);
            require_survival(site, tested, 10);
        };
        CHECK(counterexample(survives, 4) == "");
    }
}

}  // namespace holdfast::testing::type_properties
