--!strict
-- The arena's ladder: Elo ratings from 0, which start anew each month.

local store = require("./store")
local tuning = require("./tuning")

local BOARD = "Ladder"

local ladder = {}

local function ratingOf(characterId: number): number
	for _, placing in store.insist(zone.leaderboard, BOARD, 0, characterId) do
		if placing.character_id == characterId then
			return placing.score
		end
	end
	return 0
end

-- Moves points from the loser to the winner, online or not, once for each match. Returns how many.
function ladder.settle(match: string, winner: number, loser: number): number
	local upset = 1 / (1 + 10 ^ ((ratingOf(winner) - ratingOf(loser)) / 400))
	local points = math.max(1, math.round(tuning.match_stake * upset))
	store.commit({
		reason = "arena",
		once = match,
		scores = { [BOARD] = { [winner] = points, [loser] = -points } },
	})
	return points
end

return ladder
