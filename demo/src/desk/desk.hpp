#pragma once

#include "domain/rules.hpp"
#include "storage/database.hpp"

#include <string>

// What a clerk can do. Each function works in the thread's current business transaction (`holdfast::Registry`), so all
// that it reads to reach a decision is checked again at the commit.
namespace order_entry {

/// Adds a line at today's price. If that price changes before the commit, it is a conflict. Throws `Refusal`.
void add_line(Order& order, const std::string& product, int quantity);

/// After a `rebase`: gives the lines added in this transaction today's price, if `clash` is about that of theirs.
void reprice(Order& order, const holdfast::Clash& clash);

/// Checks a new or edited order against the credit limit, and has the commit move the stock and number a new order.
/// Throws `Refusal`, `LockDenied` while someone edits the customer, or what `validate` does.
/// Call it once in a transaction: if the commit fails, start over or resume the draft again.
void confirm_order(const Database& db, Order& order);

/// Has the commit cancel the order and return its stock.
void cancel_order(Order& order);

/// Checks an edited customer's credit limit against their orders. Throws `Refusal`.
void check_customer(const Customer& customer);

}  // namespace order_entry
