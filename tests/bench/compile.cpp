#include "parts.hpp"

#include <fmt/core.h>

#include <array>

namespace holdfast::bench {
namespace {

/// A struct, its mapping, and code that loads, queries, edits and adds one.
std::string table_source(int number, int columns) {
    constexpr std::array types{"std::string", "int",  "std::optional<std::string>", "holdfast::Decimal",
                               "double",      "bool", "holdfast::Timestamp",        "std::optional<std::int64_t>"};
    std::string members;
    std::string mapping;
    for (int column = 1; column < columns; ++column) {
        members += fmt::format("    {} c{}{{}};\n", types.at(static_cast<std::size_t>(column) % types.size()), column);
        mapping += fmt::format("\n        .column(&Row{0}::c{1}, \"c{1}\")", number, column);
    }
    return fmt::format(R"source(
struct Row{0} {{
    std::int64_t id{{}};
{1}}};
void map_{0}(holdfast::Model& model) {{
    model.entity<Row{0}>("table_{0}").key(&Row{0}::id, "id").version("version"){2};
}}
void use_{0}(const holdfast::Database& db) {{
    auto tx = db.begin("clerk");
    tx.edit<Row{0}>(1).c1 += static_cast<int>(tx.select<Row{0}>(holdfast::field(&Row{0}::c1) == 2).size());
    tx.add(db.read<Row{0}>(2));
    tx.commit();
}}
)source",
                       number, members, mapping);
}

Cost compile(const Stage& stage, const std::string& compiler, int tables) {
    std::string source = "#include <holdfast/holdfast.hpp>\n" + table_source(0, 100);
    for (int number = 1; number <= tables; ++number) {
        source += table_source(number, 20);
    }
    const testing::TemporaryFolder folder;
    testing::Command command{{compiler, "-std=c++20", stage.sized<std::string>("-O2", "-fsyntax-only"), "-g", "-c",
                              folder.write("model.cpp", source), "-o", folder.path() + "/model.o"},
                             {"CCACHE_DISABLE=1"}};
    for (const char* library : {"orm", "migrations", "mappers", "offline_locks", "unitofwork"}) {
        command.arguments.push_back(fmt::format("-I{}/{}/include", HOLDFAST_SOURCE_DIR, library));
    }
    return cost_of([&] {
        const testing::Finished finished = testing::run_command(command);
        require(finished.exit_code == 0, "the model compiles: " + finished.errors);
    });
}

Figures compile_with(const Stage& stage, const std::string& compiler) {
    Figures figures;
    if (testing::run_command({{compiler, "--version"}}).exit_code != 0) {
        fmt::print(stderr, "Skipped, as {} is not installed\n", compiler);
        return figures;
    }
    const int tables = stage.sized(30, 2);
    const Cost whole = compile(stage, compiler, tables);
    figures.add("time_s", whole.seconds);
    figures.add("peak_mb", whole.peak_mb);
    if (stage.sized(true, false)) {
        const Cost half = compile(stage, compiler, tables / 2);
        figures.add("doubling_time_ratio", whole.seconds / half.seconds);
        figures.add("doubling_memory_ratio", whole.peak_mb / half.peak_mb);
    }
    return figures;
}

}  // namespace

Figures compile_with_gcc(const Stage& stage) {
    return compile_with(stage, "g++");
}

Figures compile_with_clang(const Stage& stage) {
    return compile_with(stage, "clang++");
}

}  // namespace holdfast::bench
