--!strict
-- Stores one of each thing that a script can, and reads them back.

zone.on_message("store", function(player)
	local stack = player:items()[1]
	local stored = player:exchange({
		reason = "hoard",
		once = "hoard",
		chest = "hoard",
		store = { [stack.id] = 1 },
		give = { [5] = 1 },
		text = { maker = "Ann" },
		state = { class = "miser" },
		scores = { Hoarders = 3 },
		records = { { key = "hoarder", value = player.name, revision = 0 } },
	})
	local letter: Letter = { to = player.name, subject = "Interest", pay = 2, give = { [2] = 3 } }
	local committed = zone.commit({ reason = "interest", once = "interest", mail = letter })
	return { stored.ok, stored.duplicate, committed.ok, committed.duplicate }
end)

zone.on_message("recall", function(player)
	local hoarder = records.get("hoarder")
	local chest, best = zone.chest("hoard"), zone.leaderboard("Hoarders")[1]
	return `{hoarder} {#chest.items} {best.score} {player:get_state("class")} {player.guild}`
end)
