-- Starts the timeout of jobs again. ARGV: the timeout, then tokens. Returns those that no worker holds.
local refused = {}
for i = 2, #ARGV do
  if is_held(ARGV[i]) then redis.call('ZADD', running, now + ARGV[1], ARGV[i]) else refused[#refused + 1] = ARGV[i] end
end
return refused
