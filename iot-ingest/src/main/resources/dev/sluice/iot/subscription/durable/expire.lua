-- Tells the groups that rows are leaving the archive.
-- Own arguments: end offset and the earliest and latest measurement time of each row, in order.
for _, group in ipairs(configured) do
  local ranges = owed_to(group)
  if #ranges > 0 then
    for i = 2, #ARGV, 3 do drop_owed(group, ranges, tonumber(ARGV[i]), ARGV[i + 1], ARGV[i + 2]) end
    set_owed(group, ranges)
  end
end
return {}
