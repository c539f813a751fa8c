#pragma once

#include "shop.hpp"

namespace holdfast::testing {

struct Bin {
    int number{};
    std::string label{};
};

struct Article {
    int id{};
    std::string name{};
    bool listed{};
    Decimal price{};
    std::optional<Timestamp> checked_at{};
    std::string secret = "unknown";
    int stock{};
    std::vector<Bin> bins{};
};

/// Firms 1 and 2 each have an article 1, with a stock of 10 and the bins 1 and 2.
constexpr const char* depot_tables = R"(
    CREATE TABLE articles (firm int, id int, name text NOT NULL, listed boolean NOT NULL DEFAULT true,
                           price numeric(6, 2) NOT NULL DEFAULT 5, checked_at timestamptz DEFAULT '2026-01-01 12:00+00',
                           secret text NOT NULL DEFAULT 'hush', stock int NOT NULL DEFAULT 10, deleted_at timestamptz,
                           PRIMARY KEY (firm, id));
    CREATE TABLE bins (firm int, article int, number int, label text NOT NULL, place int NOT NULL,
                       PRIMARY KEY (firm, article, number));
    INSERT INTO articles VALUES (1, 1, 'anchor'), (2, 1, 'buoy');
    INSERT INTO bins SELECT firm, 1, n, 'bin', n FROM articles, generate_series(1, 2) n;)";

/// All but the price, the stock and the history.
inline Mapping<Article> map_articles(Model& model) {
    return model.entity<Article>("articles")
        .tenant("firm")
        .key(&Article::id, "id")
        .column(&Article::name, "name")
        .column(&Article::listed, "listed")
        .column(&Article::checked_at, "checked_at")
        .column(&Article::secret, "secret")
        .children(&Article::bins, "bins", "article", [](Mapping<Bin>& bins) {
            bins.key(&Bin::number, "number").column(&Bin::label, "label").position("place");
        });
}

inline Model depot_model() {
    Model model;
    map_articles(model)
        .column(&Article::price, "price")
        .reservable(&Article::stock, "stock")
        .history()
        .no_history(&Article::secret);
    return model;
}

/// `db` is firm 1's handle.
struct Depot : Shop {
    Depot() : Shop{depot_model(), {}, depot_tables}, all{db} { db = all.for_tenant("1"); }

    Timestamp now() { return server.value<Timestamp>("SELECT clock_timestamp()"); }

    Database all;
    Database second = all.for_tenant("2");
};

}  // namespace holdfast::testing
