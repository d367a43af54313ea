--!strict
-- The week's best hunters, and a prize by mail for whoever led the week before.

zone.on("killed", function(event: KilledEvent)
	if event.npc == "Wolf" then
		event.player:exchange({ reason = "hunt", scores = { Hunters = 1 } })
	end
end)

local function rewardTheBest()
	local best = zone.leaderboard("Hunters", 1)[1]
	if best then
		-- 1970 began on a Thursday. The key makes a second try harmless.
		local week = (zone.utc // 86400 + 3) // 7
		zone.mail({
			to = best.character_id,
			once = `best hunter of week {week}`,
			from = "The Elder",
			subject = "Best hunter of the week",
			give = { [1002] = 3 },
		})
	end
end

if zone.name == "town" then
	-- Each hour, so that a server that was down on Monday still pays.
	task.schedule("5 * * * *", rewardTheBest)
end
