"""Turns a forecast into the moment of the next check."""

from math import sqrt

from podsync.cadence.forecast import LAG, Forecast
from podsync.cadence.units import HOUR, MINUTE

STEP = 0.33


def best_wait(forecast: Forecast, now: float, price: float, longest: float) -> float:
    """Seconds until a check is worth its `price`, which is counted in seconds of expected delay."""
    slots = forecast.slot_starts(now - LAG, now + longest)
    moment, pending, step = now, 0.0, 20.0 * MINUTE
    while moment < now + longest:
        while slots and slots[0][0] + LAG <= moment:
            del slots[0]
        end, extra = moment + step, 0.0
        if slots and slots[0][0] <= moment:
            end, extra = slots[0][0] + LAG, forecast.slot_rate(*slots[0])
        elif slots:
            end = min(end, slots[0][0])
        rate = forecast.rate((moment + end) / 2) + extra
        due = moment + max(0, sqrt(2 * price * rate) - pending) / rate
        if due <= end:
            wait = due - now
            if forecast.minute is not None and not extra and wait > 40 * MINUTE:
                wait += (forecast.minute + LAG - due + HOUR / 2) % HOUR - HOUR / 2
            return min(wait, longest)
        pending += rate * (end - moment)
        moment, step = end, min(max(STEP * sqrt(2 * price / rate), 10 * MINUTE), 90 * MINUTE)
    return longest
