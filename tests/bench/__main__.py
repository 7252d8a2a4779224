"""Runs the benchmarks, each in a process of its own: `make bench`, or `make bench ARGS="sync parsers"`."""

import argparse
import subprocess
import sys

NAMES = [
    "sync",
    "parsers",
    "throughput",
    "commands",
    "storage",
    "routes",
    "monitoring",
    "backfill",
    "push",
    "replay",
]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("names", nargs="*", choices=NAMES, help="default: all")
failed = []
for name in parser.parse_args().names or NAMES:
    print(f"\n## {name}", flush=True)
    if subprocess.call([sys.executable, "-m", f"tests.bench.{name}"]):
        failed.append(name)
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
