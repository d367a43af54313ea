--!strict
-- The numbers that a designer tunes. Times are in seconds.

local MINUTE, HOUR, DAY = 60, 3600, 86400

return {
	night = { every = 20 * MINUTE, from = 15 * MINUTE, lasts = 5 * MINUTE },
}
