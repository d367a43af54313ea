--!strict
-- zoneline test

test("the ladder leads out of the ravine", function()
	local ann: TestPlayer = assert(world.join("Ann"))
	ann:go("keep", 2, -10, -4)
	ann:walk_to(7, -10, 0)
	assert(ann:look(function(me: Entity): boolean
		return me.position.z == 0
	end))
end)
