#pragma once

#include <holdfast/orm/detail/scalars.hpp>

#include <string>
#include <string_view>

/// The two directions of each `CompiledForm`, as overloads that one template can forward to.
namespace holdfast::detail::forms {

std::string print(bool value);
std::string print(float value);
std::string print(double value);
std::string print(const Decimal& value);
std::string print(std::string_view value);
std::string print(const Json& value);
std::string print(const Bytes& value);
std::string print(const Uuid& value);
std::string print(Date value);
std::string print(std::chrono::year_month_day value);
std::string print(const TimeOfDay& value);
std::string print(Timestamp value);
std::string print(LocalTimestamp value);
std::string print(const Interval& value);

void parse(std::string_view text, bool& value);
void parse(std::string_view text, float& value);
void parse(std::string_view text, double& value);
void parse(std::string_view text, Bytes& value);
void parse(std::string_view text, Uuid& value);
void parse(std::string_view text, Date& value);
void parse(std::string_view text, std::chrono::year_month_day& value);
void parse(std::string_view text, TimeOfDay& value);
void parse(std::string_view text, Timestamp& value);
void parse(std::string_view text, LocalTimestamp& value);
void parse(std::string_view text, Interval& value);

}  // namespace holdfast::detail::forms
