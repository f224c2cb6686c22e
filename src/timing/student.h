/* Student's t distribution. */
#pragma once

/* The value that t exceeds in either direction with this probability. */
double ha_critical_t(double risk, double freedom);
/*
 * The same for a test that is repeated after every one of `count` values: t exceeds it at any time
 * with this probability at most. It is infinite for the first few.
 */
double ha_critical_t_at_any_time(double risk, double count);
