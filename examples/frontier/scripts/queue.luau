--!strict
-- The arena's queue. Each two who wait in the pit get an instance, where match.luau takes over.

if zone.name ~= "pit" then
	return
end

-- Two make a match, so at most one waits.
local state: { waiting: Entity? } = zone.state

local function withdraw(player: Entity)
	if state.waiting == player then
		state.waiting = nil
	end
end

zone.on_message("arena.join", function(player)
	local rival = state.waiting
	if not rival or rival == player then
		state.waiting = player
		return { place = 1 }
	end
	state.waiting = nil
	-- The key tells the instance whom to expect, and is this match's alone.
	local match = { fighters = { rival.character_id, player.character_id }, utc = zone.utc }
	zone.join_instance({ rival, player }, "arena", json.encode(match))
	return { place = 2 }
end)

zone.on_message("arena.leave", withdraw)

zone.on("leaving", function(event: LeavingEvent)
	withdraw(event.player)
end)
