#include "compare/agreement.h"

#include <math.h>

double relative_error(double simulated, double measured)
{
    if (measured == 0)
        return simulated == 0 ? 0 : NAN;
    double error = simulated / measured - 1;
    return isfinite(error) ? error : NAN;
}

/* Welford's running moments, which leave a constant side with a spread of exactly zero. */
struct moments {
    double simulated, measured, both;
};

static void add_pair(struct agreement *agreement, struct moments *moments, double simulated,
                     double measured)
{
    double from_simulated = simulated - agreement->simulated;
    double from_measured = measured - agreement->measured;
    agreement->count++;
    agreement->simulated += from_simulated / (double)agreement->count;
    agreement->measured += from_measured / (double)agreement->count;
    moments->simulated += from_simulated * (simulated - agreement->simulated);
    moments->measured += from_measured * (measured - agreement->measured);
    moments->both += from_simulated * (measured - agreement->measured);
}

struct agreement measure_agreement(const double *simulated, const double *measured, size_t count)
{
    struct agreement agreement = {.worst_error = NAN, .correlation = NAN};
    struct moments moments = {};
    for (size_t i = 0; i < count; i++) {
        if (isnan(measured[i]))
            continue;
        add_pair(&agreement, &moments, simulated[i], measured[i]);
        double error = relative_error(simulated[i], measured[i]);
        if (isnan(error)) {
            agreement.undefined++;
            continue;
        }
        agreement.mean_error += fabs(error);
        agreement.bias += error;
        if (!(fabs(error) <= fabs(agreement.worst_error)))
            agreement.worst_error = error;
    }
    size_t errors = agreement.count - agreement.undefined;
    agreement.mean_error = errors ? agreement.mean_error / (double)errors : NAN;
    agreement.bias = errors ? agreement.bias / (double)errors : NAN;
    if (agreement.count >= 3 && moments.simulated > 0 && moments.measured > 0)
        agreement.correlation = moments.both / sqrt(moments.simulated) / sqrt(moments.measured);
    return agreement;
}
