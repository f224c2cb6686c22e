#include "timing/student.h"

#include "base/util.h"

#include <math.h>

enum { BISECTIONS = 48, FRACTION_TERMS = 200 };

/* The regularised incomplete beta function, by its continued fraction. */
static double incomplete_beta(double a, double b, double x)
{
    if (x > (a + 1) / (a + b + 2))
        return 1 - incomplete_beta(b, a, 1 - x);
    int sign;
    double front = exp(lgamma_r(a + b, &sign) - lgamma_r(a, &sign) - lgamma_r(b, &sign) +
                       a * log(x) + b * log1p(-x));
    double c = 1, d = 1 / (1 - (a + b) * x / (a + 1)), value = d;
    for (int m = 1; m < FRACTION_TERMS; m++) {
        const double terms[] = {m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m)),
                                -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))};
        for (size_t i = 0; i < HA_COUNT(terms); i++) {
            d = 1 / (1 + terms[i] * d);
            c = 1 + terms[i] / c;
            value *= c * d;
        }
        if (fabs(c * d - 1) < 1e-12)
            break;
    }
    return front * value / a;
}

double ha_critical_t(double risk, double freedom)
{
    double low = log(1e-3), high = log(1e12);
    for (int i = 0; i < BISECTIONS; i++) {
        double middle = (low + high) / 2, t = exp(middle);
        bool exceeded_more = incomplete_beta(freedom / 2, 0.5, freedom / (freedom + t * t)) > risk;
        *(exceeded_more ? &low : &high) = middle;
    }
    return exp(high);
}

/*
 * The likelihood ratio of t, averaged over a normal prior for the effect, is a martingale when
 * there is no effect. By Ville's inequality it ever reaches 1 / risk with at most that risk.
 */
double ha_critical_t_at_any_time(double risk, double count)
{
    const double prior_precision = 0.05; /* wide, since it is large changes that can stop early */
    double shrinkage = prior_precision / (count + prior_precision);
    double explained = (1 - pow(risk * risk * shrinkage, 1 / count)) / (1 - shrinkage);
    return explained < 1 ? sqrt((count - 1) * explained / (1 - explained)) : INFINITY;
}
