-- Returns backlog, pending, the oldest age, dead letters, dropped values, the latest gap (or an empty list),
-- and name, pending and idle time of each consumer on each source.
local FORGET_CONSUMER_AFTER = 3600 * 1000
sweep(1000)

local appended = {counter(ledger, 'replayedValues'), 0, counter(counters, 'values')}
local backlog, pending, age, consumers = 0, 0, 0, {}
for i, source in ipairs(streams) do
  local b, p, a = progress(source.key, groups_of(source.key)[group], appended[i])
  if source == catch_up and p > 0 then a = now() - select(2, entry_from(source.key, '-')).at end
  backlog, pending, age = backlog + b, pending + p, math.max(age, a)
  for _, list in ipairs(redis.call('XINFO', 'CONSUMERS', source.key, group)) do
    local consumer = as_map(list)
    -- Deleting a consumer discards what it holds, so only one that holds nothing may go.
    if consumer.pending == 0 and consumer.idle > FORGET_CONSUMER_AFTER then
      redis.call('XGROUP', 'DELCONSUMER', source.key, group, consumer.name)
    else
      consumers[#consumers + 1] = {consumer.name, consumer.pending, consumer.idle}
    end
  end
end

for _, range in ipairs(owed_to(own)) do
  backlog, age = backlog + range.to - range.from, math.max(age, now() - range.at)
end

local gap = redis.call('HMGET', ledger, 'gapFrom', 'gapTo', 'gapCount')
if not gap[1] then gap = redis.call('HMGET', ledger, 'lastFrom', 'lastTo', 'lastCount') end
return {backlog, pending, age, redis.call('XLEN', dead), counter(ledger, 'dropped'), gap[1] and gap or {}, consumers}
