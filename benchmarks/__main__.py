"""Every speed benchmark of the engine, each in a process of its own."""

import subprocess
import sys

for name in ("engine", "scaling", "whole_call"):
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
