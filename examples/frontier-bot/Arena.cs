namespace FrontierBot;

/// <summary>One match is fought out, one is walked out of, and the ladder has both.</summary>
internal static class Arena
{
    public static async Task PlayAsync(string address)
    {
        var bots = await Task.WhenAll(Bot.JoinAsync(address, "Ajax", "warden"), Bot.JoinAsync(address, "Boris", "ranger"));
        var (champion, rival) = (bots[0], bots[1]);
        await Task.WhenAll(bots.Select(bot => bot.TravelAsync("pit")));

        await MeetAsync(champion, rival);
        await champion.Client.CallAsync(new C_ActReq { Attack = await champion.FindAsync(rival.Name) });
        await Task.WhenAll(bots.Select(bot => ExpectResultAsync(bot, champion.Name, points: 16)));

        await MeetAsync(champion, rival);
        await rival.Client.CloseAsync();
        // The favourite wins less.
        await ExpectResultAsync(champion, champion.Name, points: 15);

        var ladder = await champion.Client.CallAsync(new C_LeaderboardReq { Board = "Ladder" });
        Expect.Equal(string.Join(", ", ladder.Placings.Select(placing => $"{placing.Name} {placing.Score}")), "Ajax 31, Boris -31");
    }

    private static async Task MeetAsync(Bot first, Bot second)
    {
        Expect.Equal(await first.AskAsync<QueuePlace>("arena.join"), new QueuePlace(1));
        Expect.Equal(await second.AskAsync<QueuePlace>("arena.join"), new QueuePlace(2));
        await first.UntilAsync(() => first.News<MatchNews>("match")?.Stage == "fight");
        await second.UntilAsync(() => second.InView(first.Name) is { } foe && second.World.IsEnemy(foe));
    }

    private static async Task ExpectResultAsync(Bot bot, string winner, int points)
    {
        await bot.ArriveAsync("pit");
        Expect.Equal(bot.News<MatchNews>("match"), new MatchNews("over", winner, points));
        await bot.UntilAsync(() => bot.World.Me!.Health > 0);
    }
}
