--!strict
-- Each of these makes goods under a rule that the simulation's checker knows.

local RELIC, GIFT, TROPHY = 8, 9, 10

-- The record counts the relics that have been made.
zone.on_message("relic", function(player)
	local wasRead, count, revision = pcall(records.get, "relics")
	if not wasRead then
		refuse("the database is late")
	end
	local number = tostring((tonumber(count) or 0) + 1)
	task.wait(0.5)
	if not player.exists then
		return nil
	end
	local result = player:exchange({
		reason = "relic",
		give = { [RELIC] = 1 },
		records = { { key = "relics", value = number, revision = revision } },
	})
	if not result.ok then
		refuse(result.message or "")
	end
	return number
end)

zone.on("entered", function(event: EnteredEvent)
	zone.mail({ to = event.player.character_id, once = "gift", give = { [GIFT] = 1 } })
end)

zone.on("killed", function(event: KilledEvent)
	local letter: Letter = { to = event.player.character_id, give = { [TROPHY] = 1 } }
	zone.commit({ reason = "trophy", once = "first blood", mail = letter })
end)
