"""The fault run, the same on a build without fencing, and the soak: `make chaos`."""

import argparse
import sys
from itertools import cycle, islice

from tests.chaos.runs import FAULTS, fault_run, soak

MOST_GROWTH = 1.05


def report(title, findings):
    print(f"\n## {title}")
    for counts in (findings.faults, findings.totals, findings.violations):
        print(", ".join(f"{count:,} {name}" for name, count in counts.items()))
    print(
        ", ".join(f"{name}: {most} (limit {limit})" for name, (most, limit) in findings.limits.items()),
        flush=True,
    )
    return findings.violations.total() + findings.totals["internal errors"]


def faults(options):
    chosen = list(islice(cycle(FAULTS), options.faults))
    return not report("Fault run", fault_run(options.feeds, chosen, options.seed, options.per_minute))


def unfenced(options):
    # Only some faults catch a sync just before its write, so a dozen may do no harm.
    chosen = ["worker delay", "worker delay", "worker freeze"] * 16
    findings = fault_run(200, chosen, options.seed, options.per_minute, fenced=False)
    return report("Without fencing, where the checker must object", findings)


def soak_run(options):
    findings, memory = soak(options.feeds, options.minutes, options.per_minute)
    clean = not report(f"Soak of {options.minutes} minutes", findings)
    for minute, sizes in enumerate(memory, 1):
        print(f"minute {minute}: {' '.join(f'{size:.1f}' for size in sizes)} MB")
    return clean and sum(memory[-1]) <= MOST_GROWTH * sum(memory[len(memory) // 3])


PARTS = {"faults": faults, "unfenced": unfenced, "soak": soak_run}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", choices=PARTS, help="default: all")
parser.add_argument("--feeds", type=int, default=2000)
parser.add_argument("--faults", type=int, default=220)
parser.add_argument("--per-minute", type=int, default=1800)
parser.add_argument("--minutes", type=int, default=30)
parser.add_argument("--seed", type=int, default=1)
arguments = parser.parse_args()
failed = [name for name in arguments.parts or PARTS if not PARTS[name](arguments)]
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
