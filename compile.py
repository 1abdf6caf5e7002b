#!/usr/bin/env python3
"""The same as `marbled compile`."""

import os
import sys
from pathlib import Path

command = str(Path(__file__).resolve().parent / "Scripts" / "marbled")
os.execv(command, [command, "compile", *sys.argv[1:]])
