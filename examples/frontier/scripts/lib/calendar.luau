--!strict
-- Things that come round, such as the night. They go by the clock alone, so every layer and node
-- agrees on them, and a server that restarts in the middle of one finds it still going.

-- In seconds. `from` counts from midnight UTC, for a cycle that divides the day.
type Cycle = { every: number, from: number, lasts: number }
-- `began_utc` tells one round from another, and `until_utc` is when `is_on` next changes.
type Phase = { is_on: boolean, began_utc: number, until_utc: number }

local calendar = {}

function calendar.phase(cycle: Cycle, utc: number): Phase
	local began = cycle.from + (utc - cycle.from) // cycle.every * cycle.every
	local isOn = utc < began + cycle.lasts
	local untilUtc = began + if isOn then cycle.lasts else cycle.every
	return { is_on = isOn, began_utc = began, until_utc = untilUtc }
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
