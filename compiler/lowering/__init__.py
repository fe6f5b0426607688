"""From a syntax tree to the IR: types are checked, calls inlined and vectors taken apart."""
