#include "workload.hpp"

#include <random>

namespace holdfast::bench::tpcc {
namespace {

class Keyboard {
public:
    Keyboard(const Scale& scale, int terminal, int turn)
        : scale_{scale},
          home_{terminal % warehouses + 1},
          engine_{static_cast<unsigned>(turn * terminals + terminal)} {}

    /// The full mix has 45 New-Orders to 43 Payments.
    Input next() { return uniform(1, 88) <= 45 ? Input{new_order()} : Input{payment()}; }

private:
    /// Clause 2.4.1.
    NewOrder new_order() {
        NewOrder order{home_, uniform(1, districts), customer()};
        for (int count = uniform(5, 15); count > 0; --count) {
            order.items.push_back(
                {skewed(8191, 7911, 1, scale_.items), percent(scale_.rare_percent) ? remote() : home_, uniform(1, 10)});
        }
        if (percent(scale_.rare_percent)) {
            order.items.back().item = scale_.items + 1;
        }
        return order;
    }

    /// Clause 2.5.1.
    Payment payment() {
        const int district = uniform(1, districts);
        const bool away = percent(15);
        Payment paid{home_, district, away ? remote() : home_, away ? uniform(1, districts) : district,
                     Decimal{uniform(100, 500'000)}.divide(100, 2)};
        if (percent(60)) {
            const int number = skewed(255, 223, 0, scale_.customers / 3 - 1);
            for (const int digit : {number / 100, number / 10 % 10, number % 10}) {
                paid.last_name += syllables.at(static_cast<std::size_t>(digit));
            }
        } else {
            paid.customer = customer();
        }
        return paid;
    }

    int customer() { return skewed(1023, 259, 1, scale_.customers); }
    int remote() { return (home_ - 1 + uniform(1, warehouses - 1)) % warehouses + 1; }
    bool percent(int share) { return uniform(1, 100) <= share; }
    int uniform(int least, int most) { return std::uniform_int_distribution{least, most}(engine_); }

    /// NURand of clause 2.1.6.
    int skewed(int mask, int shift, int least, int most) {
        const int bits = uniform(0, mask);
        return ((bits | uniform(least, most)) + shift) % (most - least + 1) + least;
    }

    Scale scale_;
    int home_;
    std::mt19937 engine_;
};

}  // namespace

std::vector<Input> inputs_of(const Scale& scale, int terminal, int turn, int count) {
    Keyboard keyboard{scale, terminal, turn};
    std::vector<Input> inputs;
    inputs.reserve(static_cast<std::size_t>(count));
    while (std::ssize(inputs) < count) {
        inputs.push_back(keyboard.next());
    }
    return inputs;
}

}  // namespace holdfast::bench::tpcc
