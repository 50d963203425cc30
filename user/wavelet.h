#ifndef SFPROF_USER_WAVELET_H
#define SFPROF_USER_WAVELET_H

/* The peak's delay, in periods, at which a Ricker wavelet starts from nothing. */
#define RICKER_DELAY 1.2f

/* Fills `wavelet` with n samples, dt apart from time 0, of a Ricker wavelet of peak
 * frequency `freq` that reaches 1 at time `t0`. */
void wavelet_ricker(int n, float dt, float freq, float t0, float *wavelet);

/* Fills `wavelet` likewise by linear interpolation in another, which has `count`
 * samples, `step` apart from time `origin`, and is zero outside them. */
void wavelet_resample(int count, float step, float origin, const float *samples, int n, float dt,
                      float *wavelet);

#endif
