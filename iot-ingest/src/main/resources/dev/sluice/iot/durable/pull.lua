-- Hands a consumer what was given back, then what timed out, then what is new.
-- Own arguments: consumer, most deliveries, most bytes.
-- Returns the gap (or an empty list), 1 if anything is pending, and id, delivery count and values of each delivery.
local consumer, max, budget = ARGV[FIRST_ARG], tonumber(ARGV[FIRST_ARG + 1]), tonumber(ARGV[FIRST_ARG + 2])
local deliveries = {}

local function has_room()
  return #deliveries < max and budget > 0
end

local function deliver(source, id, count, values)
  deliveries[#deliveries + 1] = {source.prefix .. id, count, values}
  budget = budget - #values
end

local function deliver_again(source, id, spent)
  local entry = fields_of(source, id)
  if not entry then return finish(source, id) end
  hold(source, id, consumer, spent + 1)
  deliver(source, id, spent + 1, entry.values)
end

for _, delivery in ipairs(redis.call('ZRANGEBYSCORE', delays, '-inf', now(), 'LIMIT', 0, max)) do
  if not has_room() then break end
  local source, id = locate(delivery)
  local pending = held(source, id)
  redis.call('ZREM', delays, delivery)
  if pending then deliver_again(source, id, pending[4]) end
end

for _, overdue in ipairs(sweep(max + 100)) do
  if has_room() then deliver_again(overdue.source, overdue.id, overdue.deliveries) end
end

for _, source in ipairs(sources) do
  while has_room() do
    local wanted = math.min(max - #deliveries, 8)
    local read = redis.call('XREADGROUP', 'GROUP', group, consumer, 'COUNT', wanted, 'STREAMS', source.key, '>')
    if not read then break end
    for _, entry in ipairs(read[1][2]) do deliver(source, entry[1], 1, as_map(entry[2]).values) end
  end
end

local gap = redis.call('HMGET', ledger, 'gapFrom', 'gapTo', 'gapCount')
if gap[1] then
  redis.call('HSET', ledger, 'lastFrom', gap[1], 'lastTo', gap[2], 'lastCount', gap[3])
  redis.call('HDEL', ledger, 'gapFrom', 'gapTo', 'gapCount')
else
  gap = {}
end

local any_pending = 0
for _, source in ipairs(sources) do
  any_pending = math.max(any_pending, #redis.call('XPENDING', source.key, group, '-', '+', 1))
end
return {gap, any_pending, deliveries}
