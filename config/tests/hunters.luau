--!strict
-- zoneline test

test("a wolf counts for the week's hunters", function()
	local ann: TestPlayer = assert(world.join("Ann"))
	ann:play_quest("wolves")
	local board = assert(ann:request("C_LeaderboardReq", { board = "Hunters" }))
	assert(board.placings[1].name == "Ann" and board.placings[1].score > 1)
end)
