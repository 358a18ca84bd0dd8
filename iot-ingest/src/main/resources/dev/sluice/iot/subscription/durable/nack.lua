-- Gives deliveries back without spending one. Own arguments: delay, then delivery ids. Returns how many were pending.
local due, returned = now() + ARGV[FIRST_ARG], 0
for i = FIRST_ARG + 1, #ARGV do
  local source, id = locate(ARGV[i])
  local pending = held(source, id)
  if pending then
    -- A repeated nack only moves the time.
    local refund = redis.call('ZADD', delays, due, ARGV[i])
    hold(source, id, pending[2], math.max(pending[4] - refund, 0))
    returned = returned + 1
  end
end
wake()
return {returned}
