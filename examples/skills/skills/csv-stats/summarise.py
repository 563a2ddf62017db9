"""Reads {"path", "column"} on stdin, and prints that column's statistics as JSON."""

import csv
import json
import math
import statistics
import sys


def number(cell: str | None) -> float:
    try:
        return float(cell or "")
    except ValueError:
        return math.nan


args = json.load(sys.stdin)
with open(args["path"], encoding="utf-8-sig", newline="") as file:
    rows = csv.DictReader(file)
    if args["column"] not in (rows.fieldnames or []):
        sys.exit(f"There is no such column. There are: {', '.join(rows.fieldnames or [])}")
    cells = [number(row[args["column"]]) for row in rows]

numbers = [cell for cell in cells if math.isfinite(cell)]
if not numbers:
    sys.exit("That column holds no numbers.")
summary = {
    "count": len(numbers),
    "sum": math.fsum(numbers),
    "mean": statistics.fmean(numbers),
    "median": statistics.median(numbers),
    "least": min(numbers),
    "most": max(numbers),
    "skipped": len(cells) - len(numbers),
}
json.dump(summary, sys.stdout)
