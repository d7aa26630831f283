"""What an expression in a project stands for, worked out from syntax trees alone.

`statements` walks a body once and binds each name to a lazy value; `expressions` evaluates one when a
reader asks, following imports through `core`. So only the files that matter to an answer are parsed.
Whatever depends on run time is `UNKNOWN`. Calls into libraries stay symbolic, as a `Call`, and each
reader picks out those of its own framework.
"""
