#pragma once

#include <holdfast/holdfast.hpp>
#include <holdfast/testing/test.hpp>

#include <functional>
#include <string>
#include <vector>

namespace holdfast::testing {

using Texts = std::vector<std::string>;
using Work = std::function<void(BusinessTransaction&)>;

/// How work gets from its edits to its commit.
enum class Route { direct, draft };

/// Runs the calling test once for each route. The test can have no other subcases.
Route each_route();

/// The database that all these tests share, emptied and then set up by `script`. Its defaults would change every text
/// form if Holdfast let them; the connection that is returned has the usual ones.
TestDatabase& reset_database(const std::string& script);

/// A model on a schema of its own.
class Site {
public:
    Site(const std::string& script, const Model& model, Route route = each_route());

    /// A transaction that has done `work` and, on the draft route, has since been suspended and resumed.
    BusinessTransaction stage(const Work& work) const;

    /// The same, committed.
    BusinessTransaction store(const Work& work) const;

    /// The `Expected` that storing `work` throws.
    template <class Expected>
    Expected refusal(const Work& work) const {
        return thrown<Expected>([&] { store(work); });
    }

    TestDatabase& raw;
    Database db;

private:
    Route route_;
};

/// One member of each of `objects`.
template <class Objects, class M, class T>
std::vector<M> each(const Objects& objects, M T::*member) {
    std::vector<M> values;
    values.reserve(objects.size());
    for (const T& object : objects) {
        values.push_back(object.*member);
    }
    return values;
}

}  // namespace holdfast::testing
