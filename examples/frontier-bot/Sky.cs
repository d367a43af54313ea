namespace FrontierBot;

/// <summary>A watcher at the trailhead sees the herd and the pack take turns.</summary>
internal static class Sky
{
    public static async Task PlayAsync(string address)
    {
        var bot = await Bot.JoinAsync(address, "Stella", "ranger");
        await bot.TravelAsync("wilds");
        foreach (var isNight in new[] { false, true, false })
        {
            var (abroad, asleep) = isNight ? ("Ghoul", "Boar") : ("Boar", "Ghoul");
            await bot.UntilAsync(
                () => bot.News<SkyNews>("sky")?.IsNight == isNight && bot.InView(abroad) != null && bot.InView(asleep) == null,
                $"the hour of the {abroad}");
        }
    }
}
