#include "orders.hpp"

#include <fmt/core.h>
#include <libpq-fe.h>

#include <array>
#include <charconv>
#include <memory>
#include <stdexcept>

namespace holdfast::bench {
namespace {

using Answer = std::unique_ptr<PGresult, decltype(&PQclear)>;

/// All that is sent before one `sync` is one implicit transaction.
class Pipeline {
public:
    explicit Pipeline(const std::string& url) : connection_{PQconnectdb(url.c_str()), PQfinish} {
        check(PQenterPipelineMode(connection_.get()) == 1);
    }

    void prepare(const char* name, const std::string& text) {
        check(PQsendPrepare(connection_.get(), name, text.c_str(), 0, nullptr) == 1);
        sync(1);
    }

    template <class... Texts>
    void send(const char* name, const Texts&... parameters) {
        const std::array<const char*, sizeof...(Texts)> values{parameters.c_str()...};
        check(PQsendQueryPrepared(connection_.get(), name, sizeof...(Texts), values.data(), nullptr, nullptr, 0) == 1);
    }

    std::vector<Answer> sync(std::size_t count) {
        check(PQpipelineSync(connection_.get()) == 1);
        std::vector<Answer> answers;
        answers.reserve(count);
        while (answers.size() < count) {
            const ExecStatusType status = PQresultStatus(answers.emplace_back(next()).get());
            check((status == PGRES_TUPLES_OK || status == PGRES_COMMAND_OK) && !next());
        }
        check(PQresultStatus(next().get()) == PGRES_PIPELINE_SYNC);
        return answers;
    }

private:
    Answer next() { return {PQgetResult(connection_.get()), PQclear}; }

    void check(bool succeeded) const {
        if (!succeeded) {
            throw std::runtime_error{fmt::format("The pipeline failed: {}", PQerrorMessage(connection_.get()))};
        }
    }

    std::unique_ptr<PGconn, decltype(&PQfinish)> connection_;
};

std::string text_at(const Answer& answer, int row, int column) {
    return PQgetvalue(answer.get(), row, column);
}

template <class Number>
Number number_at(const Answer& answer, int row, int column) {
    const std::string_view text = PQgetvalue(answer.get(), row, column);
    Number number{};
    std::from_chars(text.data(), text.data() + text.size(), number);
    return number;
}

void edit_in_pipeline(Pipeline& pipeline, std::int64_t id, int step) {
    using std::to_string;
    const std::string key = to_string(id);
    pipeline.send("select_order", key);
    pipeline.send("select_lines", key);
    pipeline.send("select_buyer", key);
    const std::vector<Answer> loaded = pipeline.sync(3);
    Order order{id, number_at<std::int64_t>(loaded[0], 0, 0), text_at(loaded[0], 0, 1)};
    order.lines.reserve(static_cast<std::size_t>(PQntuples(loaded[1].get())));
    for (int row = 0; row < PQntuples(loaded[1].get()); ++row) {
        order.lines.push_back({number_at<std::int64_t>(loaded[1], row, 0), text_at(loaded[1], row, 1),
                               number_at<int>(loaded[1], row, 2)});
    }
    const Customer buyer{order.customer_id, text_at(loaded[2], 0, 0), number_at<std::int64_t>(loaded[2], 0, 1)};

    const std::int64_t dropped = revise(order, buyer, step);

    pipeline.send("check_buyer", to_string(buyer.id), text_at(loaded[2], 0, 2));
    pipeline.send("update_order", key, text_at(loaded[0], 0, 2), order.note);
    pipeline.send("update_line", to_string(order.lines[0].id), to_string(order.lines[0].quantity));
    pipeline.send("update_line", to_string(order.lines[1].id), to_string(order.lines[1].quantity));
    pipeline.send("delete_line", to_string(dropped));
    Line& added = order.lines.back();
    pipeline.send("insert_line", key, added.item, to_string(added.quantity));
    added.id = number_at<std::int64_t>(pipeline.sync(6).back(), 0, 0);
}

}  // namespace

Editor pipeline_editor(const std::string& url) {
    const auto pipeline = std::make_shared<Pipeline>(url);
    pipeline->prepare("select_order", by_hand::select_order);
    pipeline->prepare("select_lines", by_hand::select_lines);
    pipeline->prepare("select_buyer", by_hand::select_buyer);
    // A stale version divides by zero, which undoes the whole pipeline.
    pipeline->prepare("check_buyer", fmt::format("SELECT 1 / count(*) FROM ({}) found", by_hand::check_buyer));
    pipeline->prepare("update_order",
                      fmt::format("WITH w AS ({} RETURNING 1) SELECT 1 / count(*) FROM w", by_hand::update_order));
    pipeline->prepare("update_line", by_hand::update_line);
    pipeline->prepare("delete_line", by_hand::delete_line);
    pipeline->prepare("insert_line", by_hand::insert_line);
    return [pipeline](std::int64_t order, int step) { edit_in_pipeline(*pipeline, order, step); };
}

}  // namespace holdfast::bench
