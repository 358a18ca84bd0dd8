-- Puts a subscription back as a checkpoint has it, in steps. The stream is built aside, so nobody reads half of it.
-- Own arguments: the head, this restore's token, the step, then the step's own. Returns 0 if the restore must start over.
local token, step = ARGV[3], ARGV[4]
local steps = {}

-- Own arguments: the token that showed the loss, and the groups as JSON.
function steps.begin()
  if (redis.call('HGET', counters, 'token') or '') ~= ARGV[5] then return 0 end
  redis.call('UNLINK', stream, counters, sources, draft_stream, draft_sources, unarchived)
  redis.call('HSET', counters, 'restore', token)
  local states = cjson.decode(ARGV[6])
  for _, group in ipairs(configured) do
    redis.call('UNLINK', group.ledger, group.delays, group.dead, group.replays, group.catch_up, group.removed)
    local state = states[group.name] or {ledger = {}, owed = {}}
    for field, value in pairs(state.ledger) do redis.call('HSET', group.ledger, field, value) end
    redis.call('HDEL', group.ledger, 'letterBytes', 'fedBytes')
    set_owed(group, state.owed)
  end
  return 1
end

-- From ARGV[first] on, each entry is its id, the number of its fields and values, and those.
local function each_entry(first, add)
  while first <= #ARGV do
    local last = first + 1 + ARGV[first + 1]
    add(ARGV[first], {unpack(ARGV, first + 2, last)})
    first = last + 1
  end
  return 1
end

-- An entry without values has left the stream, and gives only its source.
function steps.entries()
  return each_entry(5, function(id, fields)
    local entry = as_map(fields)
    if entry.values then add_entry(draft_stream, id, entry) end
    local source = entry.source
    if source and source ~= '' and source >= (head.settled[string.match(source, '^%d+:')] or '') then redis.call('ZADD', draft_sources, 0, source) end
  end)
end

-- Own arguments: group, kind, then entries.
function steps.letters()
  for _, group in ipairs(configured) do
    if group.name == ARGV[5] then
      each_entry(7, function(id, fields)
        if ARGV[6] ~= 'dead' then return add_replay(group, id, as_map(fields)) end
        redis.call('XADD', group.dead, id, unpack(fields))
        weigh(group, 'letterBytes', as_map(fields), 1)
      end)
    end
  end
  return 1
end

-- Later entries must get ids beyond the checkpoint's, whatever this server's clock says.
local function continue_after(key, id)
  ensure_group(key, '-')
  redis.call('XGROUP', 'DESTROY', key, '-')
  local newest = redis.call('XREVRANGE', key, '+', '-', 'COUNT', 1)[1]
  if is_before(newest and newest[1] or '0-0', id) then redis.call('XSETID', key, id) end
end

-- Own arguments: the groups as JSON, and the wake-up channel.
function steps.finish()
  local states = cjson.decode(ARGV[5])
  continue_after(draft_stream, head.last)
  for _, group in ipairs(configured) do
    local state = states[group.name] or {position = '0-0', pending = {}}
    redis.call('XGROUP', 'CREATE', draft_stream, group.name, state.position)
    for _, pending in ipairs(state.pending) do
      local id, consumer, deliveries, due = unpack(pending)
      -- Its acknowledgement may be among what was lost, so the last delivery doesn't count.
      redis.call('XCLAIM', draft_stream, group.name, consumer, 0, id, 'RETRYCOUNT', due and deliveries or math.max(deliveries - 1, 0), 'FORCE', 'JUSTID')
      if due then redis.call('ZADD', group.delays, due, id) end
    end
    for kind, id in pairs(head.cursors[group.name] or {}) do continue_after(group[kind], id) end
  end
  redis.call('UNLINK', stream, sources, unarchived)
  redis.call('RENAME', draft_stream, stream)
  if redis.call('EXISTS', draft_sources) == 1 then redis.call('RENAME', draft_sources, sources) end
  redis.call('HDEL', counters, 'restore')
  redis.call('HSET', counters, 'values', head.values, 'archived', head.values, 'sequence', head.sequence, 'token', head.token)
  redis.call('PUBLISH', ARGV[6], '')
  return 1
end

if step ~= 'begin' and redis.call('HGET', counters, 'restore') ~= token then return {0} end
return {steps[step]()}
