"""The compiler: MP-SPDZ's language, traced into Marbled's bytecode."""

# The types and the gadgets refer to each other; loading the types first settles the order for every importer.
from Compiler import types as types
