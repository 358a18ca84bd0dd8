-- Queues dead letters for this group alone. Own arguments: their ids. Returns how many there were.
local replayed = 0
for i = FIRST_ARG, #ARGV do
  local entry = unbury(ARGV[i])
  if entry then
    redis.call('XADD', replays, '*', 'offset', counter(ledger, 'replayedValues'),
      'count', entry.count, 'from', entry.from, 'to', entry.to, 'values', entry.values)
    redis.call('HINCRBY', ledger, 'replayedValues', entry.count)
    replayed = replayed + 1
  end
end
wake()
return {replayed}
