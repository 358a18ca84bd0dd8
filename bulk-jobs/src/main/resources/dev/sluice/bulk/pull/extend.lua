-- Starts the timeout of jobs again. ARGV: the timeout, then tokens. Returns those that no worker holds.
local held, _, refused = part_by_held(arguments(2, 1))
score_all(running, now + ARGV[1], held)
return refused
