-- Queues dead letters for this group alone. Own arguments: their ids. Returns how many there were.
local replayed = 0
for i = FIRST_ARG, #ARGV do
  local entry = unbury(ARGV[i])
  if entry then
    add_replay(own, '*', entry)
    replayed = replayed + 1
  end
end
wake()
return {replayed}
