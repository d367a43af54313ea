--!strict
-- The numbers that a designer tunes. Times are in seconds, and calendar.luau explains the cycles.

local MINUTE, HOUR, DAY = 60, 3600, 86400

return {
	night = { every = 20 * MINUTE, from = 15 * MINUTE, lasts = 5 * MINUTE },
	colossus = { every = 6 * HOUR, from = 3 * HOUR, lasts = HOUR },
	siege = { every = DAY, from = 20 * HOUR, lasts = 30 * MINUTE },

	banner_seconds = 10,
	tax_percent = 10,

	house_price = 100,
	chest_slots = 12,

	arrival_seconds = 15,
	countdown_seconds = 5,
	match_seconds = 3 * MINUTE,
	-- The most ladder points that one match can move.
	match_stake = 32,
}
