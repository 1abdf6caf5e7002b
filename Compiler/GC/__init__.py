"""The language's binary types, and garbled functions.

The types turn into each other, so their modules reach the others through this package, at call time.
"""

from Compiler.GC import conversions as conversions
from Compiler.GC import fixed as fixed
from Compiler.GC import integers as integers
from Compiler.GC import types as types
