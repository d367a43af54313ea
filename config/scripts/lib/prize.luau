--!strict
-- The Bone Crown, which only the world's first party to fell the king gets.

local CROWN = 2104

local prize = { RECORD = "first:crypt" }

type Winner = { id: number, name: string }

function prize.winners(): { Winner }
	local stored = records.get(prize.RECORD)
	return if stored then json.decode(stored) else {}
end

function prize.names(winners: { Winner }): string
	local names = {}
	for _, winner in winners do
		table.insert(names, winner.name)
	end
	return table.concat(names, ", ")
end

-- Safe to repeat: `once` gives each character one crown, ever.
function prize.handOver(player: Entity)
	local id = player.character_id
	for _, winner in prize.winners() do
		if winner.id == id and player.exists then
			local result = player:exchange({
				reason = "crypt_first",
				give = { [CROWN] = 1 },
				once = "crypt_first",
			})
			if result.code == "NO_ROOM" then
				player:tell("Make room in your bag, and come back for your crown.")
			end
		end
	end
end

function prize.claim(party: { Entity })
	local winners: { Winner } = {}
	for _, player in party do
		table.insert(winners, { id = player.character_id :: number, name = player.name })
	end
	-- Revision 0 means that nobody has written it, so of two parties that race, one fails.
	if #winners > 0 and records.set(prize.RECORD, json.encode(winners), 0).ok then
		zone.announce_to_world(`World first: the Bone King has fallen to {prize.names(winners)}.`)
	end
	for _, player in party do
		task.spawn(prize.handOver, player)
	end
end

return prize
