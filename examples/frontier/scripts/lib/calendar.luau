--!strict
-- Things that come round, such as the night. They go by the clock alone, so every layer and node
-- agrees on them, and a server that restarts in the middle of one finds it still going.

-- In seconds. `from` counts from midnight UTC, for a cycle that divides the day.
export type Cycle = { every: number, from: number, lasts: number }
-- `round` numbers the latest one to have begun, and `until_utc` is when `is_on` next changes.
export type Phase = { round: number, is_on: boolean, until_utc: number }

local calendar = {}

function calendar.phase(cycle: Cycle, utc: number): Phase
	local round = (utc - cycle.from) // cycle.every
	local began = cycle.from + round * cycle.every
	local isOn = utc < began + cycle.lasts
	return {
		round = round,
		is_on = isOn,
		until_utc = began + if isOn then cycle.lasts else cycle.every,
	}
end

-- Calls `onPhase` now, and whenever the phase changes.
function calendar.follow(cycle: Cycle, onPhase: (Phase) -> ())
	task.spawn(function()
		while true do
			local phase = calendar.phase(cycle, zone.utc)
			task.spawn(onPhase, phase)
			repeat
				task.wait(phase.until_utc - zone.utc)
			until zone.utc >= phase.until_utc
		end
	end)
end

return calendar
