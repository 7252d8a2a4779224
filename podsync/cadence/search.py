"""Turns a forecast into the moment of the next check.

Where releases come at rate r and a request costs `price` seconds of delay, the cheapest gap between
checks is sqrt(2 * price / r). A check is due once the chance that an episode is waiting is as large as
such a gap would gather, sqrt(2 * price * r). So checks crowd into a peak, and one closes it as it falls.
"""

from math import sqrt

from podsync.cadence.forecast import Forecast
from podsync.cadence.model import LAG
from podsync.units import HOUR, MINUTE

STEPS_PER_GAP = 3
LEAST_STEP, FIRST_STEP, MOST_STEP = 10 * MINUTE, 20 * MINUTE, 90 * MINUTE
ALIGNED_WAIT = 40 * MINUTE  # a longer wait ends just after the show's usual minute


def best_wait(forecast: Forecast, now: float, price: float, longest: float) -> float:
    """Seconds until a check is worth its price. May pass `longest`, beyond which nothing is searched."""
    slots = forecast.slots(now - LAG, now + longest)
    edges = sorted((edge for start, _ in slots for edge in (start, start + LAG) if edge > now), reverse=True)
    moment, waiting, step = now, 0.0, float(FIRST_STEP)
    while moment < now + longest:
        end = edges.pop() if edges and edges[-1] <= moment + step else moment + step
        in_slots = sum([rate for start, rate in slots if start <= moment < start + LAG])
        rate = forecast.rate((moment + end) / 2) + in_slots
        gap = sqrt(2 * price / rate)
        due = moment + max(0, gap - waiting / rate)
        if due < end:
            return due - now if in_slots else _align(forecast, now, due)
        waiting += rate * (end - moment)
        moment, step = end, min(max(gap / STEPS_PER_GAP, LEAST_STEP), MOST_STEP)
    return longest


def _align(forecast: Forecast, now: float, due: float) -> float:
    if due - now > ALIGNED_WAIT and (minute := forecast.usual_minute()) is not None:
        due += (minute + LAG - due + HOUR / 2) % HOUR - HOUR / 2
    return due - now
