-- Hands a consumer what was given back, then what timed out, then what is new, the archive's part first.
-- Own arguments: consumer, most deliveries, most bytes, and what the caller has from the archive: 'nothing', 'unavailable',
-- or the offset that it read from. After an offset come the offset at which it found entries, the times that any values
-- between the two may have had, and offset, count, from, to, time appended and values of each entry.
-- Returns the gap (or an empty list), 1 if anything is pending, id, delivery count and values of each delivery, and the
-- offset to read from the archive, or -1.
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

local function deliver_new(source)
  while has_room() do
    local wanted = math.min(max - #deliveries, 8)
    local read = redis.call('XREADGROUP', 'GROUP', group, consumer, 'COUNT', wanted, 'STREAMS', source.key, '>')
    if not read then break end
    for _, entry in ipairs(read[1][2]) do deliver(source, entry[1], 1, as_map(entry[2]).values) end
  end
end

-- A consumer that never acknowledges must not pull the whole archive into Redis.
local fed_bytes = counter(ledger, 'fedBytes')
local function may_catch_up()
  return fed_bytes < (is_crowded() and 1 or 16) * 1024 * 1024 and redis.call('XLEN', catch_up.key) < 10000
end

local function deliver_archived(owed)
  drop_owed(own, owed, tonumber(ARGV[FIRST_ARG + 4]), ARGV[FIRST_ARG + 5], ARGV[FIRST_ARG + 6])
  for i = FIRST_ARG + 7, #ARGV, 6 do
    local offset, count, from, to, at, values = unpack(ARGV, i, i + 5)
    if not owed[1] or not has_room() or not may_catch_up() then break end
    if owed[1].from == tonumber(offset) then
      local id = string.format('%.0f-%s', offset + 1, count)
      redis.call('XADD', catch_up.key, id, 'at', at, 'count', count, 'from', from, 'to', to, 'values', values)
      weigh(own, 'fedBytes', {values = values}, 1)
      owed[1].from, owed[1].at = offset + count, tonumber(at)
      if owed[1].from >= owed[1].to then table.remove(owed, 1) end
      deliver_new(catch_up)
    end
  end
  set_owed(own, owed)
end

deliver_new(replays)
local owed, archive, wanted = owed_to(own), ARGV[FIRST_ARG + 3], -1
if owed[1] and owed[1].from == tonumber(archive) then deliver_archived(owed) end
if not owed[1] or archive == 'unavailable' then
  deliver_new(main)
elseif has_room() and may_catch_up() then
  wanted = owed[1].from
end

local gap = redis.call('HMGET', ledger, 'gapFrom', 'gapTo', 'gapCount')
if gap[1] then
  redis.call('HSET', ledger, 'lastFrom', gap[1], 'lastTo', gap[2], 'lastCount', gap[3])
  redis.call('HDEL', ledger, 'gapFrom', 'gapTo', 'gapCount')
else
  gap = {}
end

local any_pending = 0
for _, source in ipairs(streams) do
  any_pending = math.max(any_pending, #redis.call('XPENDING', source.key, group, '-', '+', 1))
end
return {gap, any_pending, deliveries, wanted}
