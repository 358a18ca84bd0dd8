-- Shared by the scripts that act on one consumer group.
-- Own arguments: the lowest checkpoint sequence to accept, ackTimeout, maxDeliveries, maxBacklog, wake-up channel, then
-- the command's own. Returns the sequence and then, unless that shows a loss, the command's reply.
local sequence = counter(counters, 'sequence')
if sequence < tonumber(ARGV[2]) then return {sequence} end

local own = configured[1]
local group, ledger, delays, dead = own.name, own.ledger, own.delays, own.dead
local ack_timeout, max_deliveries, max_backlog = tonumber(ARGV[3]), tonumber(ARGV[4]), tonumber(ARGV[5])
local FIRST_ARG = 7

-- A group reads three streams, which the first letter of a delivery's id tells apart: its replayed dead letters, what it
-- has been fed from the archive, and the subscription's.
local replays, catch_up, main = {key = own.replays, prefix = 'r'}, {key = own.catch_up, prefix = 'a'}, {key = stream, prefix = ''}
local streams = {replays, catch_up, main}
for _, source in ipairs(streams) do ensure_group(source.key, group) end

local function locate(delivery)
  local source = ({r = replays, a = catch_up})[string.sub(delivery, 1, 1)]
  if source then return source, string.sub(delivery, 2) end
  return main, delivery
end

local function wake()
  redis.call('PUBLISH', ARGV[6], '')
end

local function fields_of(source, id)
  local entry = redis.call('XRANGE', source.key, id, id)[1]
  return entry and as_map(entry[2])
end

-- The pending entry as {id, consumer, idle, deliveries}, or nil.
local function held(source, id)
  return redis.call('XPENDING', source.key, group, id, id, 1)[1]
end

-- Gives a pending entry to `consumer` and starts its ackTimeout again.
local function hold(source, id, consumer, deliveries)
  redis.call('XCLAIM', source.key, group, consumer, 0, id, 'RETRYCOUNT', deliveries, 'JUSTID')
end

local function finish(source, id)
  redis.call('ZREM', delays, source.prefix .. id)
  local finished = redis.call('XACK', source.key, group, id)
  local copy = finished == 1 and source ~= main and fields_of(source, id)
  if copy then
    redis.call('XDEL', source.key, id)
    weigh(own, source == replays and 'letterBytes' or 'fedBytes', copy, -1)
  end
  if finished == 1 and source == replays then note_removed(own, 'replays', id) end
  return finished
end

local function bury(source, id, deliveries)
  local entry = fields_of(source, id)
  if entry then add_dead_letter(own, entry, deliveries, max_backlog) end
  finish(source, id)
end

-- Removes a dead letter and returns its fields, or nil if there is none with that id.
local function unbury(id)
  local entry = fields_of({key = dead}, id)
  if entry then
    redis.call('XDEL', dead, id)
    note_removed(own, 'dead', id)
    weigh(own, 'letterBytes', entry, -1)
    redis.call('HINCRBY', ledger, 'deadValues', -entry.count)
  end
  return entry
end

-- The pipeline sweeps every 5 s, so a longer break was an outage of ours, in which no acknowledgement could arrive.
local function had_time_to_acknowledge()
  local time, swept = now(), counter(ledger, 'sweptAt')
  if swept > 0 and time - swept > 15000 then redis.call('HSET', ledger, 'resumedAt', time) end
  if time - swept > 3000 then redis.call('HSET', ledger, 'sweptAt', time) end
  return time - counter(ledger, 'resumedAt') >= ack_timeout
end

-- Moves what has timed out for the last time to dead letters, and returns what may be delivered again.
local function sweep(limit)
  local again, may_bury = {}, had_time_to_acknowledge() and not is_crowded()
  for _, source in ipairs(streams) do
    for _, pending in ipairs(redis.call('XPENDING', source.key, group, 'IDLE', ack_timeout, '-', '+', limit)) do
      local id, consumer, deliveries = pending[1], pending[2], pending[4]
      if redis.call('ZSCORE', delays, source.prefix .. id) then
        -- Given back with a delay that outlasts the timeout. Keep it out of the next sweeps.
        hold(source, id, consumer, deliveries)
      elseif deliveries >= max_deliveries then
        if may_bury then bury(source, id, deliveries) end
      else
        again[#again + 1] = {source = source, id = id, deliveries = deliveries}
      end
    end
  end
  return again
end
