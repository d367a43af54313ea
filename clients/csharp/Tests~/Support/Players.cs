namespace Zoneline.Tests;

/// <summary>Characters on a real server.</summary>
internal static class Players
{
    public const string Password = "correct horse";

    private static int s_count;

    /// <summary>With a timeout that is generous, for a debug build on a busy machine.</summary>
    public static Client NewClient(ClientOptions options = null) => new(options) { Timeout = TimeSpan.FromSeconds(60) };

    public static async Task<(Client Client, string Name)> NewAccount(string url, ClientOptions options = null)
    {
        var (client, name) = (NewClient(options), $"Tester{++s_count}");
        await client.ConnectAsync(url);
        await client.RegisterAsync(name, Password);
        return (client, name);
    }

    public static async Task<Client> NewPlayer(string url, ClientOptions options = null)
    {
        var (client, name) = await NewAccount(url, options);
        await client.EnterAsync(name, create: true);
        return client;
    }

    public static InventoryItem Potions(Client client) =>
        client.Mirror.Inventory.Items.First(item => item.TemplateId == 1001);

    public static C_InventoryUseReq Drink(Client client) =>
        new() { ItemInstanceId = Potions(client).ItemInstanceId, SlotIndex = Potions(client).SlotIndex };

    public static async Task WalkTo(Client client, float x, float y)
    {
        await client.CallAsync(new C_ActReq { MoveTo = new() { X = x, Y = y } });
        await client.WaitUntilAsync(() => IsAt(client, client.Mirror.Me, x, y));
    }

    public static bool IsAt(Client client, Entity entity, double x, double y) =>
        client.PoseOf(entity) is var pose && Math.Abs(pose.X - x) + Math.Abs(pose.Y - y) < 0.05;

    /// <summary>The changes of the connection, as they happen.</summary>
    public static List<string> Record(Client client)
    {
        var seen = new List<string>();
        client.Reconnecting += _ => seen.Add("reconnecting");
        client.Resumed += () => seen.Add("resumed");
        client.Closed += reason => seen.Add(reason.Code.ToString());
        return seen;
    }

    /// <summary>Logs in, drinks, walks and logs out.</summary>
    public static async Task Play(string url, ClientOptions options = null)
    {
        var client = await NewPlayer(url, options);
        var (events, mirror) = (Record(client), client.Mirror);
        await Task.WhenAll(client.OperateAsync(Drink(client)), client.OperateAsync(Drink(client)));
        Equal(8u, Potions(client).Quantity);
        // A frame that is larger than the transports' buffers.
        var large = new C_CharacterDeleteReq { CharacterName = new string('x', 40_000) };
        await Fails(ErrorCode.WrongState, client.CallAsync(large));
        True((await client.CallAsync(new C_CatalogReq())).Recipes.Count > 0);
        var start = mirror.PositionOf(mirror.Me);
        client.MoveTo((float)start.X + 0.5f, (float)start.Y);
        await client.WaitUntilAsync(() => mirror.PositionOf(mirror.Me, client.ServerTick).X > start.X + 0.49);
        await client.CloseAsync();
        Equal("Closed", Joined(events));
    }
}
