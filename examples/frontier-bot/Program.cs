// Plays Frontier on the server at the given address, with all its stories at once.
// It needs a new database, and the short timings that ./test gives the world.

using System.Diagnostics;
using FrontierBot;

if (args is not [var address])
{
    Console.Error.WriteLine("usage: FrontierBot HOST:PORT");
    return 2;
}

var stories = new Dictionary<string, Func<string, Task>>
{
    ["classes, hunting and the Colossus"] = Hunt.PlayAsync,
    ["day and night"] = Sky.PlayAsync,
    ["a guild, a siege and its tax"] = Siege.PlayAsync,
    ["a house and its chest"] = House.PlayAsync,
    ["the arena and its ladder"] = Arena.PlayAsync,
};
var clock = Stopwatch.StartNew();
var failed = 0;
PollLoop.Run(() => Task.WhenAll(stories.Select(async story =>
{
    try
    {
        await story.Value(address);
        Console.WriteLine($"ok      {story.Key}, after {clock.Elapsed.TotalSeconds:F0} s");
    }
    catch (Exception failure)
    {
        failed++;
        Console.WriteLine($"FAILED  {story.Key}: {failure}");
    }
})));
Console.WriteLine($"{stories.Count - failed} passed, {failed} failed");
return failed == 0 ? 0 : 1;
