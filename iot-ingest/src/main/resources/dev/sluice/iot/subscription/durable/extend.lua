-- Starts the ackTimeout of deliveries again. Own arguments: delivery ids. Returns how many were pending.
local extended = 0
for i = FIRST_ARG, #ARGV do
  local source, id = locate(ARGV[i])
  local pending = held(source, id)
  if pending then
    hold(source, id, pending[2], pending[4])
    extended = extended + 1
  end
end
return {extended}
