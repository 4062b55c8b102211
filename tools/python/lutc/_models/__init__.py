"""Turns a model into a program.

A reader builds a `Graph` of the model's real arithmetic. Each layer of that becomes a `Stage`,
which can be held in fixed point at any widths. `search` finds the cheapest widths that `Judge`
accepts, and the stages then write their `Source`.
"""
